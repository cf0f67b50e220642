"""`time`, and the commands that judge its rows."""

import json
import re
import shlex

import launching
import pytest
from programs import compiled, left_in


def timing(*words, flags=()):
    return launching.command(["time", *flags, "--", *words])


def sides(old, new):
    return [f"--side=old={shlex.join(timing(*old))}", f"--side=new={shlex.join(timing(*new))}"]


def test_two_ranks_give_one_row_with_the_slowest_ranks_time(timed, mpibench, tmp_path):
    flags = ["--output", "a.csv", "--name", "=app", "--system", "here"]
    done = launching.run(timing(timed, "work", 50, flags=flags), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "result 42\n"), done.stderr
    (row,) = launching.read_rows(tmp_path / "a.csv")
    names = [row[key] for key in ("benchmark", "experiment", "method", "status", "thread_level")]
    assert names == ["'=app", "program", "program", "ok", "funneled"]
    assert float(row["median_us"]) >= max(50e3, float(row["rank_mean_us"]))
    assert len(json.loads((tmp_path / "a.json").read_text())["ranks"]) == 2

    spec = '[[point]]\nbenchmark = "=app"\nmax_us = "10ms"\n'
    (tmp_path / "spec.toml").write_text(spec)
    assert mpibench("score", "--spec", "spec.toml", "a.csv").returncode == 1
    again = launching.run(timing(timed, "work", flags=flags), cwd=tmp_path)
    assert (again.returncode, again.stdout) == (2, "")
    assert "a.csv: exists already" in again.stderr


@pytest.mark.parametrize(
    ("words", "note"),
    [
        (["usage", 7], "ended without starting MPI"),
        (["abort", 7], "ended before MPI_Finalize"),
        (["exit", 0, 7], "rank 0 exited with 7 after MPI_Finalize"),
        (["exit", 1, 7], "after MPI_Finalize"),
    ],
)
def test_a_program_that_fails_keeps_its_exit_code(timed, tmp_path, words, note):
    # Keep the launcher's second of grace: rank 0 needs it for the row if rank 1 fails first.
    done = launching.run(timing(timed, *words, flags=["-o", "a.csv"]), cwd=tmp_path)
    (row,) = launching.read_rows(tmp_path / "a.csv")
    assert (done.returncode, row["status"], row["median_us"]) == (7, "failed", "")
    assert note in row["note"]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("time -- APP work", "time -- ./gone", r"rank 1 on \S+: ./gone: no such program"),
        ("record -- APP work", "record --bogus -- APP", r"rank 1 on \S+: .*--bogus"),
        ("time -- ./gone", "time -- ./gone", "./gone: no such program"),
    ],
)
def test_an_error_of_any_rank_is_told_once(timed, tmp_path, first, second, message):
    first, second = (
        ["-np", 1, launching.MPIBENCH, *(word.replace("APP", str(timed)) for word in part.split())]
        for part in (first, second)
    )
    done = launching.run([launching.MPIEXEC, *first, ":", *second], cwd=tmp_path, timeout=60)
    assert done.returncode == 2
    assert re.search(f"error: {message}", done.stderr), done.stderr
    assert len(re.findall("error: .*(gone|bogus)", done.stderr)) == 1


def test_ab_reaches_time_inside_a_script(timed, mpibench, tmp_path):
    (tmp_path / "old.sh").write_text(shlex.join(timing(timed, "work", 1)))
    new = shlex.join(timing(timed, "work", 2))
    flags = ["--launches", 1, "--results", "r"]
    done = mpibench("ab", "--baseline", "sh old.sh", "--candidate", new, *flags)
    assert done.returncode == 5, done.stderr
    assert "program/program" in done.stdout
    assert [log.read_text().count("result 42") for log in tmp_path.glob("r/*/*.log")] == [1, 1]


def test_two_ranks_take_turns_with_all_threads_and_unharmed_calls(timed, mpibench, tmp_path):
    flags = ["--same-folder", "--launches", 1, "--results", "r"]
    done = mpibench("race", *sides([timed, "threads"], [timed, "calls"]), *flags)
    assert done.returncode == 5, done.stderr
    assert int(re.search(r"stops (\d+)", (tmp_path / "r/old/0001.log").read_text())[1]) >= 10
    calls = (tmp_path / "r/new/0001.log").read_text()
    assert calls.count("sound: ") == 7, calls
    assert float(launching.read_rows(tmp_path / "r/old/0001.csv")[0]["median_us"]) >= 100e3


def test_programs_in_one_folder_are_refused_before_they_start(mpibench, tmp_path):
    done = mpibench("race", *sides(["touch", "started"], ["touch", "started"]))
    assert done.returncode == 2
    assert f"old and new would both run in {tmp_path}" in done.stderr
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["sleep", 200], "takes no turns.*`mpibench ab`"),
        (["abort", 7], r"\(new\) exited with 7"),
        (["handler"], "handles or blocks the signal SIGCONT"),
    ],
)
def test_a_race_that_cannot_go_on_says_why(timed, mpibench, tmp_path, words, message):
    (tmp_path / "b").mkdir()
    old, new = sides([timed, "work", 20], [timed, *words])
    done = mpibench("race", old, new.replace("new=", "new=cd b && "), "--results", "r")
    assert done.returncode == 4
    assert re.search(message, done.stderr), done.stderr
    assert left_in(timed.parent) == []
    assert list(tmp_path.glob("r/*/*.csv")) == []


def test_a_busy_process_beside_a_program_ends_the_race(timed, mpibench, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_odls_base_sigkill_timeout", "0")
    old, new = sides([timed, "work", 20], [timed, "work", 20])
    busy = new.replace("new=", "new=(ulimit -t 20; exec yes) >/dev/null & ")
    done = mpibench("race", old, busy, "--same-folder", "--launches", 2, "--seed", 1)
    assert done.returncode == 4
    assert "(new) does not sleep: its process yes works" in done.stderr


def test_fortran_and_python_are_timed_too(tmp_path):
    fortran = compiled(tmp_path, "mpif90", "patterns.F90", "-DF08")
    python = ["/usr/bin/python3", "-c", "from mpi4py import MPI"]
    if launching.run(python).returncode != 0:
        pytest.skip("needs Debian's mpi4py")
    for words in ([fortran], python):
        done = launching.run(timing(*words, flags=["--force", "-o", "a.csv"]), cwd=tmp_path)
        assert launching.read_rows(tmp_path / "a.csv")[0]["status"] == "ok", done.stderr
