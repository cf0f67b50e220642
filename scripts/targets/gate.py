#!/usr/bin/env python3
"""Measures the regression gate's false alarms and power, on real launches of the `ci` scenario.

    scripts/targets/gate.py collect FOLDER --seconds 600   # adds to the launches in FOLDER
    scripts/targets/gate.py evaluate FOLDER                # prints the rates
    scripts/targets/gate.py ab                             # times one `ab`

Launches are collected in blocks. A block has, in random order, two unchanged launches and one with
each planted slowdown. A comparison takes one launch a side from each of ten blocks in a row, which
is the order that `ab` would have run them in. Comparisons overlap unless there are ten blocks for
each; the output says how many would share no launch.
"""

import argparse
import json
import random
import shlex
import statistics
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import launching

SCENARIO = ["--scenario", "ci"]
# The method is this one call and nothing else, and no other method makes it.
CALL, METHOD = "MPI_Scatterv", "scatterv"
# Unchanged launches are interposed on too, or the interposer's own cost would count as a slowdown.
KINDS = {"a": 0.0, "b": 0.0, "slow5": 0.05, "slow10": 0.10, "slow20": 0.20}
LAUNCHES = 10
NIGHTLY_BASELINE = 20
PLAIN_THRESHOLD = 1.10

Key = tuple[str, str, str, str]


@dataclass
class Outcome:
    exit_code: int
    blamed: set[str]
    plainly_blamed: set[str]
    plainly_blamed_by_one_launch: set[str]


def fault(fraction: float) -> str:
    return f"call={CALL} action=slow fraction={fraction}"


def blocks_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[0-9]*") if path.is_dir())


def collect(folder: Path, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    unfinished = folder / "unfinished"
    while time.monotonic() < deadline:
        for kind in random.sample(list(KINDS), len(KINDS)):
            launching.measure(SCENARIO, unfinished / f"{kind}.csv", fault=fault(KINDS[kind]))
        unfinished.rename(folder / f"{len(blocks_in(folder)):04}")
    print(f"{len(blocks_in(folder))} blocks")


def medians(files: Sequence[Path]) -> dict[Key, float]:
    times: dict[Key, list[float]] = {}
    for file in files:
        for row in launching.read_rows(file):
            key = row["method"], row["benchmark"], row["params"], row["bytes"]
            times.setdefault(key, []).append(float(row["median_us"]))
    return {key: statistics.median(values) for key, values in times.items()}


def over_plain_threshold(baseline: Sequence[Path], candidate: Sequence[Path]) -> set[str]:
    before = medians(baseline)
    return {key[0] for key, now in medians(candidate).items() if now > PLAIN_THRESHOLD * before[key]}


def compare(baseline: Sequence[Path], candidate: Sequence[Path]) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        sides = Path(folder, "baseline.csv"), Path(folder, "candidate.csv")
        for side, files in zip(sides, (baseline, candidate), strict=True):
            side.write_bytes(b"".join(file.read_bytes() for file in files))
        done = launching.run([launching.MPIBENCH, "compare", *sides, "--format", "json"])
    points = json.loads(done.stdout)["points"]
    return Outcome(
        done.returncode,
        {point["method"] for point in points if point["verdict"] == "regressed"},
        over_plain_threshold(baseline, candidate),
        over_plain_threshold(baseline[-1:], candidate[-1:]),
    )


def interleaved(blocks: Sequence[Path], kind: str, comparisons: int) -> list[Outcome]:
    draw = random.Random(1)
    outcomes = []
    for number in range(comparisons):
        start = number * (len(blocks) - LAUNCHES) // max(comparisons - 1, 1)
        baseline, candidate = [], []
        for block in blocks[start : start + LAUNCHES]:
            first, second = draw.sample(["a", "b"], 2)
            baseline.append(block / f"{first}.csv")
            candidate.append(block / f"{kind if KINDS[kind] else second}.csv")
        outcomes.append(compare(baseline, candidate))
    return outcomes


def nightly(blocks: Sequence[Path], kind: str) -> list[Outcome]:
    """Each launch of this kind against the unchanged launches of the blocks before it."""
    needed = NIGHTLY_BASELINE // 2
    return [
        compare(
            [block / f"{side}.csv" for block in blocks[i - needed : i] for side in "ab"],
            [blocks[i] / f"{kind}.csv"],
        )
        for i in range(needed, len(blocks))
    ]


def planted_slowdown(blocks: Sequence[Path], kind: str) -> str:
    """What the fault really cost the method, from its least to its most affected row."""
    before = medians([block / f"{side}.csv" for block in blocks for side in "ab"])
    after = medians([block / f"{kind}.csv" for block in blocks])
    changes = [after[key] / before[key] - 1 for key in before if key[0] == METHOD]
    return f"{min(changes):+.0%} to {max(changes):+.0%}"


def print_row(label: str, outcomes: Sequence[Outcome], planted: bool) -> None:
    def rates(blamed: Sequence[set[str]]) -> str:
        found = sum(METHOD in methods for methods in blamed)
        wrong = sum(bool(methods - {METHOD} if planted else methods) for methods in blamed)
        return f"{found if planted else '-'} / {wrong}"

    cells = [
        label,
        str(len(outcomes)),
        rates([outcome.blamed for outcome in outcomes]),
        str(sum(outcome.exit_code == 5 for outcome in outcomes)),
        rates([outcome.plainly_blamed for outcome in outcomes]),
        rates([outcome.plainly_blamed_by_one_launch for outcome in outcomes]),
    ]
    print("| " + " | ".join(cells) + " |", flush=True)


def evaluate(folder: Path, comparisons: int) -> None:
    blocks = blocks_in(folder)
    if len(blocks) <= LAUNCHES:
        raise SystemExit(f"{folder}: collect more than {LAUNCHES} blocks first")
    print(f"{len(blocks)} blocks: {len(blocks) // LAUNCHES} comparisons would share no launch.")
    print("Cells count the comparisons that found the slowdown / that blamed something unchanged.")
    labels = {"a": "unchanged"} | {
        kind: f"{fraction:.0%} ({planted_slowdown(blocks, kind)})"
        for kind, fraction in KINDS.items()
        if fraction
    }
    for title in (f"{LAUNCHES} a side", f"1 against {NIGHTLY_BASELINE}"):
        print(f"\n| {title} | comparisons | compare | exit 5 | plain, medians | plain, one launch |")
        print("| --- " + "| --: " * 5 + "|")
        for kind, label in labels.items():
            alone = title.startswith("1 against")
            outcomes = nightly(blocks, kind) if alone else interleaved(blocks, kind, comparisons)
            print_row(label, outcomes, planted=KINDS[kind] > 0)


def time_ab() -> None:
    baseline, candidate = (
        shlex.join(launching.command(SCENARIO, fault=fault(fraction))) for fraction in (0.0, 0.2)
    )
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        words = [launching.MPIBENCH, "ab", "--baseline", baseline, "--candidate", candidate]
        done = launching.run([*words, "--results", folder, "--quiet"])
    print(f"{done.stdout}{done.stderr}\nexit {done.returncode}, {time.monotonic() - start:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["collect", "evaluate", "ab"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path("results/gate"))
    parser.add_argument("--seconds", type=float, default=600, help="how long to collect")
    parser.add_argument("--comparisons", type=int, default=40)
    options = parser.parse_args()
    if options.action == "collect":
        collect(options.folder, options.seconds)
    elif options.action == "evaluate":
        evaluate(options.folder, options.comparisons)
    else:
        time_ab()


if __name__ == "__main__":
    main()
