"""Made-up output of nccl-tests, in the layouts of its old and new versions."""

import re

import pytest
from logs import osu, pick

SIZES = [64, 1 << 20, 1 << 30]
# The operator, the root, the size's parts, the bus factor on four GPUs, and the check in place.
TESTS = {
    "all_reduce": ("sum", -1, 1, 1.5, "0"),
    "all_gather": ("none", -1, 4, 0.75, "0"),
    "reduce_scatter": ("sum", -1, 4, 0.75, "0"),
    "alltoall": ("none", -1, 4, 0.75, "N/A"),
    "broadcast": ("none", 0, 1, 1, "0"),
    "reduce": ("sum", 0, 1, 1, "0"),
    "sendrecv": ("sum", -1, 1, 1, "N/A"),
    "gather": ("none", 0, 4, 0.75, "0"),
}


def time_at(size):
    return round(20 + size / 37e3, 1)


def nccl(name="all_reduce", year=2023, sizes=SIZES):
    op, root, parts, factor, in_place = TESTS[name]
    columns = {"redop": op, "root": root}
    if year < 2022:
        columns = {key: it for key, it in columns.items() if it not in ("none", -1)}
    text = f"# Collective test starting: {name}_perf\n" * (year > 2024)
    text += "# nThread 1 nGpus 2 minBytes 64 iters: 20 agg iters: 1 graph: 0\n#\n# Using devices\n"
    for rank in range(4):
        group = "Group  0 " * (year >= 2022)
        text += f"#  Rank  {rank} {group}Pid  17 on  gpu{rank // 2} device  0 [0x07] Model X\n"
    half = f"  time  algbw  busbw {'#wrong' if year >= 2022 else 'error'}"
    text += (
        f"#\n#   out-of-place   in-place\n#  size  count  type  {'  '.join(columns)}{2 * half}\n"
    )
    text += "#  (B)  (elements)  (us)  (GB/s)  (GB/s)  (us)  (GB/s)  (GB/s)\n"
    for size in sizes:
        text += f"  {size}  {size // 4 // parts}  float  {'  '.join(map(str, columns.values()))}"
        for time, check in ((time_at(size), "0"), (time_at(size) + 1, in_place)):
            wrong = "2e-07" if year < 2022 and check == "0" else check
            rate = size / time / 1e3
            text += f"  {time:.1f}  {rate:.2f}  {factor * rate:.2f}  {wrong}"
        text += "\n"
    return text + "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 12.3\n#\n"


@pytest.mark.parametrize("year", [2020, 2023, 2026])
def test_each_test_is_known_by_its_name_or_its_rows(imported, year):
    names = [name for name in TESTS if year > 2024 or name != "gather"]
    done = imported("".join(nccl(name, year) for name in names), flags=())
    assert (done.returncode, done.stderr.count("warning")) == (0, 0)
    assert set(pick(done.rows, "tool", "ranks", "nodes", "host_a", "host_b", "device")) == {
        ("nccl", "4", "2", "gpu0", "gpu1", "Model X")
    }
    for name in names:
        rows = [row for row in done.rows if row["benchmark"] == f"nccl_{name}"]
        methods = ["out_of_place", "in_place"][: 1 if TESTS[name][4] == "N/A" else 2]
        assert [(row["method"], int(row["bytes"]), float(row["median_us"])) for row in rows] == [
            (method, size, pytest.approx(time_at(size) + more))
            for more, method in enumerate(methods)
            for size in SIZES
        ]
        for row in rows:
            bus = TESTS[name][3] * int(row["bytes"]) / float(row["median_us"])
            assert float(row["bus_mb_per_s"]) == pytest.approx(bus, rel=1e-3)


def test_a_table_that_two_tests_may_have_printed_is_not_guessed(imported):
    done = imported(nccl() + nccl("gather"))
    assert done.returncode == 5
    assert "may be gather or scatter" in done.stderr
    assert pick(imported(nccl("gather"), system="gather").rows[:1], "benchmark") == [
        ("nccl_gather",)
    ]
    assert imported("+ srun -n 2 gather_perf -g 2\n" + nccl("gather")).returncode == 0


@pytest.mark.parametrize(
    "untidy",
    [
        lambda text: re.sub("(?m)^|(?<= -1)", "[1,0]<stdout>:", text),
        lambda text: text.replace(" -1", " -1gpu0:17:17 [0] NCCL INFO Launch\nNCCL version 2\n"),
        lambda text: text.replace(
            "\n  64 ", "\n  0 0 float sum -1" + " 1.0 0.00 0.00 0" * 2 + "\n  64 "
        ),
        lambda text: osu(sizes=[]).replace("Latency", "Init", 1) + text,
    ],
)
def test_a_job_log_gives_the_clean_file_s_rows(imported, untidy):
    columns = ("benchmark", "method", "bytes", "median_us", "bus_mb_per_s", "nodes")
    assert pick(imported(untidy(nccl())).rows, *columns) == pick(imported(nccl()).rows, *columns)


def test_wrong_data_gives_no_time(imported):
    failed = nccl(sizes=[64]).replace("0 OK", "1 FAILED")
    rows = imported(failed.replace("  0\n#", "  3\n#")).rows
    assert pick(rows, "status", "median_us") == [("ok", "20"), ("invalid", "")]
    assert {row["status"] for row in imported(failed).rows} == {"invalid"}


def test_types_cycles_and_groups_are_told_apart(imported):
    text = nccl(sizes=[64, 64, 128]).replace("128  32  float", "128  16  double")
    text = re.sub("(Rank  [13]) Group  0", r"\1 Group  1", text)
    rows = [row for row in imported(text).rows if row["method"] == "out_of_place"]
    assert pick(rows, "params", "bytes") == [
        ("groups=2", "64"),
        ("groups=2;type=double", "128"),
        ("groups=2", "64"),
    ]
    assert rows[0]["run_id"] != rows[2]["run_id"]


def test_a_run_without_times_is_named(imported):
    died = nccl().partition("#   out-of-place")[0]
    done = imported(died + nccl() + nccl("reduce").replace(" time ", " cputime "))
    assert (done.returncode, len(done.rows)) == (5, 2 * len(SIZES))
    assert "2 tables left out" in done.stderr
    assert "has no rows" in imported(re.sub("(?m)^", "=> ", nccl())).stderr
