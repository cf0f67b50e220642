"""What OSU's and Intel's tables become."""

import json
import re

import launching
import pytest
from logs import PING_PONG, SIZES, THREE_TIMES, block, imb, osu, pick, time_at


def test_figures_keep_every_printed_digit_and_nothing_is_made_up(imported):
    (row,) = imported(osu("MPI Allreduce Latency", cells=lambda _: " 1234567.89", sizes=[64])).rows
    assert pick([row], "median_us", "rank_mean_us", "tool", "thread_level") == [
        ("1234567.89", "1234567.89", "osu", "single")
    ]
    assert "mean" in row["note"]
    assert not any(row[name] for name in ("ci_low_us", "scenario_hash", "mpi_library", "timestamp"))


@pytest.mark.parametrize(
    "untidy",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text.lstrip(),
        lambda text: "".join(f" 0: {line}" for line in text.splitlines(keepends=True)),
        lambda text: "".join(f"[1,0]<stdout>:{line}" for line in text.splitlines(keepends=True)),
        lambda text: re.sub("(?m)^", "Sat Dec  5 12:09:39 2026<stdout>:", text),
        lambda text: re.sub("(?m)^", "Sat Dec 26 12:09:39 2026[1,0]<stdout>:", text),
        lambda text: re.sub("(?m)^", "[Sat Dec 26 12:09:39 2026][1,0]<stdout>: ", text),
        lambda text: (
            "Job 17 starts\n2026 3\n"
            + text.replace("\n64 ", "\n[n1:5] UCX WARN 3.5\n64 ")
            + "12 34\nreal 0m1s"
        ),
        lambda text: text.replace("Avg Latency(us)", "Latency (us)").replace("v7.4", "v5.6.2"),
        lambda text: re.sub("(# Datatype.*\n)(.*\n)", r"\2\1", text),
        lambda text: text.rstrip(),
        *[
            lambda text, prefix=prefix: re.sub("(?m)^", prefix, text)
            for prefix in (
                "2026-01-02T03:04:05.1234567Z ",
                "bench\tRun OSU\t2026-01-02T03:04:05.1234567Z ",
                "2026-01-02T03:04:05.123456Z 01O ",
                "[2026-01-02T03:04:05.123Z] ",
                "2026-01-02 03:04:05,123 n01: 0: ",
                "03:04:05 ",
                "[  12.345678] ",
                "n01.cluster: ",
                "[n01] ",
                "worker-1  | ",
            )
        ],
    ],
)
def test_a_job_log_gives_the_clean_file_s_rows(imported, untidy):
    done = imported(untidy(osu()))
    assert "warning" not in done.stderr
    assert [(int(size), float(us)) for size, us in pick(done.rows, "bytes", "median_us")] == [
        (size, time_at(size)) for size in SIZES
    ]


@pytest.mark.parametrize("remark", [" (run 2, Zürich)", "srun: step created", "\0"])
def test_text_after_a_title_s_version_loses_no_table(imported, remark):
    done = imported(osu() + osu(version=f"7.4{remark}"))
    assert len(done.rows) == 2 * len(SIZES)


def test_a_number_that_is_cut_short_is_left_out(imported):
    done = imported(osu()[:-2])
    assert len(done.rows) == len(SIZES) - 1
    assert "bid-0.out:14: is a row that is cut off" in done.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [("4412345 0.35", "out of sequence"), ("8388608  40slurmstepd: error", "that is cut off")],
)
def test_a_stray_or_garbled_line_after_a_table_is_named_and_left_out(imported, line, cause):
    done = imported(f"{osu()}{line}\n")
    assert len(done.rows) == len(SIZES)
    assert f"bid-0.out:15: is a row {cause}" in done.stderr


def test_every_column_of_the_formatting_flags_is_kept(imported):
    labels = "Avg Latency(us) Min Latency(us) Max Latency(us) Iterations Validation"
    labels += " P50 Tail Lat(us) P99 Tail Lat(us)"
    cells = {8: " 2.50 2.00 3.00 1000 Pass 2.40 7.25", 16: " 2.50 2.00 3.00 1000 Fail 2.40 7.25"}
    good, bad = imported(osu("MPI Gather Latency", labels, cells.get, sizes=cells)).rows
    assert pick([good], "median_us", "p99_us", "iterations") == [("2.5", "7.25", "1000")]
    assert good["figures"] == "p50_us=2.4;rank_max_us=3;rank_min_us=2"
    assert (bad["status"], bad["median_us"]) == ("invalid", "")


def test_colours_and_no_break_spaces_change_nothing(imported):
    dressed = osu().replace(" ", "\u00a0").replace("\n", "\x1b[0m\n\x1b[1;32m")
    assert pick(imported(dressed).rows, "bytes", "median_us") == pick(
        imported(osu()).rows, "bytes", "median_us"
    )


