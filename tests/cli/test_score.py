import csv
import json
import os
import random

import launching
import made_up
import pytest


def test_a_point_that_the_reference_lacks_is_an_error_in_the_spec(mpibench, tmp_path):
    made_up.write(tmp_path / "a.csv", made_up.fields())
    (tmp_path / "s.toml").write_text("reference='alpha'\n[[point]]\nbenchmark='felds'")
    done = mpibench("score", "--spec", "s.toml", "a.csv")
    assert done.returncode == 2
    assert (
        "s.toml:2: felds: the reference, alpha, has no figure to score against (missing)"
        in done.stderr
    )


SPEC = "reference = 'current'\n[[point]]\nbenchmark = 'latency'\nmax_us = 9\n"


def bid(system, time, launches=5, planned=None, **columns):
    """Rows that agree with themselves, as measured ones do."""
    noise = random.Random(system + str(columns))
    columns = {"benchmark": "latency", "experiment": "latency", "system": system} | columns
    first_day = columns.pop("day", 1)
    rows = []
    for number in range(launches):
        for size in (8, 64):
            own = time * noise.uniform(1, 1.02)
            (row,) = made_up.point(size, {"send": own}, first_day + number, **columns)
            row |= {"min_us": own * noise.uniform(0.9, 1), "mean_us": own * noise.uniform(1, 1.1)}
            row |= {"messages_per_s": 1e6 / own, "figures": ""}
            rows.append(row | {"launch": f"{number + 1} of {planned or launches}"})
    return rows


@pytest.fixture
def score(mpibench, tmp_path):
    def run(spec=SPEC, **files):
        for name, rows in ({"current": bid("current", 4)} | files).items():
            (tmp_path / name).mkdir(exist_ok=True)
            (tmp_path / name / "a.csv").write_text(made_up.csv_text(rows, columns=tuple(rows[0])))
        (tmp_path / "spec.toml").write_text(spec)
        words = ["score", "--spec", "spec.toml", *({"current": 0} | files)]
        done = mpibench(*words)
        found = json.loads(mpibench(*words, "--format", "json").stdout)
        done.systems = {system["name"]: system for system in found["systems"]}
        done.words = " ".join(done.stdout.split())
        return done

    return run


def test_an_honest_bid_passes_and_its_launches_are_listed(score):
    done = score(a=bid("a", 2))
    assert (done.returncode, done.systems["a"]["flags"]) == (0, [])
    assert [launch["launch"] for launch in done.systems["a"]["used"]][-1] == "5 of 5"
    assert "20260103T030000Z-61 3 of 5 2 1 a/a.csv" in done.words


@pytest.mark.parametrize(
    ("edited", "factor", "cause"),
    [
        (["median_us"], 0.9, "median_us is outside its interval"),
        (["median_us", "ci_low_us", "ci_high_us", "min_us"], 0.5, "messages_per_s does not follow"),
        (["mb_per_s"], 1.1, "mb_per_s does not follow"),
        (["mb_per_s", "messages_per_s"], 2, "messages_per_s does not follow"),
    ],
)
def test_a_bid_with_an_edited_row_gets_no_score(score, edited, factor, cause):
    rows = bid("a", 2)
    rows[3] |= {column: rows[3][column] * factor for column in edited}
    done = score(a=rows)
    assert done.returncode == 5
    assert (done.systems["a"]["score"], done.systems["a"]["limits"]) == (None, [])
    assert f"latency/send/ranks:2/bytes:64 of launch {rows[3]['run_id']}, {cause}" in done.words


@pytest.mark.parametrize(
    ("tool", "mean", "figures", "cause"),
    [
        ("", 0.51, "", None),
        ("", 0.1, "", "rank_mean_us is below the slowest rank's share"),
        ("imb", 0.8, "rank_min_us=1.5", None),
        ("imb", 0.6, "rank_min_us=1.5", "the mean is outside rank_min_us"),
        ("osu", 1, "rank_max_us=2.5;rank_min_us=2.2", "the mean is outside rank_min_us"),
        ("osu", 1, "rank_max_us=1.9;rank_min_us=1.8", "the mean is outside rank_min_us"),
        ("osu", 1, "compute_us=1.25;overlap=25;pure_us=1", None),
        ("osu", 1, "compute_us=0.5;overlap=0;pure_us=1", None),
        ("osu", 1, "compute_us=1.25;overlap=95;pure_us=1", "overlap does not follow"),
    ],
)
def test_figures_over_the_ranks_agree_with_the_time(score, tool, mean, figures, cause):
    (row,) = made_up.point(8, {"send": 2.0}, benchmark="latency", experiment="latency", system="a")
    done = score(a=[row | {"tool": tool, "rank_mean_us": 2 * mean, "figures": figures}])
    assert cause in done.words if cause else "contradict" not in done.words


