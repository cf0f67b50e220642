#!/usr/bin/env python3
"""How well refinement finds a planted step, Open MPI's eager limit, and a window between sizes."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import launching

PRECISION = 0.05
STEPS = [310, 450, 640, 777, 1000, 1300, 1700, 2100, 2600, 3300]
EAGER_LIMITS = [None, 2048, 10000, 24000]
HEADER_BYTES = 128  # at most: Open MPI's limits include its headers


def answer(benchmark: str, fault: str = "", env: dict[str, str] | None = None) -> Any:
    """What `advise` says of one launch, with the number of sizes that refinement added."""
    with tempfile.TemporaryDirectory() as folder:
        scenario, output = Path(folder, "s.toml"), Path(folder, "out.csv")
        scenario.write_text(f"[[benchmark]]\n{benchmark}")
        rows = launching.measure(["--scenario", scenario], output, fault=fault, env=env)
        answers = launching.advise(output)["answers"]
    added = len({row["bytes"] for row in rows if row["refined"] == "true"})
    return {"crossovers": [], "jumps": [], "ranges": [], "added": added, **(answers or [{}])[0]}


def latency(methods: list[str], largest: str) -> str:
    return f"""experiment = "latency"
        methods = {json.dumps(methods)}
        sizes = {{ from = 64, to = "{largest}", factor = 4 }}
        refine = true"""


def brackets(found: list[Any]) -> list[tuple[int, int]]:
    return [(place["below_bytes"], place["above_bytes"]) for place in found]


def near(bracket: tuple[int, int], low: int, high: int) -> bool:
    """Whether both ends are within the precision of a place somewhere from low to high."""
    return low / (1 + PRECISION) <= bracket[0] and bracket[1] <= high * (1 + PRECISION)


def planted_step() -> None:
    print("A 10 µs delay in MPI_Send from a size on, which makes ssend the winner:")
    hits = 0
    for step in STEPS:
        fault = f"call=MPI_Send action=delay us=10 min_bytes={step}"
        found = answer(latency(["send", "ssend"], "16KiB"), fault)
        places = brackets(found["crossovers"])
        hits += len(places) == 1 and near(places[0], step, step)
        print(f"  planted at {step}: found {places} with {found['added']} added sizes")
    print(f"  within 5% in {hits} of {len(STEPS)} runs")


def eager_limit(runs: int) -> None:
    transport = launching.environment()["OMPI_MCA_btl"].split(",")[1]
    name = f"btl_{transport}_eager_limit"
    print(f"Jumps of send, against {name} from ompi_info:")
    for setting in EAGER_LIMITS:
        env = {f"OMPI_MCA_{name}": str(setting)} if setting else {}
        info = launching.run(
            ["ompi_info", "--param", "btl", transport, "--level", "9", "--parsable"], env
        )
        limit = int(info.stdout.split(f"{name}:value:")[1].split()[0])
        hits = 0
        for _ in range(runs):
            places = brackets(answer(latency(["send"], "256KiB"), env=env)["jumps"])
            hits += any(near(place, limit - HEADER_BYTES, limit) for place in places)
            print(f"  limit {limit}: {places}")
        print(f"  limit {limit}: found in {hits} of {runs} runs")


def window(runs: int) -> None:
    print("Four arrays, swept at 2 KiB and 32 KiB but nowhere between:")
    hits = 0
    for _ in range(runs):
        found = answer("""experiment = "fields"
            methods = ["multi_send", "packed"]
            fields = 4
            types = ["f64"]
            sizes = [128, "2KiB", "32KiB", "512KiB"]
            refine = true""")
        spans = [
            (span["from_bytes"], span["to_bytes"])
            for span in found["ranges"]
            if span["method"] == "multi_send" and 2048 < span["from_bytes"] < 32768
        ]
        hits += any(start <= 8192 <= end < 32768 for start, end in spans)
        print(f"  multi_send wins at {spans}, with {found['added']} added sizes")
    print(f"  the window is found in {hits} of {runs} runs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["step", "eager", "window"])
    parser.add_argument("--runs", type=int, default=5, help="for each eager limit, and the window")
    arguments = parser.parse_args()
    if arguments.check == "step":
        planted_step()
    else:
        {"eager": eager_limit, "window": window}[arguments.check](arguments.runs)


if __name__ == "__main__":
    main()
