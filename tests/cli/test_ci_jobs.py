"""The commands of docs/guides/catch-regressions.md, and the `ci` scenario that they launch."""

import json
import os
import re
import shlex
import shutil
import textwrap

import launching
import pytest

SCRIPTS = [
    textwrap.dedent(script)
    for _, script in re.findall(
        r"^( +)(?:run:|-) \|\n((?:\1  .*\n)+)",
        (launching.ROOT / "docs/guides/catch-regressions.md").read_text(encoding="utf-8"),
        re.MULTILINE,
    )
]
JOBS = {
    "github-race": (SCRIPTS[0:1], "summary.md"),
    "github-nightly": (SCRIPTS[1:3], "summary.md"),
    "gitlab-race": (SCRIPTS[3:4], "junit.xml"),
    "gitlab-nightly": (SCRIPTS[4:], "gbench.json"),
}

BRIEF_LAUNCHER = '#!/bin/sh\nexec "$REAL_LAUNCHER" "$@" --filter latency/send --set sizes=8'
# Launches for real the first time, on one host, and then replays that launch under a new run id and
# the job's tag. That checks the flags, takes seconds, and gives a verdict that noise can't change.
LAUNCHER = """#!/bin/sh
set -e
for word; do output=$word; done
if [ ! -e first.csv ]; then
    words=$(echo "$@" | sed 's/--host a,b --map-by node \\(.*--expect-nodes\\) 2/\\1 1/')
    "$REAL_LAUNCHER" $words
    cp "$output" first.csv
fi
sed "2,\\$s/^1,[^,]*,/1,run-$CI_JOB_ID-$$,/; s/job=101/job=$CI_JOB_ID/" first.csv > "$output"
"""


def run_script(script, env, folder):
    # Without the tests' own choice of transport, which would hide the loss of the site's.
    shell = ["env", "-u", "OMPI_MCA_pml", "-u", "OMPI_MCA_btl", "bash", "-eu", "-c"]
    return launching.run([*shell, script], env, folder)


def at_night(number):
    return dict.fromkeys(["GITHUB_RUN_ID", "CI_JOB_ID"], str(100 + number))


def site_settings(folder):
    flags = ["--experiment", "latency", "--set", "sizes=8", "-o", "site.csv"]
    words = [launching.MPIEXEC, "-np", "2", "--oversubscribe", launching.MPIBENCH, *flags]
    launching.run(["env", "-u", "OMPI_MCA_pml", "-u", "OMPI_MCA_btl", *words], cwd=folder)
    return json.loads((folder / "site.json").read_text())["mpi_settings"]


@pytest.mark.parametrize("script", [SCRIPTS[1], SCRIPTS[4]], ids=["github", "gitlab"])
def test_the_nightly_job_ends_if_the_launcher_fails(script, tmp_path):
    env = {"STORE": str(tmp_path)}
    done = launching.run(
        ["bash", "-c", "mpirun() { false; }\n" + script], env, tmp_path, timeout=20
    )
    assert done.returncode == 4


@pytest.mark.skipif(not launching.is_open_mpi(), reason="the jobs use Open MPI's flags")
@pytest.mark.skipif(not shutil.which("git"), reason="the jobs use git")
@pytest.mark.parametrize("job", JOBS)
@pytest.mark.slow
def test_job_passes_and_leaves_its_report(job, tmp_path):
    launcher = tmp_path / "bin/mpirun"
    launcher.parent.mkdir()
    is_race = job.endswith("race")
    launcher.write_text(BRIEF_LAUNCHER if is_race else LAUNCHER)
    launcher.chmod(0o755)
    env = {
        "PATH": f"{launcher.parent}:{launching.MPIBENCH.parent}:{os.environ['PATH']}",
        "REAL_LAUNCHER": shutil.which(launching.MPIEXEC),
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "STORE": str(tmp_path / "store"),
        "GITHUB_STEP_SUMMARY": "summary.md",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD~1",
        **dict.fromkeys(["GITHUB_SHA", "CI_COMMIT_SHORT_SHA"], "9f3c2ab1"),
        "NODES": "a,b",
    }
    repository = """
        git init -q
        for limit in 4096 8192; do
            echo "btl_vader_eager_limit=$limit" > mca-params.conf
            git add mca-params.conf
            git -c user.name=test -c user.email=test@invalid commit --no-gpg-sign -qm $limit
        done
    """
    scripts, report = JOBS[job]
    for night in [] if is_race else range(1, 15):
        done = run_script(scripts[0], env | at_night(night), tmp_path)
        assert (done.returncode, "No verdict yet" in done.stdout) == (5, True), done.stderr
    for script in [repository, *scripts]:
        done = run_script(script, env | at_night(15), tmp_path)
        # Whether the two eager limits differ is not for a test to say.
        allowed = (0, 1) if "mpibench race" in script else (0,)
        assert done.returncode in allowed, script + done.stdout + done.stderr
    assert (tmp_path / report).stat().st_size > 0
    if is_race:
        assert re.search("btl.?_vader.?_eager.?_limit.*8192", (tmp_path / report).read_text())
        old = json.loads((tmp_path / "launches/old/0001.json").read_text())["mpi_settings"]
        assert site_settings(tmp_path).items() <= old.items()
    else:
        assert len(list(tmp_path.glob("store/baseline/*.csv"))) == 70
        first = tmp_path / "first.csv"
        first.write_text(first.read_text().replace(",lock_flush,", ",other,", 1))
        assert run_script(scripts[0], env | at_night(16), tmp_path).returncode == 5

    rows = launching.read_rows(tmp_path / ("launches/new/0010.csv" if is_race else "first.csv"))
    assert len(rows) >= (1 if is_race else 40)
    assert {row["status"] for row in rows} == {"ok"}


def test_ab_stops_at_a_real_launch_with_wrong_data(mpibench):
    flags = ["--scenario", "ci", "--filter", "latency/send"]
    good = shlex.join(launching.command(flags))
    bad = shlex.join(launching.command(flags, fault="call=MPI_Recv action=corrupt"))
    done = mpibench("ab", "--baseline", good, "--candidate", bad, "--results", "kept")
    assert done.returncode == 3, done.stderr
    assert "(candidate) delivered wrong data" in done.stderr
