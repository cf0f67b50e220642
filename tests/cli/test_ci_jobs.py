"""The commands of docs/ci.md, and the `ci` scenario that they launch."""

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
        (launching.ROOT / "docs/ci.md").read_text(encoding="utf-8"),
        re.MULTILINE,
    )
]
JOBS = {
    "github-interleaved": (SCRIPTS[0:1], "summary.md"),
    "github-nightly": (SCRIPTS[1:3], "summary.md"),
    "gitlab-interleaved": (SCRIPTS[3:4], "junit.xml"),
    "gitlab-nightly": (SCRIPTS[4:], "gbench.json"),
}

# Launches for real the first time that it sees a command, and then replays that launch under a new
# run id. That checks every flag, takes seconds, and gives a verdict that noise can't change.
LAUNCHER = """#!/bin/sh
set -e
for word; do output=$word; done
seen="$PWD/seen-$(echo "$@" | sed 's/ --output .*//' | cksum | tr -d ' ')"
if [ ! -e "$seen" ]; then
    "$REAL_LAUNCHER" "$@"
    touch "$seen"
    [ ! -d "$output" ] || output=$(ls "$output"/*.csv)
    [ -e first.csv ] || cp "$output" first.csv
fi
[ ! -d "$output" ] || output="$output/$$.csv"
sed "2,\\$s/^1,[^,]*,/1,run-$$,/" first.csv > "$output"
"""


@pytest.mark.skipif(not launching.is_open_mpi(), reason="the jobs use Open MPI's flags")
@pytest.mark.skipif(not shutil.which("git"), reason="the jobs use git")
@pytest.mark.parametrize("job", JOBS)
def test_job_passes_and_leaves_its_report(job, tmp_path):
    launcher = tmp_path / "bin/mpirun"
    launcher.parent.mkdir()
    launcher.write_text(LAUNCHER)
    launcher.chmod(0o755)
    env = {
        "PATH": f"{launcher.parent}:{launching.MPIBENCH.parent}:{os.environ['PATH']}",
        "REAL_LAUNCHER": shutil.which(launching.MPIEXEC),
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "STORE": str(tmp_path / "store"),
        "GITHUB_STEP_SUMMARY": "summary.md",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD~1",
        **dict.fromkeys(["GITHUB_SHA", "CI_COMMIT_SHORT_SHA"], "9f3c2ab1"),
        **dict.fromkeys(["GITHUB_RUN_ID", "CI_JOB_ID"], "17"),
    }
    repository = """
        git init -q
        for limit in 4096 8192; do
            echo "btl_vader_eager_limit = $limit" > mca-params.conf
            git add mca-params.conf
            git -c user.name=test -c user.email=test@invalid commit --no-gpg-sign -qm $limit
        done
    """
    scripts, report = JOBS[job]
    for script in [repository, *scripts]:
        done = launching.run(["bash", "-eu", "-c", script], env, tmp_path)
        assert done.returncode == 0, script + done.stdout + done.stderr
    assert (tmp_path / report).stat().st_size > 0
    rows = launching.read_rows(tmp_path / "first.csv")
    assert len(rows) >= 40
    assert {row["status"] for row in rows} == {"ok"}


def test_ab_stops_at_a_real_launch_with_wrong_data(mpibench):
    flags = ["--scenario", "ci", "--filter", "latency/send"]
    good = shlex.join(launching.command(flags))
    bad = shlex.join(launching.command(flags, fault="call=MPI_Recv action=corrupt"))
    done = mpibench("ab", "--baseline", good, "--candidate", bad, "--results", "kept")
    assert done.returncode == 3, done.stderr
    assert "(candidate) delivered wrong data" in done.stderr
