"""A run never hangs, and never loses a finished point."""

import json
import os
import signal
import subprocess

import launching
import pytest

SWEEP = """
[[benchmark]]
name = "sweep"
experiment = "latency"
methods = ["send", "ssend"]
sizes = [8, 64, 512, 4096]
max_time = "2ms"
"""
ALONE = ["--expect-ranks", "1", "--filter", "blocking"]
AT_512 = "call=MPI_Ssend min_bytes=512"


def sizes(done, status="ok"):
    return [int(row["bytes"]) for row in done.rows if row["status"] == status]


def test_a_hang_ends_the_job_and_is_named(launch):
    done = launch(SWEEP, "--timeout", "2s", fault=f"{AT_512} rank=1 action=hang")
    assert done.returncode == 4
    assert done.stderr.count("benchmark 'sweep', size 512 B, method ssend: timed out") == 1
    assert sizes(done) == [8, 8, 64, 64]


def test_a_hang_at_shutdown_ends_the_job_too(tmp_path):
    # Without a launcher: Open MPI 4's crashes or hangs, now and then, when a rank ends this way.
    env = {
        "LD_PRELOAD": str(launching.INTERPOSER),
        "MPIBENCH_FAULT": "call=MPI_Finalize action=hang",
    }
    flags = ["--experiment", "collective", "--set", "sizes=8", "--timeout", "3s", "-o", "a.csv"]
    flags += ALONE
    done = launching.run([launching.MPIBENCH, *flags], env, tmp_path, timeout=60)
    assert (done.returncode, len(launching.read_rows(tmp_path / "a.csv"))) == (4, 2)
    assert "MPI did not shut down" in done.stderr


def test_an_mpi_error_ends_the_job_and_is_named(launch):
    done = launch(SWEEP, fault=f"{AT_512} rank=1 action=error")
    assert done.returncode == 4
    assert "size 512 B, method ssend: MPI error" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_resume_measures_only_the_rest(launch, tmp_path, number):
    first = launch(SWEEP, fault=f"{AT_512} rank=0 action=signal number={number.value}")
    assert first.returncode != 0
    assert sizes(first) == [8, 8, 64, 64]
    with (tmp_path / "out.csv").open("a") as file:
        file.write("1,a line cut off")

    second = launch(SWEEP, "--resume")
    assert second.returncode == 0, second.stderr
    assert second.rows[:4] == first.rows
    assert sizes(second)[4:] == [512, 512, 4096, 4096]
    resumed = json.loads((tmp_path / "out.json").read_text())["resumed"][0]["run_id"]
    assert {row["resumes"] for row in second.rows[4:]} == {first.rows[0]["run_id"]}
    assert {row["run_id"] for row in second.rows[4:]} == {resumed} != {first.rows[0]["run_id"]}


def test_an_interrupted_process_exits_4(tmp_path):
    words = [launching.MPIBENCH, "--experiment", "scatter", "--set", "precision=1e-9"]
    words += ["--expect-ranks", "1"]
    with subprocess.Popen(
        words, cwd=tmp_path, env=launching.environment(), stdout=subprocess.PIPE
    ) as job:
        job.stdout.readline()
        job.terminate()
        assert job.wait(timeout=30) == 4


def test_resume_gets_past_a_method_that_crashes(launch):
    crash = "call=MPI_Ssend min_bytes=4096 rank=1 action=crash"
    assert "method ssend: crashed with SIGSEGV" in launch(SWEEP, fault=crash).stderr
    done = launch(SWEEP, "--resume", fault=crash)
    assert done.returncode == 0, done.stderr
    assert [row["status"] for row in done.rows] == 7 * ["ok"] + ["failed"]
    assert "SIGSEGV" in done.rows[-1]["note"]


