#!/usr/bin/env python3
"""Times import, score, advise and links on made-up input of a usual size, and of ten times that.

Targets: at most 15 times as long, and under 300 MiB for the figure of 4,000 hosts.
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import launching

Rows = Iterator[dict[str, object]]
NOISE = random.Random(1)
SPEC = 'reference = "a"\n[[point]]\nbenchmark = "latency"\nmax_us = 5\n'


def row(launch: int, size: int, method: str, time_us: float, **cells: object) -> dict[str, object]:
    time_us *= NOISE.uniform(0.95, 1.05)
    return {
        "run_id": f"run-{launch:06}",
        "timestamp": f"2026-01-01T{launch // 3600:02}:{launch // 60 % 60:02}:{launch % 60:02}Z",
        "scenario_hash": "h1",
        "system": "a",
        "benchmark": "latency",
        "experiment": "latency",
        "method": method,
        "params": "",
        "ranks": 2,
        "bytes": size,
        "status": "ok",
        "median_us": f"{time_us:.5g}",
        "ci_low_us": f"{time_us * 0.99:.5g}",
        "ci_high_us": f"{time_us * 1.01:.5g}",
        **cells,
    }


def sweep(launch: int, sizes: range, **cells: object) -> Rows:
    for size in sizes:
        for method in ("send", "isend", "persistent"):
            yield row(launch, size, method, 1 + size / 1e4, **cells)


def many_launches(count: int) -> Rows:
    for launch in range(count):
        yield from sweep(launch, range(8, 88, 8), system="ab"[launch % 2])


def many_sizes(count: int) -> Rows:
    return sweep(0, range(8, 8 * count + 1, 8))


def many_systems(count: int) -> Rows:
    for system in range(count):
        yield from sweep(system, range(8, 400, 8), system=f"s{system}")


def many_hosts(count: int) -> Rows:
    """The default 31 rounds of disjoint pairs, with one slow host in fifty."""
    for size in (8, 1 << 20):
        for distance in range(1, 62, 2):
            for a in range(0, count, 2):
                b = (a + distance) % count
                time_us = (1 + size / 1e4) * (20 if a % 50 == 0 else 1)
                ends = {"host_a": f"n{a}", "host_b": f"n{b}", "params": f"pair=n{a}:n{b}"}
                yield row(0, size, "send", time_us, benchmark="links", experiment="links", **ends)


def write(path: Path, rows: Rows) -> None:
    first = next(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(first))
        writer.writeheader()
        writer.writerow(first)
        writer.writerows(rows)


def cost(*words: object) -> tuple[float, float]:
    """Seconds, and the peak of memory of the largest process in MiB."""
    start = time.monotonic()
    with subprocess.Popen([str(word) for word in words], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1, 5):
        raise RuntimeError(f"{words} failed")
    return time.monotonic() - start, usage.ru_maxrss / 1024


def write_logs(folder: Path, count: int) -> None:
    """A vendor's folder: a log of osu_latency for each pair of nodes."""
    folder.mkdir()
    for pair in range(count):
        text = f"+ mpirun -np 2 -host a{pair},b{pair} -x UCX_TLS=rc osu_latency\n"
        text += "# OSU MPI Latency Test v7.5\n# Size       Avg Latency(us)\n"
        for size in (1 << power for power in range(23)):
            text += f"{size:<10}{(1.5 + size / 1e4) * NOISE.uniform(0.95, 1.05):20.2f}\n"
        (folder / f"pair-{pair}.out").write_text(text)


def time_imports(folder: Path, usual: int) -> None:
    results, spec = folder / "imported.csv", folder / "pairs.toml"
    spec.write_text('[[point]]\nbenchmark = "osu_latency"\nsize = 8\nmax_us = 1.55\n')
    seconds: dict[str, list[float]] = {"import": [], "score": []}
    for count in (usual, 10 * usual):
        write_logs(logs := folder / f"logs-{count}", count)
        for name, words in (
            ("import", [logs, "--system=a", "--force", "-o", results]),
            ("score", ["--spec", spec, results]),
        ):
            seconds[name].append(min(cost(launching.MPIBENCH, name, *words)[0] for _ in range(3)))
    for name, times in seconds.items():
        report(f"{name}, {10 * usual} logs", times)


def report(name: str, seconds: list[float]) -> None:
    few, many = seconds
    print(f"{name}: {few:.3f} s, then {many:.2f} s, {many / few:.1f} times as long")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        time_imports(Path(folder), 500)
        results, spec = Path(folder, "results.csv"), Path(folder, "spec.toml")
        spec.write_text(SPEC)
        cases: list[tuple[list[str], Callable[[int], Rows], int]] = [
            (["score", f"--spec={spec}"], many_launches, 300),
            (["advise"], many_sizes, 1000),
            (["advise"], many_systems, 30),
            (["links"], many_hosts, 400),
        ]
        for words, make, usual in cases:
            seconds = []
            for count in (usual, 10 * usual):
                write(results, make(count))
                seconds.append(min(cost(launching.MPIBENCH, *words, results)[0] for _ in range(3)))
            report(f"{words[0]}, {10 * usual} {make.__name__[5:]}", seconds)
        plot = [sys.executable, "-m", "mpibench_plot", "links", "--driver", launching.MPIBENCH]
        taken, memory = cost(*plot, results, "-o", folder)
        print(f"the figure of 4000 hosts: {taken:.0f} s, {memory:.0f} MiB")


if __name__ == "__main__":
    main()
