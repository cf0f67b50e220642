"""advise, refinement, score and links, on real launches and on small files."""

import csv
import io
import json
import os
import shlex

import launching
import pytest

STEP = 1500


def write_rows(path, rows):
    common = {"schema": 1, "system": "here", "ranks": 2, "params": "", "status": "ok"}
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, {**common, **rows[0]})
        writer.writeheader()
        writer.writerows({**common, **row} for row in rows)


def run_command(command, output):
    """Runs a guideline's command line, with the launcher and the binary of these tests."""
    launcher, _, ranks, program, *flags = shlex.split(command)
    assert (launcher, program) == ("mpirun", "mpibench")
    return launching.measure([*flags, "--set", "max_time=20ms"], output, ranks=int(ranks))


def test_refinement_brackets_a_planted_step(launch, tmp_path):
    done = launch(
        """[[benchmark]]
        experiment = "latency"
        methods = ["send", "ssend"]
        sizes = [64, 512, 2048, 3072]
        refine = true
        max_time = "20ms"
        """,
        fault=f"call=MPI_Send action=delay us=1000 min_bytes={STEP};"
        "call=MPI_Send action=delay us=100; call=MPI_Ssend action=delay us=300",
        made_up_times=True,
    )
    assert done.returncode == 0, done.stderr
    assert "ssend" in done.stdout.split("What to use")[1]
    assert any(row["refined"] == "true" for row in done.rows)
    sizes = [int(row["bytes"]) for row in done.rows]
    assert min(n for n in sizes if n >= STEP) <= 1.05 * max(n for n in sizes if n < STEP)
    assert launching.advise(tmp_path / "out.csv")["answers"][0]["ranges"][-1]["method"] == "ssend"


@pytest.mark.parametrize(
    "keys",
    [
        'sizes = [100]\nlayout = { kind = "vector", block = 2, stride = 5, of = "i32" }',
        'layout = { kind = "contiguous", count = 3, of = { kind = "struct", members = ["i8"] } }',
        'layout = { kind = "struct", members = ["i8", { kind = "contiguous", count = 2 }] }',
        f'layout = {{ kind = "indexed", offsets = {list(range(0, 400, 2))} }}',
    ],
    ids=["sized", "nested", "tables in a list", "too long for params"],
)
def test_a_broken_guideline_comes_with_a_command_that_runs(launch, tmp_path, monkeypatch, keys):
    done = launch(
        f"""[[benchmark]]
        name = "halo (x+)"
        experiment = "datatype"
        methods = ["datatype", "mpi_pack"]
        max_time = "20ms"
        {keys}"""
    )
    assert done.returncode == 0, done.stderr
    times = [
        {"median_us": t, "ci_low_us": t, "ci_high_us": t, "ratio": "", "verdict": ""}
        for t in (9, 1)
    ]
    write_rows(tmp_path / "out.csv", [row | t for row, t in zip(done.rows, times, strict=True)])
    monkeypatch.chdir(tmp_path)
    (broken,) = launching.advise(tmp_path / "out.csv")["guidelines"]
    again = run_command(broken["command"], tmp_path / "again.csv")
    key = ("experiment", "params", "bytes", "method", "status")
    assert [[row[k] for k in key] for row in again] == [[row[k] for k in key] for row in done.rows]


def test_names_stay_text_in_every_format(mpibench, tmp_path):
    name = "<b>$x$|\x1b[2J"
    point = {"run_id": 1, "benchmark": name, "experiment": "fields", "bytes": 8}
    write_rows(
        tmp_path / "a.csv",
        [{**point, "method": m, "median_us": t} for m, t in [("a", 9), ("b", 1)]],
    )
    assert "b: 9.0× faster (at least 5.0×)" in mpibench("advise", "a.csv").stdout
    assert "\x1b" not in mpibench("advise", "a.csv").stdout
    assert r"\<b\>\$x\$\|" in mpibench("advise", "a.csv", "--format", "markdown").stdout
    assert launching.advise(tmp_path / "a.csv")["answers"][0]["benchmark"] == name