def test_resume_gives_up_on_a_point_that_kills_two_launches(launch):
    kill = "call=MPI_Ssend min_bytes=4096 rank=1 action=signal number=9"
    assert launch(SWEEP, "--resume", fault=kill).returncode != 0
    assert launch(SWEEP, "--resume", fault=kill).returncode != 0
    assert sizes(launch(SWEEP, "--resume", fault=kill), "failed") == [4096, 4096]


def test_resume_refuses_another_scenario_or_rank_count(launch):
    scatter = SWEEP.replace("latency", "scatter").replace(
        '["send", "ssend"]', '["scatterv", "send_loop"]'
    )
    rows = launch(scatter).rows
    for done, cause in [
        (launch(scatter.replace("4096", "2048"), "--resume"), "different scenario"),
        (launch(scatter, "--resume", ranks=1), "measured on 2 ranks"),
        (launch(scatter, "--resume", "--filter", "scatterv"), "another --filter"),
    ]:
        assert (done.returncode, done.rows) == (2, rows)
        assert cause in done.stderr


def test_resume_keeps_the_system_and_refuses_another(launch):
    launch(SWEEP, "--system", "first-host", fault=f"{AT_512} rank=0 action=signal number=15")
    assert "--system 'first-host'" in launch(SWEEP, "--resume", "--system", "other").stderr
    assert [row["system"] for row in launch(SWEEP, "--resume").rows] == 8 * ["first-host"]


def test_a_run_overwrites_no_scenario(launch, tmp_path):
    assert "is an input" in launch(SWEEP, "--force", "--samples", "test.toml").stderr
    assert (tmp_path / "test.toml").read_text() == SWEEP


def test_two_live_launches_cannot_share_a_file(mpibench, tmp_path):
    flags = [
        "--experiment",
        "scatter",
        "--set",
        "precision=1e-9",
        "--set",
        "max_time=60s",
        "--expect-ranks",
        "1",
        "-o",
        "a.csv",
    ]
    with subprocess.Popen(
        [launching.MPIBENCH, *flags],
        cwd=tmp_path,
        env=launching.environment(),
        stdout=subprocess.PIPE,
    ) as job:
        job.stdout.readline()
        job.send_signal(signal.SIGSTOP)
        refused = [mpibench(*flags, flag) for flag in ("--resume", "--force")]
        job.kill()
    assert [(done.returncode, "another launch" in done.stderr) for done in refused] == 2 * [
        (2, True)
    ]
    assert (tmp_path / "a.csv").read_text().startswith("schema,")


@pytest.mark.parametrize("redirection", ["| true", ">&-", ">&- 2>&-", "2>&1 | true"])
def test_a_closed_terminal_loses_nothing(tmp_path, redirection):
    words = [launching.MPIBENCH, "--experiment", "collective", "--set", "sizes=8,64", "-o", "a.csv"]
    launching.run(["sh", "-c", f'"$@" {redirection}', "-", *words, *ALONE], cwd=tmp_path)
    assert [row["status"] for row in launching.read_rows(tmp_path / "a.csv")] == 4 * ["ok"]


def test_the_probe_needs_no_window_from_the_library(launch):
    done = launch(SWEEP, "--timeout", "20s", env={"OMPI_MCA_osc_sm_backing_directory": "/no/such"})
    assert (done.returncode, len(sizes(done))) == (0, 8)


def test_output_that_is_cut_short_is_not_held_against_the_point(tmp_path):
    flags = [
        "--experiment",
        "collective",
        "--set",
        "sizes={from=8,to=400,step=8}",
        "--set",
        "max_time=1ms",
    ]
    words = [launching.MPIBENCH, *flags, *ALONE, "--resume", "-o", "a.csv"]
    for _ in range(3):
        limited = {"OMPI_MCA_ess_singleton_isolated": "1", "PMIX_MCA_gds": "hash"}
        done = launching.run(["prlimit", "--fsize=16000", *words], limited, tmp_path)
        assert (done.returncode, "a.csv: cannot be written" in done.stderr) == (4, True), (
            done.stderr
        )
    assert launching.run(words, cwd=tmp_path).returncode == 0
    assert [row["status"] for row in launching.read_rows(tmp_path / "a.csv")] == 100 * ["ok"]