def test_percentiles_may_have_titles_and_no_figures(imported):
    text = osu(
        "MPI Multi Latency", "Avg Latency(us) P99 Tail Lat(us)", lambda _: " 0.25", sizes=[8]
    )
    assert pick(imported(text).rows, "median_us", "p99_us") == [("0.25", "")]


def test_barriers_have_no_size_and_nonblocking_tests_an_overlap(imported):
    text = "# OSU MPI Barrier Latency Test v7.4\n# Avg Latency(us)\n    3.21\n"
    text += "# OSU MPI Non-blocking Barrier Latency Test v7.4\n# Overall = Coll. Init + Compute\n\n"
    text += "# Overall(us)  Compute(us)  Pure Comm.(us)  Overlap(%)\n  9.10  5.00  4.90  16.33\n"
    assert pick(imported(text).rows, "benchmark", "bytes", "median_us", "figures") == [
        ("osu_barrier", "0", "3.21", ""),
        ("osu_ibarrier", "0", "9.1", "compute_us=5;overlap=16.33;pure_us=4.9"),
    ]


def test_rates_give_the_time_of_one_message(imported):
    title = "MPI Multiple Bandwidth / Message Rate"
    fixed = osu(
        title,
        "MB/s Messages/s",
        lambda _: " 8192.00 500000.00",
        above="# [ pairs: 4 ] [ window size: 64 ]\n",
        sizes=[16384],
    )
    varied = f"# OSU {title} Test v7.4\n# [ pairs: 4 ] [ window size: varied ]\n"
    varied += "#   1   2\n8  4.00  8.00\n"
    varied += "\n# Message Rate Profile\n#   1   2\n8  500000.00  1000000.00\n"
    both = osu(
        "MPI Bi-Directional Bandwidth", "Bandwidth (MB/s)", lambda _: " 12345.67", sizes=[1 << 20]
    )
    rows = imported(fixed + varied + both, flags=()).rows
    assert pick(rows, "ranks", "mb_per_s", "median_us") == [
        ("8", "8192", "8"),
        ("8", "4", "8"),
        ("8", "8", "4"),
        ("2", "12345.67", "169.869"),
    ]
    assert [row["params"].partition("window=")[2] for row in rows] == ["", "1", "2", ""]


def test_intel_s_blocks(imported):
    text = imb(
        block("PingPong", PING_PONG, "0 1000 1.88 0.00", "1048576 40 101.98 10282.17", waiting=6),
        block(
            "Allreduce", THREE_TIMES, "4 1000 7.12 8.94 8.00", "8 time-out.; Time limit", ranks=8
        ),
        block("Reduce_local", THREE_TIMES, "4 1000 0.02 0.03 0.02", ranks=8),
        block("Barrier", THREE_TIMES.partition(" ")[2], "1000 3.10 3.30 3.20", ranks=8),
        threads="MPI_THREAD_MULTIPLE",
    )
    done = imported(text, flags=("--nodes", 4))
    assert pick(
        done.rows, "benchmark", "ranks", "nodes", "status", "median_us", "rank_mean_us"
    ) == [
        ("osu_latency", "2", "0", "ok", "1.88", ""),
        ("osu_latency", "2", "0", "ok", "101.98", ""),
        ("osu_allreduce", "8", "4", "ok", "8.94", "8"),
        ("osu_allreduce", "8", "4", "skipped", "", ""),
        ("osu_barrier", "8", "4", "ok", "3.3", "3.2"),
    ]
    assert set(pick(done.rows, "thread_level", "timestamp", "tool")) == {
        ("multiple", "2026-03-03T09:15:02Z", "imb")
    }
    assert "'Reduce_local' is not a test that mpibench knows" in done.stderr
    assert done.returncode == 5


@pytest.mark.parametrize(
    ("version", "flags", "window"),
    [("2019 Update 6", "", ""), ("2021.10", "", "256"), ("2021.10", "-window_size 64", "")],
)
def test_intel_s_window_goes_by_the_release(imported, version, flags, window):
    table = block("Uniband", "#bytes #repetitions Mbytes/sec Msg/sec", "8 1000 8.00 1000000")
    (row,) = imported(imb(table, command=f"IMB-MPI1 {flags}").replace("2021.7", version)).rows
    assert row["params"].partition("window=")[2] == window


def test_bus_bandwidth_allows_for_what_each_operation_has_to_move(imported):
    factors = {"Allreduce": 1.5, "Bcast": 1, "Reduce": 1, "Allgather": 3, "Alltoall": 3}
    tables = [block(name, THREE_TIMES, "1000 9 1.00 2.00 1.50", ranks=4) for name in factors]
    rows = imported(imb(*tables), flags=()).rows
    assert [float(row["bus_mb_per_s"]) for row in rows] == [500 * it for it in factors.values()]
    # OSU's mean says little about the root, which is the last to finish.
    texts = [osu(f"MPI {name} Latency", sizes=[8]) for name in ("Gather", "Allgather")]
    assert [bool(row["bus_mb_per_s"]) for row in imported(*texts).rows] == [False, True]


