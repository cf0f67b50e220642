#!/usr/bin/env python3
"""Times the report of all shipped scenarios.

    studies/report.py FOLDER [--measure] [--repeats 3]

FOLDER holds one launch of every shipped scenario. `--measure` first makes those that it lacks.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import launching

MOST_SECONDS = 60
MOST_MEGABYTES = 10


def rows_in(folder: Path) -> list[launching.Row]:
    return [row for file in sorted(folder.glob("*.csv")) for row in launching.read_rows(file)]


def lacking_scenarios(folder: Path) -> list[str]:
    shipped = {file.stem for file in (launching.ROOT / "scenarios").glob("*.toml")}
    return sorted(shipped - {row.get("scenario", "") for row in rows_in(folder)})


def time_report(folder: Path, report: Path) -> float:
    plot = [sys.executable, "-m", "mpibench_plot"]
    words = [*plot, "report", folder, "-o", report, "--driver", launching.MPIBENCH]
    start = time.monotonic()
    done = launching.run(words, {"PYTHONPATH": str(launching.ROOT / "plots" / "src")})
    if done.returncode != 0 or "missing" in done.stderr:
        sys.exit(done.stderr)
    return time.monotonic() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--measure", action="store_true")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    for name in lacking_scenarios(options.folder) if options.measure else []:
        options.folder.mkdir(parents=True, exist_ok=True)
        launching.measure(["--scenario", name], options.folder / f"{name}.csv")
    if lacking := lacking_scenarios(options.folder):
        print(f"no results of: {', '.join(lacking)}")

    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.html")
        seconds = sorted(time_report(options.folder, report) for _ in range(options.repeats))
        page = report.read_bytes()
    megabytes = len(page) / 1e6
    print(f"{len(rows_in(options.folder))} rows, {page.count(b'<img ')} figures")
    print(f"{', '.join(f'{s:.1f}' for s in seconds)} s; {megabytes:.2f} MB")
    return int(bool(lacking) or seconds[-1] > MOST_SECONDS or megabytes >= MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