def test_a_point_needs_memory_for_its_chosen_methods_alone(launch):
    scenario = (
        '[[benchmark]]\nexperiment = "datatype"\nsizes = "128MiB"\nlayout = {kind = "contiguous"}'
    )
    flags = ["--set", "max_time=1ms", "--max-memory", "600MiB", "--force"]
    assert {row["status"] for row in launch(scenario, *flags, "--filter", "/datatype$").rows} == {
        "ok"
    }
    assert {row["status"] for row in launch(scenario, *flags, "--filter", "/manual$").rows} == {
        "skipped"
    }


def test_resume_leaves_other_files_alone(launch, tmp_path):
    (tmp_path / "out.json").write_text("[1, 2, 3]")
    done = launch(SWEEP, "--resume")
    assert (done.returncode, done.rows) == (2, None)
    assert (tmp_path / "out.json").read_text() == "[1, 2, 3]"


@pytest.mark.parametrize("output", ["/proc/none/out.csv", "/dev/full"])
def test_output_that_cannot_be_written_is_found_before_measuring(output):
    done = launching.run(launching.command(["--scenario", "quick", "--output", output]))
    assert (done.returncode, done.stdout) == (4, "")
    assert done.stderr.count(f"{output}: cannot be written") == 1


def test_a_disk_that_fills_up_is_an_error_and_leaves_whole_rows(tmp_path):
    private = ["unshare", "--mount"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
    if launching.run([*private, "true"]).returncode != 0:
        pytest.skip("needs the privilege to mount a small file system")
    (tmp_path / "disk").mkdir()
    flags = ["--experiment", "fields", "--set", "max_time=1ms", "--output", "disk/out.csv"]
    script = 'mount -t tmpfs -o size=20k none disk && "$@"; code=$?; cp disk/out.csv .; exit $code'
    done = launching.run(
        [*private, "sh", "-c", script, "-", *launching.command(flags)], cwd=tmp_path
    )
    assert done.returncode == 4
    assert "No space left on device" in done.stderr
    rows = launching.read_rows(tmp_path / "out.csv")
    assert rows
    assert len(rows) % 9 == 0
    assert rows[-1]["method"] == "persistent"


def test_a_point_over_the_memory_limit_is_skipped(launch):
    # Each rank needs 16 MiB, and only together do they pass the limit.
    done = launch(SWEEP, "--set", "sizes=8,8MiB", "--max-memory", "20MiB")
    assert (done.returncode, sizes(done), sizes(done, "skipped")) == (0, [8, 8], [8 << 20] * 2)
    assert "needs 32.0 MiB" in done.rows[-1]["note"]

    resumed = launch(SWEEP, "--set", "sizes=8,8MiB", "--resume")
    assert resumed.rows[:2] == done.rows[:2]
    assert [row["status"] for row in resumed.rows] == 4 * ["ok"]


def test_a_failed_allocation_on_one_rank_stops_all(tmp_path):
    flags = ["--experiment", "scatter", "--set", "counts=[6GiB,8]", "--max-memory", "1TiB"]
    limited = ["sh", "-c", 'ulimit -v 10000000; exec "$@"', "-", launching.MPIBENCH, *flags]
    done = launching.run([*launching.launcher(), *limited], cwd=tmp_path)
    assert done.returncode == 4
    assert done.stderr.count("rank 0 cannot allocate 18.0 GiB") == 1


@pytest.mark.many
def test_starts_by_the_clock_give_up_on_a_crowded_machine(launch):
    flags = ["--set", "sync=clock", "--set", "max_time=50ms", "--timeout", "30s"]
    done = launch(
        '[[benchmark]]\nexperiment = "collective"\nsizes = 8',
        *flags,
        "--filter",
        "blocking",
        ranks=3,
    )
    assert (done.returncode, sizes(done)) == (0, [8, 8]), done.stderr
