#!/usr/bin/env python3
"""Measures races of programs, and `tune`. Needs Open MPI 4 and Debian's lammps-examples.

studies/tuning.py race FOLDER --slowdown 3 --runs 10 [--command ab]
studies/tuning.py planted FOLDER     # slow algorithms in the environment
studies/tuning.py tcp FOLDER         # allreduce over TCP
studies/tuning.py program FOLDER [--exhaustive] [--again 10] -- PROGRAM...
"""

import argparse
import itertools
import json
import math
import random
import shlex
import statistics
import time
from pathlib import Path
from typing import Any

import launching
from real_programs import lammps

LAUNCHER = shlex.join(launching.launcher())
TUNED = "OMPI_MCA_coll_tuned_"
PLANTED = {
    f"{TUNED}use_dynamic_rules": "1",
    f"{TUNED}allreduce_algorithm": "2",
    f"{TUNED}bcast_algorithm": "3",
    f"{TUNED}bcast_algorithm_segmentsize": "64",
}
TCP = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
Settings = dict[str, str]


def shell(command: str, folder: Path, env: Settings | None = None) -> str:
    done = launching.run(["sh", "-c", command], env, folder)
    if done.returncode not in (0, 1, 5):
        raise RuntimeError(done.stderr)
    return done.stdout


def mpibench(*words: object) -> str:
    return shlex.join(map(str, [launching.MPIBENCH, *words]))


def exports(settings: Settings) -> str:
    return "".join(f"export {name}={value}; " for name, value in settings.items())


def races(options: argparse.Namespace) -> None:
    """LAMMPS against itself. The planted slowdown is that share more steps."""
    commands = []
    for name, steps in (("old", 600), ("new", round(600 + 6 * options.slowdown))):
        (options.folder / name).mkdir(exist_ok=True)
        program = lammps(options.folder / name, steps).command
        commands.append(f"cd {name} && {LAUNCHER} {mpibench('time', '--', *program)}")
    flags = [f"--side=old={commands[0]}", f"--side=new={commands[1]}"]
    if options.command == "ab":
        flags = ["--baseline", commands[0], "--candidate", commands[1], "--threshold", "2%"]
    points = []
    for _ in range(options.runs):
        found = json.loads(
            shell(mpibench(options.command, *flags, "--format=json"), options.folder)
        )
        points.append(found.get("sides", [found])[0]["points"][0])
        print(points[-1]["verdict"], f"{points[-1]['change']:+.2%}", flush=True)
    verdicts = [point["verdict"] for point in points]
    print({verdict: verdicts.count(verdict) for verdict in sorted(set(verdicts))})
    print(f"the baseline takes {statistics.median(p['baseline_us'] for p in points) / 1e6:.2f} s")


def tune(
    folder: Path, words: list[str], env: Settings, before: str = "", name: str = "tuned"
) -> Any:
    start = time.monotonic()
    flags = ["--launcher", LAUNCHER, "--results", name, "--output", f"{name}.env", "--format=json"]
    found = json.loads(shell(before + mpibench("tune", *flags, *words), folder, env))
    settings = [own["name"] for own in found["settings"]]
    print(f"{time.monotonic() - start:.0f} s: {found['answer']} {settings}", flush=True)
    return found


def race_against(folder: Path, flags: list[str], env: Settings, rivals: list[Settings]) -> Any:
    """Each point's time over the baseline's: with the file of `tune`, and then for each rival."""
    short = ["--set", "max_time=16ms", "--turns", 16]
    starts = ["", ". ./tuned.env; ", *map(exports, rivals)]
    sides = [
        f"--side=s{n}={start}{LAUNCHER} {mpibench(*flags, *short)}"
        for n, start in enumerate(starts)
    ]
    command = mpibench("race", *sides, "--launches=4", "--format=json")
    return [
        {(point["params"], point["bytes"]): 1 + point["change"] for point in side["points"]}
        for side in json.loads(shell(command, folder, env))["sides"]
    ]


def best_of(first: list[Any], second: list[Any]) -> Any:
    """The rival that wins each point in one race, as measured in another: winners are lucky."""
    places = range(len(first))
    return {
        point: second[min((first[n][point], n) for n in places)[1]][point] for point in first[0]
    }


