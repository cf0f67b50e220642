#!/usr/bin/env python3
"""Holds `halo` against studies/programs/stencil.cpp, a stencil program that shares no code with it.

Targets: halo's winner is within 10% of the program's best, its promised gain within 25% of the
real one, and each method within 10% of its idiom written out for the grid.
"""

import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import launching

LAUNCHES = 7
BASELINE = "pack_isend"
# The program has no vector kernels of its own.
AS_WRITTEN = {"tuned": BASELINE}

# By grid and work: each method's time over the baseline's, in each launch.
Ratios = dict[tuple[str, str], dict[str, list[float]]]


def launch(program: str, *arguments: object) -> str:
    done = launching.run([*launching.launcher(), launching.program(program), *arguments])
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout


def run_program(real: Ratios) -> None:
    times: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for grid, idiom, step, exchange in map(str.split, launch("stencil").splitlines()):
        times[grid, "stencil"][idiom] = float(step)
        if float(exchange) > 0:
            times[grid, "none"][idiom] = float(exchange)
    for case, own in times.items():
        for idiom, time in own.items():
            real[case][idiom].append(time / own[BASELINE])


def run_halo(cases: list[tuple[str, str]], promised: Ratios) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scenario, output = Path(folder, "halo.toml"), Path(folder, "halo.csv")
        scenario.write_text(
            "".join(
                f'[[benchmark]]\nname = "{grid} {work}"\nexperiment = "halo"\n'
                f'grid = {grid}\nwork = "{work}"\nmax_time = "1s"\n'
                for grid, work in cases
            )
        )
        launch("written_halos", "--scenario", scenario, "--output", output)
        for row in launching.read_rows(output):
            grid, work = row["benchmark"].split()
            promised[grid, work][row["method"]].append(float(row["ratio"]))


def main() -> None:
    real: Ratios = defaultdict(lambda: defaultdict(list))
    promised: Ratios = defaultdict(lambda: defaultdict(list))
    for _ in range(LAUNCHES):
        run_program(real)
        run_halo(list(real), promised)

    print("| grid | work | winner | in the program, over its best | promised gain | real gain |")
    print("| --- | --- | --- | --: | --: | --: |")
    for case, samples in real.items():
        there = {name: statistics.median(own) for name, own in samples.items()}
        here = {name: statistics.median(promised[case][name]) for name in [*there, *AS_WRITTEN]}
        winner = min(here, key=lambda name: here[name])
        got = there[AS_WRITTEN.get(winner, winner)]
        figures = (f"{x:.2f}" for x in (got / min(there.values()), 1 / here[winner], 1 / got))
        print(f"| {' | '.join([*case, f'`{winner}`', *figures])} |")

    grids = sorted({grid for grid, _ in real})
    print(f"\n| method | {' | '.join(grids)} |\n| --- {'| --: ' * len(grids)}|")
    for name in promised[grids[0], "stencil"]:
        if name.startswith("written_"):
            continue
        cells = []
        for grid in grids:
            own = promised[grid, "stencil" if name.startswith("overlap") else "none"]
            pairs = zip(own[name], own["written_" + AS_WRITTEN.get(name, name)], strict=True)
            cells.append(f"{statistics.median(a / b for a, b in pairs):.2f}")
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