def test_megabytes_of_two_to_the_twentieth_are_recognised(imported):
    (row,) = imported(imb(block("PingPong", PING_PONG, "1048576 40 100.00 10000.00"))).rows
    assert row["mb_per_s"] == "10485.8"


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (
            osu("MPI Allreduce Latency"),
            (),
            "bid-0.out:2: 'MPI Allreduce Latency' does not say how many ranks it ran on; "
            "give --ranks",
        ),
        (
            imb(block("Bcast", THREE_TIMES, "4 9 1.00 1.00 1.00", ranks=8)),
            ("--ranks", 4),
            "ran in a job of 8 ranks, but --ranks is 4",
        ),
        (osu("MPI Multi-threaded Latency"), (), "'MPI Multi-threaded Latency' is not a test"),
        (osu("MPI-ROCM Latency"), (), "which of its buffers were on the device; give --memory"),
        ("hello\n", (), "bid-0.out: holds no output of OSU's or Intel's benchmarks"),
    ],
)
def test_nothing_is_guessed(imported, tmp_path, text, flags, message):
    done = imported(text, flags=flags)
    assert done.returncode == 2
    assert message in done.stderr
    assert not (tmp_path / "bid.csv").exists()


def test_launches_are_counted_for_each_test(imported):
    texts = [
        osu(title, scale=1 + n / 50)
        for title in ("MPI Latency", "MPI Reduce Latency")
        for n in range(5)
    ]
    rows = imported(*texts).rows
    assert len({row["run_id"] for row in rows}) == 5
    assert len(set(pick(rows, "run_id", "benchmark"))) == 10


def test_a_program_s_own_default_type_keeps_the_key_and_others_do_not(imported):
    def params(version, *types):
        text = osu(
            "MPI Allreduce Latency", version=version, above=f"# Datatype: {types[0]}.\n", sizes=[8]
        )
        text += "".join(
            f"# Datatype: {own}.\n# Size Avg Latency(us)\n8 1.00\n" for own in types[1:]
        )
        return [row["params"] for row in imported(text).rows]

    assert params("7.5.2", "MPI_INT") == params("7.4", "MPI_CHAR") == ["type=i8"]
    assert params("7.4", "MPI_INT") == [""]
    assert params("7.5", "MPI_CHAR", "MPI_INT", "MPI_FLOAT") == ["type=i8", "", "type=f32"]


TITLES = {
    "osu_latency": "MPI Latency",
    "osu_multi_lat": "MPI Multi Latency",
    "osu_bw": "MPI Bandwidth",
    "osu_bibw": "MPI Bi-Directional Bandwidth",
    "osu_mbw_mr": "MPI Multiple Bandwidth / Message Rate",
    "osu_put_latency": "MPI_Put Latency",
    "osu_get_latency": "MPI_Get latency",
    "osu_put_bw": "MPI_Put Bandwidth",
    "osu_get_bw": "MPI_Get Bandwidth",
    "osu_put_bibw": "MPI_Put Bi-directional Bandwidth",
    "osu_acc_latency": "MPI_Accumulate latency",
    "osu_get_acc_latency": "MPI_Get_accumulate latency",
    "osu_fop_latency": "MPI_Fetch_and_op latency",
    "osu_cas_latency": "MPI_Compare_and_swap latency",
}


def output_like(row):
    """What the program of that name prints."""
    name, size = row["benchmark"], row["bytes"]
    if name.startswith("imb_"):
        return imb(block(name[4:].title(), THREE_TIMES, f"{size} 9 1.00 1.00 1.00"))
    if row["experiment"] == "collective":
        operation = re.sub("^osu_i?|_persistent$", "", name).replace("bcast", "broadcast").title()
        operation = re.sub("Alltoall(.?)", r"All-to-All\1 Personalized Exchange", operation)
        form = {"nonblocking": "Non-blocking {}", "persistent": "{} Persistent"}.get(
            row["method"], "{}"
        )
        return osu(f"MPI {form.format(operation)} Latency", sizes=[int(size)])
    sync = {"fence_reopen": "fence", "pscw": "post/start/complete/wait"}.get(row["method"], "flush")
    above = f"# Window creation: MPI_Win_allocate\n# Synchronization: MPI_Win_{sync}\n"
    return osu(TITLES[name.removesuffix("_fence")], above=above, sizes=[int(size)])