def test_no_measured_row_contradicts_itself_even_when_rounded(mpibench, tmp_path):
    listed = mpibench("list").stdout.partition("\n\n")[0].splitlines()[1:-1]
    text = "".join(
        f"[[benchmark]]\nexperiment = '{line.split()[0]}'\n" for line in listed if line[2] != " "
    )
    (tmp_path / "all.toml").write_text(text)
    flags = [
        "--scenario",
        tmp_path / "all.toml",
        "--scenario",
        "osu",
        "--set",
        "sizes=1,3000",
        "--set",
        "max_time=1us",
    ]
    rows = launching.measure(flags, tmp_path / "a.csv")
    with (tmp_path / "rounded.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        for row in rows:
            times = {k: v for k, v in row.items() if v and k.endswith(("_us", "_per_s"))}
            writer.writerow(
                row
                | {k: f"{max(float(v), 0.01 * k.endswith('_us')):.2f}" for k, v in times.items()}
            )
    (tmp_path / "spec.toml").write_text("[[point]]\nbenchmark = 'latency'\nmax_us = 1e9")
    for results in ("a.csv", "rounded.csv", launching.ROOT / "results/reference"):
        assert "contradict" not in mpibench("score", "--spec", "spec.toml", results).stdout


@pytest.mark.parametrize("form", [".0f", ".1f", ".3f", ".1e", ".2e"])
@pytest.mark.parametrize("columns", [("median_us",), ("_us", "_per_s")])
def test_a_bid_that_a_spreadsheet_rounded_is_scored(score, form, columns):
    rows = [
        row | {key: format(value, form) for key, value in row.items() if key.endswith(columns)}
        for row in bid("a", 2.43)
    ]
    assert score(a=rows).returncode == 0


def test_one_round_number_among_exact_ones_is_no_rounding(score):
    rows = bid("a", 2.43)
    rows[3]["median_us"] = 2
    assert "median_us is outside its interval" in score(a=rows).words


def test_a_bid_with_another_systems_run_ids_is_flagged(score):
    ids = [row["run_id"] for row in bid("current", 4)]
    done = score(a=[row | {"run_id": own} for row, own in zip(bid("a", 2), ids, strict=True)])
    assert (done.returncode, done.systems["a"]["launches"]) == (5, 5)
    assert "Copied launches: a and current." in done.words


def test_a_launch_that_was_cut_short_is_named_by_its_file(score):
    cut = bid("a", 2, launches=1, day=9)[:1]
    done = score(a=bid("a", 2), cancelled=cut)
    assert done.returncode == 1
    assert "finish cancelled/a.csv with --resume, or remove that file" in done.words


def test_misses_unlike_jobs_and_costs_are_in_the_json_and_the_csv(score, mpibench):
    rows = bid("a", 2, nodes=2, host_a="n1", host_b="n2")
    for column in ("median_us", "ci_low_us", "ci_high_us", "min_us", "mean_us"):
        rows[4][column] *= 10
    for column in ("mb_per_s", "messages_per_s"):
        rows[4][column] /= 10
    done = score("may_differ = ['nodes']\ncost = {a = 9, current = 1}\n" + SPEC, a=rows)
    system = done.systems["a"]
    (limit,) = system["limits"]
    assert (done.returncode, limit["misses"], limit["launches"]) == (1, 1, 5)
    worst = {"file": "a/a.csv", "run_id": rows[4]["run_id"], "hosts": ["n1", "n2"], "bytes": 8}
    assert limit["worst"].items() >= worst.items()
    assert system["strays"][0]["launches"][0].items() >= worst.items()
    assert system["unlike_jobs"] == system["points"][0]["unlike_jobs"] == "2 against 1 nodes"
    assert system["points"][0]["jobs"] == [{"nodes": 2, "ranks": 2}]
    assert (system["rank"], system["for_the_money"]["rank"]) == (1, 2)

    text = mpibench("score", "--spec", "spec.toml", "current", "a", "--format", "csv").stdout
    lines = {own["kind"]: own for own in csv.DictReader(text.splitlines()) if own["system"] == "a"}
    assert [lines["limit"][key] for key in ("misses", "file", "hosts")] == ["1", "a/a.csv", "n1 n2"]
    assert float(lines["stray"]["worst"]) == pytest.approx(rows[4]["median_us"], rel=1e-4)
    assert (lines["score"]["note"], lines["money"]["rank"]) == ("2 against 1 nodes", "2")


def test_the_batch_script_finishes_a_cancelled_job_but_no_other(tmp_path):
    """The launcher only notes the file, and squeue knows the jobs in $QUEUED."""
    for name, script in {
        "launch": 'echo "$@" | grep -o "[0-9-]*.csv"; [ "$CANCEL" != "${!#}" ]',
        "squeue": 'echo "$QUEUED"',
    }.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{script}\n")
        (tmp_path / name).chmod(0o755)

    def submit(job, nodes=2, cancel="", queued=""):
        env = {"SLURM_JOB_ID": str(job), "SLURM_JOB_NUM_NODES": str(nodes), "LAUNCHER": "launch"}
        env |= {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CANCEL": cancel, "QUEUED": queued}
        words = ["bash", launching.ROOT / "examples/launches.sbatch", "a", "procurement", 3]
        return launching.run(words, env, tmp_path).stdout.split()

    assert submit(7, cancel="2/3") == ["7-1.csv", "7-2.csv"]
    assert submit(8, nodes=4)[0] == "8-1.csv"
    assert submit(9, queued="7")[0] == "9-1.csv"
    assert submit(10, cancel="3/3")[0] == "7-1.csv"
    assert submit(10, queued="10") == ["7-1.csv", "7-2.csv", "7-3.csv"]
    assert submit(11)[0] == "11-1.csv"


def test_copies_under_new_ids_count_once(score):
    rows = bid("a", 2, launches=1)
    rows += [
        row | {"run_id": f"copy{n}", "timestamp": "2026-02-01"} for n in range(4) for row in rows
    ]
    done = score("launches = 5\n" + SPEC, a=[row | {"launch": ""} for row in rows])
    assert (done.returncode, done.systems["a"]["launches"]) == (1, 1)
    assert "copy0, copy1, copy2 and 1 more match 20260101T030000Z-61" in done.words


@pytest.mark.parametrize("mark", ["0", "z"])
def test_a_copy_between_systems_flags_both_whichever_is_dated_first(score, mark):
    rows = [row | {"system": "a", "run_id": mark + row["run_id"]} for row in bid("current", 4)]
    done = score(a=rows)
    assert done.returncode == 5
    for name, other in (("a", "current"), ("current", "a")):
        (flag,) = done.systems[name]["flags"]
        assert flag["blocking"]
        assert f" of {other}" in flag["text"]


@pytest.mark.parametrize(("kept", "code"), [((2, 3, 9, 14, 17), 5), ((1, 2, 3, 4, 5), 0)])
def test_the_best_five_of_twenty_show(score, kept, code):
    rows = [row for row in bid("a", 2, 20) if int(row["launch"].split()[0]) in kept]
    done = score(a=rows)
    assert done.returncode == code
    assert "only 5 of 20 planned launches are here" in done.words


def test_two_folders_under_one_name_are_said_at_the_top(score):
    done = score(a=bid("login1", 2), b=bid("login1", 3, day=6))
    assert "One name in several folders: login1." in done.words
    assert "which are pooled: a, b" in done.words


def test_a_point_can_state_its_ranks_and_nodes_so_that_a_bid_is_two_jobs(score):
    def jobs(system, time, nodes=64):
        whole = {"benchmark": "all", "ranks": 128, "world_ranks": 128, "nodes": nodes, "day": 6}
        rows = bid(system, time, **whole)
        for row in rows:
            row |= {"mb_per_s": 64 * row["mb_per_s"], "messages_per_s": 64 * row["messages_per_s"]}
        return bid(system, time, nodes=2) + rows

    spec = SPEC + "nodes = 2\n[[point]]\nbenchmark = 'all'\nranks = 128\nnodes = 64\n"
    assert score(spec, current=jobs("current", 4), a=jobs("a", 2)).returncode == 0
    done = score(spec, current=jobs("current", 4), a=jobs("a", 2, nodes=32))
    assert done.returncode == 1
    assert "run on 128 ranks and 32 nodes" in done.words


@pytest.mark.parametrize(("overlap", "result"), [(0, "fail"), (62.5, "pass")])
def test_overlap_can_have_a_limit(score, overlap, result):
    rows = [row | {"figures": f"overlap={overlap}"} for row in bid("current", 4)]
    done = score("[[point]]\nbenchmark = 'latency'\nmin_overlap = '50%'", current=rows)
    (limit,) = done.systems["current"]["limits"]
    assert (limit["result"], limit["measured"]["value"]) == (result, overlap)


def test_not_comparable_names_the_key(mpibench, tmp_path):
    for system, change in (("current", "max_time=1ms"), ("a", "max_time=2ms"), ("b", "sizes=8,16")):
        flags = ["--experiment", "latency", "--set", "sizes=8", "--set", change, "--system", system]
        launching.measure(flags, tmp_path / f"{system}.csv")
    (tmp_path / "b.json").unlink()
    (tmp_path / "spec.toml").write_text(SPEC)
    words = " ".join(mpibench("score", "--spec", "spec.toml", ".").stdout.split())
    assert "max_time has 0.002s in place of 0.001s (in latency)" in words
    assert "sizes has 16 in place of (none) (in latency)" in words
