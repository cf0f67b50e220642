"""compare, history, export and ab, on made-up launches."""

import csv
import io
import json
import random
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import launching
import pytest

COMPARE_PY = Path("/usr/share/benchmark/compare.py")


def write_launches(folder, numbers, slowdown=1.0, probe=1.0, **cells):
    """Launches of two methods at two sizes. `slowdown` and `cells` apply to `packed` alone."""
    folder.mkdir(exist_ok=True)
    for number in numbers:
        noise = random.Random(number)
        rows = [
            {
                "run_id": f"run-{number}",
                "timestamp": f"2026-01-01T12:{number:02}:00Z",
                "tags": f"commit=c{number}",
                "mpi_library": "Open MPI 4.1.4",
                "benchmark": "fields",
                "experiment": "fields",
                "method": method,
                "params": "",
                "ranks": 2,
                "bytes": size,
                "status": "ok",
                "note": "",
                "median_us": size / 64 * noise.gauss(1, 0.01) * factor,
                "probe_line_ns": 100 * noise.gauss(1, 0.02) * probe,
                **changed,
            }
            for method, factor, changed in (("packed", slowdown, cells), ("arena", 1, {}))
            for size in (64, 4096)
        ]
        with (folder / f"{number}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)


@pytest.fixture
def compare(mpibench, tmp_path):
    """Compares ten usual launches with ten that differ as write_launches is told."""
    write_launches(tmp_path / "old", range(10))

    def run(*flags, launches=10, **differences):
        write_launches(tmp_path / "new", range(30, 30 + launches), **differences)
        return mpibench("compare", "old", "new", *flags)

    return run


def test_passes_what_is_unchanged(compare):
    done = compare()
    assert (done.returncode, done.stderr) == (0, "")
    assert (
        "Passed: 4 unchanged. The gate covered 4 of the baseline's 4 points. "
        "A slowdown could still hide: up to +"
    ) in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("cells", "code", "element"),
    [({"status": "skipped", "median_us": ""}, 1, "failure"), ({"method": "other"}, 5, "error")],
)
def test_a_lost_point_shows_in_every_format(compare, cells, code, element):
    done = compare("--format", "json", **cells)
    found = json.loads(done.stdout)
    assert done.returncode == found["exit_code"] == code
    assert found["covered"] == {"tested": 2, "baseline_points": 4}
    assert "covered 2 of the baseline's 4 points" in found["summary"]
    assert "unless you give --allow-lost" in found["summary"]
    rows = csv.DictReader(io.StringIO(compare("--format", "csv", **cells).stdout))
    assert [row["method"] for row in rows if row["fails_gate"] == "true"] == ["packed"] * 2
    junit = ElementTree.fromstring(compare("--format", "junit", **cells).stdout)
    assert len(junit.findall(f".//testcase[@classname='fields']/{element}")) == 2
    done = compare("--allow-lost", **cells)
    assert done.returncode == 0
    assert "accepted the loss of 2 points" in " ".join(done.stdout.split())


def test_fails_a_slowdown_and_shows_differences_first(compare):
    done = compare(slowdown=1.2, mpi_library="MPICH 4.0.2")
    assert done.returncode == 1
    places = [done.stdout.index(text) for text in ("MPICH", "regressed  fields/packed", "arena")]
    assert places == sorted(places)
    assert compare("--threshold", "30%", slowdown=1.2).returncode == 0


def test_says_that_the_machine_changed(compare):
    done = compare(slowdown=1.5, probe=1.5)
    assert done.returncode == 1
    assert "the machine changed" in done.stdout
    assert "raw  adjusted" in done.stdout


def test_a_point_that_turned_invalid_fails_even_one_launch(compare):
    done = compare(launches=1, status="invalid", note="byte 7 is wrong", median_us="")
    assert done.returncode == 1
    assert "byte 7 is wrong" in done.stdout


