"""Launches on four hosts."""

import json
import re
import shlex
import subprocess

import hosts
import launching
import pytest

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster():
    if reason := hosts.unavailable():
        pytest.skip(reason)
    with hosts.cluster() as made:
        yield made


def test_placement_is_honoured_and_only_rank_0_needs_the_files(cluster):
    (cluster.private / "offsets.txt").write_text("4 0 2")
    (cluster.private / "a.toml").write_text("""
        [measure]
        max_time = "5ms"
        [[benchmark]]
        experiment = "latency"
        methods = "send"
        sizes = 8
        placement = ["auto", "same_node", "cross_node"]
        [[benchmark]]
        experiment = "collective"
        methods = "blocking"
        sizes = 8
        ranks = [2, "all"]
        ranks_per_node = ["all", 1]
        [[benchmark]]
        experiment = "datatype"
        methods = "datatype"
        layout = { kind = "indexed", offsets = { file = "offsets.txt" }, of = "f64" }
        [[benchmark]]
        experiment = "links"
        sizes = 8""")
    output = cluster.private / "a.csv"
    flags = ["--scenario", cluster.private / "a.toml", "--output", output, "--expect-nodes", 4]
    done = cluster.launch(flags, slots=2)
    assert done.returncode == 0, done.stderr
    rows = launching.read_rows(output)
    assert all(row["status"] == "ok" for row in rows)
    ends = [(row["host_a"], row["host_b"]) for row in rows]
    assert ends[:3] == [("n1", "n2"), ("n1", "n1"), ("n1", "n2")]
    shapes = [(int(row["ranks"]), int(row["nodes"])) for row in rows]
    assert shapes[:7] == [(2, 2), (2, 1), (2, 2), (2, 1), (2, 2), (8, 4), (4, 4)]
    assert sorted(ends[8:]) == [(a, b) for a in hosts.HOSTS for b in hosts.HOSTS if a < b]


def test_shared_windows_send_messages_to_other_hosts(cluster):
    (cluster.private / "shared.toml").write_text("""
        measure = { max_time = "1us" }
        benchmark = [{ experiment = "transpose", methods = "shared_window", shape = [9, 7] },
                     { experiment = "neighbors", methods = "shared_window", sizes = 999 }]""")
    output = cluster.private / "shared.csv"
    flags = ["--scenario", cluster.private / "shared.toml", "--set", "nodes=2", "-o", output]
    done = cluster.launch(flags, slots=2)
    assert done.returncode == 0, done.stderr
    rows = launching.read_rows(output)
    assert [(row["ranks"], row["nodes"], row["status"]) for row in rows] == 2 * [("4", "2", "ok")]


def test_a_throttled_host_is_the_only_one_named(cluster):
    # Four ranks on two busy cores make a healthy link take up to 4 ms, and this one 20 times that.
    with cluster.throttled("n3", mbit_per_s=50):
        assert cluster.suspects() == [["n3"]]
    rows = launching.read_rows(cluster.private / "links.csv")
    assert any(row["note"] == "measured again alone" for row in rows)


def test_a_race_takes_turns_across_hosts(cluster):
    (cluster.private / "race.toml").write_text("""
        measure = { max_time = "1ms" }
        benchmark = [{ experiment = "latency", methods = "send", sizes = 8 },
                     { experiment = "collective", methods = "blocking", sizes = 8 },
                     { experiment = "links", sizes = 8 }]""")
    command = shlex.join(cluster.command(["--scenario", cluster.private / "race.toml"], slots=2))
    folder = cluster.private / "race"
    flags = [
        "--side",
        f"a={command}",
        "--side",
        f"b={command}",
        "--launches",
        1,
        "--results",
        folder,
    ]
    done = launching.run([launching.MPIBENCH, "race", *flags], cwd=cluster.folder)
    assert done.returncode == 5, done.stderr
    assert "8 inconclusive" in done.stdout
    assert [row["nodes"] for row in launching.read_rows(folder / "b/0001.csv")[:2]] == ["2", "4"]
    turns = (folder / "b/0001.turns").read_text().splitlines()
    assert all(len(line.split()) > 6 for line in turns[:2])


