#!/usr/bin/env python3
"""Measures the regression gate's false alarms and power, on real launches of the `ci` scenario.

    studies/gate.py collect FOLDER --seconds 600   # adds to the launches in FOLDER
    studies/gate.py evaluate FOLDER                # prints the rates
    studies/gate.py ab                             # times one `ab`

Launches are collected in blocks. A block has, in random order, two unchanged launches, one with a
slowdown of 20%, and often one with 5% or 10%. A comparison takes one launch a side from each of ten
blocks in a row, which is the order that `ab` would have run them in. No two comparisons in a row
of the first table share a launch; the rows share their baselines.
"""

import argparse
import csv
import itertools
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
CALL, METHOD, TWIN = "MPI_Scatterv", "scatterv", "subcomm_scatter"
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
        number = len(blocks_in(folder))
        kinds = ["a", "b", "slow20", *[["slow5"], ["slow10"], []][number // LAUNCHES % 3]]
        for kind in random.sample(kinds, len(kinds)):
            launching.measure(SCENARIO, unfinished / f"{kind}.csv", fault=fault(KINDS[kind]))
        unfinished.rename(folder / f"{number:04}")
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
    return {
        key[0] for key, now in medians(candidate).items() if now > PLAIN_THRESHOLD * before[key]
    }


def compare(baseline: Sequence[Path], candidate: Sequence[Path], probes: bool) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        sides = Path(folder, "baseline.csv"), Path(folder, "candidate.csv")
        for side, files in zip(sides, (baseline, candidate), strict=True):
            text = b"".join(file.read_bytes() for file in files)
            side.write_bytes(text if probes else text.replace(b",probe_", b",ignored_"))
        done = launching.run([launching.MPIBENCH, "compare", *sides, "--format", "json"])
    points = json.loads(done.stdout)["points"]
    return Outcome(
        done.returncode,
        {point["method"] for point in points if point["verdict"] == "regressed"},
        over_plain_threshold(baseline, candidate),
        over_plain_threshold(baseline[-1:], candidate[-1:]),
    )


def launches_of(blocks: Sequence[Path], *kinds: str) -> list[Path]:
    return [file for block in blocks for kind in kinds for file in block.glob(f"{kind}.csv")]


def interleaved(blocks: Sequence[Path], kind: str, probes: bool) -> list[Outcome]:
    groups = [blocks[start : start + LAUNCHES] for start in range(0, len(blocks), LAUNCHES)]
    return [
        compare(launches_of(group, "a"), launches_of(group, kind), probes)
        for group in groups
        if len(launches_of(group, kind)) == LAUNCHES
    ]


def nightly(blocks: Sequence[Path], kind: str, probes: bool) -> list[Outcome]:
    """Each launch of this kind against the unchanged launches of the blocks before it."""
    needed = NIGHTLY_BASELINE // 2
    return [
        compare(launches_of(blocks[i - needed : i], "a", "b"), [file], probes)
        for i in range(needed, len(blocks))
        for file in launches_of([blocks[i]], *([kind] if KINDS[kind] else ["a", "b"]))
    ]


def with_stray(files: Sequence[Path], target: Path, stray: int | None) -> Path:
    """The launches in one file. All times of the one at `stray` are five times as long."""
    rows = [
        row | {"median_us": str(float(row["median_us"]) * (5 if at == stray else 1))}
        for at, file in enumerate(files)
        for row in launching.read_rows(file)
    ]
    with target.open("w", newline="", encoding="utf-8") as text:
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return target


def blamed_with_stray(blocks: Sequence[Path], kind: str, stray: bool) -> dict[str, set[str]]:
    """`compare` on the first ten blocks. `history` on 20 usual launches, then 20 of `kind`."""
    draw = random.Random(blocks[0].name)
    with tempfile.TemporaryDirectory() as folder:
        at = draw.randrange(2 * LAUNCHES) if stray else -1
        sides = [
            with_stray(launches_of(blocks[:LAUNCHES], own), Path(folder, own), at - n * LAUNCHES)
            for n, own in enumerate(("a", kind))
        ]
        done = launching.run([launching.MPIBENCH, "compare", *sides, "--format", "json"])
        points = json.loads(done.stdout)["points"]
        files = launches_of(blocks[:LAUNCHES], "a", "b") + launches_of(blocks[LAUNCHES:], kind)
        nights = with_stray(files, Path(folder, "nights"), draw.randrange(40) if stray else None)
        done = launching.run([launching.MPIBENCH, "history", nights, "--format", "json"])
    series = json.loads(done.stdout)["series"]
    return {
        "compare": {point["method"] for point in points if point["verdict"] == "regressed"},
        "history": {own["method"] for own in series if any(s["change"] > 0 for s in own["steps"])},
    }


def print_strays(blocks: Sequence[Path]) -> None:
    starts = range(0, len(blocks) - 3 * LAUNCHES + 1, LAUNCHES)
    print("\n| | trials | compare | history |\n| --- " + "| --: " * 3 + "|")
    for kind, stray in itertools.product(("b", "slow20"), (False, True)):
        trials = [blamed_with_stray(blocks[at : at + 3 * LAUNCHES], kind, stray) for at in starts]
        cells = [
            rates([own[name] for own in trials], kind != "b") for name in ("compare", "history")
        ]
        label = f"{KINDS[kind]:.0%} slower{', one stray' * stray}"
        print(f"| {label} | {len(trials)} | {' | '.join(cells)} |", flush=True)


def planted_slowdown(blocks: Sequence[Path], kind: str) -> str:
    """What the fault really cost the method's rows, each taken against a twin that it spared."""

    def against_twin(file: Path) -> dict[Key, float]:
        times = medians([file])
        return {key: times[key] / times[(TWIN, *key[1:])] for key in times if key[0] == METHOD}

    before, after = ([against_twin(f) for f in launches_of(blocks, k)] for k in ("a", kind))
    changes = [
        statistics.median(launch[key] for launch in after)
        / statistics.median(launch[key] for launch in before)
        - 1
        for key in before[0]
    ]
    return f"{min(changes):+.0%} to {max(changes):+.0%}"


def rates(blamed: Sequence[set[str]], planted: bool) -> str:
    found = sum(METHOD in methods for methods in blamed)
    wrong = sum(bool(methods - {METHOD} if planted else methods) for methods in blamed)
    return f"{found if planted else '-'} / {wrong}"


def print_row(label: str, outcomes: Sequence[Outcome], planted: bool) -> None:
    cells = [
        label,
        str(len(outcomes)),
        rates([outcome.blamed for outcome in outcomes], planted),
        str(sum(outcome.exit_code == 5 for outcome in outcomes)),
        rates([outcome.plainly_blamed for outcome in outcomes], planted),
        rates([outcome.plainly_blamed_by_one_launch for outcome in outcomes], planted),
    ]
    print("| " + " | ".join(cells) + " |", flush=True)


def evaluate(folder: Path) -> None:
    blocks = blocks_in(folder)
    if len(blocks) < 2 * LAUNCHES:
        raise SystemExit(f"{folder}: collect {2 * LAUNCHES} blocks first")
    print("Cells count the comparisons that found the slowdown / that blamed something unchanged.")
    labels = {"b": "unchanged"} | {
        kind: f"{fraction:.0%} ({planted_slowdown(blocks, kind)})"
        for kind, fraction in KINDS.items()
        if fraction
    }
    designs = {f"{LAUNCHES} a side": interleaved, f"1 against {NIGHTLY_BASELINE}": nightly}
    for title, design in designs.items():
        print(
            f"\n| {title} | comparisons | compare | exit 5 | plain, medians | plain, one launch |"
        )
        print("| --- " + "| --: " * 5 + "|")
        for kind, label in labels.items():
            print_row(label, design(blocks, kind, probes=True), planted=KINDS[kind] > 0)
        for kind, label in (("b", "unchanged, no probes"), ("slow20", "20%, no probes")):
            print_row(label, design(blocks, kind, probes=False), planted=KINDS[kind] > 0)
    print_strays(blocks)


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
    options = parser.parse_args()
    if options.action == "collect":
        collect(options.folder, options.seconds)
    elif options.action == "evaluate":
        evaluate(options.folder)
    else:
        time_ab()


if __name__ == "__main__":
    main()
