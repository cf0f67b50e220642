"""Nothing that a CI job may upload holds a secret. tests/unit/support has the rules' details."""

import json
import shlex
import shutil

import launching

from mpibench_plot.cli import main as plot

SECRET = "hunter2"
SMALL = ["--experiment", "latency", "--set", "methods=send", "--set", "sizes=8"]
SMALL += ["--set", "max_time=1ms"]
VARIABLES = f"TOKEN={SECRET} UCX_NET_PASS={SECRET} UCX_NET_LOGIN={SECRET} UCX_IB_PKEY=0x8001"


def leaks(folder, *runs):
    texts = {str(path): path.read_bytes().decode() for path in folder.rglob("*") if path.is_file()}
    texts |= {str(done.args): done.stdout + done.stderr for done in runs}
    return [place for place, text in texts.items() if SECRET in text]


def test_a_race_keeps_its_settings_and_no_secret(mpibench, tmp_path):
    tag = f"repository=https://ci:{SECRET}@example.org/app.git"
    command = f"{VARIABLES} {shlex.join(launching.command([*SMALL, '--tag', tag]))}"
    sides = ["--side", f"a={command}", "--side", f"b={command}"]
    done = mpibench("race", *sides, "--launches", "1", "--results", "r", "--format=junit")
    assert done.returncode == 5, done.stderr
    assert leaks(tmp_path, done) == []
    stored = json.loads((tmp_path / "r/race.json").read_text())["sides"][0]["command"]
    assert "UCX_IB_PKEY=0x8001" in stored
    assert "--experiment latency" in stored
    variables = json.loads((tmp_path / "r/a/0001.json").read_text())["tuning_variables"]
    assert (variables["UCX_IB_PKEY"], variables["UCX_NET_LOGIN"]) == ("0x8001", "[hidden]")


def test_a_programs_arguments_stay_its_own(mpibench, tmp_path):
    words = [*launching.launcher(1), launching.MPIBENCH, "time", "--", "false", "--login", SECRET]
    command = f"{VARIABLES} {shlex.join(map(str, words))}"
    env = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
    flags = ["--baseline", command, "--candidate", command]
    done = launching.run([launching.MPIBENCH, "ab", *flags], env, tmp_path)
    assert done.returncode == 4
    assert "time -- false [hidden]" in done.stderr
    assert leaks(tmp_path, done) == []


def test_errors_do_not_quote_secrets(mpibench, tmp_path):
    runs = [
        mpibench("race", "--side", f"login {SECRET}"),
        mpibench("time", "./app", SECRET),
        mpibench("time", "--", f"TOKEN={SECRET}", "./app"),
        mpibench("tune", "--launcher", f"TOKEN={SECRET} false"),
        mpibench("tune", "--launcher", "false", "--try", f"DB_PASS={SECRET},b"),
    ]
    assert [done.returncode for done in runs] == [2, 2, 2, 4, 2]
    assert leaks(tmp_path, *runs) == []


def test_reports_do_not_repeat_the_secrets_of_an_earlier_release(mpibench, tmp_path):
    old = shutil.copytree(launching.ROOT / "tests/compatibility/511ce6c/race", tmp_path / "old")
    for path in old.glob("*/*.json"):
        manifest, own = json.loads(path.read_text()), SECRET + path.parent.name
        manifest["tuning_variables"] |= {"UCX_NET_PASS": own, "UCX_NET_LOGIN": own}
        manifest["mpi_settings"] = {"btl_net_pass": own}
        manifest["command_line"] += ["--tag", f"from=https://ci:{own}@example.org"]
        path.write_text(json.dumps(manifest))
    runs = [
        mpibench("race", "--results", old, "--format=json"),
        mpibench("compare", old / "shm", old / "tcp"),
        mpibench("table", old / "shm", old / "tcp"),
    ]
    assert all("OMPI_MCA_btl" in done.stdout or "btl=" in done.stdout for done in runs)
    report = tmp_path / "out/report.html"
    assert plot(["report", str(old), "--driver", str(launching.MPIBENCH), "-o", str(report)]) == 0
    assert "@example.org" in report.read_text()
    assert leaks(report.parent, *runs) == []
