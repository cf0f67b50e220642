"""Job logs and folders as vendors send them: nothing vanishes, and nothing is invented."""

import json
import re

import launching
import pytest
from logs import PING_PONG, SIZES, THREE_TIMES, block, imb, osu, pick

WHOLE = [1 << power for power in range(23)]
ALLREDUCE = "MPI Allreduce Latency"


def untitled(text):
    return re.sub("# OSU.*\n", "", text)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (untitled(osu(scale=9)), "a table has no title"),
        (untitled(osu(scale=9, above="")), "a table has no title"),
        (untitled(osu(scale=9, above="# Datatype: MPI_INT.\n")), "a table has no title"),
        (re.sub("#.*\n", "", osu(scale=9, sizes=WHOLE)), "a table has no title"),
        ("next:\n16777216 3.00\n33554432 4.00\n", "a table has no title"),
        (f"{THREE_TIMES}\n1 9 1.00 1.00 1.00\n", "a table has no title"),
        (
            "# OMB Python MPI Bcast Test\n# Size (B) Latency (us)\n4 25.00\n",
            "'Python MPI Bcast' is not a test",
        ),
        (osu(ALLREDUCE, sizes=[]), f"'{ALLREDUCE}' has no rows"),
    ],
)
def test_a_lost_table_is_named_and_joins_no_other(imported, rest, message):
    done = imported(osu() + rest)
    assert pick(done.rows, "median_us") == pick(imported(osu()).rows, "median_us")
    assert re.search(rf"bid-0.out:1\d: {message}", done.stderr)
    assert "1 table left out" in done.stderr
    assert done.returncode == 5


def test_intel_s_table_without_a_title_joins_no_other(imported):
    done = imported(imb(block("PingPong", PING_PONG, "4 9 1.00 4.00", PING_PONG, "8 9 2.00 4.00")))
    assert (done.returncode, len(done.rows)) == (5, 1)


def test_a_job_s_own_numbers_are_no_row_and_its_noise_costs_no_other(imported):
    done = imported(osu(sizes=[1, 2]) + "Nodes and seconds:\n32 7.25\n")
    assert (done.returncode, pick(done.rows, "bytes")) == (0, [("1",), ("2",)])
    assert "bid-0.out:8: is a row out of sequence" in done.stderr

    done = imported(osu(sizes=[1, 2, 4, 8, 16]).replace("\n4 ", "\nUCX WARN retry4 "))
    assert pick(done.rows, "bytes") == [("1",), ("2",), ("8",), ("16",)]
    assert "the size before this row is missing" in done.stderr


def test_hosts_that_print_at_once_keep_their_own_tables(imported):
    lines = zip(osu().splitlines(), osu(scale=2).splitlines(), strict=True)
    rows = imported("".join(f"n1: {a}\nn2: {b}\n" for a, b in lines)).rows
    assert len(rows) == 2 * len(SIZES)
    first = [row for row in rows if row["bytes"] == "4"]
    assert pick(first, "host_a", "median_us") == [("n1", "1.37"), ("n2", "2.74")]


def test_copies_count_once_unless_chance_may_explain_them(imported):
    barrier = "# OSU MPI Barrier Latency Test v7.4\n# Avg Latency(us)\n 3.21\n"
    whole = osu(sizes=WHOLE) + barrier
    done = imported(whole, whole, whole.replace("\n", "\r\n"), osu(sizes=WHOLE, scale=2) + barrier)
    assert (done.returncode, len(done.rows)) == (0, 2 * (len(WHOLE) + 1))
    assert done.stderr.count("warning") == 1
    assert "bid-1.out:2: has the same figures as bid-0.out:2, so it is a copy" in done.stderr

    level = osu(sizes=WHOLE, cells=lambda _: " 1.55")
    done = imported(level, level)
    assert len(done.rows) == 2 * len(WHOLE)
    assert "too few to rule out chance, so both count" in done.stderr


