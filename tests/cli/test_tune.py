"""`tune`. The launches are real, and the times that it judges are made up or far apart."""

import json
import os
import shlex
import signal
import subprocess

import launching
import pytest
from programs import left_in

from mpibench_plot.cli import main as plot

LAUNCHER = shlex.join(launching.launcher())
SMALL = ["--experiment", "latency", "--set", "methods=send,ssend", "--set", "sizes=8"]
FAST = "call=MPI_Send action=delay us=20; call=MPI_Ssend action=delay us=150"
MADE_UP = {
    "MPIBENCH_COUNTING_CLOCK": "1",
    "MPIBENCH_FAULT": "call=MPI_Send,MPI_Ssend action=delay us=100",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}
OPERATIONS = """allreduce bcast reduce reduce_scatter reduce_scatter_block scan allgather allgatherv
    alltoall alltoallv barrier gather scatter"""


def tune(*flags, launcher=LAUNCHER):
    return [str(it) for it in (launching.MPIBENCH, "tune", "--launcher", launcher, *flags)]


def outcomes(folder):
    found = json.loads((folder / "tune.json").read_text())
    return {(own["measured_on"], own["setting"]): own for own in found["trials"]}


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tune")
    faults = f"MPIBENCH_FAULT={FAST},call=MPI_Ssend action=crash,call=MPI_Recv action=corrupt"
    flags = [*SMALL, "--try", faults, "--try", "MPIR_CVAR_NO_SUCH=1", "--results", "r"]
    launcher = f"{LAUNCHER} env LD_PRELOAD={launching.INTERPOSER}"
    done = launching.run(tune(*flags, launcher=launcher), MADE_UP, folder)
    assert done.returncode == 0, done.stderr
    done.folder = folder
    return done


def test_the_answer_comes_first_and_then_what_got_slower(tuned):
    assert tuned.stdout.startswith("With this setting, the experiment latency takes 4")
    slower = tuned.stdout.partition("Points that got slower")[2].partition("What was tried")[0]
    assert "latency/ssend" in slower
    assert "latency/send" not in slower
    assert "confirming: set 5" in tuned.stderr


def test_a_candidate_that_fails_is_named_with_its_cause(tuned):
    notes = [own["note"] for own in outcomes(tuned.folder / "r").values() if own["note"]]
    for cause in ("crashed with SIGSEGV", "gave wrong data", "has no such setting"):
        assert sum(cause in note for note in notes) == 1, notes


def test_the_file_can_be_sourced_and_is_then_never_replaced(tuned):
    shown = launching.run(["sh", "-c", '. ./tuned.env; echo "$MPIBENCH_FAULT"'], cwd=tuned.folder)
    assert shown.stdout == FAST + "\n"
    text = (tuned.folder / "tuned.env").read_text()
    assert "less time" in text.partition("\nexport ")[0].rpartition("\n\n")[2].replace("\n#", "")
    again = shlex.join(tune(*SMALL))
    sourced = f". ./tuned.env; {again} --force"
    for command, message in ((again, "exists already"), (sourced, "in force now")):
        done = launching.run(["sh", "-c", command], cwd=tuned.folder)
        assert (done.returncode, message in done.stderr) == (2, True)


def test_it_is_reported_again_with_a_figure_and_a_view(tuned, mpibench, tmp_path):
    assert mpibench("tune", "--results", tuned.folder / "r").stdout == tuned.stdout
    flags = [str(tuned.folder / "r"), "--driver", str(launching.MPIBENCH), "-o", str(tmp_path)]
    assert plot(["tune", *flags, "--format", "svg"]) == 0
    assert any("all chosen settings" in own.read_text() for own in tmp_path.glob("tune*.svg"))
    assert plot(["report", *flags]) == 0
    assert "With this setting" in (tmp_path / "report.html").read_text().partition('id="tuning"')[2]