def test_imported_rows_have_the_keys_of_the_shipped_scenarios(imported, tmp_path):
    flags = ["--scenario", "osu", "--scenario", "imb", "--set", "sizes=64", "--set", "max_time=1us"]
    ours = launching.measure(flags, tmp_path / "ours.csv")
    key = ("benchmark", "experiment", "params", "method", "bytes", "ranks", "thread_level")
    assert len(ours) > 60
    # On two ranks, every operation has to move its size once, or half of it.
    for row in ours:
        moves = row["experiment"] == "collective" and "overlap" not in row["params"]
        if moves and row["status"] == "ok" and row["bytes"] != "0":
            share = 0.5 if "reduce_scatter" in row["params"] else 1
            rate = pytest.approx(share * float(row["mb_per_s"]), rel=1e-4)
            assert float(row["bus_mb_per_s"]) == rate
        else:
            assert row["bus_mb_per_s"] == ""
    assert sorted(pick(imported("".join(map(output_like, ours))).rows, *key)) == sorted(
        pick(ours, *key)
    )


def test_device_output_has_the_keys_of_the_gpu_scenario(imported, tmp_path):
    flags = ["--scenario", "gpu", "--set", "sizes=64", "--set", "max_time=1us"]
    env = {"LD_LIBRARY_PATH": str(launching.BUILD / "tests/cuda")}
    ours = [
        r
        for r in launching.measure(flags, tmp_path / "ours.csv", env=env)
        if r["method"] != "staged"
    ]
    text = (
        "".join(map(output_like, ours))
        .replace(" Test v", "-CUDA Test v")
        .replace("Win_allocate", "Win_create")
    )
    rows = imported(text, flags=("--ranks", 2, "--memory", "device")).rows
    key = ("benchmark", "experiment", "params", "method", "bytes", "ranks")
    assert sorted(pick(rows, *key)) == sorted(pick(ours, *key))

    said = osu(
        "MPI-CUDA Latency", above="# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)\n"
    )
    assert imported(said).rows[0]["params"] == "memory=device-host"


def test_one_spec_serves_every_tool_and_collectives_go_by_their_mean(imported, mpibench, tmp_path):
    flags = [
        "--scenario",
        "osu",
        "--filter",
        "^osu_(latency|allreduce)/",
        "--set",
        "sizes=64",
        "--system",
        "ours",
    ]
    ours = launching.measure(flags, tmp_path / "ours.csv")
    imported(osu(), osu("MPI Allreduce Latency", version="5.6.2", above=""), system="a")
    imported(
        imb(
            block("PingPong", PING_PONG, "64 9 2.00 32.00"),
            block("Allreduce", THREE_TIMES, "64 9 1.00 9.00 5.00"),
        ),
        system="b",
    )
    points = "".join(
        f"[[point]]\nbenchmark = 'osu_{name}'\nsize = 64\n" for name in ("latency", "allreduce")
    )
    (tmp_path / "spec.toml").write_text("reference = 'ours'\n" + points)
    done = mpibench(
        "score", "--spec", "spec.toml", "ours.csv", "a.csv", "b.csv", "--format", "json"
    )
    systems = {system["name"]: system for system in json.loads(done.stdout)["systems"]}
    means = [systems[name]["points"][1]["measured"]["value"] for name in ("ours", "a", "b")]
    assert means == pytest.approx([float(ours[1]["rank_mean_us"]), time_at(64), 5])
    assert all(system["score"] for system in systems.values())
    assert not any(flag["blocking"] for system in systems.values() for flag in system["flags"])
    assert "measured with IMB, others with mpibench" in str(systems["b"]["flags"])

    found = json.loads(mpibench("compare", "a.csv", "b.csv", "--format", "json").stdout)
    assert next(p["candidate_us"] for p in found["points"] if "reduce" in p["benchmark"]) == 5
    assert "different tools" in str(found["notices"])


def test_compare_and_history_find_a_step(imported, mpibench):
    def nights(scale):
        return [osu(scale=scale * (1 + night % 5 / 300)) for night in range(10)]

    imported(*nights(1), system="old")
    imported(*nights(1.3), system="new")
    assert mpibench("compare", "old.csv", "new.csv").returncode == 1
    imported(*nights(1), *nights(1.3))
    found = json.loads(mpibench("history", "bid.csv", "--format", "json").stdout)
    assert {step["launch"] for series in found["series"] for step in series["steps"]} == {10}


@pytest.mark.parametrize(
    "words",
    [["advise", "logs/a.out"], ["history", "logs"], ["--dry-run", "--scenario", "logs/a.out"]],
)
def test_other_commands_point_to_import(mpibench, tmp_path, words):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/a.out").write_text(osu())
    done = mpibench(*words)
    assert done.returncode == 2
    assert (
        "logs/a.out: is OSU's output; make a result file of it with `mpibench import`"
        in done.stderr
    )
