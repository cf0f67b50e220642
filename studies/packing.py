"""Measures the packers with `mpibench kernels`."""

import argparse
import json
import statistics
import subprocess
import sys
from collections import defaultdict

import launching

# For each case, each operation's time in microseconds.
Times = dict[str, dict[str, float]]

ONE_LAYOUT = ["--experiment", "datatype", "--set"]


def kernels(*arguments: object) -> str:
    done = launching.run([launching.MPIBENCH, "kernels", *arguments])
    if done.returncode != 0:
        sys.exit(done.stderr)
    return done.stdout


def measure(arguments: list[str], pattern: str, repetitions: int) -> Times:
    """Medians of repetitions in shuffled order, so that the machine's drift hits all alike."""
    report = json.loads(
        kernels(
            *arguments,
            f"--benchmark_filter={pattern}",
            f"--benchmark_repetitions={repetitions}",
            "--benchmark_min_time=0.0005",
            "--benchmark_enable_random_interleaving",
            "--benchmark_format=json",
        )
    )
    samples = defaultdict(list)
    for run in report["benchmarks"]:
        if run["run_type"] == "iteration":
            samples[run["run_name"]].append(run["real_time"])
    times: Times = defaultdict(dict)
    for name, values in samples.items():
        case, operation = name.rsplit("/", 1)
        times[case][operation] = statistics.median(values)
    return times


def stride_two(repetitions: int) -> None:
    print("64 KiB at stride 2: MPI_Pack, manual and tuned in µs; MPI_Pack over tuned")
    for element in ("f64", "f32", "i8"):
        layout = f"layout={{kind=vector,stride=2,of={element}}}"
        (us,) = measure(
            [*ONE_LAYOUT, layout, "--set", "sizes=64KiB"], "_pack", repetitions
        ).values()
        library, manual, tuned = us["mpi_pack"], us["manual_pack"], us["tuned_pack"]
        print(f"{element:4}{library:8.1f}{manual:8.1f}{tuned:8.2f}{library / tuned:8.1f}")


def applications(_: int) -> None:
    subprocess.run([launching.program("packers")], check=True, env=launching.environment())


def planning(repetitions: int) -> None:
    print("planning a vector of single bytes, in µs")
    layout = "layout={kind=vector,stride=2,of=i8}"
    arguments = [*ONE_LAYOUT, layout, "--set", "sizes=1000,10000000"]
    for case, us in sorted(measure(arguments, "tuned_plan", repetitions).items()):
        print(f"{case.split('/')[1]:>10} blocks{us['tuned_plan']:8.2f}")


def written_loops(_: int) -> None:
    sys.stdout.flush()
    subprocess.run([launching.program("written_loops")], check=True)


def main() -> None:
    parts = {part.__name__: part for part in (stride_two, applications, planning, written_loops)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--repetitions", type=int, default=31)
    given = parser.parse_args()
    parts[given.part](given.repetitions)


if __name__ == "__main__":
    main()
