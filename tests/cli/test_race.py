"""`race`. The launches are real, and the times that it judges are made up."""

import csv
import io
import json
import os
import shlex
import signal
import subprocess
import time
from xml.etree import ElementTree

import launching
import pytest
from programs import left_in

from mpibench_plot.cli import main as plot

SMALL = ["--experiment", "latency", "--set", "methods=send,ssend", "--set", "sizes=8,4KiB"]
SMALL += ["--set", "max_time=1ms"]
MADE_UP = {"MPIBENCH_COUNTING_CLOCK": "1"}


def delays(small, large):
    """In µs, for MPI_Ssend of 8 B and of 4 KiB."""
    ssend = "call=MPI_Ssend action=delay"
    return (
        f"call=MPI_Send action=delay us=50; {ssend} us={large} min_bytes=4096; {ssend} us={small}"
    )


def side(name, *flags, fault="none"):
    return ["--side", f"{name}={shlex.join(launching.command([*SMALL, *flags], fault=fault))}"]


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    folder = tmp_path_factory.mktemp("race") / "three"
    times = {"old": (50, 100), "slow": (200, 200), "fast": (50, 50)}
    sides = [word for name, own in times.items() for word in side(name, fault=delays(*own))]
    flags = ["--launches", "5", "--threshold", "10%", "--results", folder]
    done = launching.run([launching.MPIBENCH, "race", *sides, *flags], MADE_UP)
    done.again = lambda *more: launching.run([launching.MPIBENCH, "race", *flags[2:], *more])
    done.folder = folder
    return done


def test_each_side_gets_its_verdict(three):
    assert three.returncode == 1, three.stderr
    assert "set 5 of 5" in three.stderr
    assert "slow against old, slower: 2 regressed" in three.stdout
    assert "fast against old, faster: 1 improved" in three.stdout
    race = json.loads(three.again("--format", "json").stdout)
    assert [p["method"] for p in race["sides"][0]["points"][:2]] == ["ssend", "ssend"]
    assert race["sides"][0]["overall"]["change"] > 0 > race["sides"][1]["overall"]["change"]
    assert race["choices"][1]["ranges"][-1]["side"] == "fast"
    assert len(launching.read_rows(three.folder / "fast/0005.csv")) == 4


def test_the_report_is_made_again_in_every_format(three):
    assert (three.again().stdout, three.again().returncode) == (three.stdout, 1)
    rows = list(csv.DictReader(io.StringIO(three.again("--format", "csv").stdout)))
    assert [row["side"] for row in rows] == 4 * ["slow"] + 4 * ["fast"]
    suites = ElementTree.fromstring(three.again("--format", "junit").stdout)
    assert [suite.get("failures") for suite in suites] == ["2", "0"]


def test_it_has_a_figure_and_a_view(three, tmp_path):
    driver = ["--driver", str(launching.MPIBENCH), "-o", str(tmp_path)]
    assert plot(["race", str(three.folder), "--format", "svg", *driver]) == 0
    assert "Race: slow against old" in (tmp_path / "race.slow.svg").read_text()
    assert plot(["report", str(three.folder), *driver]) == 0
    assert "Which side to use" in (tmp_path / "report.html").read_text().partition('id="race"')[2]


def test_sides_may_skip_other_rows_and_print_a_banner(mpibench):
    other = side("b", "--set", "sizes=4KiB,64KiB")
    other[1] = other[1].replace("=", "=echo welcome; ", 1)
    done = mpibench("race", *side("a"), *other, "--launches", "1", "--results", "r")
    assert done.returncode == 5, done.stderr
    assert "undecided: 2 inconclusive, 2 missing, 2 new" in done.stdout
    assert "b prints other text too, which is kept in r/b/0001.log: welcome" in done.stderr


def test_the_sides_share_the_memory(mpibench, tmp_path):
    flags = ["--set", "sizes=8,1MiB", "--max-memory", "6MiB"]
    mpibench("race", *side("a", *flags), *side("b", *flags), "--launches", "1", "--results", "r")
    assert "--max-memory is 3 MiB" in launching.read_rows(tmp_path / "r/a/0001.csv")[-1]["note"]


@pytest.mark.parametrize("both", [False, True])
def test_wrong_data_in_the_baseline_fails_the_race(mpibench, both):
    wrong = "call=MPI_Recv action=corrupt"
    sides = side("a", fault=wrong) + side("b", fault=wrong if both else "none")
    extra = "--set methods=send,isend"
    sides[1::2] = [f"{command} {extra}" for command in sides[1::2]]
    done = mpibench("race", *sides, "--launches", "1")
    assert done.returncode == 1, done.stderr
    assert "b against a, broken" in done.stdout


def test_a_failure_spares_the_shells_other_children(tmp_path):
    race = f"{launching.MPIBENCH} race --side a=false --side b=false"
    launching.run(["bash", "-c", f"cd {tmp_path}; (exec {race} 2> >(cat > log)) | cat"])
    assert "before it reported that it had started" in (tmp_path / "log").read_text()


