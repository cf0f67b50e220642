#!/usr/bin/env python3
"""Times `compare` on made-up results of growing size.

studies/compare_scale.py [--rows 250000 500000 1000000] [--launches 10]
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

import launching

# Every column, filled as a launch fills it. The braces differ from row to row.
CELLS = {
    "schema": "1",
    "run_id": "20260131T120000Z-{launch:08x}",
    "timestamp": "2026-01-31T12:00:00.{millisecond:03}Z",
    "version": "0.1.0",
    "seed": "{launch}",
    "tags": "commit=9f3c2ab1",
    "scenario_hash": "h0123456789abcdef",
    "system": "cluster-a",
    "mpi_library": "Open MPI 4.1.4",
    "thread_level": "funneled",
    **dict.fromkeys(["ranks", "world_ranks", "nodes"], "2"),
    **dict.fromkeys(["scenario", "benchmark", "experiment"], "fields"),
    "method": "method_{method}",
    "params": '"fields=8;types=[i8,f64]"',
    **dict.fromkeys(["bytes", "sent_bytes"], "{size}"),
    "status": "ok",
    **dict.fromkeys(["note", "warnings"], ""),
    **dict.fromkeys(["median_us", "ci_low_us", "ci_high_us", "min_us", "mean_us"], "{time}"),
    **dict.fromkeys(["p99_us", "rank_mean_us", "mb_per_s", "messages_per_s", "setup_us"], "{time}"),
    "baseline": "method_0",
    **dict.fromkeys(["ratio", "ratio_low", "ratio_high"], "{time}"),
    "verdict": "slower",
    "rounds": "20",
    "iterations": "{size}",
    "converged": "true",
    "refined": "false",
    **dict.fromkeys(["host_a", "host_b"], "node001"),
    "probe_line_ns": "{line}",
    "probe_cpu_ns": "{cpu}",
    "probe_copy_us": "{copy}",
    "caveat": "",
}


def write_side(path: Path, launches: range, points: int) -> None:
    """One file, as `cat` would join the launches' files."""
    draw = random.Random(launches.start)
    numbers = [f"{draw.lognormvariate(0, 0.05):.6g}" for _ in range(10_000)]
    row = ",".join(CELLS.values()) + "\n"
    with path.open("w", encoding="utf-8") as file:
        for launch in launches:
            file.write(",".join(CELLS) + "\n")
            for point in range(points):
                drawn = {name: draw.choice(numbers) for name in ("time", "line", "cpu", "copy")}
                key = {"method": point % 5, "size": 8 * (point // 5)}
                file.write(row.format(launch=launch, millisecond=launch % 1000, **key, **drawn))


def time_compare(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak of memory in MiB."""
    start = time.monotonic()
    words = [str(word) for word in (launching.MPIBENCH, "compare", *arguments)]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1, 5):
        raise RuntimeError("compare failed")
    return time.monotonic() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[250_000, 500_000, 1_000_000])
    parser.add_argument("--launches", type=int, nargs="+", default=[10], help="a side")
    options = parser.parse_args()
    print("| rows | launches a side | points | terminal | JSON |\n" + "| --: " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        sides = Path(folder, "baseline.csv"), Path(folder, "candidate.csv")
        for launches in options.launches:
            for rows in options.rows:
                points = rows // (2 * launches)
                write_side(sides[0], range(launches), points)
                write_side(sides[1], range(launches, 2 * launches), points)
                costs = [time_compare(*sides, "--format", form) for form in ("terminal", "json")]
                cells = [f"{seconds:.1f} s, {memory:.0f} MiB" for seconds, memory in costs]
                print(f"| {rows:,} | {launches:,} | {points:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