def test_a_gate_that_cannot_fail_does_not_pass(compare, mpibench):
    done = compare(launches=1, slowdown=2)
    assert done.returncode == 5
    assert "needs 5 launches a side" in " ".join(done.stdout.split())
    assert mpibench("compare", "old", "old").returncode == 5
    assert mpibench("compare", "old/0.csv", "old/1.csv").returncode == 5


def test_refuses_sides_with_nothing_in_common(mpibench, tmp_path):
    write_launches(tmp_path / "old", [0])
    text = (tmp_path / "old/0.csv").read_text()
    (tmp_path / "other.csv").write_text(text.replace(",,2,", ",,4,"))
    done = mpibench("compare", "old", "other.csv")
    assert done.returncode == 2
    assert "no points in common" in done.stderr
    assert "ranks:4" in done.stderr


def test_files_folders_and_cat_agree_and_a_launch_counts_once(compare, mpibench, tmp_path):
    expected = compare("--format", "json", slowdown=1.2).stdout
    joined = "".join(file.read_text() for file in (tmp_path / "old").iterdir())
    (tmp_path / "all.csv").write_text(joined * 2)
    assert mpibench("compare", "all.csv", "new", "--format", "json").stdout == expected
    (tmp_path / "old/copy.csv").write_text(joined)
    (tmp_path / "old/samples.csv").write_text(
        "benchmark,method,bytes,ranks,round,time_us\nf,p,1,2,0,1"
    )
    compare("--format", "csv", "--output", "old/report.csv")
    done = compare("--format", "json", slowdown=1.2)
    assert (done.stdout, done.stderr) == (expected, "")


def test_tonight_may_lie_in_the_baseline_folder(mpibench, tmp_path):
    write_launches(tmp_path / "nightly", range(30))
    write_launches(tmp_path / "nightly", [30], slowdown=1.3)
    done = mpibench("compare", "nightly", "nightly/30.csv", "--format", "json")
    assert done.returncode == 1
    assert json.loads(done.stdout)["baseline"]["launches"] == 30


def test_names_stay_text_in_every_format(mpibench, tmp_path):
    name = '=a|<b>&"c" *d* \x1b[2J'
    write_launches(tmp_path / "old", range(10), benchmark=name)
    write_launches(tmp_path / "new", range(10, 20), benchmark=name, slowdown=1.2)

    def report(form):
        return mpibench("compare", "old", "new", "--format", form).stdout

    assert json.loads(report("json"))["points"][0]["benchmark"] == name
    assert next(csv.DictReader(io.StringIO(report("csv"))))["benchmark"] == "'" + name
    failed = ElementTree.fromstring(report("junit")).findall(".//failure/..")
    assert [case.get("classname") for case in failed] == [name.replace("\x1b", " ")] * 2
    assert r"=a\|\<b\>\&" in report("markdown")
    assert "\x1b" not in report("terminal")


def test_history_names_the_launch_and_its_tags(mpibench, tmp_path):
    write_launches(tmp_path / "nightly", range(9))
    assert mpibench("history", "nightly").returncode == 5
    write_launches(tmp_path / "nightly", range(9, 20), slowdown=1.2)
    done = mpibench("history", "nightly", "--format", "json", "--output", "history.json")
    assert done.returncode == 0
    assert "2 points slower" in done.stdout
    assert ["commit", "c8", "c9"] in [line.split() for line in done.stdout.splitlines()]
    found = json.loads((tmp_path / "history.json").read_text())
    assert [(event["run_id"], event["launch"]) for event in found["events"]] == [("run-9", 9)]
    assert [len(series["steps"]) for series in found["series"]] == [1, 1, 0, 0]
    assert found["series"][0]["steps"][0]["change"] == pytest.approx(0.2, abs=0.03)


