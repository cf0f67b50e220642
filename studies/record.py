"""Measures `record` on real programs. Needs Debian's lammps-examples, hpcc, mumps-test and time."""

import argparse
import json
import re
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import launching

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
RECORD = [launching.MPIBENCH, "record", "--force", "--output", "app.toml", "--"]


def run(folder: Path, command: Sequence[object], recorded: bool = False) -> str:
    done = launching.run([*launching.launcher(), *RECORD * recorded, *command], cwd=folder)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


def melt(folder: Path, steps: int) -> list[str]:
    (folder / "in.melt").write_text(re.sub(r"(?m)^run\s.*", f"run {steps}", MELT.read_text()))
    return ["lmp", "-in", "in.melt", "-log", "none"]


def laplacian(side: int) -> str:
    """As MUMPS's example reads it."""
    n = side * side
    entries = [f"{i} {i} 4" for i in range(1, n + 1)]
    entries += [f"{i} {i + d} -1\n{i + d} {i} -1" for d in (1, side) for i in range(1, n + 1 - d)]
    return "\n".join([str(n), str(2 * len(entries) - n), *entries, *["1"] * n]) + "\n"


def programs(root: Path, _: int) -> None:
    for name in ("lammps", "hpcc", "mumps"):
        (root / name).mkdir(parents=True, exist_ok=True)
    settings = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    (root / "hpcc/hpccinf.txt").write_text(re.sub(r"(?m)^2(?= +Ps)", "1", settings))
    (root / "mumps/matrix").write_text(laplacian(200))
    # The command, and the lines of its output that hold results and no times.
    commands = {
        "lammps": (melt(root / "lammps", 250), r"^ +\d+ +[\d.]+ +-.*"),
        "hpcc": (
            ["sh", "-c", "rm -f hpccoutf.txt; hpcc; cat hpccoutf.txt"],
            r"^(?:Success|\w+_(?:Errors|maxErr|residual|RnormI))=.*",
        ),
        "mumps": (["sh", "-c", "/usr/lib/mumps/dsimpletest < matrix"], r"Solution is.*"),
    }
    print("| program | results | covered | outside waiting | benchmarks | rows ok | seconds |")
    for name, (command, results) in commands.items():
        folder = root / name
        plain, recorded = (
            set(re.findall(results, run(folder, command, r), re.M)) for r in (False, True)
        )
        if name == "mumps":  # it schedules as it goes, so its last digits differ from run to run
            plain, recorded = (
                {re.sub(r"(\.\d{4})\d+", r"\1", line) for line in own} for own in (plain, recorded)
            )
        profile = json.loads((folder / "app.profile.json").read_text())
        covered = [
            profile["covered"][key] / profile["mpi"][key] for key in ("seconds", "busy_seconds")
        ]
        start = time.monotonic()
        rows = launching.measure(["--scenario", folder / "app.toml"], folder / "app.csv")
        seconds = time.monotonic() - start
        same = "same" if plain and plain == recorded else "DIFFER"
        benchmarks = len({row["benchmark"] for row in rows})
        ok = f"{sum(row['status'] == 'ok' for row in rows)} of {len(rows)}"
        shares = f"{covered[0]:.1%} | {covered[1]:.1%}"
        print(f"| {name} | {same} | {shares} | {benchmarks} | {ok} | {seconds:.0f} |")


def cost(folder: Path, launches: int) -> None:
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
        loops = {r: run(folder, melt(folder, 1000), r) for r in (i % 2 == 0, i % 2 != 0)}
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
                ["/usr/bin/time", "-o", "/dev/stdout", "-f", "peak %M", *melt(folder, steps)],
                recorded_run,
            )
            peak = max(map(int, re.findall(r"peak (\d+)", text)))
            print(f"{steps} steps, recorded {recorded_run}: {peak} KiB")


def advice(folder: Path, launches: int) -> None:
    """All steps in turn, again and again, since the machine's speed changes between them."""
    program = launching.program("poor_idiom")
    for data in ("arrays", "column"):
        tops, predicted, saved = Counter[str](), [], []
        for _ in range(3 * launches):
            run(folder, [program, data], recorded=True)
            launching.measure(["--scenario", folder / "app.toml"], folder / "app.csv")
            found = launching.advise(
                folder / "app.csv", Path(f"--profile={folder}/app.profile.json")
            )
            top = found["savings"][0]["patterns"][0]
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
    parts = {"programs": programs, "cost": cost, "advice": advice}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--launches", type=int, default=7)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    parts[given.part](given.folder.resolve(), given.launches)


if __name__ == "__main__":
    main()
