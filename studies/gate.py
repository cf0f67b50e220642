#!/usr/bin/env python3
"""Measures the false alarms and the power of `compare` and `history`, on real launches of `ci`.

    studies/gate.py collect FOLDER --sessions 50   # adds sessions of 8 launches in a row to FOLDER
    studies/gate.py nightly FOLDER                 # the job of docs/guides/catch-regressions.md
    studies/gate.py history FOLDER
    studies/gate.py compare FOLDER

The launches are unchanged. A slowdown is made by scaling their times: those of one method of one
benchmark, or those of all points. A night is 5 launches of one session
under a new date. A baseline shares no session with the nights that are compared with it.

Choose statistics with `--half first`. The default, `second`, is for the figures.
"""

import argparse
import csv
import datetime
import functools
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import launching

SESSION_LAUNCHES = 8
NIGHT_LAUNCHES = 5
BASELINE_NIGHTS = 14
NIGHTS = 120
STEP = 1.10
CREEP = 1.003
KEY = ["benchmark", "experiment", "method", "params", "ranks", "bytes"]
KEPT = [*KEY, "status", "warnings", "probe_line_ns", "probe_cpu_ns", "probe_copy_us"]
START = datetime.datetime(2026, 1, 1)

Launch = list[launching.Row]
Session = list[Launch]
Method = tuple[str, str]


@dataclass(frozen=True)
class Slowdown:
    factor: float = 1
    method: Method | None = None
    """The benchmark and the method. None stands for all points."""

    def hits(self, row: launching.Row) -> bool:
        return self.method in (None, (row["benchmark"], row["method"]))


def collect(folder: Path, sessions: int, pause: float) -> None:
    unfinished = folder / "unfinished"
    for _ in range(sessions):
        for number in range(SESSION_LAUNCHES):
            launching.measure(["--scenario", "ci"], unfinished / f"{number}.csv")
        unfinished.rename(folder / time.strftime("%Y%m%d%H%M%S"))
        time.sleep(pause)


