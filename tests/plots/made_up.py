"""Result files with made-up times, whose answers are known."""

import csv
import io
import itertools
import random

SIZES = (64, 256, 1024, 4096, 16384, 65536)
DEFAULTS = {
    "schema": 1,
    "run_id": "",
    "timestamp": "",
    "version": "0.1.0",
    "tags": "",
    "scenario_hash": "h0",
    "system": "alpha",
    "mpi_library": "Open MPI 4.1.4",
    "thread_level": "funneled",
    "ranks": 2,
    "world_ranks": 2,
    "nodes": 1,
    "scenario": "made-up",
    "benchmark": "fields",
    "experiment": "fields",
    "method": "multi_send",
    "params": "",
    "bytes": 64,
    "asked_bytes": "",
    "status": "ok",
    "note": "",
    "warnings": "",
    "median_us": "",
    "ci_low_us": "",
    "ci_high_us": "",
    "mb_per_s": "",
    "baseline": "multi_send",
    "ratio": "",
    "ratio_low": "",
    "ratio_high": "",
    "verdict": "",
    "refined": "false",
    "host_a": "",
    "host_b": "",
    "caveat": "",
}


def point(size, times, day=1, **columns):
    """The rows of one point. `times` go by method, the baseline first; a word is a status."""
    baseline, base = next(iter(times.items()))
    best = min((time for time in times.values() if not isinstance(time, str)), default=0)
    shared = DEFAULTS | {"bytes": size, "baseline": baseline} | columns
    shared["run_id"] = f"202601{day:02}T030000Z-{shared['system'].encode().hex()[-8:]}"
    shared["timestamp"] = f"2026-01-{day:02}T03:00:00Z"
    rows = []
    for method, time in times.items():
        if isinstance(time, str):
            rows.append(shared | {"method": method, "status": time, "note": "made so"})
            continue
        row = shared | {"method": method, "verdict": "best" if time == best else "slower"}
        row |= {"median_us": time, "ci_low_us": time * 0.99, "ci_high_us": time * 1.01}
        row["mb_per_s"] = size / time
        if not isinstance(base, str):
            ratio = time / base
            doubt = 0 if method == baseline else ratio / 100
            row |= {"ratio": ratio, "ratio_low": ratio - doubt, "ratio_high": ratio + doubt}
        rows.append(row)
    return rows


def fields(scale=1.0, packed=1.0, sizes=SIZES, **columns):
    """`packed` wins up to 1 KiB, and `multi_send` from 4 KiB on."""
    return [
        row
        for size in sizes
        for row in point(
            size,
            {"multi_send": scale * (2 + size / 2000), "packed": scale * packed * (1 + size / 1000)},
            **columns,
        )
    ]


def nights(days, slower_from=99, seed=1, **columns):
    """A launch a day. `packed` takes 40% longer from the given day on."""
    noise = random.Random(seed)
    return {
        day: fields(
            scale=noise.uniform(0.99, 1.01),
            packed=1.4 if day >= slower_from else 1,
            day=day,
            tags=f"commit=c{day}",
            **columns,
        )
        for day in days
    }


def links(hosts, slow_host=None, size=1 << 20):
    noise = random.Random(1)
    return [
        row
        for a, b in itertools.combinations(hosts, 2)
        for row in point(
            size,
            {"send": (1 + size / 1e4) * noise.uniform(1, 1.1) * (12 if slow_host in (a, b) else 1)},
            benchmark="links",
            experiment="links",
            params=f"pair={a}:{b}",
            host_a=a,
            host_b=b,
        )
    ]


def csv_text(rows, delimiter=",", columns=tuple(DEFAULTS)):
    def spelled(value):
        return f"{value:.6g}" if isinstance(value, float) else value

    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows([columns, *([spelled(row[name]) for name in columns] for row in rows)])
    return text.getvalue()


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(csv_text(rows), encoding="utf-8")
    return path


SPEC = """
reference = "alpha"
[[point]]
name = "small"
benchmark = "fields"
method = "packed"
size = 64
max_us = 1.5
[[point]]
name = "large"
benchmark = "fields"
method = "multi_send"
size = "64KiB"
"""

SAMPLES = """run_id,benchmark,experiment,params,bytes,method,ranks,round,iterations,time_us
r,fields,fields,,64,packed,2,1,256,0.5
"""
