"""`advise --profile`, on made-up profiles and results."""

import json

import launching
import pytest

from mpibench_plot.cli import main

HEADER = "run_id,system,mpi_library,benchmark,experiment,method,params,ranks,bytes,status,"
HEADER += "median_us,ci_low_us,ci_high_us\n"


def pattern(name, seconds, operations=1e6):
    time = {"seconds": seconds, "busy_seconds": seconds / 2}
    point = time | {
        "benchmark": name,
        "params": "",
        "ranks": 2,
        "bytes": 96,
        "calls": 1,
        "operations": operations,
        "longest_seconds": seconds,
    }
    return {
        "name": name,
        "call": "MPI_Send",
        "experiment": "datatype",
        "method": "datatype",
        "points": [point],
    }


def row(name, method, time, status="ok", spread=0.01, ranks=2):
    times = f"{time},{time * (1 - spread)},{time * (1 + spread)}" if status == "ok" else ",,"
    return f"r,here,lib,{name},datatype,{method},,{ranks},96,{status},{times}\n"


@pytest.fixture
def advise(mpibench, tmp_path):
    def run(patterns, rows, *flags):
        seconds = sum(own["points"][0]["seconds"] for own in patterns)
        time = {"seconds": seconds, "busy_seconds": seconds / 2}
        profile = {
            "schema": 1,
            "program": "app",
            "system": "here",
            "mpi_library": "lib",
            "thread_level": "single",
            "ranks": 2,
            "threads": 1,
            "seconds": 14,
            "mpi": time,
            "covered": time,
            "patterns": patterns,
            "calls": [],
            "not_understood": [],
        }
        (tmp_path / "p.json").write_text(json.dumps(profile))
        (tmp_path / "r.csv").write_text(HEADER + "".join(rows))
        done = mpibench("advise", "r.csv", "--profile", "p.json", *flags)
        done.text = " ".join(done.stdout.split())
        return done

    return run


def test_changes_rank_by_the_time_saved_and_waiting_is_no_saving(advise):
    patterns = [pattern("late", 8), pattern("rows", 3), pattern("hidden", 0.4)]
    rows = [
        row("late", "datatype", 1),
        row("late", "manual", 0.5),
        row("rows", "datatype", 2.9),
        row("rows", "manual", 1),
        row("rows", "mpi_pack", 2),
        row("hidden", "datatype", 4),
        row("hidden", "manual", 1),
    ]
    (site,) = json.loads(advise(patterns, rows, "--format", "json").stdout)["savings"]
    saved = [
        (own["name"], own["method"], round(own["saved_seconds"], 3)) for own in site["patterns"]
    ]
    assert saved == [("rows", "manual", 1.9), ("late", "manual", 0.5), ("hidden", "manual", 0.3)]
    assert (
        "rows: packing (manual) in place of a datatype saves up to 1.9"
        in advise(patterns, rows).text
    )


@pytest.mark.parametrize(
    "other",
    [row("rows", "manual", 1.9), row("rows", "manual", 1.5, spread=0.4), row("rows", "manual", 3)],
)
def test_a_small_or_unclear_gain_is_not_worth_a_change(advise, other):
    assert (
        "Nothing is worth changing in app"
        in advise([pattern("rows", 2)], [row("rows", "datatype", 2), other]).text
    )


def test_missing_and_bad_evidence_is_no_good_news(advise):
    rows = [row("rows", "datatype", 2, ranks=4), row("rows", "manual", 0, "invalid", ranks=4)]
    text = advise([pattern("rows", 2), pattern("other", 6)], rows).text
    assert "Nothing is worth" not in text
    for words in (
        "only 0.0% of its MPI time",
        "wrong data or a failure in manual",
        "or an alternative: rows, other",
        "on other ranks",
    ):
        assert words in text


def test_the_report_opens_with_the_savings(advise, tmp_path):
    name = "<b>rows</b>"
    advise([pattern(name, 3)], [row(name, "datatype", 2.9), row(name, "manual", 1)])
    words = [
        "report",
        tmp_path / "r.csv",
        "--profile",
        tmp_path / "p.json",
        "-o",
        tmp_path,
        "--driver",
        launching.MPIBENCH,
    ]
    assert main(list(map(str, words))) == 0
    first = (tmp_path / "report.html").read_text(encoding="utf-8").split("<section")[1]
    assert "&lt;b&gt;rows&lt;/b&gt;: packing (manual) in place of a datatype saves" in first


def test_the_results_of_another_scenario_are_refused(advise):
    done = advise([pattern("rows", 2)], [row("quick", "datatype", 2)])
    assert (done.returncode, "none of its benchmarks" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"schema": 1}',
        '{"schema": 2}',
        "[[benchmark]]",
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_what_is_no_profile_is_refused(mpibench, tmp_path, text):
    (tmp_path / "p.json").write_text(text)
    (tmp_path / "r.csv").write_text(HEADER + row("rows", "datatype", 2))
    done = mpibench("advise", "r.csv", "--profile", "p.json")
    assert (done.returncode, done.stderr.startswith("mpibench: error: p.json: ")) == (2, True)
