"""Starts mpibench under a launcher, for the studies and for the end-to-end tests.

MPIBENCH_BUILD names the build folder (default: build), and MPIEXEC the launcher (default: mpirun).
MPIBENCH_UNDER_TEST names another program than the build's, such as the archive's.
"""

import csv
import functools
import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("MPIBENCH_BUILD", ROOT / "build")).resolve()
MPIBENCH = Path(os.environ.get("MPIBENCH_UNDER_TEST", BUILD / "bin" / "mpibench"))
INTERPOSER = BUILD / "tests" / "libinterpose.so"
MPIEXEC = os.environ.get("MPIEXEC", "mpirun")

Row = dict[str, str]


@functools.cache
def launcher_version() -> str:
    return subprocess.run([MPIEXEC, "--version"], capture_output=True, text=True).stdout


def is_open_mpi() -> bool:
    return "Open MPI" in launcher_version() or "OpenRTE" in launcher_version()


def environment() -> dict[str, str]:
    """The caller's environment, plus what lets a launch run as root and stay on shared memory."""
    shared_memory = "vader" if ") 4." in launcher_version() else "sm"
    return {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": f"self,{shared_memory}",
        "UCX_TLS": "self,sm",
        **os.environ,
    }


def launcher(ranks: int = 2) -> list[str]:
    if ranks <= len(os.sched_getaffinity(0)):
        return [MPIEXEC, "-np", str(ranks), "--bind-to", "core"]
    return [MPIEXEC, "-np", str(ranks), *(["--oversubscribe"] if is_open_mpi() else [])]


def command(arguments: Sequence[object], ranks: int = 2, fault: str = "") -> list[str]:
    """A launch. `fault` is planted by tests/interpose, whose faults.hpp gives its syntax."""
    planted = ["env", f"LD_PRELOAD={INTERPOSER}", f"MPIBENCH_FAULT={fault}"] if fault else []
    return [*launcher(ranks), *planted, str(MPIBENCH), *map(str, arguments)]


def run(
    words: Sequence[object],
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    timeout: float = 600,
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [str(word) for word in words],
        env={**environment(), **(env or {})},
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
    )


@functools.cache
def program(name: str) -> Path:
    """One of studies/programs, which is built if it has to be."""
    run(["cmake", "--build", BUILD, "--target", name]).check_returncode()
    return BUILD / "bin" / name


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def measure(
    arguments: Sequence[object],
    output: Path,
    ranks: int = 2,
    fault: str = "",
    env: Mapping[str, str] | None = None,
) -> list[Row]:
    """The rows of one launch that has to succeed."""
    done = run(command([*arguments, "--quiet", "--force", "--output", output], ranks, fault), env)
    if done.returncode != 0:
        raise RuntimeError(f"the launch exited with {done.returncode}:\n{done.stderr}")
    return read_rows(output)


def advise(*results: Path) -> Any:
    """The JSON of `mpibench advise`."""
    done = run([MPIBENCH, "advise", "--format", "json", *results])
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)
