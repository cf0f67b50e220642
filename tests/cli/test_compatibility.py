"""The files that each release stored keep their meaning. They are never edited."""

import json
import shutil

import launching
import pytest

STORED = launching.ROOT / "tests/compatibility"
SECOND = STORED / "511ce6c"
SCENARIOS = [STORED / "version-1.toml", SECOND / "results.toml", SECOND / "app.toml"]
RESULTS = sorted(STORED.rglob("*.csv"))

KEY = ["benchmark", "experiment", "params", "bytes", "method", "ranks"]
STEADY = [*KEY, "status", "sent_bytes", "baseline", "caveat"]


def steady(rows):
    return [[row[name] for name in STEADY] for row in rows]


def answer(mpibench, *words):
    done = mpibench(*words, "--format", "json")
    assert done.stderr == ""
    return json.loads(done.stdout)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda path: path.stem)
def test_a_scenario_gives_the_same_rows(scenario, launch):
    then = launching.read_rows(scenario.with_suffix(".csv"))
    now = launch(scenario.read_text(), "--set", "max_time=1ms").rows
    assert set(then[0]) <= set(now[0])
    assert steady(now) == steady(then)


def test_results_open_whole(mpibench):
    assert len(RESULTS) == 14
    for results in RESULTS:
        rows = launching.read_rows(results)
        medians = [float(row["median_us"]) for row in rows if row["median_us"]]
        exported = json.loads(mpibench("export", results).stdout)["benchmarks"]
        times = [entry["real_time"] / 1000 for entry in exported if "aggregate_name" not in entry]
        assert sorted(times) == pytest.approx(sorted(medians)), results
        for command in ("advise", "table"):
            done = mpibench(command, results)
            assert (done.returncode, done.stderr) == (0, ""), results


@pytest.mark.parametrize(
    ("spec", "results", "points"),
    [("spec.toml", "results.csv", 2), ("app.spec.toml", "app.csv", 4)],
)
def test_a_spec_scores_every_point(mpibench, spec, results, points):
    scores = answer(mpibench, "score", "--spec", SECOND / spec, SECOND / results)
    assert scores["systems"][0]["score"]["value"] == 1
    assert len(scores["systems"][0]["points"]) == points


def test_a_profile_finds_its_savings(mpibench):
    found = answer(mpibench, "advise", SECOND / "app.csv", "--profile", SECOND / "app.profile.json")
    patterns = found["savings"][0]["patterns"]
    assert all(own["measured_seconds"] == pytest.approx(own["seconds"]) for own in patterns)
    # manual_tuned is a little faster, but its set-up costs more than that gains.
    assert (len(patterns), patterns[0]["method"]) == (4, "manual")
    assert patterns[0]["saved_seconds"] == pytest.approx(0.0104, abs=1e-4)


def test_a_race_is_reported_again(mpibench):
    race = answer(mpibench, "race", "--results", SECOND / "race")
    assert (race["exit_code"], race["sets"]) == (1, 5)
    changes = [point["change"] for point in race["sides"][0]["points"]]
    assert changes == pytest.approx([26.42, 1.41], abs=0.01)


def test_a_run_that_was_cut_off_is_resumed_at_its_thread_level(tmp_path):
    lines = (SECOND / "race/shm/0001.csv").read_text().splitlines(keepends=True)
    flags = ["--experiment", "latency", "--set", "methods=send", "--set", "sizes=8,16KiB"]
    flags += ["--set", "max_time=1ms", "--output", "a.csv", "--resume"]
    library = launching.run([launching.MPIBENCH, "--version"]).stdout.strip().rpartition(", ")[2]
    (tmp_path / "a.csv").write_text("".join(lines[:2]).replace("Open MPI 4.1.4", library))
    refused = launching.run(launching.command(flags), cwd=tmp_path)
    assert "--thread-level funneled" in refused.stderr
    done = launching.run(launching.command([*flags, "--thread-level", "funneled"]), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rows = launching.read_rows(tmp_path / "a.csv")
    assert steady(rows) == steady(launching.read_rows(SECOND / "race/shm/0001.csv"))


def test_rows_with_todays_defaults_are_never_matched_with_stored_ones(launch, mpibench):
    text = '[[benchmark]]\nexperiment = "fields"\nsizes = "1KiB"\nmax_time = "1ms"'
    (launch.output.parent / "then.csv").write_text(
        "".join((SECOND / "results.csv").read_text().splitlines(keepends=True)[:7])
    )
    launch(text)
    done = mpibench("compare", "then.csv", "out.csv")
    assert done.returncode == 2
    assert "Measure the baseline again" in done.stderr


def test_a_stored_baseline_at_another_thread_level_is_undecided(launch, mpibench, tmp_path):
    shutil.copytree(SECOND / "race/shm", tmp_path / "nightly")
    launch('[[benchmark]]\nexperiment = "latency"\nmethods = "send"\nsizes = [8, "16KiB"]')
    done = mpibench("compare", "nightly", "out.csv")
    assert done.returncode == 5
    assert "the baseline's --thread-level" in " ".join(done.stdout.split())
    assert "a new series starts" in " ".join(
        mpibench("history", "nightly", "out.csv").stdout.split()
    )
