"""Compares mpibench with the OSU micro-benchmarks, in alternating launches on 2 ranks."""

import argparse
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import launching

MIB = 1 << 20


@dataclass
class Case:
    program: str
    osu_flags: list[str]
    experiment: str
    keys: list[str]
    column: str
    sizes: list[int]


def collective(operation: str, *osu_flags: str) -> Case:
    keys = [f"operation={operation}", "methods=blocking"]
    return Case(f"osu_{operation}", list(osu_flags), "collective", keys, "rank_mean_us", [8, MIB])


CASES = [
    Case("osu_latency", [], "latency", ["methods=send"], "median_us", [8, 64 << 10, MIB]),
    Case("osu_bw", [], "bandwidth", ["methods=isend"], "mb_per_s", [MIB]),
    collective("allreduce", "-T", "mpi_int"),
    collective("bcast"),
    collective("scatter"),
]


def run_osu(folder: Path, program: str, flags: list[str]) -> str:
    path = next(found for found in folder.rglob(program) if found.is_file())
    done = launching.run([*launching.launcher(), path, *flags])
    done.check_returncode()
    return done.stdout


def compare(case: Case, folder: Path, launches: int, output: Path) -> None:
    for size in case.sizes:
        flags = ["--experiment", case.experiment]
        for key in [*case.keys, f"sizes={size}", "max_time=100ms"]:
            flags += ["--set", key]
        theirs, ours, single = [], [], []
        for _ in range(launches):
            table = run_osu(folder, case.program, [*case.osu_flags, "-m", f"{size}:{size}"])
            theirs.append(float(table.split()[-1]))
            ours.append(float(launching.measure(flags, output)[0][case.column]))
            if size == 8:  # OSU calls MPI_Init, and the thread level shows in small messages
                rows = launching.measure([*flags, "--thread-level", "single"], output)
                single.append(float(rows[0][case.column]))
        osu = statistics.median(theirs)
        for level, times in [("funneled", ours), ("single", single)]:
            if times:
                own = statistics.median(times)
                cells = [case.program, size, level, f"{osu:.4g}", f"{own:.4g}", f"{own / osu:.2f}"]
                print("|", " | ".join(map(str, cells)), "|", flush=True)


def sweep(folder: Path, launches: int, output: Path) -> None:
    theirs, ours, rows = [], [], []
    for _ in range(launches):
        start = time.monotonic()
        run_osu(folder, "osu_latency", [])
        middle = time.monotonic()
        rows += launching.measure(["--experiment", "latency", "--set", "methods=send"], output)
        theirs.append(middle - start)
        ours.append(time.monotonic() - middle)
    converged = sum(row["converged"] == "true" for row in rows) / len(rows)
    print(
        f"sweep from 1 B to 4 MiB: OSU {statistics.median(theirs):.2f} s, "
        f"mpibench {statistics.median(ours):.2f} s, {converged:.0%} converged"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds OSU's programs, at any depth")
    parser.add_argument("--launches", type=int, default=20)
    parser.add_argument("--only", nargs="+", choices=["sweep", *(case.program for case in CASES)])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "out.csv"
        print("| program | bytes | thread level | OSU | mpibench | ratio |")
        for case in CASES:
            if not arguments.only or case.program in arguments.only:
                compare(case, arguments.folder, arguments.launches, output)
        if not arguments.only or "sweep" in arguments.only:
            sweep(arguments.folder, min(arguments.launches, 5), output)


if __name__ == "__main__":
    main()
