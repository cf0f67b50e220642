"""Stray, missing, bad or unlike evidence leads to no false verdict. All results are made up."""

import json
import random
import shutil

import made_up
import pytest

LATENCY = {"benchmark": "latency", "experiment": "latency"}


def launches(days, times, sizes=(8,), **columns):
    """`times(day, size)` gives each method's time, or its status."""
    noise = random.Random(min(days))

    def jittered(time):
        return time if isinstance(time, str) else time * noise.uniform(0.99, 1.01)

    return [
        row
        for day in days
        for size in sizes
        for row in made_up.point(
            size, {m: jittered(t) for m, t in times(day, size).items()}, day, **LATENCY | columns
        )
    ]


def steady(time):
    return lambda day, size: {"send": time}


@pytest.fixture
def judge(mpibench, tmp_path):
    """Runs a command on one file for each list of rows. The result has its JSON as `found`."""

    def run(command, *row_lists, flags=()):
        files = [made_up.write(tmp_path / f"{n}.csv", rows) for n, rows in enumerate(row_lists)]
        done = mpibench(command, *files, *flags)
        done.text = " ".join(done.stdout.split())
        done.found = json.loads(mpibench(command, *files, *flags, "--format=json").stdout)
        return done

    return run


@pytest.mark.parametrize("stray_day", [3, 14])
def test_a_stray_launch_hides_no_regression(judge, stray_day):
    def times(day, size):
        return {"send": (1.2 if day > 10 else 1) * (5 if day == stray_day else 1)}

    done = judge("compare", launches(range(1, 11), times), launches(range(11, 21), times))
    (point,) = done.found["points"]
    assert (done.returncode, point["verdict"], point["strays"]) == (1, "regressed", 1)
    assert point["change"] == pytest.approx(0.2, abs=0.02)
    assert "left out as strays" in done.text

    (event,) = judge("history", launches(range(1, 21), times)).found["events"]
    assert event["earliest_launch"] == event["latest_launch"] == 10


@pytest.mark.parametrize(("time", "code"), [(10, 5), (1.1, 0)])
def test_a_huge_change_in_too_few_launches_is_undecided(judge, time, code):
    baseline = launches(range(1, 11), steady(1), sizes=(8, 64, 512))
    candidate = launches(range(11, 21), steady(1), (8, 64)) + launches([11], steady(time), (512,))
    done = judge("compare", baseline, candidate)
    assert (done.returncode, "timed in only 1 of 10 launches" in done.text) == (5, True)
    assert judge("compare", baseline, candidate, flags=["--allow-lost"]).returncode == code


def test_history_names_wrong_data_and_failures(judge):
    def times(day, size):
        return {"send": "invalid" if day >= 13 and size > 8 else "failed" if day == 2 else 1}

    done = judge("history", launches(range(1, 25), times, sizes=(8, 64, 512)))
    assert done.text.startswith(
        "2 points delivered wrong data, first in launch 13. 3 points failed"
    )
    assert done.found["series"][1]["faults"][0] == {
        "status": "invalid",
        "launches": 12,
        "first_launch": 12,
        "last_launch": 23,
    }


def advised(done):
    return {a["setting"]: [r["method"] for r in a["ranges"]] for a in done.found["answers"]}


def test_a_method_that_crashes_is_not_advised(judge):
    def times(day, size):
        return {"send": 2, "isend": 3, "persistent": "failed" if day > 1 else 1}

    done = judge("advise", launches(range(1, 6), times))
    assert advised(done) == {"": ["send"]}
    assert "persistent failed in 4 of 5 launches at 8 B, and is left out there" in done.text


def test_a_reference_never_wins_even_without_a_verdict_column(mpibench, tmp_path):
    times = {"contiguous": 1, "manual": 2, "datatype": 4}
    rows = made_up.point(64, times, benchmark="datatype", experiment="datatype")
    nine = [
        "run_id",
        "benchmark",
        "experiment",
        "method",
        "params",
        "ranks",
        "bytes",
        "status",
        "median_us",
    ]
    (tmp_path / "a.csv").write_text(made_up.csv_text(rows, columns=nine))
    (answer,) = json.loads(mpibench("advise", "a.csv", "--format=json").stdout)["answers"]
    assert (answer["baseline"], answer["ranges"][0]["method"]) == ("datatype", "manual")


def send_wins(day, size):
    return {"send": 1, "persistent": 2}


def persistent_wins(day, size):
    return {"send": 2, "persistent": 1}


def test_thread_levels_are_kept_apart(judge):
    rows = launches([1, 2], send_wins) + launches([3, 4], persistent_wins, thread_level="multiple")
    assert advised(judge("advise", rows)) == {
        "thread_level=funneled": ["send"],
        "thread_level=multiple": ["persistent"],
    }


def write_with_manifest(path, rows, cpus="0", **variables):
    manifest = {
        "run_id": rows[0]["run_id"],
        "tuning_variables": variables,
        "ranks": [{"cpus": cpus}],
    }
    made_up.write(path, rows).with_suffix(".json").write_text(json.dumps(manifest))


