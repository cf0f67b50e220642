#!/usr/bin/env python3
"""Measures the archive: its size, how soon it answers, and its times against a build from source.

    studies/archive.py ARCHIVE FOLDER [--scenario NAME] [--launches N]

MPIBENCH_BUILD and MPIEXEC name the build and its launcher. The race stays in FOLDER. It has the
build twice, which shows how far equal sides differ.
"""

import argparse
import json
import shlex
import time
from pathlib import Path

import launching


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scenario", default="ci")
    parser.add_argument("--launches", type=int, default=20)
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True)
    program = folder / "bin/mpibench"

    start = time.monotonic()
    unpack = ["tar", "-xf", options.archive, "-C", folder, "--strip-components", 1]
    launching.run(unpack).check_returncode()
    quick = [*launching.launcher(), program, "--scenario", "quick"]
    launching.run(quick, cwd=folder).check_returncode()
    print(
        f"{options.archive.stat().st_size / 1e6:.1f} MB; "
        f"{time.monotonic() - start:.1f} s from unpacking to the answer of quick"
    )

    programs = {"built": launching.MPIBENCH, "archive": program, "built-again": launching.MPIBENCH}
    flags = ["--scenario", options.scenario]
    sides = [
        f"--side={name}={shlex.join([*launching.launcher(), str(own), *flags])}"
        for name, own in programs.items()
    ]
    race = [program, "race", *sides, "--launches", options.launches]
    race += ["--results", "race", "--format", "json"]
    for side in json.loads(launching.run(race, cwd=folder, timeout=3600).stdout)["sides"]:
        overall, points = side["overall"], side["points"]
        within = sum(abs(point["change"]) <= 0.02 for point in points)
        print(
            f"{side['side']}: {overall['change']:+.2%} ({overall['change_low']:+.2%} to "
            f"{overall['change_high']:+.2%}); {within} of {len(points)} rows read within 2%"
        )
        for point in points:
            if point["verdict"] in ("regressed", "improved"):
                print("  {benchmark}/{method} at {bytes} B: {change:+.1%}".format(**point))


if __name__ == "__main__":
    main()
