#!/usr/bin/env python3
"""The docs' worked example of `score`: three MPI set-ups on one machine stand in for systems."""

import argparse
from pathlib import Path

import launching

LOOPBACK = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
# Left alone, one-sided operations would still go through shared memory.
LOOPBACK["OMPI_MCA_osc"] = "pt2pt"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the results; launches found there are kept")
    parser.add_argument("--mpich-build", type=Path, default=launching.ROOT / "build-mpich")
    parser.add_argument("--mpich-launcher", default="mpirun.mpich")
    parser.add_argument("--launches", type=int, default=5)
    arguments = parser.parse_args()

    open_mpi = launching.command([])
    mpich = [arguments.mpich_launcher, *open_mpi[1:-1], arguments.mpich_build / "bin" / "mpibench"]
    systems = [
        ("ompi-tcp", open_mpi, LOOPBACK),
        ("ompi-shm", open_mpi, {}),
        ("mpich-shm", mpich, {}),
    ]
    # In turns, so that a drift of the machine falls on all alike.
    for launch in range(arguments.launches):
        for system, start, env in systems:
            output = arguments.folder / f"{system}-{launch}.csv"
            if output.exists():
                continue
            flags = ["--scenario", "procurement", "--system", system]
            done = launching.run([*start, *flags, "--output", output], env)
            if done.returncode != 0:
                raise RuntimeError(f"{system} exited with {done.returncode}:\n{done.stderr}")

    spec = launching.ROOT / "examples" / "spec.toml"
    done = launching.run(
        [launching.MPIBENCH, "score", "--spec", spec, "--reference", "ompi-tcp", arguments.folder]
    )
    print(f"{done.stdout}{done.stderr}\nexit code {done.returncode}")


if __name__ == "__main__":
    main()