@pytest.mark.slow
def test_a_program_is_judged_by_its_own_time_and_its_check(timed, tmp_path):
    flags = [
        "--try",
        "TIMED_MS=1,wrong,crash",
        "--check",
        "[ \"$(cat)\" = 'result 42' ]",
        "--results",
        "r",
    ]
    flags += ["--prepare", "echo >> runs", "--same-folder"]
    done = launching.run(tune(*flags, "--", timed, "work", 100), cwd=tmp_path)
    assert done.stdout.startswith("With this setting, app takes 9"), done.stdout + done.stderr
    assert f"up to 210 times, two at a time, in {tmp_path}" in " ".join(done.stderr.split())
    assert "export TIMED_MS=1\n" in (tmp_path / "tuned.env").read_text()
    found = outcomes(tmp_path / "r")
    assert "failed --check" in found["program", "TIMED_MS=wrong"]["note"]
    assert found["program", "TIMED_MS=crash"]["outcome"] == "rejected"
    numbers = {log.name.partition(".")[0] for log in tmp_path.glob("r/program/*/*.log")}
    assert (tmp_path / "runs").read_text().count("\n") == 1 + len(numbers)


def test_an_interruption_keeps_what_is_known(tmp_path):
    words = tune(*SMALL, "--try", "MPIR_CVAR_NO_SUCH=1", "--try", "A=1", "--results", "r")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, cwd=tmp_path, env=launching.environment(), **pipes) as search:
        next(line for line in search.stderr if "set 1" in line)
        os.kill(search.pid, signal.SIGTERM)
        assert search.wait(60) == 4
        assert "was interrupted" in search.stdout.read()
    assert outcomes(tmp_path / "r")["benchmarks", "MPIR_CVAR_NO_SUCH=1"]["outcome"] == "rejected"
    assert all(line[0] == "#" for line in (tmp_path / "tuned.env").read_text().splitlines())
    assert left_in(tmp_path) == []


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (tune(*SMALL, "--budget", "1ms"), 5, "The budget was too small"),
        (tune(*SMALL, launcher="false"), 4, "the first launch failed"),
        (tune(*SMALL, launcher="env"), 2, "starts jobs of one rank"),
        (tune("--scenario", "qiuck"), 2, "quick"),
        (tune("--scenario", "quick", "--", "true"), 2, "either a program"),
        (tune("--check", "true"), 2, "go with a program"),
        (tune("--try", "a b=1"), 2, "--try: expected"),
    ],
)
def test_what_cannot_be_tuned(tmp_path, words, code, message):
    done = launching.run(words, cwd=tmp_path)
    assert (done.returncode, message in done.stdout + done.stderr) == (code, True), done.stderr


def test_two_ranks_prove_an_eager_limit_without_timing():
    if "Intel" in launching.launcher_version():
        pytest.skip("tune does not know Intel MPI's settings")

    def eager_bytes(limit):
        names = ["UCX_RNDV_THRESH", *(f"OMPI_MCA_btl_{it}_eager_limit" for it in ("vader", "sm"))]
        old = ") 4." in launching.launcher_version()
        env = dict.fromkeys([names[0], names[1 if old else 2]], str(limit))
        return json.loads(launching.run(launching.command(["settings"]), env).stdout)["eager_bytes"]

    assert [eager_bytes(1024), eager_bytes(17408)] == [[768, 0], [12288, 0]]


@pytest.mark.many
def test_rules_apply_at_the_sizes_meant_on_3_4_and_5_ranks():
    calls = [
        f"--rule={operation},{ranks},{size}"
        for operation in OPERATIONS.split()
        for ranks in (3, 4, 5)
        for size in (8, 1000, 70000)
    ]

    def ignored(env):
        done = launching.run(launching.command(["settings", *calls], ranks=5), env)
        return json.loads(done.stdout)["ignoring_rules"]

    assert ignored({}) == []
    assert ignored({"OMPI_MCA_coll": "^tuned"}) == sorted(OPERATIONS.split())
