"""Real programs from Debian, with small inputs, for studies/record.py.

They need lammps-examples, hpcc, mumps-test, python3-mpi4py-fft, python3-petsc4py-real, gromacs,
quantum-espresso with its data, and scalapack-mpi-test.
"""

import gzip
import re
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

PYTHON = "/usr/bin/python3"


@dataclass
class Program:
    command: list[str]
    results: str
    """A pattern for the parts of its output that hold results, and no times."""
    changed: Sequence[str] = ()
    """Arguments with which it follows advice to change its code."""


def lammps(folder: Path, steps: int = 250) -> Program:
    melt = Path("/usr/share/lammps/examples/melt/in.melt").read_text()
    (folder / "in.melt").write_text(re.sub(r"(?m)^run\s.*", f"run {steps}", melt))
    return Program(["lmp", "-in", "in.melt", "-log", "none"], r"^ +\d+ +[\d.]+ +-.*")


def hpcc(folder: Path) -> Program:
    settings = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    (folder / "hpccinf.txt").write_text(re.sub(r"(?m)^2(?= +Ps)", "1", settings))
    return Program(
        ["sh", "-c", "rm -f hpccoutf.txt; hpcc; cat hpccoutf.txt"],
        r"^(?:Success|\w+_(?:Errors|maxErr|residual|RnormI))=.*",
    )


def mumps(folder: Path) -> Program:
    side = 200
    n = side * side
    entries = [f"{i} {i} 4" for i in range(1, n + 1)]
    entries += [f"{i} {i + d} -1\n{i + d} {i} -1" for d in (1, side) for i in range(1, n + 1 - d)]
    lines = [str(n), str(2 * len(entries) - n), *entries, *["1"] * n]
    (folder / "matrix").write_text("\n".join(lines) + "\n")
    # It schedules as it goes, so its last digits differ from run to run.
    return Program(["sh", "-c", "/usr/lib/mumps/dsimpletest < matrix"], r"Solution is +\S+\.\d{4}")


def fft(folder: Path) -> Program:
    (folder / "fft.py").write_text("""
import numpy as np
from mpi4py import MPI
from mpi4py_fft import PFFT, newDistArray

fft = PFFT(MPI.COMM_WORLD, (32, 32, 32), dtype=complex, planner_effort="FFTW_ESTIMATE")
field = newDistArray(fft, False)
field[:] = np.random.default_rng(1).random(field.shape)
for _ in range(2000):
    fft.backward(fft.forward(field), field)
print(f"sum {field.sum().real:.6f}")
""")
    return Program([PYTHON, "fft.py"], r"sum \d+\.\d{6}")


def petsc(folder: Path) -> Program:
    (folder / "poisson.py").write_text("""
import glob, sys
sys.path += glob.glob("/usr/lib/petscdir/*/*-real/lib/python3/dist-packages")
import petsc4py
petsc4py.init(sys.argv)
from petsc4py import PETSc

side = 64
matrix = PETSc.Mat().createAIJ(side * side, nnz=(5, 2))
for i in range(*matrix.getOwnershipRange()):
    for j in (i - side, i - 1, i, i + 1, i + side):
        if 0 <= j < side * side:
            matrix[i, j] = 4 if i == j else -1
matrix.assemble()
x, b = matrix.createVecs()
b.set(1)
solver = PETSc.KSP().create()
solver.setOperators(matrix)
solver.setType("cg")
solver.getPC().setType("jacobi")
solver.setFromOptions()
for _ in range(400):
    solver.solve(b, x)
PETSc.Sys.Print(f"norm {x.norm():.9g}")
""")
    # With this norm, one reduction serves both the test of convergence and the next step.
    return Program([PYTHON, "poisson.py"], r"norm .*", ["-ksp_norm_type", "natural"])


def gromacs(folder: Path) -> Program:
    (folder / "md.mdp").write_text(
        "nsteps = 1000\ndt = 0.002\ncoulombtype = pme\nrcoulomb = 0.8\nrvdw = 0.8\nnstenergy = 0\n"
    )
    (folder / "topol.top").write_text(
        '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spc.itp"\n'
        "[ system ]\nwater\n[ molecules ]\n"
    )
    for step in ("solvate -cs -box 3.72412 -o conf.gro -p topol.top", "grompp -f md.mdp"):
        words = ["gmx", "-nobackup", *step.split()]
        subprocess.run(words, cwd=folder, check=True, capture_output=True)
    run = "gmx_mpi -nobackup mdrun -ntomp 1 -reprod -notunepme 2>/dev/null"
    return Program(["sh", "-c", f"{run}; tail confout.gro"], r".*SOL.*")


def espresso(folder: Path) -> Program:
    packed = Path("/usr/share/doc/quantum-espresso/examples/EPW/sic/pp/Si.pz-vbc.UPF.gz")
    (folder / "Si.UPF").write_bytes(gzip.decompress(packed.read_bytes()))
    (folder / "si.in").write_text("""&control
pseudo_dir='.', disk_io='none' /
&system
ibrav=2, celldm(1)=10.2, nat=2, ntyp=1, ecutwfc=40 /
&electrons
/
ATOMIC_SPECIES
Si 28.086 Si.UPF
ATOMIC_POSITIONS alat
Si 0 0 0
Si 0.25 0.25 0.25
K_POINTS automatic
6 6 6 1 1 1
""")
    return Program(["pw.x", "-in", "si.in"], r"^! +total energy.*")


def scalapack(folder: Path) -> Program:
    """Its test of LU factorises 8 matrices of order 800, in blocks of 32, on 1 by 2 ranks."""
    orders = " ".join(["800"] * 8)
    values = ["'LU'", "'MPI'", "'LU.out'", 6, 8, orders, orders, 1, 32, 1, 1, 1, 1, 1, 1, 2, 1, "F"]
    (folder / "LU.dat").write_text("".join(f"{value}\n" for value in values))
    (program,) = Path("/usr/lib").glob("*/scalapack/openmpi-tests/xdlu")
    return Program([str(program)], r"^ +\d+ tests completed.*")


ALL: dict[str, Callable[[Path], Program]] = {
    own.__name__: own for own in (lammps, hpcc, mumps, fft, petsc, gromacs, espresso, scalapack)
}
