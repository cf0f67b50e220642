"""The files and the text that a run leaves, and its refusals."""

import json
import os
import subprocess

import launching
import pytest

SMALL = """
[measure]
max_time = "5ms"
[[benchmark]]
experiment = "fields"
methods = ["multi_send", "packed", "packed"]
sizes = [9, 900]
"""


def test_the_csv_the_record_and_the_samples_agree(launch, tmp_path):
    flags = ["--system", "lab", "--tag", "commit=abc", "--seed", "7", "--samples", "samples.csv"]
    done = launch(SMALL, *flags, env={"UCX_RNDV_THRESH": "8192", "MY_TOKEN": "hunter2"})
    assert done.returncode == 0, done.stderr
    assert [row["method"] for row in done.rows] == 2 * ["multi_send", "packed", "packed#2"]
    samples = launching.read_rows(tmp_path / "samples.csv")
    for row in done.rows:
        assert (row["system"], row["tags"], row["seed"]) == ("lab", "commit=abc", "7")
        times = sorted(
            float(sample["time_us"])
            for sample in samples
            if (sample["method"], sample["bytes"]) == (row["method"], row["bytes"])
        )
        assert len(times) == int(row["rounds"])
        middle = (times[len(times) // 2] + times[~(len(times) // 2)]) / 2
        assert float(row["median_us"]) == pytest.approx(middle, rel=1e-4)
        low, high = float(row["ci_low_us"]), float(row["ci_high_us"])
        assert times[0] <= low <= float(row["median_us"]) <= high <= times[-1]
        assert float(row["probe_cpu_ns"]) > 0

    text = (tmp_path / "out.json").read_text()
    record = json.loads(text)
    assert record["run_id"] == done.rows[0]["run_id"]
    assert record["tuning_variables"]["UCX_RNDV_THRESH"] == "8192"
    assert "hunter2" not in text
    assert [rank["rank"] for rank in record["ranks"]] == [0, 1]
    assert record["scenario"][0]["parameters"]["types"] == ["i8", "f64"]
    assert not (tmp_path / "out.csv.journal").exists()

    assert "left] fields" in done.stderr
    assert "*" in done.stdout
    assert "\x1b" not in done.stdout
    # A command stays on one line, to be copied.
    prose = [line for line in done.stdout.splitlines() if not line.startswith("    $ ")]
    assert [line for line in prose if len(line) > 100] == []


def test_a_run_ends_with_its_answer_and_names_sizes_as_they_were_asked_for(launch):
    text = '[[benchmark]]\nexperiment = "fields"\nsizes = [16, "1KiB"]\nmax_time = "5ms"'
    done = launch(text)
    assert {(row["bytes"], row["asked_bytes"]) for row in done.rows} == {
        ("9", ""),
        ("1017", "1024"),
    }
    assert "1017 B" not in done.stdout
    answer = done.stdout.partition("out.csv\n\n== What to use on")[2]
    assert "one packed message (" in answer
    assert "provisional" in answer


def test_help_starts_with_examples_and_groups_the_commands(mpibench):
    text = mpibench("--help").stdout
    assert text.startswith("Examples:\n  mpirun")
    places = [
        text.index(part) for part in ("Choose a", "  advise", "Catch reg", "  race", "Options")
    ]
    assert places == sorted(places)


def test_the_system_is_the_schedulers_cluster(launch):
    assert launch(SMALL, env={"SLURM_CLUSTER_NAME": "alpine"}).rows[0]["system"] == "alpine"


@pytest.mark.parametrize(
    ("flags", "env", "message"),
    [
        ([], {}, "start it with `mpirun -np 2`"),
        ([], {"PALS_LOCAL_SIZE": "2"}, "use the launcher that belongs to"),
        (["--expect-ranks", 1], {}, None),
        (["--set", "ranks=1"], {}, None),
    ],
)
def test_one_rank_has_to_be_asked_for(tmp_path, flags, env, message):
    words = [launching.MPIBENCH, "--experiment", "scatter", "--set", "sizes=8", "-o", "a.csv"]
    done = launching.run([*words, *flags], env, tmp_path)
    assert (done.returncode, (tmp_path / "a.csv").exists()) == (
        (2, False) if message else (0, True)
    )
    assert (message or "") in done.stderr


def test_another_process_on_the_cores_is_named_and_gives_no_gain(launch):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs a core for each rank")
    loop = ["sh", "-c", "while :; do :; done"]
    loops = [
        subprocess.Popen(["taskset", "-c", str(cpu), *loop]) for cpu in os.sched_getaffinity(0)
    ]
    try:
        # Each sample outlasts any time slice.
        text = '[[benchmark]]\nexperiment = "latency"\nmethods = ["send", "isend"]\nsizes = 8'
        done = launch(text, fault="call=MPI_Recv action=delay us=20000")
    finally:
        for process in loops:
            process.kill()
    assert {(row["verdict"], "disturbed" in row["warnings"]) for row in done.rows} == {
        ("unclear", True)
    }
    assert "another process is using the cores" in " ".join(done.stderr.split())
    assert "×" not in done.stdout


def test_quiet_prints_nothing(launch):
    done = launch(SMALL, "--quiet")
    assert (done.returncode, done.stdout) == (0, "")


def test_names_stay_text(launch, mpibench):
    names = ['a,"b"\nc', "=1+1", "-x", "@SUM(A1)", "größe 测试"]
    benchmarks = "".join(
        f'[[benchmark]]\nexperiment = "latency"\nsizes = 8\nmax_time = "1ms"\n'
        f"name = {json.dumps(name)}\n"
        for name in names
    )
    done = launch(benchmarks, "--filter", "/i?send$")
    written = [row["benchmark"] for row in done.rows[::2]]
    assert written == [f"'{name}" if name[0] in "=-@" else name for name in names]
    advice = mpibench("advise", "out.csv", "--format", "json").stdout
    assert all(json.dumps(name, ensure_ascii=False) in advice for name in names)


def test_a_shipped_scenario_runs_from_any_folder_into_results(tmp_path):
    folder = tmp_path / "a folder with spaces ü"
    folder.mkdir()
    flags = ["--scenario", "quick", "--set", "max_time=1ms", "--set", "sizes=64"]
    assert launching.run(launching.command(flags), cwd=folder).returncode == 0
    (written,) = folder.glob("results/quick-*Z.csv")
    experiments = {row["experiment"] for row in launching.read_rows(written)}
    assert experiments == {"fields", "datatype", "scatter", "unknown_size"}


def test_jobs_that_share_a_folder_and_a_second_get_a_file_each(tmp_path):
    flags = ["--experiment", "scatter", "--set", "sizes=8", "--set", "max_time=1ms", "-q"]
    words = launching.command([*flags, "--output", tmp_path], ranks=1)
    jobs = [
        subprocess.Popen(words, env={**launching.environment(), "TMPDIR": str(tmp_path)})
        for _ in range(4)
    ]
    assert [job.wait() for job in jobs] == [0] * 4
    files = [launching.read_rows(path) for path in tmp_path.glob("*.csv")]
    assert len({rows[0]["run_id"] for rows in files}) == 4


def test_an_existing_file_needs_force(launch, tmp_path):
    (tmp_path / "out.csv").write_text("precious")
    done = launch(SMALL)
    assert (done.returncode, (tmp_path / "out.csv").read_text()) == (2, "precious")
    assert "--force" in done.stderr
    assert len(launch(SMALL, "--force").rows) == 6


@pytest.mark.parametrize(
    ("scenario", "flags", "ranks", "message"),
    [
        (SMALL + "tyeps = 1", [], 2, "test.toml:8: benchmark: unknown key 'tyeps'; did you mean"),
        (SMALL, ["--fast"], 2, "--fast"),
        (SMALL, [], 1, "nothing can run"),
        (SMALL, ["--expect-ranks", "4"], 2, "the launch has 2 ranks"),
        (SMALL, ["--expect-nodes", "2"], 2, "on 1 node"),
        (SMALL, ["--samples", "out.csv"], 2, "three different files"),
        (SMALL, ["--max-memory", "1k"], 2, "of memory"),
    ],
    ids=["key", "flag", "ranks", "expect-ranks", "expect-nodes", "samples", "memory"],
)
def test_bad_input_gets_one_message_and_touches_nothing(
    launch, tmp_path, scenario, flags, ranks, message
):
    (tmp_path / "out.csv").write_text("precious")
    done = launch(scenario, "--force", *flags, ranks=ranks)
    assert done.returncode == 2
    assert done.stderr.count("mpibench: error") == 1
    assert message in done.stderr
    assert (tmp_path / "out.csv").read_text() == "precious"
    assert not (tmp_path / "out.json").exists()


def test_what_the_launch_cannot_give_is_skipped_with_the_reason(launch):
    done = launch(SMALL + 'placement = ["same_node", "cross_node"]')
    assert done.returncode == 0
    assert [row["status"] for row in done.rows] == 6 * ["ok"] + 6 * ["skipped"]
    assert "needs 2 nodes" in done.rows[-1]["note"]


@pytest.mark.many
def test_oversubscription_is_marked(launch):
    done = launch(SMALL, ranks=len(os.sched_getaffinity(0)) + 1)
    assert all("oversubscribed" in row["warnings"] for row in done.rows)
    assert all(row["probe_line_ns"] == "" for row in done.rows)
    assert done.stderr.count("warning: oversubscribed") == 1


def test_tail_latency_needs_single_timing(launch):
    done = launch("""[[benchmark]]
        experiment = "latency"
        methods = "send"
        sizes = 8
        max_time = "20s"
        precision = "50%"
        timing = ["batch", "single"]""")
    batch, single = done.rows
    assert batch["p99_us"] == ""
    assert float(single["p99_us"]) > float(single["min_us"])


def test_every_shipped_scenario_plans_for_a_huge_launch(mpibench):
    for path in (launching.ROOT / "scenarios").glob("*.toml"):
        done = mpibench("--scenario", path.stem, "--dry-run", "--ranks", 100000, "--nodes", 1000)
        assert done.returncode == 0, done.stderr
        assert "memory per rank" in done.stdout


def test_limits_are_refused(mpibench, tmp_path):
    (tmp_path / "big.toml").write_text("#" * (5 << 20))
    for name in ["big.toml", "/dev/zero"]:
        done = mpibench("--scenario", name, "--dry-run")
        assert done.returncode == 2
        assert "larger than the limit of 4 MiB" in done.stderr


def test_rows_from_another_state_of_the_machine_are_marked(launch):
    # An earlier run that found the probe ten thousand times slower stands for the other state.
    scenario = '[[benchmark]]\nexperiment = "latency"\nmethods = "send"\nsizes = [8, 16]'
    first = launch(scenario).rows[0]
    assert "state_changed" not in first["warnings"]
    text = launch.output.read_text().replace(f",{first['probe_line_ns']},", ",1000000,")
    launch.output.write_text("".join(text.splitlines(keepends=True)[:2]))
    done = launch(scenario, "--resume")
    assert "state_changed" in done.rows[1]["warnings"]
    assert "a step that the size did not cause" in " ".join(done.stderr.split())


def test_export_keeps_the_tags(launch, mpibench):
    launch('[[benchmark]]\nexperiment = "latency"\nsizes = 8', "--tag", "commit=9f3c")
    exported = json.loads(mpibench("export", "out.csv").stdout)
    assert exported["context"]["mpibench_tag_commit"] == "9f3c"
    assert exported["benchmarks"][0]["label"] == "commit=9f3c"


def test_an_answer_names_the_swept_value_that_params_leaves_out(launch):
    keys = 'experiment = "fields"\nsizes = 64\nmax_time = "5ms"\nexchange = ["both", "ping_pong"]'
    assert (
        "fields exchange=ping_pong" in launch("[[benchmark]]\n" + keys).stdout.split("== What")[1]
    )