def test_two_node_tests_run_inside_a_whole_system_launch(cluster):
    output = cluster.private / "ats5.csv"
    flags = ["--scenario", "ats5", "--set", "max_time=1us", "--system", "current", "-o", output]
    done = cluster.launch(flags, slots=2)
    assert done.returncode == 0, done.stderr
    teams = {
        row["benchmark"]: (int(row["ranks"]), int(row["nodes"]), row["host_a"], row["host_b"])
        for row in launching.read_rows(output)
    }
    assert teams["osu_latency"] == teams["osu_mbw_mr_per_nic"] == (2, 2, "n1", "n4")
    assert teams["osu_mbw_mr"] == (4, 2, "n1", "n4")
    assert teams["osu_ibarrier"] == (8, 4, "", "")
    spec = launching.ROOT / "examples/ats5-spec.toml"
    scored = launching.run([launching.MPIBENCH, "score", "--spec", spec, output])
    assert "1.00 (reference)" in scored.stdout, scored.stderr


def test_links_can_take_a_pair_for_each_nic(cluster):
    output = cluster.private / "nics.csv"
    flags = ["--experiment", "links", "--set", "pairs_per_node=2", "--set", "test=pairs,bisection"]
    done = cluster.launch([*flags, "--set", "sizes=8", "--set", "max_time=1us", "-o", output], 2)
    assert done.returncode == 0, done.stderr
    teams = [(row["ranks"], row["nodes"], row["status"]) for row in launching.read_rows(output)]
    assert teams == [*6 * [("4", "2", "ok")], ("8", "4", "ok")]


def test_programs_take_turns_on_hosts_with_clocks_of_their_own(cluster, timed):
    # Each rank's monotonic clock is ahead by another number of seconds.
    shifted = ["sh", "-c", 'exec unshare --time --monotonic "$OMPI_COMM_WORLD_RANK"000 "$@"', "-"]
    words = [*cluster.launcher(), *shifted, launching.MPIBENCH, "time", "--", timed, "threads"]
    command = shlex.join(map(str, words))
    folder = cluster.private / "programs"
    flags = [f"--side=a={command}", f"--side=b={command}", "--launches=1", "--same-folder"]
    words = [launching.MPIBENCH, "race", *flags, "--results", folder]
    done = launching.run(words, cwd=cluster.folder)
    assert done.returncode == 5, done.stderr
    assert launching.read_rows(folder / "b/0001.csv")[0]["nodes"] == "4"
    assert int(re.search(r"stops (\d+)", (folder / "b/0001.log").read_text())[1]) >= 10


@pytest.mark.parametrize("more", ["", " -x HOME"])
def test_the_settings_of_tune_reach_every_host(cluster, more):
    folder = cluster.folder / f"tune{len(more)}"
    flags = ["--experiment", "latency", "--set", "methods=send", "--set", "sizes=8"]
    flags += ["--try", "UCX_RNDV_THRESH=9216", "--results", folder, "-o", folder / "a.env"]
    launcher = shlex.join(cluster.launcher()) + more
    words = [str(it) for it in (launching.MPIBENCH, "tune", "--launcher", launcher, *flags)]
    options = {"env": launching.environment(), "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, cwd=cluster.folder, **options) as search:
        is_measured = any("set 1, 1 candidate" in line for line in search.stderr)
        search.terminate()
    assert is_measured
    (file,) = (own for own in folder.glob("settings/*.env") if "=9216" in own.read_text())
    shown = f". {file}; {launcher} printenv UCX_RNDV_THRESH"
    assert launching.run(["sh", "-c", shown]).stdout.split() == 4 * ["9216"]
    unlisted = f"UCX_RNDV_THRESH=9216 {launcher} {launching.MPIBENCH} settings"
    found = json.loads(launching.run(["sh", "-c", unlisted]).stdout)
    assert (found["nodes"], found["eager_bytes"]) == (4, [0, 49152])
    assert found["variables"]["UCX_RNDV_THRESH"]["exported"] == ""
