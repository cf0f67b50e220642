"""`advise --profile`, on made-up profiles and results."""

import json

import launching
import pytest

from mpibench_plot.cli import main

HEADER = "run_id,system,mpi_library,benchmark,experiment,method,params,ranks,bytes,status,"
HEADER += "median_us,ci_low_us,ci_high_us,setup_us\n"


def pattern(name, seconds, operations=1e6, **more):
    time = {"seconds": seconds, "busy_seconds": seconds / 2}
    point = time | {
        "benchmark": name,
        "params": "",
        "ranks": 2,
        "bytes": 96,
        "calls": 1,
        "operations": operations,
        "longest_seconds": seconds,
        **more,
    }
    return {
        "name": name,
        "call": "MPI_Send",
        "experiment": "datatype",
        "method": "datatype",
        "points": [point],
    }


def row(name, method, time, status="ok", spread=0.01, ranks=2, set_up="", system="here"):
    times = f"{time},{time * (1 - spread)},{time * (1 + spread)}" if status == "ok" else ",,"
    start = f"{system}-1,{system},lib,{name},datatype,{method}"
    return f"{start},,{ranks},96,{status},{times},{set_up}\n"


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


@pytest.mark.parametrize("time", [1.9, 3])
def test_without_a_gain_it_says_what_was_tried_and_what_was_not(advise, time):
    text = advise(
        [pattern("rows", 2)], [row("rows", "datatype", 2), row("rows", "manual", time)]
    ).text
    assert "Other methods (manual) were tried for 100% of the time" in text
    assert "Not tried: sending less" in text


def test_wide_intervals_are_too_noisy_to_tell(advise):
    rows = [row("rows", "datatype", 2), row("rows", "manual", 1.5, spread=0.4)]
    assert "too noisy to tell: manual in rows" in advise([pattern("rows", 2)], rows).text


@pytest.mark.parametrize(
    ("keys", "saved", "words"),
    [
        ({}, 2 - 1e-4, "saves up to 2.00 s"),
        ({"set_ups": 1e4}, 1, "saves up to 1.00 s"),
        ({"set_ups": 1e6}, 0, "its set-up would cost more than it saves"),
        ({"delay_seconds": 0.5}, 1.5 - 1e-4, "saves up to 1.50 s"),
        ({"delay_seconds": 3}, 0, "keep it as it is. It is a pipeline"),
        ({"quickest_seconds": 15e-6}, 0, "far quicker than the program's quickest call: rows"),
        ({"is_stand_in": True}, 0, "only a stand-in: rows"),
    ],
)
def test_a_gain_counts_only_as_far_as_the_program_would_see_it(advise, keys, saved, words):
    given = (
        [pattern("rows", 3, **keys)],
        [row("rows", "datatype", 3), row("rows", "manual", 1, set_up=100)],
    )
    (site,) = json.loads(advise(*given, "--format", "json").stdout)["savings"]
    assert site["patterns"][0]["saved_seconds"] == pytest.approx(saved)
    assert words in advise(*given).text


@pytest.mark.parametrize(
    ("time", "words"), [(1, "app is served best by there"), (1.9, "too close to tell which serves")]
)
def test_sites_are_ranked_by_the_programs_own_mix_of_calls(advise, time, words):
    rows = [row("often", "datatype", 2), row("often", "datatype", time, system="there")]
    rows += [row("seldom", "datatype", 1), row("seldom", "datatype", 9, system="there")]
    assert words in advise([pattern("often", 2), pattern("seldom", 0.1, 1e3)], rows).text


def test_missing_and_bad_evidence_is_no_good_news(advise):
    rows = [row("rows", "datatype", 2, ranks=4), row("rows", "manual", 0, "invalid", ranks=4)]
    text = advise([pattern("rows", 2), pattern("other", 6)], rows).text
    for words in (
        "No other method could be judged for any call of app",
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