def gain(ratios: list[float]) -> float:
    return 1 - statistics.geometric_mean(ratios)


def collectives(operations: str) -> list[str]:
    keys = [f"operation={operations}", "methods=blocking"]
    return ["--scenario", "collectives", *itertools.chain(*(["--set", key] for key in keys))]


def forced(algorithm: int) -> Settings:
    return PLANTED | {
        f"{TUNED}allreduce_algorithm": str(algorithm if algorithm <= 6 else 0),
        f"{TUNED}bcast_algorithm": str(algorithm),
        f"{TUNED}bcast_algorithm_segmentsize": "0",
    }


def planted(options: argparse.Namespace) -> None:
    flags = collectives("bcast,allreduce")
    tune(options.folder, flags, PLANTED)
    grid = [forced(n) for n in range(10)]
    first, second = (race_against(options.folder, flags, PLANTED, grid) for _ in range(2))
    tuned, best = second[0], best_of(first[1:], second[1:])
    print(f"fresh launches: {gain(list(tuned.values())):.1%} less time")
    for point, ratio in sorted(tuned.items()):
        print(point, f"{ratio / best[point]:.2f} of the best algorithm's time")


def tcp(options: argparse.Namespace) -> None:
    flags = [*collectives("allreduce"), "--set", "sizes=128,2KiB,16KiB,128KiB,1MiB"]
    tune(options.folder, flags, TCP)
    limits = ["65536", "263168", "1049600"]
    grid = [forced(n) | {"OMPI_MCA_btl_tcp_eager_limit": it} for it in limits for n in range(7)]
    first, second = (race_against(options.folder, flags, TCP, grid) for _ in range(2))
    parts = [slice(start, start + 7) for start in range(1, len(first), 7)]
    part = max(parts, key=lambda it: gain(list(best_of(first[it], first[it]).values())))
    tuned, best = (
        gain(list(it.values())) for it in (second[0], best_of(first[part], second[part]))
    )
    print(f"fresh launches: {tuned:.1%} less time; exhaustive: {best:.1%}")


def program(options: argparse.Namespace) -> None:
    folder, words = options.folder, [*options.flag, "--", *options.program]
    is_confirmed = tune(folder, words, {})["outcome"] == "confirmed"
    starts = ["", ". ./tuned.env; "]
    if options.exhaustive:
        vader = "OMPI_MCA_btl_vader_"
        for copy, limit in itertools.product(["cma", "none"], ["4096", "33792", "132096"]):
            settings = {f"{vader}single_copy_mechanism": copy, f"{vader}eager_limit": limit}
            starts.append(exports(settings))
    logs: dict[str, list[float]] = {start: [] for start in starts}
    launch = f"{LAUNCHER} {mpibench('time', '--force', '-o', 'fresh.csv', '--', *options.program)}"
    for _ in range(options.runs if is_confirmed or options.exhaustive else 0):
        for start in random.sample(starts, len(starts)):
            shell(start + launch, folder)
            logs[start].append(
                math.log(float(launching.read_rows(folder / "fresh.csv")[0]["median_us"]))
            )
    for start in starts[1:] if logs[""] else []:
        change = statistics.median(a - b for a, b in zip(logs[start], logs[""], strict=True))
        print(f"fresh launches: {-math.expm1(change):.1%} less time with {start}")
    again = [tune(folder, words, {}, starts[1], f"again-{n}") for n in range(options.again)]
    if again:
        added = sum(own["outcome"] == "confirmed" for own in again)
        print(f"under its own file, it adds something in {added} of {len(again)}")


def main() -> None:
    parts = {"race": races, "planted": planted, "tcp": tcp, "program": program}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=Path)
    parser.add_argument("program", nargs="*")
    parser.add_argument("--slowdown", type=float, default=0, help="in percent")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--command", choices=["race", "ab"], default="race")
    parser.add_argument("--exhaustive", action="store_true")
    parser.add_argument("--again", type=int, default=0, help="searches under the first one's file")
    parser.add_argument("--flag", action="append", default=[], help="one more for `tune`")
    options = parser.parse_intermixed_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    parts[options.part](options)


if __name__ == "__main__":
    main()
