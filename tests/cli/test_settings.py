"""Settings show by name, and one that did nothing is never judged to have no effect."""

import json
import random

import launching
import made_up
import pytest

SMALL = '[[benchmark]]\nexperiment = "latency"\nmethods = ["send"]\nsizes = [8]\nmax_time = "1ms"'
ALGORITHM = "coll_tuned_allreduce_algorithm"
NAMES = {ALGORITHM: {"3": "recursive_doubling", "4": "ring"}}
TYPO = {"btl_vader_eager_limt=1": "the library has no such setting"}


@pytest.fixture
def write_side(tmp_path):
    """Writes five launches with these keys in their manifests, and enters them in race.json."""
    sides, noise = [], random.Random(1)

    def write(name, times=None, luck=(1, 1, 1, 1, 1), **keys):
        for day, factor in enumerate(luck, 1):
            rows = [
                row | {"run_id": f"{name}-{day}"}
                for size, time in (times or {8: 1}).items()
                for row in made_up.point(size, {"send": time * noise.gauss(factor, 0.001)}, day)
            ]
            path = made_up.write(tmp_path / name / f"{day:04}.csv", rows)
            manifest = {"run_id": rows[0]["run_id"], "tuning_variables": {}, "ranks": []}
            path.with_suffix(".json").write_text(json.dumps(manifest | keys))
            path.with_suffix(".turns").touch()
        sides.append({"name": name})
        (tmp_path / "race.json").write_text(json.dumps({"schema": 1, "sets": 5, "sides": sides}))

    return write


def test_a_launch_says_which_settings_did_nothing(launch, tmp_path):
    if not launching.is_open_mpi():
        launch(SMALL, env={"MPIR_CVAR_NO_SUCH": "1", "MPIR_CVAR_BCAST_INTRA_ALGORITHM": "auto"})
        idle = json.loads((tmp_path / "out.json").read_text())["idle_settings"]
        assert [key for key in idle if key.startswith("MPIR_")] == ["MPIR_CVAR_NO_SUCH=1"]
        return
    causes = {
        "btl_vader_eager_limt=1": "has no such setting",
        "btl_tcp_eager_limit=1024": "did not use its component btl_tcp",
        f"{ALGORITHM}=3": "needs coll_tuned_use_dynamic_rules=1",
    }
    (tmp_path / "own.conf").write_text("\n".join(["btl_vader_eager_limit=8192", *causes, ""]))
    (tmp_path / "test.toml").write_text(SMALL)
    flags = ["--tune", "own.conf", launching.MPIBENCH, "--scenario", "test.toml", "-o", "out.csv"]
    done = launching.run([*launching.launcher(), *flags], cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    manifest = json.loads((tmp_path / "out.json").read_text())
    idle, changed = manifest["idle_settings"], manifest["mpi_settings"]
    assert all(cause in idle[setting] for setting, cause in causes.items()), idle
    assert "btl_vader_eager_limit=8192" not in idle
    assert changed[ALGORITHM] == "recursive_doubling"
    assert not {"pml_ucx_multi_send_nb", "mpi_ft_verbose"} & changed.keys()


def test_a_misspelt_setting_of_ucx_is_named(launch, tmp_path):
    known = {"UCX_RNDV_THRESH": "8192", "UCX_LOG_LEVEL": "error", "UCX_MM_SEG_SIZE": "16k"}
    launch(SMALL, env=known | {"UCX_RNDV_TRESH": "1", "UCX_DIR": "/opt/ucx"})
    idle = json.loads((tmp_path / "out.json").read_text())["idle_settings"]
    assert [key for key in idle if "UCX has no such" in idle[key]] == ["UCX_RNDV_TRESH=1"]


def test_a_race_names_an_idle_setting_and_does_not_pass_it(mpibench, write_side):
    everywhere = {"btl_old=1": "the library has no such setting"}
    write_side("old", idle_settings=everywhere)
    write_side("same", idle_settings=everywhere)
    write_side("typo", idle_settings=everywhere | TYPO)
    write_side("fast", {8: 0.5}, idle_settings=everywhere | TYPO)
    write_side("slow", {8: 2}, idle_settings=everywhere | TYPO)
    sides = json.loads(mpibench("race", "--results", ".", "--format=json").stdout)["sides"]
    assert [side["outcome"] for side in sides] == ["no effect", "undecided", "faster", "slower"]
    assert [side["candidate"]["idle_settings"] for side in sides] == [{}, TYPO, TYPO, TYPO]
    assert "btl_vader_eager_limt=1 did not take effect" in sides[1]["summary"]


def test_ab_does_not_pass_an_idle_setting_and_compare_names_it(mpibench, write_side, tmp_path):
    write_side("old", idle_settings={})
    write_side("new", idle_settings=TYPO)
    stored = mpibench("compare", "old", "new")
    assert stored.returncode == 0
    assert "btl_vader_eager_limt=1 did not take effect: the library has no" in stored.stdout
    # Each launch hands over the next of its side's files, to the path that `ab` appends.
    (tmp_path / "next").write_text(
        'file=$(ls "$1"/*.csv | head -1); mv "$file" "$3"; mv "${file%csv}json" "${3%csv}json"'
    )
    done = mpibench("ab", "--baseline=sh next old", "--candidate=sh next new", "--launches=5")
    assert done.returncode == 5, done.stderr
    assert "btl_vader_eager_limt=1 did not take effect, and so" in " ".join(done.stdout.split())


def test_stored_numbers_equal_their_names(mpibench, write_side):
    today = {"idle_settings": {}, "value_names": NAMES}
    write_side("stored", mpi_settings={ALGORITHM: "3"})
    variables = {"UCX_IB_PKEY": "0x8001"}  # which the stored release could not have recorded
    named = {ALGORITHM: "recursive_doubling"}
    write_side("same", mpi_settings=named, tuning_variables=variables, **today)
    write_side("other", mpi_settings={}, tuning_variables={f"OMPI_MCA_{ALGORITHM}": "4"}, **today)

    def differences(side):
        found = json.loads(mpibench("compare", "stored", side, "--format=json").stdout)
        return [(own["before"], own["after"]) for own in found["differences"]]

    assert differences("same") == []
    assert differences("other") == [(["recursive_doubling"], ["ring"])]
    assert mpibench("table", "stored", "same").stdout.count("== ") == 1


def test_stored_garbage_of_open_mpi_5_splits_no_system(mpibench, write_side):
    write_side("a", mpi_settings={"pml_ucx_multi_send_nb": "238"})
    write_side("b", mpi_settings={"pml_ucx_multi_send_nb": "17", "mpi_ft_verbose": "32765"})
    assert mpibench("table", "a", "b").stdout.count("== ") == 1


def test_the_baseline_wins_ties(mpibench, write_side):
    write_side("default", {8: 1, 64: 1, 512: 1})
    write_side("lucky", {8: 1, 64: 1, 512: 1}, luck=(0.8, 1.05, 0.85, 1.05, 0.9))
    write_side("better", {8: 1.5, 64: 1.5, 512: 0.5})
    found = json.loads(mpibench("race", "--results", ".", "--format=json").stdout)
    assert found["sides"][0]["overall"]["change"] < -0.02
    assert found["sides"][0]["outcome"] == "no change found"
    ranges = found["choices"][0]["ranges"]
    assert [(own["side"], own["to_bytes"]) for own in ranges] == [("default", 64), ("better", 512)]
