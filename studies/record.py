"""Measures `record`, mostly on the programs of real_programs.py. `cost` needs Debian's time."""

import argparse
import itertools
import json
import re
import shlex
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import launching
import real_programs

RECORD = [launching.MPIBENCH, "record", "--force", "--output", "app.toml", "--"]


def run(folder: Path, command: Sequence[object], recorded: bool = False) -> str:
    done = launching.run([*launching.launcher(), *RECORD * recorded, *command], cwd=folder)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


def advise(folder: Path, *results: Path) -> Any:
    return launching.advise(*results, Path(f"--profile={folder}/app.profile.json"))


def prepared(root: Path, name: str) -> tuple[Path, real_programs.Program]:
    (root / name).mkdir(exist_ok=True)
    return root / name, real_programs.ALL[name](root / name)


def programs(options: argparse.Namespace) -> None:
    print("| program | results | computing, moving, waiting | covered | benchmarks | rows ok | s |")
    for name in options.programs:
        folder, program = prepared(options.folder, name)
        plain, recorded = (
            set(re.findall(program.results, run(folder, program.command, r), re.M))
            for r in (False, True)
        )
        start = time.monotonic()
        results = [folder / f"app-{n}.csv" for n in range(options.launches)]
        for path in results:
            rows = launching.measure(["--scenario", folder / "app.toml"], path)
        seconds = (time.monotonic() - start) / options.launches
        found = advise(folder, *results)
        times = [found["diagnosis"][f"{own}_seconds"] for own in ("computing", "moving", "waiting")]
        (site,) = found["savings"]
        cells = [
            name,
            "same" if plain and plain == recorded else "DIFFER",
            ", ".join(f"{own / found['seconds']:.1%}" for own in times),
            f"{site['covered_moving_seconds'] / times[1]:.1%}",
            str(len({row["benchmark"] for row in rows})),
            f"{sum(row['status'] == 'ok' for row in rows)} of {len(rows)}",
            f"{seconds:.0f}",
        ]
        advised = [own["text"] for own in site["patterns"] if own["worthwhile"]]
        print("|", " | ".join(cells), "|", *advised[:1] or [site["summary"]], flush=True)


def follow(options: argparse.Namespace) -> None:
    """Holds the advised change of code, or else what `tune` writes, against the plain program."""
    launcher = shlex.join(launching.launcher())
    for name in options.programs:
        folder, program = prepared(options.folder, name)
        plain = f"{launcher} {launching.MPIBENCH} time -- {shlex.join(program.command)}"
        changed = f"{plain} {shlex.join(program.changed)}"
        if not program.changed:
            flags = ["--force", "--format=json", "--launcher", launcher, "--budget", options.budget]
            words = [launching.MPIBENCH, "tune", *flags, "--", *program.command]
            found = json.loads(launching.run(words, cwd=folder).stdout)
            print(f"{name}: {found['answer']}", flush=True)
            if found["outcome"] != "confirmed":
                continue
            changed = f". ./tuned.env; {plain}"
        words = [launching.MPIBENCH, "ab", "--baseline", plain, "--candidate", changed]
        print(launching.run(words, cwd=folder).stdout, flush=True)


def late(options: argparse.Namespace) -> None:
    program = launching.program("late_rank")
    print("| call | extra µs | the late rank is named | waiting over the planted, least to most |")
    for call, extra in itertools.product(
        ("allreduce", "sendrecv", "waitall", "testall", "recv"), (20, 300)
    ):
        named, ratios = 0, []
        for rank in itertools.islice(itertools.cycle((0, 1)), options.launches):
            planted = float(run(options.folder, [program, call, rank, extra], recorded=True)) / 2
            profile = json.loads((options.folder / "app.profile.json").read_text())
            named += [own["ranks"] for own in profile["late"]] == [[rank]]
            ratios.append(sum(own["seconds"] for own in profile["late"]) / planted)
        spread = f"{min(ratios):.3f} to {max(ratios):.3f}"
        print(f"| {call} | {extra} | {named} of {options.launches} | {spread} |")


def cost(options: argparse.Namespace) -> None:
    folder, launches = options.folder, options.launches

    def melt(steps: int) -> list[str]:
        return real_programs.lammps(folder, steps).command

    program = launching.program("call_cost")
    for level in ([], ["multiple"]):
        added = defaultdict(list)
        for _ in range(launches):
            plain, recorded = (
                re.findall(r"(.*): (.*)", run(folder, [program, *level], r)) for r in (False, True)
            )
            for (name, before), (_name, after) in zip(plain, recorded, strict=True):
                added[name].append(float(after) - float(before))
        print(*level, {name: f"{statistics.median(ns):.0f} ns" for name, ns in added.items()})

    ratios = []
    for i in range(3 * launches):
        loops = {r: run(folder, melt(1000), r) for r in (i % 2 == 0, i % 2 != 0)}
        seconds = {
            r: float(re.findall(r"Loop time of (\S+)", text)[0]) for r, text in loops.items()
        }
        ratios.append(seconds[True] / seconds[False])
    low, middle, high = statistics.quantiles(ratios)
    print(f"LAMMPS, recorded over plain: {middle:.3f} (quartiles {low:.3f} and {high:.3f})")
    for steps in (1000, 10_000):
        for recorded_run in (False, True):
            text = run(
                folder,
                ["/usr/bin/time", "-o", "/dev/stdout", "-f", "peak %M", *melt(steps)],
                recorded_run,
            )
            peak = max(map(int, re.findall(r"peak (\d+)", text)))
            print(f"{steps} steps, recorded {recorded_run}: {peak} KiB")


def advice(options: argparse.Namespace) -> None:
    """All steps in turn, again and again, since the machine's speed changes between them."""
    folder, launches, program = options.folder, options.launches, launching.program("poor_idiom")
    for data in ("arrays", "column"):
        tops, predicted, saved = Counter[str](), [], []
        for _ in range(3 * launches):
            run(folder, [program, data], recorded=True)
            launching.measure(["--scenario", folder / "app.toml"], folder / "app.csv")
            top = advise(folder, folder / "app.csv")["savings"][0]["patterns"][0]
            tops[f"{top['name']}: {top['method']}"] += 1
            predicted.append(top["saved_seconds"])
            saved.append(
                float(run(folder, [program, data])) - float(run(folder, [program, data, "packed"]))
            )
        print(dict(tops))
        for average in (statistics.median, statistics.fmean):
            promise, real = average(predicted), average(saved)
            print(f"{average.__name__}: predicted {promise:.3f} s, saved {real:.3f} s")


def main() -> None:
    parts = {own.__name__: own for own in (programs, follow, late, cost, advice)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--launches", type=int, default=5)
    parser.add_argument(
        "--programs", nargs="+", choices=real_programs.ALL, default=real_programs.ALL
    )
    parser.add_argument("--budget", default="2min", help="for tuning one program")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    parts[options.part](options)


if __name__ == "__main__":
    main()