def read_pool(folder: Path, half: str) -> list[Session]:
    paths = sorted(path for path in folder.iterdir() if path.name.isdigit())
    paths = paths[: len(paths) // 2] if half == "first" else paths[len(paths) // 2 :]
    return [[launching.read_rows(file) for file in sorted(path.glob("*.csv"))] for path in paths]


def dated(launch: Launch, day: int, minute: int, *slowdowns: Slowdown) -> Iterator[list[object]]:
    stamp = (START + datetime.timedelta(days=day, minutes=minute)).isoformat() + "Z"
    for row in launch:
        time_us = float(row["median_us"])
        for slowdown in slowdowns:
            time_us *= slowdown.factor if slowdown.hits(row) else 1
        yield [f"run-{day}-{minute}", stamp, f"{time_us:.6g}", *(row[key] for key in KEPT)]


def write(path: Path, launches: Iterable[Iterable[list[object]]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["run_id", "timestamp", "median_us", *KEPT])
        for rows in launches:
            writer.writerows(rows)
    return path


def ask(*words: object) -> Any:
    done = launching.run([launching.MPIBENCH, *words, "--format", "json"])
    if not done.stdout:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def share(hits: Iterable[bool]) -> str:
    counted = list(hits)
    return f"{sum(counted)} of {len(counted)}"


class Study:
    def __init__(self, pool: list[Session], folder: Path, trials: int) -> None:
        self.pool, self.folder, self.trials = pool, folder, range(trials)
        self.random = random.Random(1)
        self.in_order = [launch for session in pool for launch in session]
        self.methods = sorted({(row["benchmark"], row["method"]) for row in self.in_order[0]})

    def target(self, scope: str) -> Method | None:
        return None if scope == "all points" else self.random.choice(self.methods)

    def night(self, session: Session, day: int, slowdown: Slowdown) -> list[Iterator[list[object]]]:
        launches = self.random.sample(session, NIGHT_LAUNCHES)
        return [dated(launch, day, n, slowdown) for n, launch in enumerate(launches)]

    def job(
        self, slowdown: Callable[[int], Slowdown], nights: int, calm: int = 0
    ) -> Iterator[Callable[..., int]]:
        """For each night, a function that compares the last three and gives the exit code.

        A new baseline and `calm` unchanged nights come first.
        """
        sessions = self.random.sample(self.pool, len(self.pool))
        pinned = enumerate(sessions[:BASELINE_NIGHTS], 1 - calm - BASELINE_NIGHTS)
        launches = (own for day, it in pinned for own in self.night(it, day, Slowdown()))
        baseline = write(self.folder / "baseline.csv", launches)
        recent = Path(tempfile.mkdtemp(dir=self.folder))
        for day in range(1 - calm, nights + 1):
            night = self.night(self.random.choice(sessions[BASELINE_NIGHTS:]), day, slowdown(day))
            write(recent / f"{day % 3}.csv", night)
            if day > 0:
                yield lambda *flags: ask("compare", baseline, recent, *flags)["exit_code"]

    def nightly(self) -> None:
        """Slowed nights skip the job's first comparison, which could only add failures."""
        jobs = [
            [
                compare("--latest", 1, "--threshold", "50%") or compare()
                for compare in self.job(lambda _: Slowdown(), NIGHTS)
            ]
            for _ in self.trials
        ]
        codes = [code for job in jobs for code in job]
        print_row("unchanged: exit 1", share(code == 1 for code in codes))
        print_row("unchanged: exit 5", share(code == 5 for code in codes))
        print_row("failed nights of each job", sorted(NIGHTS - job.count(0) for job in jobs))
        scopes: dict[str, list[Method | None]] = {
            "one method": [*self.methods],
            "all points": [None for _ in self.trials],
        }
        for scope, targets in scopes.items():
            stepped, crept = [], []
            for method in targets:
                job = self.job(functools.partial(step_from, 1, STEP, method), 18, calm=2)
                stepped.append([compare() == 1 for compare in job])
                job = self.job(functools.partial(creep, method), 46, calm=2)  # up to +14.8%
                crept.append(next((n for n, compare in enumerate(job, 1) if compare() == 1), 0))
                if sum(stepped[-1][2:]) < 16 or not crept[-1]:
                    print_row(
                        method, f"step fails {sum(stepped[-1][2:])} of nights 3 to 18", crept[-1]
                    )
            print_row(f"step, {scope}: fails within 3 nights", share(any(s[:3]) for s in stepped))
            print_row("later nights that fail", share(hit for s in stepped for hit in s[3:]))
            print_row(f"creep, {scope}: fails before 15%", share(map(bool, crept)))
            print_row("at", *(f"{CREEP**n - 1:.1%}" for n in sorted(filter(None, crept))))

    def nights_found(self, slowdown: Callable[[int], Slowdown], nights: int = NIGHTS) -> Any:
        draws = (self.night(self.random.choice(self.pool), n, slowdown(n)) for n in range(nights))
        return ask("history", write(self.folder / "nights.csv", (x for own in draws for x in own)))

    def history(self) -> None:
        for nights in (30, NIGHTS):
            found = [self.nights_found(lambda _: Slowdown(), nights) for _ in self.trials]
            print_row(
                f"{nights} unchanged nights: not the machine's", share(map(blames_mpi, found))
            )
            print_row(f"{nights} unchanged nights: a finding", share(map(has_finding, found)))
        starts = range(0, len(self.in_order) - 39, SESSION_LAUNCHES)
        found = []
        for start in starts:
            launches = (dated(own, n, 0) for n, own in enumerate(self.in_order[start : start + 40]))
            found.append(ask("history", write(self.folder / "launches.csv", launches)))
        print_row("40 launches in their real order: a finding", share(map(has_finding, found)))
        print_row("one that is not put down to the machine", share(map(blames_mpi, found)))
        for code in (1, 5):
            print_row(
                f"--gate exits {code}", share(own["gate"]["exit_code"] == code for own in found)
            )
        for scope in ("one method", "all points"):
            for name, kind, truth in (("step", "events", STEP), ("creep", "drifts", CREEP**119)):
                found = []
                for _ in self.trials:
                    method = self.target(scope)
                    step = functools.partial(step_from, NIGHTS // 2, STEP, method)
                    slowdown = step if name == "step" else functools.partial(creep, method)
                    found.append(self.nights_found(slowdown))
                alone = (len(own[kind]) == len(own["events"] + own["drifts"]) == 1 for own in found)
                totals = [
                    s["net_change"] for own in found for s in own["series"] if s["net_change"]
                ]
                print_row(
                    f"{name} of {truth - 1:.1%}, {scope}",
                    "--gate exits 1: " + share(own["gate"]["exit_code"] == 1 for own in found),
                    "the one finding: " + share(alone),
                    f"median total {statistics.median(totals or [0]):.1%}",
                )

    def comparison(self, start: int, design: str, slowdown: Slowdown, stray: bool) -> Any:
        """Of launches in a row. In a stray, the method takes 1.3 to 5 times as long."""
        count = 21 if design == "1 against 20" else 20
        if design == "alternating":
            sides = [side for _ in range(10) for side in self.random.sample([0, 1], 2)]
        else:
            sides = [int(n >= (20 if count == 21 else 10)) for n in range(count)]
        odd = Slowdown(self.random.choice([1.3, 1.5, 2, 5]), slowdown.method)
        odd_one = self.random.randrange(20) if stray else None
        launches = [
            dated(launch, 0, n, *[slowdown] * sides[n], *[odd] * (n == odd_one))
            for n, launch in enumerate(self.in_order[start : start + count])
        ]
        files = (
            write(
                self.folder / f"{side}.csv", (x for n, x in enumerate(launches) if sides[n] == side)
            )
            for side in (0, 1)
        )
        return ask("compare", *files)

    def compare(self) -> None:
        designs = ["alternating", "one side after the other", "1 against 20"]
        print_row("found / false", *designs)
        for factor, stray in ((1, False), (1, True), (1.1, False), (1.2, False), (1.2, True)):
            cells = []
            for design in designs:
                found, false = [], []
                for start in range(0, len(self.in_order) - 20, 3):
                    slowdown = Slowdown(factor, self.target("one method"))
                    points = self.comparison(start, design, slowdown, stray)["points"]
                    blamed = [slowdown.hits(p) for p in points if p["verdict"] == "regressed"]
                    found.append(any(blamed))
                    false.append(not all(blamed) if factor > 1 else bool(blamed))
                cells.append(f"{share(found) if factor > 1 else '-'} / {share(false)}")
            print_row(f"{factor - 1:.0%} slower{', one stray' * stray}", *cells)


def step_from(first: int, factor: float, method: Method | None, night: int) -> Slowdown:
    return Slowdown(factor if night >= first else 1, method)


def creep(method: Method | None, night: int) -> Slowdown:
    return Slowdown(CREEP ** max(night, 0), method)


def has_finding(history: Any) -> bool:
    return bool(history["events"] or history["drifts"])


def blames_mpi(history: Any) -> bool:
    changes = (change for own in history["series"] for change in own["steps"] + own["drifts"])
    return not all(change["machine_changed"] for change in changes)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["collect", "nightly", "history", "compare"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sessions", type=int, default=50, help="how many to collect")
    parser.add_argument("--pause", type=float, default=30, help="seconds between sessions")
    parser.add_argument("--half", choices=["first", "second"], default="second")
    parser.add_argument("--trials", type=int, default=10)
    options = parser.parse_args()
    if options.action == "collect":
        collect(options.folder, options.sessions, options.pause)
        return
    pool = read_pool(options.folder, options.half)
    if len(pool) <= BASELINE_NIGHTS:
        raise SystemExit(f"{options.folder}: collect over {2 * BASELINE_NIGHTS} sessions first")
    print(f"{len(pool)} sessions, {sum(map(len, pool))} launches")
    with tempfile.TemporaryDirectory() as folder:
        getattr(Study(pool, Path(folder), options.trials), options.action)()


if __name__ == "__main__":
    main()
