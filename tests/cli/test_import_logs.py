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
    timed = [row for row in done.rows if row["status"] != "failed"]
    assert pick(timed, "median_us") == pick(imported(osu()).rows, "median_us")
    assert len(done.rows) - len(timed) == ("has no rows" in message)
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


@pytest.mark.parametrize(
    ("command", "flags", "expected"),
    [
        ("srun -N 4 --ntasks-per-node=3", ("--nodes", 9), ("12", "4")),
        ("mpirun -np 12 --map-by ppr:6:node:PE=2", ("--nodes", 9), ("12", "2")),
        ("mpirun -np 2 -ppn 2", ("--pair-nodes", 2), ("2", "1")),
        ("mpirun -np 2 -ppn 2 -hosts a,b", (), ("2", "1")),
        ("mpirun -np 8 -ppn 1 -hosts a,b", (), ("8", "2")),
        ("mpirun -ppn 3 -hosts a,b", (), ("6", "2")),
        ("mpirun -npernode 3", ("--nodes", 5), ("15", "5")),
        ("srun -N 4 --ntasks-per-node=1", ("--ranks", 12, "--nodes", 4), "a job of 4 ranks"),
        ("srun -N 2", ("--ranks", 12, "--nodes", 4), "ran on 2 nodes, but --ranks"),
    ],
)
def test_ranks_and_nodes_never_contradict_the_command(imported, command, flags, expected):
    done = imported(f"+ {command} osu_allreduce" + osu(ALLREDUCE, sizes=[8]), flags=flags)
    if isinstance(expected, str):
        assert (done.returncode, expected in done.stderr) == (2, True)
    else:
        assert pick(done.rows, "ranks", "nodes") == [expected]


def test_an_exported_variable_keeps_its_new_value(imported):
    before = ("+ export UCX_TLS=rc\n+ UCX_TLS=rc\n", "+ UCX_TLS=tcp\n+ FI_A=1\n", "")
    runs = [f"{text}+ mpirun osu_latency{osu(sizes=[8])}" for text in before]
    rows = sorted(imported("".join(runs)).rows, key=lambda row: int(row["source_line"]))
    assert [row["settings"] for row in rows] == ["UCX_TLS=rc", "FI_A=1;UCX_TLS=tcp", "UCX_TLS=tcp"]


@pytest.fixture
def scored(mpibench, tmp_path):
    def run(point='benchmark = "osu_latency"\nsize = 1024', *more):
        (tmp_path / "spec.toml").write_text(f"[[point]]\n{point}\nmax_us = 9999\n")
        done = mpibench("score", "--spec=spec.toml", "bid.csv", *more)
        return done.returncode, " ".join(done.stdout.split())

    return run


def pair(number, table=None):
    table = osu(scale=1 + number / 9) if table is None else table
    return f"+ mpirun -np 2 -host a{number},b{number} osu_latency\n{table}"


@pytest.mark.parametrize(
    ("table", "exit_code", "words"),
    [
        (osu(sizes=SIZES[:3]), 0, ":3 (a2 - b2) ends at 64 B. Have that run repeated"),
        (osu(sizes=SIZES[6:]), 0, ":3 (a2 - b2) starts at 16 KiB"),
        (osu(sizes=[]), 5, ":3 (a2 - b2) failed: its table has no rows"),
        ("No route to b2\n", 5, ":1 (a2 - b2) failed: the command printed no table"),
    ],
)
def test_a_run_that_lacks_the_size_is_a_gap(imported, scored, table, exit_code, words):
    assert imported(pair(0), pair(1), pair(2, table), flags=()).returncode == exit_code
    for point in ('benchmark = "osu_latency"\nsize = 1024', 'benchmark = "osu_latency"'):
        code, text = scored(point)
        assert (code, f"missing in 1 of 3 launches: bid-2.out{words}" in text) == (1, True), text


def test_a_smaller_table_of_intel_s_never_stands_in(imported, scored):
    def table(ranks, *rows):
        return block(
            "Alltoall", THREE_TIMES, "4 9 1.00 2.00 1.50", *rows, ranks=ranks, waiting=4 - ranks
        )

    point, timed = 'benchmark = "osu_alltoall"\nsize = 16', "16 9 1.00 3.00 2.00"
    imported(imb(table(2, timed), table(4, "8 time-out.")), flags=())
    assert "ends at 8 B, where the tool gave up: time-out" in scored(point)[1]
    imported(imb(table(2, timed), table(4, timed)), imb(table(2, timed)), flags=())
    assert "ends before it gets to all 4 ranks" in scored(point)[1]


@pytest.mark.parametrize(
    ("program", "benchmarks"),
    [
        ("osu_latency", ["osu_latency"]),
        ("osu_iallreduce", ["osu_iallreduce"]),
        ("osu_bcast_persistent", ["osu_bcast_persistent"]),
        ("osu_put_bw -s fence", ["osu_put_bw_fence"]),
        ("IMB-MPI1 -npmin 2 Bcast Barrier", ["osu_barrier", "osu_bcast"]),
        ("all_reduce_perf -b 8", ["nccl_all_reduce"]),
    ],
)
def test_a_command_without_a_table_is_a_failed_run(imported, program, benchmarks):
    done = imported(f"+ timeout 60 mpirun -np 2 -host c,d {program}\nNo route\n" + pair(0))
    assert done.returncode == 5
    assert f"bid-0.out:1 ({program.split()[0]} on c and d): the command printed no" in done.stderr
    assert sorted(r["benchmark"] for r in done.rows if r["status"] == "failed") == benchmarks


def test_commands_and_tables_may_stand_apart(imported):
    trace, tables = pair(0, "") + pair(1, ""), osu() + osu(scale=2)
    talk = "+ echo mpirun osu_bw\n+ RUN='/bin/mpirun osu_bw'\n+ mpirun osu_bw --help\n"
    for texts in ([trace + tables], [tables + trace], [trace, tables], [talk + tables]):
        assert imported(*texts).returncode == 0
    done = imported(trace, osu())
    assert (done.returncode, "this command or one like it" in done.stderr) == (5, True)


def test_a_test_on_several_job_sizes_is_several_launches(imported):
    runs = [f"+ srun -n {n} osu_allreduce" + osu(ALLREDUCE, scale=n, sizes=[8]) for n in (2, 4, 8)]
    assert "in 3 launches" in imported(*runs, flags=()).stderr


def test_score_takes_for_a_copy_what_import_does(imported, scored, tmp_path):
    for count, is_copy in ((15, False), (16, True)):
        text = osu(sizes=WHOLE[:count], cells=lambda size: f" {1 + size.bit_length() * 0.11:.2f}")
        assert ("is a copy" in imported(text, text).stderr) == is_copy
        imported(text)
        (tmp_path / "bid.csv").replace(tmp_path / "first.csv")
        imported(text)
        words = scored('benchmark = "osu_latency"', "first.csv")[1]
        assert ("bid-0.out:2 in bid.csv matches bid-0.out:2 in first.csv" in words) == is_copy


def test_compare_prints_an_imported_tag_once(imported, mpibench):
    for system in ("old", "new"):
        imported(osu(), flags=("--tag", f"firmware={system}"), system=system)
    assert mpibench("compare", "old.csv", "new.csv").stdout.count("firmware") == 2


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
