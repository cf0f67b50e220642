#!/usr/bin/env python3
"""Measures how often one launch's interval holds the true median, where rounds are correlated.

Each MPI_Recv is delayed by 25 µs ± 40%, drawn anew every millisecond. That dwarfs the message
itself, so the true median is known: over time it is 25 µs, and over the samples that of all points.
"""

import statistics
import tempfile
from pathlib import Path

import launching

FAULT = "call=MPI_Recv action=moody us=25 fraction=0.4"
POINTS = [
    "--experiment",
    "latency",
    "--set",
    "methods=send",
    "--set",
    "sizes={from=1,to=50,step=1}",
]


def main() -> None:
    print("| max_time | intervals | hold the median over time | over the samples |")
    with tempfile.TemporaryDirectory() as name:
        output, samples = Path(name, "a.csv"), Path(name, "samples.csv")
        undelayed = statistics.median(
            float(row["median_us"]) for row in launching.measure(POINTS, output)
        )
        for max_time in ("15ms", "50ms", "250ms"):
            flags = [*POINTS, "--set", f"max_time={max_time}", "--samples", samples]
            rows, times = [], []
            for _ in range(3):
                rows += launching.measure(flags, output, fault=FAULT)
                times += [float(row["time_us"]) for row in launching.read_rows(samples)]
            bounds = [(float(row["ci_low_us"]), float(row["ci_high_us"])) for row in rows]
            held = [
                f"{statistics.mean(low <= truth <= high for low, high in bounds):.0%}"
                for truth in (25 + undelayed, statistics.median(times))
            ]
            print(f"| {max_time} | {len(rows)} | {' | '.join(held)} |")


if __name__ == "__main__":
    main()