def test_history_reports_a_drift_once_and_fails_only_as_a_gate(mpibench, tmp_path):
    for night in range(50):
        write_launches(tmp_path / "nightly", [night], slowdown=1.005**night)
    done = mpibench("history", "nightly", "--format", "json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["events"], len(found["drifts"])) == (0, [], 1)
    assert found["series"][0]["drifts"][0]["change"] == pytest.approx(0.277, abs=0.03)
    done = mpibench("history", "nightly", "--gate")
    assert done.returncode == found["gate"]["exit_code"] == 1
    assert "Failed. Slower now than at the start: 2 points" in " ".join(done.stdout.split())


def test_only_the_latest_sessions_count_if_asked(compare, mpibench, tmp_path):
    assert compare(status="invalid", median_us="").returncode == 1
    write_launches(tmp_path / "new", range(40, 50))
    done = mpibench("compare", "old", "new", "--latest", "10", "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["candidate"]["launches"]) == (0, 10)


def test_export_has_a_repetition_for_each_launch(mpibench, tmp_path):
    write_launches(tmp_path / "old", range(3), median_us=2.5)
    exported = json.loads(mpibench("export", "--format", "gbench", "old").stdout)
    assert exported["context"]["mpibench_mpi_library"] == "Open MPI 4.1.4"
    name = "fields/packed/ranks:2/bytes:64"
    runs = [(run["name"], run["real_time"], run["time_unit"]) for run in exported["benchmarks"]]
    assert runs[:5] == [
        (name + suffix, pytest.approx(2500), "ns") for suffix in ("", "", "", "_mean", "_median")
    ]


def test_google_benchmark_compares_what_export_writes(compare, mpibench, tmp_path):
    for python in (sys.executable, "/usr/bin/python3"):
        if Path(python).exists() and launching.run([python, COMPARE_PY, "-h"]).returncode == 0:
            break
    else:
        pytest.skip("needs Debian's libbenchmark-tools and python3-scipy")
    compare(slowdown=1.2)
    for side in ("old", "new"):
        mpibench("export", side, "--output", f"{side}.json")
    arguments = ["--dump_to_json", "diff.json", "benchmarks", "old.json", "new.json"]
    done = launching.run([python, COMPARE_PY, *arguments], cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    changes = {entry["name"]: entry for entry in json.loads((tmp_path / "diff.json").read_text())}
    median = changes["fields/packed/ranks:2/bytes:64_median"]["measurements"][0]
    assert median["time"] == pytest.approx(0.2, abs=0.03)


def replay(folder):
    """A stand-in for a launch: moves the folder's next file to where --output says."""
    script = f'mv "$(ls {folder}/*.csv | head -n 1)" "$2"'
    return f"sh -c {shlex.quote(script)} launch"


def test_ab_keeps_every_launch_and_compares(mpibench, tmp_path):
    write_launches(tmp_path / "old", range(10))
    write_launches(tmp_path / "new", range(10, 20), slowdown=1.2)
    sides = ["--baseline", replay("old"), "--candidate", replay("new")]
    done = mpibench("ab", *sides, "--results", "it's kept", "--format", "json")
    assert done.returncode == 1
    assert "launch 20 of 20" in done.stderr
    assert json.loads(done.stdout)["candidate"]["launches"] == 10
    assert len(list(tmp_path.glob("it's kept/*/*.csv"))) == 20
    assert mpibench("ab", *sides, "--results", "it's kept").returncode == 2


@pytest.mark.parametrize(
    ("candidate", "code", "message"),
    [
        ("echo no such node; false", 4, "| no such node"),
        ("true", 4, "wrote no results"),
        (replay("wrong"), 3, "delivered wrong data"),
        ("mpibench --scenario ci --output x.csv", 2, "leave --output out"),
    ],
)
def test_ab_reports_a_launch_that_went_wrong(mpibench, tmp_path, candidate, code, message):
    write_launches(tmp_path / "old", range(10))
    write_launches(tmp_path / "wrong", [10], status="invalid")
    done = mpibench("ab", "--baseline", replay("old"), "--candidate", candidate)
    assert done.returncode == code
    assert message in done.stderr


def test_ab_passes_an_interruption_on_to_its_launch(tmp_path):
    command = "touch started; exec sleep 600 #"
    words = [launching.MPIBENCH, "ab", "--baseline", command, "--candidate", command]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "started").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert "ended by signal 15" in process.communicate(timeout=60)[1]
    assert process.returncode == 4