@pytest.mark.parametrize(
    ("limit", "code", "result"), [(9, 0, "pass"), (1.5, 1, "fail"), (2.25, 5, "too_close")]
)
def test_score_gives_one_result_in_every_format(mpibench, tmp_path, limit, code, result):
    point = {"benchmark": "latency", "experiment": "latency", "method": "send", "bytes": 8}
    write_rows(
        tmp_path / "a.csv",
        [
            {**point, "system": system, "run_id": f"{system}{i}", "median_us": time + i / 10}
            for system, time in [("old", 4), ("=new", 2)]
            for i in range(3)
        ],
    )
    (tmp_path / "spec.toml").write_text(
        f'reference = "old"\n[[point]]\nbenchmark = "latency"\nmax_us = {limit}'
    )
    runs = {
        form: mpibench("score", "--spec", "spec.toml", "a.csv", "--format", form)
        for form in ("terminal", "markdown", "csv", "json")
    }
    assert {done.returncode for done in runs.values()} == {code}
    assert "The ranking is decided: =new, then old." in runs["terminal"].stdout
    assert "| 1 | =new | 3 | 1.95 (" in runs["markdown"].stdout
    score, _, limit_row, *_ = csv.DictReader(io.StringIO(runs["csv"].stdout))
    assert (score["system"], score["result"], limit_row["result"]) == ("'=new", "decided", result)
    best = json.loads(runs["json"].stdout)["systems"][0]
    assert best["score"]["value"] == pytest.approx(float(score["value"]), rel=1e-5)
    assert best["limits"][0]["result"] == result


@pytest.mark.parametrize(
    ("hosts", "flags", "code", "named"),
    [(4, [], 1, [["n2"]]), (4, ["--factor", "20"], 0, []), (2, [], 5, [])],
)
def test_links_exits_by_what_it_names(mpibench, tmp_path, hosts, flags, code, named):
    link = {"run_id": 1, "benchmark": "links", "experiment": "links", "method": "send"}
    write_rows(
        tmp_path / "a.csv",
        [
            {
                **link,
                "params": f"pair=n{a}:n{b}",
                "host_a": f"n{a}",
                "host_b": f"n{b}",
                "bytes": 1 << 20,
                "median_us": 900 if 2 in (a, b) else 100,
            }
            for b in range(1, hosts + 1)
            for a in range(1, b)
        ],
    )
    done = mpibench("links", "a.csv", "--format", "json", *flags)
    (network,) = json.loads(done.stdout)["networks"]
    assert (done.returncode, [fault["hosts"] for fault in network["faults"]]) == (code, named)
    assert len(network["matrices"][0]["links"]) == hosts * (hosts - 1) // 2
    assert mpibench("links", "a.csv", "--factor", "1").returncode == 2


def test_the_batch_script_makes_launches_that_the_example_spec_scores(mpibench, tmp_path):
    """Slurm is played by its environment variables, and srun by the launcher of these tests."""
    shim = tmp_path / "bin" / "mpibench"
    shim.parent.mkdir()
    shim.write_text(
        f'#!/bin/sh\nexec {shlex.quote(str(launching.MPIBENCH))} "$@" --set max_time=5ms\n'
    )
    shim.chmod(0o755)
    slurm = {"SLURM_NTASKS": "2", "SLURM_JOB_NUM_NODES": "1", "SLURM_JOB_ID": "7"}
    env = {
        "PATH": f"{shim.parent}:{os.environ['PATH']}",
        "LAUNCHER": " ".join(launching.launcher()),
    }
    examples = launching.ROOT / "examples"
    batch = [
        "bash",
        examples / "launches.sbatch",
        "current",
        "procurement",
        1,
        "--thread-level",
        "single",
    ]
    done = launching.run(batch, slurm | env, tmp_path)
    assert done.returncode == 0, done.stderr
    first = launching.read_rows(tmp_path / "results/current/7-1.csv")[0]
    assert (first["launch"], first["thread_level"]) == ("1 of 1", "single")
    del slurm["SLURM_NTASKS"]
    requeued = launching.run(batch, slurm | env, tmp_path)
    assert requeued.returncode == 0, requeued.stderr

    done = mpibench(
        "score", "--spec", examples / "spec.toml", "results/current", "--format", "json"
    )
    assert done.returncode == 1, done.stderr
    (system,) = json.loads(done.stdout)["systems"]
    assert system["score"]["value"] == 1
    assert all(limit["measured"] for limit in system["limits"] if limit["key"] != "max_p99_us")
    assert {limit["result"] for limit in system["limits"] if limit["key"] == "launches"} == {"fail"}
