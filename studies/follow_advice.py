#!/usr/bin/env python3
"""How close the advice from one launch comes to the best method in the launches after it."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import launching

SERIES = ("benchmark", "params", "ranks")
MARGIN = 1.10

Point = tuple[str, ...]


def advised(result: Path) -> dict[Point, str]:
    return {
        (*(str(answer[key]) for key in SERIES), str(winner["bytes"])): winner["method"]
        for answer in launching.advise(result)["answers"]
        for winner in answer["winners"]
    }


def times(result: Path) -> dict[Point, dict[str, float]]:
    """The medians of the methods that advice chooses from, at the sizes of the sweep."""
    points: dict[Point, dict[str, float]] = defaultdict(dict)
    for row in launching.read_rows(result):
        choice = row["status"] == "ok" and row["verdict"] != "reference" and not row["caveat"]
        if choice and row["refined"] != "true":
            point = (*(row[key] for key in SERIES), row["bytes"])
            points[point][row["method"]] = float(row["median_us"])
    return {point: methods for point, methods in points.items() if len(methods) > 1}


def follow(teacher: Path, others: list[Path]) -> tuple[int, Counter[Point]]:
    """The number of points, and those at which the advice lost more than the margin."""
    advice = advised(teacher)
    points = [point for result in others for point in times(result).items()]
    # A disturbed point gets no advice, which counts as a miss.
    misses = Counter(
        point
        for point, by in points
        if point not in advice or by[advice[point]] > MARGIN * min(by.values())
    )
    return len(points), misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the results; launches found there are kept")
    parser.add_argument("--scenario", default="quick")
    parser.add_argument("--launches", type=int, default=11)
    arguments = parser.parse_args()

    results = [arguments.folder / f"{launch:02}.csv" for launch in range(arguments.launches)]
    for result in results:
        if not result.exists():
            launching.measure(["--scenario", arguments.scenario], result)

    count, misses = follow(results[0], results[1:])
    good = count - misses.total()
    print(f"Advice from the first launch is within 10% on {good} of {count} points", end=" ")
    print(f"({good / count:.1%}) of the {len(results) - 1} later ones. Most often not at:")
    for point, launches in misses.most_common(5):
        print(f"  {' '.join(filter(None, point))}: {launches} launches")
    trials = [follow(one, [other for other in results if other != one]) for one in results]
    shares = [1 - missed.total() / total for total, missed in trials]
    print(f"With each launch in turn as the first: {min(shares):.1%} to {max(shares):.1%}")


if __name__ == "__main__":
    main()
