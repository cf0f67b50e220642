#!/usr/bin/env python3
"""Measures whether the plain commands, with no flag, give the answer that holds elsewhere.

studies/defaults.py latency IMB-MPI1    # against Intel's PingPong
studies/defaults.py program             # against a separate program
studies/defaults.py busy                # beside two busy loops, and the warnings without
"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import launching

SIZES = {"1 KiB": 1 << 10, "64 KiB": 64 << 10, "1 MiB": 1 << 20}
Rows = list[dict[str, str]]


def latency(folder: Path, intel: Path) -> None:
    (folder / "sizes").write_text("8\n")
    ours, theirs = [], []
    for _ in range(20):
        rows = launching.measure(["--experiment", "latency", "--set", "sizes=8"], folder / "a.csv")
        ours.append(float(rows[0]["median_us"]))
        words = [*launching.launcher(), intel, "PingPong", "-msglen", folder / "sizes"]
        # Its time has two decimals, and its rate in MB/s four digits.
        (rate,) = re.findall(r"^ +8 +\d+ +\S+ +(\S+)", launching.run(words).stdout, re.MULTILINE)
        theirs.append(8 / float(rate))
    for name, times in (("mpibench", ours), ("Intel", theirs)):
        print(
            f"{name}: {statistics.median(times):.3f} µs, from {min(times):.3f} to {max(times):.3f}"
        )
    print(f"ratio of the medians: {statistics.median(ours) / statistics.median(theirs):.2f}")


def program(folder: Path, launches: int = 15) -> None:
    words = [*launching.launcher(), launching.program("exchange_program")]
    print(
        "| benchmark | size | advised | the program's best | loss | gain promised | the program's |"
    )
    for name, baseline in (("fields", "multi_send"), ("datatype", "datatype")):
        for label, size in SIZES.items():
            files = [folder / f"{name}-{size}-{n}.csv" for n in range(launches)]
            ratios = defaultdict(list)
            for file in files:
                flags = ["--scenario", "quick", "--filter", f"^{name}/", "--set", f"sizes={size}"]
                launching.measure(flags, file)
                lines = launching.run([*words, name, size]).stdout.splitlines()
                times = {method: float(us) for method, us in map(str.split, lines)}
                for method, us in times.items():
                    ratios[method].append(us / times[baseline])
            real = {method: statistics.median(own) for method, own in ratios.items()}
            (winner,) = launching.advise(*files)["answers"][0]["winners"]
            advised, best = winner["method"], min(real, key=real.__getitem__)
            loss = real[advised] / real[best] - 1
            print(
                f"| `{name}` | {label} | `{advised}` | `{best}` | {loss:.0%} "
                f"| {winner['speedup']:.2f} | {1 / real[advised]:.2f} |"
            )


def point_of(row: dict[str, str]) -> tuple[str, ...]:
    return row["benchmark"], row["bytes"], row["method"]


def far_off(rows: Rows, calm: Rows) -> str:
    """Of the gains in the table's `gain` column, from which the answer's are made."""
    by_point = defaultdict(list)
    for row in calm:
        by_point[point_of(row)].append(row)

    def is_off(row: dict[str, str], others: Rows) -> bool:
        usual = statistics.median(float(other["ratio"]) for other in others)
        return abs(usual / float(row["ratio"]) - 1) > 0.25

    def in_its_state(row: dict[str, str]) -> Rows:
        line = float(row["probe_line_ns"])
        others = by_point[point_of(row)]
        return [it for it in others if 1 / 1.3 < float(it["probe_line_ns"]) / line < 1.3]

    quoted = [r for r in rows if r["verdict"] == "best" and float(r["ratio_high"]) * 1.03 < 1]
    matched = [row for row in quoted if in_its_state(row)]
    return (
        f"{sum(is_off(row, by_point[point_of(row)]) for row in quoted)} of {len(quoted)} gains are "
        f"25% off; {sum(is_off(row, in_its_state(row)) for row in matched)} of {len(matched)} "
        "against the calm launches that met the same state of the machine"
    )


def timed_rows(files: list[Path]) -> Rows:
    return [row for file in files for row in launching.read_rows(file) if row["ratio"]]


def busy(folder: Path) -> None:
    def quick(file: Path) -> tuple[str, float]:
        start = time.monotonic()
        done = launching.run(launching.command(["--scenario", "quick", "--output", file]))
        done.check_returncode()
        return done.stderr, time.monotonic() - start

    files = [folder / f"calm-{n}.csv" for n in range(20)]
    said, seconds = zip(*map(quick, files), strict=True)
    print(
        f"calm: {sum('warning' in text for text in said)} of 20 warn; at most {max(seconds):.1f} s"
    )
    calm = timed_rows(files)
    print(f"calm: {far_off(calm, calm)}")
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(2)]
    try:
        files = [folder / f"busy-{n}.csv" for n in range(10)]
        warned = sum("another process" in quick(file)[0] for file in files)
    finally:
        for loop in loops:
            loop.kill()
    answered = sum(
        bool(own["ranges"]) for file in files for own in launching.advise(file)["answers"]
    )
    print(f"busy: {warned} of 10 name the cause; {answered} of 40 answers given")
    print(f"busy: {far_off(timed_rows(files), calm)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["latency", "program", "busy"])
    parser.add_argument("intel", type=Path, nargs="?", help="Intel's program IMB-MPI1")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if options.part == "latency":
            latency(Path(name), options.intel or parser.error("latency needs IMB-MPI1"))
        else:
            {"program": program, "busy": busy}[options.part](Path(name))


if __name__ == "__main__":
    main()
