#!/usr/bin/env python3
"""Measures the false alarms and the power of `race` and `ab`, on real launches of `ci`.

    studies/race.py FOLDER --slowdown 0 --runs 20
    studies/race.py FOLDER --slowdown 3 --runs 20 [--threshold 0.5%] [--command ab] [--tcp]

Each run stays in FOLDER, and one that is there already is not made again.
"""

import argparse
import json
import shlex
import statistics
import time
from pathlib import Path
from typing import Any

import launching

# The method is this one call and nothing else, and no other method makes it.
CALL, METHOD = "MPI_Scatterv", "scatterv"
TCP = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}


def launch_command(percent: float) -> str:
    """The baseline is interposed on too, or the interposer's own cost would count."""
    fault = f"call={CALL} action=slow fraction={percent / 100}"
    return shlex.join(launching.command(["--scenario", "ci"], fault=fault))


def run_once(options: argparse.Namespace, folder: Path) -> Any:
    report = folder.with_name(folder.name + ".json")
    if not report.exists():
        old, new = launch_command(0), launch_command(options.slowdown)
        sides = ["--side", f"old={old}", "--side", f"new={new}"]
        if options.command == "ab":
            sides = ["--baseline", old, "--candidate", new]
        sides += ["--threshold", options.threshold]
        words = [launching.MPIBENCH, options.command, *sides, "--results", folder]
        start = time.monotonic()
        done = launching.run([*words, "--format", "json"], TCP if options.tcp else None)
        if done.returncode not in (0, 1, 5):
            raise RuntimeError(done.stderr)
        found = json.loads(done.stdout)
        comparison = found["sides"][0] if options.command == "race" else found
        report.write_text(json.dumps(comparison | {"seconds": time.monotonic() - start}))
    return json.loads(report.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--slowdown", type=float, default=0, help="in percent")
    parser.add_argument("--threshold", default="2%")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--command", choices=["race", "ab"], default="race")
    parser.add_argument("--tcp", action="store_true")
    options = parser.parse_args()
    name = f"{options.command}{'-tcp' * options.tcp}-{options.slowdown:g}"
    runs = [run_once(options, options.folder / f"{name}-{n}") for n in range(options.runs)]

    blamed = [{p["method"] for p in run["points"] if p["verdict"] == "regressed"} for run in runs]
    planted = {METHOD} if options.slowdown else set()
    verdicts = [p["verdict"] for run in runs for p in run["points"] if p["method"] not in planted]
    slowed = [p for run in runs for p in run["points"] if p["method"] == METHOD]
    largest = statistics.median(p["change"] for p in slowed if p["bytes"] == 256 << 10)
    print(
        f"{name}: {len(runs)} runs; found {sum(bool(own & planted) for own in blamed)}, "
        f"false {sum(bool(own - planted) for own in blamed)}, "
        f"exit 1 {sum(run['exit_code'] == 1 for run in runs)}; "
        f"other rows unchanged {verdicts.count('unchanged') / len(verdicts):.0%}; "
        f"{METHOD} at 256 KiB {largest:+.1%}; at most {max(run['seconds'] for run in runs):.0f} s"
    )


if __name__ == "__main__":
    main()
