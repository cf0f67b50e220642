"""The files of each released format version keep their meaning."""

import json

import launching
import pytest

SCENARIOS = sorted((launching.ROOT / "tests/compatibility").glob("version-*.toml"))
each_version = pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda path: path.stem)

KEY = ["benchmark", "experiment", "params", "bytes", "method", "ranks"]
STEADY = [*KEY, "scenario_hash", "status", "sent_bytes", "baseline", "caveat"]


@each_version
def test_the_scenario_gives_the_same_rows(scenario, launch):
    then = launching.read_rows(scenario.with_suffix(".csv"))
    now = launch(scenario.read_text()).rows
    assert set(then[0]) <= set(now[0])
    assert [[row[name] for name in STEADY] for row in now] == [
        [row[name] for name in STEADY] for row in then
    ]


@each_version
def test_the_results_open_whole(scenario, mpibench):
    results = scenario.with_suffix(".csv")
    medians = [float(row["median_us"]) for row in launching.read_rows(results) if row["median_us"]]
    exported = json.loads(mpibench("export", "--format", "gbench", results).stdout)["benchmarks"]
    times = [entry["real_time"] / 1000 for entry in exported if not entry.get("error_occurred")]
    assert sorted(times) == pytest.approx(sorted(medians))
    assert mpibench("advise", results).returncode == 0
