#!/usr/bin/env python3
"""Measures how often one launch's interval holds the true median, where rounds are correlated.

Each MPI_Recv is delayed by 0 to 50 µs, drawn anew every millisecond. That dwarfs the message
itself, so the true median is known: it is that of all samples of all points.
"""

import statistics
import tempfile
from pathlib import Path

import launching

FAULT = "call=MPI_Recv action=moody us=25"
POINTS = [
    "--experiment",
    "latency",
    "--set",
    "methods=send",
    "--set",
    "sizes={from=1,to=50,step=1}",
]


def main() -> None:
    print("| max_time | intervals | hold the median | half as wide | width needed, of theirs |")
    with tempfile.TemporaryDirectory() as name:
        output, samples = Path(name, "a.csv"), Path(name, "samples.csv")
        for max_time in ("15ms", "50ms", "250ms"):
            flags = [*POINTS, "--set", f"max_time={max_time}", "--samples", samples]
            rows, times = [], []
            for _ in range(1 if max_time == "250ms" else 3):
                rows += launching.measure(flags, output, fault=FAULT)
                times += [float(row["time_us"]) for row in launching.read_rows(samples)]
            truth = statistics.median(times)
            # For each interval, by how much it would have to be scaled just to reach the truth.
            scales = []
            for row in rows:
                median = float(row["median_us"])
                arm = float(row["ci_high_us" if truth > median else "ci_low_us"]) - median
                scales.append((truth - median) / arm if arm else float("inf"))
            held, halved = (sum(s <= most for s in scales) / len(scales) for most in (1, 0.5))
            needed = sorted(scales)[round(0.95 * len(scales)) - 1]
            print(f"| {max_time} | {len(rows)} | {held:.0%} | {halved:.0%} | {needed:.2f} |")


if __name__ == "__main__":
    main()
