#!/usr/bin/env python3
"""Holds `transpose`, `neighbors` and `reductions` against programs that share no code with them.

    studies/patterns.py all FOLDER          # the results are kept in FOLDER
    studies/patterns.py transpose FOLDER

Targets: the advised method is within 10% of the program's best, and its promised gain within 25% of
the real one. Where `advise` also offers a method that needs a new data layout, that has a row of
its own, and only that row counts such methods among the program's best. The gain "by whole
steps" also charges a method with what it adds to the program's writing and reading of the data.
"""

import argparse
import json
import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import launching

LAUNCHES = 15
# For each launch, a time of each method.
Times = list[dict[str, float]]


@dataclass
class Case:
    label: str
    keys: dict[str, object]
    arguments: list[int]


def transpose(shape: list[int], reorder: bool) -> Case:
    label = "×".join(map(str, shape)) + ("" if reorder else ", not reordered")
    arguments = [shape[0], math.prod(shape[1:]), int(reorder)]
    return Case(label, {"shape": shape, "reorder": reorder}, arguments)


def neighbors(label: str, forth: list[int], back: list[int]) -> Case:
    messages = [[0, 1, size] for size in forth] + [[1, 0, size] for size in back]
    arguments = [number for sender, _, size in messages for number in (sender, size)]
    return Case(label, {"messages": messages}, arguments)


def reductions(label: str, calls: int, size: int) -> Case:
    return Case(label, {"calls": calls, "sizes": [size]}, [calls, size])


# The faces, edges and corners of a cube of 32³ doubles.
CUBE = 6 * [8192] + 12 * [256] + 8 * [8]
CASES = {
    "transpose": [
        transpose([64, 64], reorder=True),
        transpose([48, 48, 48], reorder=False),
        transpose([1024, 1024], reorder=True),
    ],
    "neighbors": [
        neighbors("6 × 64 B", 6 * [64], 6 * [64]),
        neighbors("26 of 8 B to 8 KiB", CUBE, CUBE),
        neighbors("576 KiB one way, 128 KiB back", [512 << 10, 64 << 10], [128 << 10]),
    ],
    "reductions": [
        reductions("4 × 8 B", 4, 8),
        reductions("8 × 1 KiB", 8, 1 << 10),
        reductions("4 × 256 KiB", 4, 256 << 10),
    ],
}


@dataclass
class Measured:
    files: list[Path]
    ours: Times
    exchanges: Times
    steps: Times


def measure(experiment: str, case: Case, folder: Path) -> Measured:
    folder.mkdir(parents=True, exist_ok=True)
    scenario = folder / "case.toml"
    keys = {"name": experiment, "experiment": experiment, **case.keys}
    scenario.write_text(
        "[[benchmark]]\n" + "".join(f"{key} = {json.dumps(it)}\n" for key, it in keys.items())
    )
    words = [*launching.launcher(), launching.program(f"{experiment}_program"), *case.arguments]
    got = Measured([folder / f"{n}.csv" for n in range(LAUNCHES)], [], [], [])
    for file in got.files:
        rows = launching.measure(["--scenario", scenario], file)
        got.ours.append({r["method"]: float(r["median_us"]) for r in rows if r["median_us"]})
        done = launching.run(words)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        file.with_suffix(".txt").write_text(done.stdout)
        lines = [line.split() for line in done.stdout.splitlines()]
        got.exchanges.append({name: float(us) for name, us, _ in lines})
        got.steps.append({name: float(us) for name, _, us in lines})
    return got


def gains(times: Times, baseline: str) -> dict[str, float]:
    return {name: statistics.median(t[baseline] / t[name] for t in times) for name in times[0]}


def advice_rows(got: Measured) -> Iterator[str]:
    (answer,) = launching.advise(*got.files)["answers"]
    (winner,), (advised,), baseline = answer["winners"], answer["ranges"], answer["baseline"]
    real = gains(got.exchanges, baseline)
    charged = [
        {name: exchange[baseline] + step[name] - step[baseline] for name in step}
        for exchange, step in zip(got.exchanges, got.steps, strict=True)
    ]

    def row(method: str, note: str, best: float, promised: float) -> str:
        figures = best / real[method], promised, real[method], gains(charged, baseline)[method]
        return " | ".join([f"`{method}`{note}", *(f"{x:.2f}" for x in figures)])

    new = {r["method"] for r in launching.read_rows(got.files[0]) if r["caveat"] == "new_layout"}
    best = max(gain for name, gain in real.items() if name not in new)
    yield row(winner["method"], "", best, winner["speedup"])
    if offer := advised["new_layout"]:
        promised = winner["speedup"] * offer["most"]
        yield row(offer["method"], ", with a new layout", max(real.values()), promised)


def ours_over_theirs(got: Measured, method: str) -> str:
    pairs = zip(got.ours, got.exchanges, strict=True)
    return f"{statistics.median(ours[method] / theirs[method] for ours, theirs in pairs):.2f}"


def study(experiment: str, folder: Path) -> None:
    cases = {
        case.label: measure(experiment, case, folder / f"{experiment}-{n}")
        for n, case in enumerate(CASES[experiment])
    }
    print(
        f"| `{experiment}` | advised | its time in the program, over the best there "
        "| promised gain | real gain | by whole steps |\n| --- | --- | --: | --: | --: | --: |"
    )
    for label, got in cases.items():
        for row in advice_rows(got):
            print(f"| {label} | {row} |")
    print(f"\n| our time over the program's | {' | '.join(cases)} |\n| --- | --: | --: | --: |")
    for method in next(iter(cases.values())).ours[0]:
        cells = (ours_over_theirs(got, method) for got in cases.values())
        print(f"| `{method}` | {' | '.join(cells)} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("experiment", choices=["all", *CASES])
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    for experiment in CASES if options.experiment == "all" else [options.experiment]:
        study(experiment, options.folder)


if __name__ == "__main__":
    main()