def test_memory_reaches_only_what_may_have_run_on_a_gpu(imported):
    def memories(space, *titles):
        texts = [osu(title, sizes=[8]) for title in titles]
        rows = imported(*texts, flags=("--ranks", 2, "--memory", space)).rows
        return [re.findall("memory=([^;]*)", row["params"]) for row in rows]

    titles = ("MPI Latency", "MPI-CUDA Latency", "MPI Multi Latency", ALLREDUCE)
    assert memories("device", *titles) == [[], ["device"], ["device"], []]
    assert memories("managed", ALLREDUCE) == [["managed"]]
    assert "--memory: applies to no table" in imported(osu(), flags=("--memory", "device")).stderr
    (row,) = imported(
        f"+ mpirun osu_latency -d cuda D H\n{osu('MPI-CUDA Latency', sizes=[8])}"
    ).rows
    assert row["params"] == "memory=device-host"


def test_a_folder_of_pairs_and_whole_jobs_takes_one_call_and_one_warning(mpibench, tmp_path):
    (tmp_path / "bid/more").mkdir(parents=True)
    for n in range(12):
        text = f"Testing nodes n{n} and n{n + 20}\n" + osu(scale=1 + n, sizes=[8])
        (tmp_path / f"bid/pair-{n}.out").write_text(text + osu(ALLREDUCE, scale=1 + n, sizes=[8]))
        (tmp_path / f"bid/pair-{n}.err").write_text("real 3.0\n")
    words = ["import", tmp_path / "bid", "--system=a", "--ranks=64", "--nodes=8", "--force"]
    done = mpibench(*words, "-o", "a.csv")
    assert (done.returncode, done.stderr.count("warning")) == (0, 3)
    assert all(part in done.stderr for part in ("--pair-nodes", "and 2 more", "is a subfolder"))

    assert "was not applied" not in mpibench(*words, "--pair-nodes=2", "-o", "a.csv").stderr
    columns = ("ranks", "nodes", "source", "source_line", "host_a", "host_b")
    assert pick(launching.read_rows(tmp_path / "a.csv")[-2:], *columns) == [
        ("2", "2", "pair-11.out", "3", "n11", "n31"),
        ("64", "8", "pair-11.out", "8", "", ""),
    ]
    (tmp_path / "bid/windows.out").write_text(osu(), encoding="utf-16")
    assert mpibench(*words, "-o", "a.csv").returncode == 5


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("+ mpirun -np 8 -host a:4,b:4 --mca pml ucx ./osu_allreduce", "8 2 a b pml=ucx"),
        ("+ mpirun -np 4 -host a:4,b:4 osu_allreduce", "4 0   "),
        (
            "$ UCX_TLS=rc srun -N3 -n 6 \\\n  --cpu-bind=cores osu_allreduce",
            "6 3   UCX_TLS=rc;bind=cores",
        ),
        (
            "+ export UCX_TLS=rc FI_A=1\n+ unset FI_A\n+ mpiexec -n 4 osu_allreduce",
            "4 0   UCX_TLS=rc",
        ),
        (
            "+ mpirun -n 4 -x TOKEN=abc -x UCX_PASSWORD=abc -x UCX_X=abc osu_allreduce",
            "4 0   UCX_X=[hidden]",
        ),
    ],
)
def test_a_command_in_the_log_describes_its_table(imported, before, expected):
    (row,) = imported(before + osu(ALLREDUCE, sizes=[8]), flags=()).rows
    assert " ".join(*pick([row], "ranks", "nodes", "host_a", "host_b", "settings")) == expected


@pytest.mark.parametrize(
    "before",
    [
        "+ mpirun -np 4 osu_bcast",
        "mpirun -np 4 osu_allreduce\nmpirun -np 8 osu_allreduce",
        "mpirun -np 4 $FLAGS osu_allreduce",
    ],
)
def test_a_command_that_may_be_another_table_s_is_not_used(imported, before):
    assert "give --ranks" in imported(before + osu(ALLREDUCE), flags=()).stderr