def test_one_side_ends_with_advice(tmp_path):
    words = ["race", *side("a", fault=delays(200, 200)), "--launches", "2"]
    done = launching.run([launching.MPIBENCH, *words], MADE_UP, tmp_path)
    assert done.returncode == 0, done.stderr
    assert "going by 2 launches\n\nlatency, compared with send" in done.stdout
    assert "the slowest is ssend" in done.stdout


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (side("b", fault="call=MPI_Ssend action=crash after=500"), "crashed with SIGSEGV"),
        (side("b", fault="call=MPI_Ssend action=hang after=500"), "(b) hung"),
        (["--side", "b=echo hello"], "before it reported that it had started"),
        (["--side", "b=yes --"], "keeps printing other text; a side has to launch mpibench"),
        (
            ["--side", "b=trap '' TERM; setsid sh -c 'sleep 99; :'"],
            "did not report that it had started within 4 s",
        ),
    ],
    ids=["crash", "hang", "other program", "endless text", "silent"],
)
def test_a_bad_side_is_named_and_nothing_is_left(mpibench, tmp_path, second, message):
    done = mpibench("race", *side("a"), *second, "--timeout", "4s", "--results", "r")
    assert done.returncode == 4
    assert "launch 1 (b)" in done.stderr
    assert message in done.stderr
    assert left_in(tmp_path) == []
    assert list(tmp_path.glob("r/*/*.csv")) == []


def test_a_race_that_was_cut_short_does_not_pass_and_can_go_on(mpibench, tmp_path):
    words = [
        "race",
        *side("a"),
        *side("b"),
        "--launches",
        "7",
        "--threshold",
        "900%",
        "--results",
        "r",
    ]
    with subprocess.Popen(
        [launching.MPIBENCH, *words], cwd=tmp_path, env=launching.environment()
    ) as race:
        while not (tmp_path / "r/a/0006.csv").exists() and race.poll() is None:
            time.sleep(0.01)
        os.kill(race.pid, signal.SIGSTOP)
        assert "another race is running there" in mpibench(*words, "--resume").stderr
        os.kill(race.pid, signal.SIGCONT)
        os.kill(race.pid, signal.SIGTERM)
        assert race.wait(60) == 4
    assert left_in(tmp_path) == []
    kept = {path: path.read_bytes() for path in tmp_path.glob("r/a/*.csv")}
    report = mpibench("race", *words[-4:])
    assert report.returncode == 5
    assert f"cut short after {len(kept)} of 7 sets" in " ".join(report.stdout.split())

    assert "add --resume" in mpibench(*words).stderr
    assert "has other sides" in mpibench(*words, *side("c"), "--resume").stderr
    done = mpibench(*words, "--resume", "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["sets"]) == (0, 7), done.stderr
    assert all(path.read_bytes() == text for path, text in kept.items())
    assert list(tmp_path.glob("r/*/*.unfinished")) == []
    assert "is finished" in mpibench(*words, "--resume").stderr

    manifest = tmp_path / "r/b/0007.json"
    changed = json.loads(manifest.read_text())
    changed["tuning_variables"]["UCX_RNDV_THRESH"] = "1"
    manifest.write_text(json.dumps(changed))
    report = mpibench("race", *words[-4:])
    assert (report.returncode, "was resumed" in " ".join(report.stdout.split())) == (5, True)


@pytest.mark.slow
def test_a_point_that_stays_open_gets_more_sets_alone(tmp_path):
    """At 4 KiB, six of ten launches of `new` are slower, and all follow-ups are."""
    count = "n=$(ls r/new/*.csv 2>/dev/null | wc -l); us=$((n % 5 < 2 && n < 10 ? 100 : 120))"
    new = (
        side("new", fault=delays(100, "US"))[1]
        .replace("US", "'$us'")
        .replace("=", f"={count}; ", 1)
    )
    lacks_it = side("small", "--set", "sizes=8", fault=delays(100, 100))
    sides = [*side("old", fault=delays(100, 100)), "--side", new, *lacks_it]
    words = [launching.MPIBENCH, "race", *sides, "--results", "r", "--format", "json"]
    done = launching.run(words, MADE_UP, tmp_path)
    race = json.loads(done.stdout)
    assert (done.returncode, race["sets"], race["follow_ups"]) == (1, 10, 10), done.stderr
    sets = {(p["method"], p["bytes"]): p["candidate_launches"] for p in race["sides"][0]["points"]}
    assert (sets["ssend", 4096], sets["ssend", 8]) == (20, 10)
    rows = launching.read_rows(tmp_path / "r/new@open/0020.csv")
    assert {row["bytes"] for row in rows} == {"4096"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "give --side"),
        (["--side", "mpirun -np 2 mpibench --set a=b"], "expected NAME=COMMAND"),
        (["--side", "../a=true"], "expected NAME=COMMAND"),
        (["--side", "a=true", "--side", "a=true"], "there are two called a"),
        (["--results", "."], "holds no race"),
    ],
)
def test_bad_usage(mpibench, flags, message):
    done = mpibench("race", *flags)
    assert done.returncode == 2
    assert message in done.stderr


def test_the_wide_scenario_has_what_ci_lacks(launch):
    done = launch((launching.ROOT / "scenarios/ci-wide.toml").read_text(), "--set", "max_time=1ms")
    assert {row["status"] for row in done.rows} == {"ok"}
    assert {"bandwidth", "datatype", "collective"} < {row["experiment"] for row in done.rows}
