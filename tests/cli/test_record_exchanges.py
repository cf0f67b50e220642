"""`record` on tests/record/exchanges.c: whole exchanges, the diagnosis, and doing no harm."""

import json
import re
import subprocess

import launching
import pytest
from programs import benchmarks_at, compiled, record

from mpibench_plot.cli import main as plot

STEPS = 40
ON_TWO = "turn three_sums chained_sums first_caller second_caller pipeline file goodbye child"
ON_FOUR = "ring listening relay sparse graph halves turn"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("c"), "mpicc", "exchanges.c")


@pytest.fixture(scope="module")
def two(app, tmp_path_factory):
    done = record(tmp_path_factory.mktemp("two"), app, *ON_TWO.split())
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def four(app, tmp_path_factory):
    done = record(tmp_path_factory.mktemp("four"), app, *ON_FOUR.split(), ranks=4)
    assert done.returncode == 0, done.stderr
    return done


def only(done, function, *keys):
    (benchmark,) = benchmarks_at(done, function)
    return benchmark["experiment"], benchmark["methods"][0], *(benchmark[key] for key in keys)


def test_transposes_and_reductions_in_a_row_are_whole_on_two_ranks(two):
    assert only(two, "turn", "shape", "reorder") == ("transpose", "alltoallw", [48, 96], True)
    assert only(two, "three_sums", "calls", "sizes") == ("reductions", "separate", 3, [16])
    assert {own["experiment"] for own in benchmarks_at(two, "chained_sums")} == {"collective"}


def test_a_wrapper_does_not_hide_its_callers_on_two_ranks(two):
    sizes = {re.sub(r" \(.*?\)", "", b["name"]): b["sizes"] for b in benchmarks_at(two, "wrapper")}
    assert sizes == {"wrapper from first_caller": [20000], "wrapper from second_caller": [80000]}


def test_the_pauses_of_a_pipeline_are_kept_as_its_delay_on_two_ranks(two):
    (sends,) = (own for own in two.profile["patterns"] if own["experiment"] == "fields")
    assert sum(point["delay_seconds"] for point in sends["points"]) >= STEPS * 3 * 500e-6


def test_only_the_programs_own_calls_count_up_to_its_last_on_two_ranks(two):
    assert two.counts["MPI_Scan"] == 2  # in a callback of MPI_Finalize
    assert two.counts["MPI_File_write_at_all"] == 2
    assert two.counts["MPI_Allreduce"] == 2 * 32 * STEPS  # MPI-IO makes some too
    assert two.stdout == "child: nothing\n"


@pytest.mark.many
def test_exchanges_keep_their_real_peers_and_sizes(four):
    def messages(function):
        *how, rows = only(four, function, "messages")
        return *how, sorted(rows)

    onwards = [[r, (r + 1) % 4, 800 * (r + 1)] for r in range(4)]
    back = [[r, (r - 1) % 4, 80] for r in range(4)]
    assert messages("ring") == ("neighbors", "isend", sorted(onwards + back))
    assert messages("relay") == ("neighbors", "isend", [[*m[:2], 2400] for m in onwards])
    rings = [own for own in four.profile["patterns"] if own["name"].startswith("ring")]
    assert [sum(p["calls"] for p in own["points"]) >= 4 * (STEPS - 1) for own in rings] == [
        True
    ] * 2
    assert messages("sparse") == ("neighbors", "alltoallv", [[*m[:2], 12000] for m in onwards])
    assert messages("graph") == ("neighbors", "neighbor_alltoallv", [[*m[:2], 2800] for m in back])
    assert only(four, "halves", "groups") == ("collective", "blocking", 2)
    assert only(four, "turn", "shape") == ("transpose", "alltoallw", [48, 96])
    assert four.profile["traffic"]["bytes"][0][1] > four.profile["traffic"]["bytes"][0][3] > 0


@pytest.mark.many
def test_each_run_gives_the_same_scenario_and_it_runs(app, four, tmp_path):
    record(tmp_path, app, *ON_FOUR.split(), ranks=4)
    assert (tmp_path / "app.toml").read_text() == (four.folder / "app.toml").read_text()
    flags = ["--scenario", tmp_path / "app.toml", "--set", "max_time=1ms"]
    rows = launching.measure(flags, tmp_path / "app.csv", ranks=4)
    assert {row["status"] for row in rows} == {"ok"}


def test_the_diagnosis_comes_first_and_names_the_late_rank(app, tmp_path, mpibench):
    done = record(tmp_path, app, "late")
    sentence = r"% of the run is spent waiting for rank 1, which computes the most"
    assert sentence in " ".join(done.stderr.split())
    launching.measure(
        ["--scenario", tmp_path / "app.toml", "--set", "max_time=1ms"], tmp_path / "r.csv"
    )
    words = ["advise", "r.csv", "--profile", "app.profile.json"]
    assert sentence in " ".join(mpibench(*words).stdout.split("\n\n")[0].split())
    diagnosis = json.loads(mpibench(*words, "--format", "json").stdout)["diagnosis"]
    (late,) = diagnosis["late"]
    assert late["ranks"] == [1]
    assert late["seconds"] >= 0.15  # one of two ranks waits for 0.4 s
    parts = [diagnosis[f"{kind}_seconds"] for kind in ("computing", "moving", "waiting")]
    assert sum(parts) == pytest.approx(done.profile["seconds"])


def test_the_report_draws_the_program(two):
    flags = ["--scenario", two.folder / "app.toml", "--filter", "turn", "--set", "max_time=1ms"]
    launching.measure(flags, two.folder / "r.csv")
    words = ["report", two.folder / "r.csv", "--profile", two.folder / "app.profile.json"]
    assert plot(list(map(str, [*words, "-o", two.folder, "--driver", launching.MPIBENCH]))) == 0
    first = (two.folder / "report.html").read_text(encoding="utf-8").split("<section")[1]
    for title in ("time goes", "The share of the run, by size", "Who talks to whom"):
        assert title in first


@pytest.mark.parametrize("recording_rank", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_a_job_in_which_only_one_rank_records_ends_with_a_message(app, tmp_path, recording_rank):
    commands = [[app, "late"], [app, "late"]]
    commands[recording_rank][:0] = [launching.MPIBENCH, "record", "--"]
    words = [*launching.launcher(1), *commands[0], ":", "-np", "1", *commands[1]]
    done = launching.run(words, cwd=tmp_path, timeout=60)
    assert done.returncode != 0
    assert "not all 2 ranks were started through `mpibench record`" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_killed_program_leaves_a_message_on_two_ranks(app, tmp_path):
    done = record(tmp_path, app, "killed")
    assert done.returncode != 0
    assert "ended before MPI_Finalize" in done.stderr


def test_the_preloaded_libraries_leave_the_cxx_library_to_the_program():
    libraries = list(launching.BUILD.glob("lib*/mpibench/*.so"))
    assert len(libraries) == 2
    for library in libraries:
        needed = subprocess.check_output(["readelf", "-d", library], text=True)
        assert "libmpi" in needed
        assert not re.search(r"NEEDED.*(stdc\+\+|fmt)", needed)