def advice(mpibench, *files):
    return json.loads(mpibench("advise", *files, "--format", "json").stdout)


def winners(sweep):
    return [best["values"] if best["gain"] else [] for best in sweep["best"]]


def test_settings_and_tags_are_kept_apart_and_ranked(imported, mpibench):
    def run(flags, *times):
        cells = dict(zip((8, 64, 512), times, strict=True))
        table = osu(ALLREDUCE, cells=lambda size: f" {cells[size]:.2f}", sizes=cells)
        return f"+ UCX_TLS=rc\n+ mpirun -np 2 {flags} osu_allreduce\n{table}"

    imported(run("", 6, 10, 20) + run("--mca coll_han_priority 90", 3, 11, 50))
    (sweep,) = advice(mpibench, "bid.csv")["sweeps"]
    assert winners(sweep) == [["coll_han_priority=90"], [], ["default settings"]]
    assert "8 B: coll_han_priority=90, 2.0× faster" in mpibench("advise", "bid.csv").stdout

    slow = run("-x FI_A=0", 9, 30, 90)
    imported(slow + run("-x FI_A=1", 3, 11, 30) + run("-x FI_A=1 -x FI_B=1", 6, 10, 31))
    first, second, usual = advice(mpibench, "bid.csv")["sweeps"][0]["details"]
    assert first.startswith("8 B: the usual settings, 3.0× faster")
    assert second.startswith("64 B to 512 B: avoid FI_A=0: 3.0× slower")
    assert usual.endswith(": FI_A=1")


def test_tags_and_windows_are_ranked_across_imports(imported, mpibench, tmp_path):
    def files(*runs):
        for number, (text, *flags) in enumerate(runs):
            imported(text, flags=flags)
            (tmp_path / "bid.csv").replace(tmp_path / f"{number}.csv")
        return advice(mpibench, "0.csv", "1.csv")["sweeps"]

    (sweep,) = files((osu(sizes=[8]), "--tag=fw=old"), (osu(sizes=[8], scale=0.5), "--tag=fw=new"))
    assert winners(sweep) == [["fw=new"]]
    rate = osu("MPI Bandwidth", "Bandwidth (MB/s)", lambda _: " 50.00", sizes=[8])
    (sweep,) = files([rate], ["+ mpirun osu_bw -W 256" + rate.replace("50.00", "90.00")])
    assert (sweep["key"], winners(sweep)) == ("window", [["256"]])


def test_guidelines_are_checked_across_tests(imported, mpibench):
    def broken(*texts):
        imported(*texts, flags=("--ranks", 8))
        return advice(mpibench, "bid.csv")["guidelines"]

    def intel(name, time, ranks=8):
        return imb(block(name, THREE_TIMES, f"64 9 1.00 {time:.2f} 1.00", ranks=ranks))

    def means(allreduce):
        scales = {"Allreduce": allreduce, "Reduce": 1, "Broadcast": 1}
        return [osu(f"MPI {name} Latency", scale=it, sizes=[8]) for name, it in scales.items()]

    parts = intel("Reduce", 4), intel("Bcast", 6)
    assert broken(intel("Allreduce", 12), *parts) == broken(intel("Allreduce", 20), parts[0]) == []
    (found,) = broken(intel("Allreduce", 20), *parts)
    assert (found["guideline"], found["factor"]) == ("allreduce_vs_reduce_bcast", 2)
    assert "2.0× slower than osu_reduce plus osu_bcast" in mpibench("advise", "bid.csv").stdout
    flags = found["command"].partition("mpibench ")[2].split()
    assert "operation=allreduce,reduce,bcast" in flags
    assert mpibench(*flags, "--dry-run", "--ranks", 8).returncode == 0
    # OSU's means of a reduce and a bcast are far below the times of their last ranks.
    assert (len(broken(*means(4))), len(broken(*means(8)))) == (0, 1)