def test_transports_are_kept_apart_and_bindings_are_named(mpibench, tmp_path):
    write_with_manifest(tmp_path / "r/1.csv", launches([1], send_wins))
    write_with_manifest(tmp_path / "r/2.csv", launches([2], send_wins), cpus="1")
    write_with_manifest(tmp_path / "r/3.csv", launches([3], persistent_wins), OMPI_MCA_btl="tcp")
    answers = json.loads(mpibench("advise", "r", "--format=json").stdout)["answers"]
    assert [(a["setting"], a["ranges"][0]["method"], a["varies"]) for a in answers] == [
        ("btl=tcp", "persistent", {}),
        ("default settings", "send", {"binding": ["0", "1"]}),
    ]
    (tmp_path / "spec.toml").write_text('[[point]]\nbenchmark = "latency"\nmax_us = 50')
    scores = json.loads(mpibench("score", "--spec=spec.toml", "r", "--format=json").stdout)
    assert [(own["name"], own["launches"]) for own in scores["systems"]] == [
        ("alpha (btl=tcp)", 1),
        ("alpha (default settings)", 2),
    ]


def test_score_compares_ranks_point_by_point_and_names_wrong_data(judge, tmp_path):
    def bid(system, small, large):
        jobs = ((small, "a", range(1, 4)), (large, "b", range(4, 7)))
        return [
            row
            for ranks, name, days in jobs
            for row in launches(
                days,
                steady(ranks),
                system=system,
                ranks=ranks,
                world_ranks=ranks,
                benchmark=name,
                scenario=name,
                scenario_hash=name,
            )
        ]

    (tmp_path / "spec.toml").write_text('reference = "x"\n[[point]]\nbenchmark = "b"')
    extra = launches([9], steady("invalid"), system="y", scenario_hash="a", scenario="c")
    done = judge(
        "score", bid("x", 2, 3), bid("z", 3, 2), bid("y", 2, 3) + extra, flags=["--spec=spec.toml"]
    )
    assert (done.returncode, done.found["decided"]) == (5, False)
    assert "not comparable: b: ranks is 2, but 3 in x" in done.text
    assert "1 of 7 rows is invalid: latency/send" in done.text


def test_row_order_changes_no_finding(judge, tmp_path):
    def times(day, size):
        return {"send": 2, "isend": 1, "ssend": 1, "persistent": 1}

    rows = launches(range(1, 6), times, sizes=(8, 64))
    rows[-4:] = [
        row | {"run_id": "resumed", "timestamp": "2026-01-06T00:00:00Z"} for row in rows[-4:]
    ]
    (tmp_path / "spec.toml").write_text(
        'launches = 5\n[[point]]\nbenchmark = "latency"\nmax_us = 9'
    )
    shuffled = random.Random(1).sample(rows, len(rows))
    for command, flags in (("advise", []), ("table", []), ("score", ["--spec=spec.toml"])):
        done = judge(command, rows, flags=flags)
        assert (done.returncode, done.found) == (0, judge(command, shuffled, flags=flags).found)


def test_sizes_that_differ_read_differently(judge):
    def times(day, size):
        return (send_wins if size % 2 else persistent_wins)(day, size)

    before, after = (launches(days, times, (19145880, 19145881)) for days in ([1], [2]))
    for done in (
        judge("advise", before, flags=["--details"]),
        judge("table", before),
        judge("compare", before, after),
    ):
        assert "19145880 B" in done.text
        assert "19145881 B" in done.text


@pytest.mark.parametrize(
    "command", ["advise", "table", "history", "export", "compare", "score", "links"]
)
def test_no_command_overwrites_an_input(mpibench, tmp_path, command):
    write_with_manifest(tmp_path / "r/a.csv", launches([1], send_wins) + made_up.links("abc"))
    (tmp_path / "link").symlink_to("r/a.csv")
    (tmp_path / "r/spec.toml").write_text('[[point]]\nbenchmark = "latency"\nmax_us = 50')
    shutil.copytree(tmp_path / "r", tmp_path / "kept")
    words = {"compare": ["r"], "score": ["--spec=r/spec.toml"]}.get(command, [])
    for target in ["r/a.csv", "link", "r/a.json"] + ["r/spec.toml"] * (command == "score"):
        done = mpibench(command, *words, "r", "--output", target)
        assert (done.returncode, f"{target}: is an input" in done.stderr) == (2, True)
    for kept in (tmp_path / "kept").iterdir():
        assert kept.read_bytes() == (tmp_path / "r" / kept.name).read_bytes()
    for _ in range(2):
        assert mpibench(command, *words, "r", "--output", "r/report.json").returncode in (0, 5)


def test_control_characters_reach_no_terminal(judge, mpibench):
    name = "a\x1b[2J\x9b31m"
    rows = launches([1], send_wins, benchmark=name, system=name, params=f"k={name}")
    said = [judge(command, rows).stdout for command in ("advise", "table", "history")]
    said += [mpibench("advise", "0.csv", "--format=json").stdout, mpibench("advise", name).stderr]
    assert all(said)
    assert not set("".join(said)) & {"\x1b", "\x9b"}
