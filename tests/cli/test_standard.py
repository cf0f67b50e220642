"""The tests that procurements ask for: their data, what they time, and the thread level."""

import collections
import re

import launching
import pytest

QUICKLY = '[measure]\nmax_time = "1us"\n'
MOVES = ["bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv"]
MOVES += ["alltoall", "alltoallv", "alltoallw"]
REDUCES = ["reduce", "allreduce", "reduce_scatter", "reduce_scatter_block", "scan"]
FORMS = ["blocking", "nonblocking", "persistent", "in_place"]
ACCESSES = ["put", "get", "accumulate", "get_accumulate", "fetch_and_op", "compare_and_swap"]
INTEGERS = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
PAIRS = ["MPI_DOUBLE_INT", "MPI_FLOAT_INT", "MPI_LONG_INT", "MPI_2INT", "MPI_SHORT_INT"]
PAIRS += ["MPI_LONG_DOUBLE_INT"]
LAYOUTS = """[
    { kind = "vector", block = 3, stride = 5, of = "i16" },
    { kind = "struct", members = ["i8", "f64"] },
    { kind = "resized", extent = 40, of = {kind = "hvector", count = 2, stride = -8, of = "f32"} },
]"""
# Their persistent collectives do deliver the first start's data again.
STALE = r"MPICH 4\.0|Intel\(R\) MPI Library 2021\.1\d"
EXCUSES = (
    "crashes MPICH",
    "crashes Intel MPI",
    "no persistent collectives",
    "no form with MPI_IN_PLACE",
    "can't take turns",
)


def benchmark(experiment, name="", **keys):
    def spelled(value):
        is_toml = isinstance(value, str) and value[0] in "[{"
        return value if is_toml else str(value).lower() if isinstance(value, bool) else repr(value)

    keys |= {"experiment": experiment, "name": name or experiment}
    return "[[benchmark]]\n" + "".join(f"{key} = {spelled(own)}\n" for key, own in keys.items())


def assert_right(done):
    assert done.returncode == 0, done.stderr
    for row in done.rows:
        assert row["status"] == "ok" or any(words in row["note"] for words in EXCUSES), row
    return [row for row in done.rows if row["status"] == "ok"]


def figures(row):
    pairs = (pair.split("=") for pair in row["figures"].split(";"))
    return {name: float(value) for name, value in pairs}


@pytest.mark.parametrize(
    "ranks", [2, pytest.param(5, marks=pytest.mark.many)], ids=["two_ranks", "five"]
)
def test_every_collective_operation_in_every_form(launch, ranks):
    common = {"root": ranks - 1, "sizes": [0, 52, 9001]}
    text = benchmark(
        "collective", "plain", operation=["barrier", *MOVES, *REDUCES], methods=FORMS, **common
    )
    text += benchmark(
        "collective", "laid", operation=MOVES, layout=LAYOUTS, methods=[*FORMS, "packed"], **common
    )
    padded = {"op": "maxloc", "type": "MPI_DOUBLE_INT"}
    text += benchmark("collective", "pairs", operation=REDUCES, methods=FORMS, **padded, **common)
    done = launch(QUICKLY + text, ranks=ranks)
    if re.match(STALE, done.rows[0]["mpi_library"]):
        stale = [row for row in done.rows if row["status"] == "invalid"]
        assert {
            (row["method"], re.search(r"operation=(\w+)", row["params"])[1]) for row in stale
        } == {("persistent", name) for name in ("gather", "scatter", "allgather")}
        assert done.returncode == 3
        done.returncode, done.rows = 0, [row for row in done.rows if row not in stale]
    rows = assert_right(done)
    counts = collections.Counter((row["benchmark"], row["method"]) for row in rows)
    in_place = 14 * 3 - 3 * ("MPICH 4.0" in rows[0]["mpi_library"])
    assert (counts["plain", "in_place"], counts["laid", "packed"]) == (in_place, 10 * 3 * 3)


@pytest.mark.parametrize(
    "ranks", [2, pytest.param(11, marks=pytest.mark.many)], ids=["two_ranks", "eleven"]
)
def test_every_operator_on_its_types(launch, ranks):
    common = {"operation": ["allreduce", "scan"], "methods": "blocking", "sizes": 1000}
    operators = ["sum", "prod", "min", "max", "band", "bor", "bxor", "land", "lor", "lxor"]
    text = benchmark("collective", "whole", op=operators, type=INTEGERS, **common)
    text += benchmark(
        "collective", "real", op=operators[:4], type=["f32", "f64", "long double"], **common
    )
    text += benchmark("collective", "complex", op=operators[:2], type=["c64", "c128"], **common)
    text += benchmark("collective", "pairs", op=["maxloc", "minloc"], type=PAIRS, **common)
    rows = launch(QUICKLY + text, ranks=ranks).rows
    assert len(rows) == 2 * (80 + 12 + 4 + 12)
    for row in rows:
        # This library does compare unsigned numbers as signed.
        is_buggy = "MPICH 4.0" in row["mpi_library"] and re.search("op=m..;.*type=u", row["params"])
        assert row["status"] == ("invalid" if is_buggy else "ok"), row


@pytest.mark.parametrize(("op", "kind"), [("min", "u64"), ("max", "u8")])
def test_unsigned_values_compared_as_signed_are_wrong_data(launch, op, kind):
    text = QUICKLY + benchmark(
        "collective", operation="reduce", op=op, type=kind, sizes=16, methods=FORMS[:2]
    )
    done = launch(text, fault="call=none action=delay", env={"MPIBENCH_SIGNED": "1"})
    assert [row["status"] for row in done.rows] == ["invalid", "ok"]


@pytest.mark.parametrize(
    ("operation", "keys"),
    [
        ("gatherv", {}),
        (
            "alltoallw",
            {
                "layout": '{ kind = "vector", stride = 2 }',
                "methods": ["blocking", "in_place", "packed"],
            },
        ),
        ("allgather", {}),
        ("scan", {"op": "lor"}),
        ("reduce_scatter_block", {"op": "max", "type": "f64"}),
    ],
)
def test_a_collective_call_that_does_nothing_is_wrong_data(launch, operation, keys):
    keys = {"methods": ["blocking", "in_place"]} | keys
    text = QUICKLY + benchmark("collective", operation=operation, sizes=640, **keys)
    done = launch(text, fault=f"call=MPI_{operation.capitalize()} action=omit")
    assert {row["status"] for row in done.rows} == {"invalid"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"op": "band", "type": "f64"}, "op: MPI does not define 'band' on f64"),
        ({"op": "min", "type": "c64"}, "op: MPI does not define 'min' on c64"),
        ({"op": "maxloc"}, "op: 'maxloc' needs a pair as its `type`"),
        ({"type": "MPI_2INT"}, "op: a pair type takes only 'maxloc' and 'minloc'"),
        ({"layout": "f64"}, "layout: 'allreduce' takes none"),
        ({"operation": "gather", "layout": '{ kind = "resized", extent = 4 }'}, "blocks overlap"),
    ],
)
def test_what_mpi_forbids_is_refused(mpibench, tmp_path, keys, message):
    (tmp_path / "a.toml").write_text(benchmark("collective", **keys))
    done = mpibench("--scenario", "a.toml", "--dry-run")
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.many
def test_groups_are_communicators_of_every_other_rank(launch):
    keys = {"methods": "blocking", "sizes": 9000}
    text = benchmark("collective", operation=["allreduce", "gather"], root=1, groups=[2, 3], **keys)
    text += benchmark("reductions", groups=2, methods="merged", sizes=8)
    done = launch(QUICKLY + text, ranks=5)
    lacking = "needs 6 ranks, and the launch has 5"
    assert [row["note"] or row["status"] for row in done.rows] == [*2 * ["ok", lacking], "ok"]
    # Ranks 1 and 3 are a group, so the others don't wait for a call that both leave out.
    fault = ";".join(f"call=MPI_Allreduce action=omit rank={rank}" for rank in (1, 3))
    text = benchmark("collective", groups=2, **keys)
    (row,) = launch(QUICKLY + text, "--force", ranks=4, fault=fault).rows
    assert row["note"].startswith("wrong data on rank 1")


def test_a_complete_layout_is_one_block_unless_sizes_ask_for_more(launch):
    face = '{ kind = "subarray", shape = [4, 4], subshape = [4, 1] }'
    text = benchmark("collective", "one", operation="allgather", layout=face)
    text += benchmark("collective", "many", operation="allgather", layout=face, sizes=100)
    rows = assert_right(launch(QUICKLY + text))
    assert [(row["bytes"], row["method"]) for row in rows if row["method"] == "packed"] == [
        ("32", "packed"),
        ("96", "packed"),
    ]


def test_overlap_is_the_share_of_the_operation_that_work_hides(launch):
    text = QUICKLY + benchmark(
        "collective", operation="barrier", overlap=True, methods="nonblocking"
    )
    # As a network card would, this finishes 200 µs after the start, whatever the rank does.
    hidden, stuck = (
        figures(launch(text, "--force", fault=f"{fault} us=200", made_up_times=True).rows[0])
        for fault in ("call=MPI_Ibarrier,MPI_Wait action=background", "call=MPI_Wait action=delay")
    )
    assert [own["pure_us"] for own in (hidden, stuck)] == pytest.approx([200, 200], abs=5)
    assert [own["overlap"] for own in (hidden, stuck)] == pytest.approx([100, 0], abs=5)


def test_the_work_is_fitted_to_the_calls_after_the_first(launch):
    text = benchmark("collective", operation="barrier", overlap=True, methods="nonblocking")
    (row,) = launch(text, fault="call=MPI_Wait action=delay us=2000 after=6").rows
    assert figures(row)["compute_us"] >= 200
    assert float(row["median_us"]) >= 2200


def test_every_one_sided_access_on_two_ranks(launch):
    methods = ["lock_flush", "fence", "fence_reopen", "pscw", "lock_unlock"]
    keys = {"operation": ACCESSES, "direction": ["one", "both", "alternate"], "methods": methods}
    text = benchmark("rma", window=[1, 3], type="i32", sizes=[4, 9001], **keys)
    text += benchmark(
        "rma", "written", buffers="written", lock="exclusive", type="u8", sizes=99, **keys
    )
    text += benchmark(
        "rma", "created", creation="create", buffers="written", type="i32", sizes=99, **keys
    )
    text += benchmark("rma", "real", operation=ACCESSES[2:5], type=["f32", "c128"], sizes=99)
    rows = assert_right(launch(QUICKLY + text))
    assert {row["bytes"] for row in rows if "compare_and_swap" in row["params"]} == {"1", "4"}


@pytest.mark.parametrize("operation", ["accumulate", "fetch_and_op", "compare_and_swap"])
def test_an_atomic_access_that_does_nothing_is_wrong_data(launch, operation):
    text = benchmark(
        "rma", operation=operation, type="i32", methods=["lock_flush", "pscw"], sizes=64
    )
    done = launch(QUICKLY + text, fault=f"call=MPI_{operation.capitalize()} action=omit")
    assert [row["status"] for row in done.rows] == ["invalid", "invalid"]


def test_osu_s_fence_test_is_three_fences_halved(launch):
    text = benchmark("rma", direction="alternate", methods="fence_reopen", sizes=8)
    (row,) = launch(QUICKLY + text, fault="call=MPI_Win_fence action=delay us=2000").rows
    assert float(row["min_us"]) >= 3000


@pytest.mark.many
def test_many_pairs_give_their_slowest_or_their_mean(launch):
    keys = {"pairs": "all", "over_pairs": ["slowest", "mean"], "barrier": "[false, true]"}
    text = QUICKLY + benchmark("latency", methods="send", sizes=8, **keys)
    fault = "call=MPI_Recv rank=0 action=delay us=2000; call=MPI_Recv action=delay us=400"
    done = launch(text, ranks=4, fault=fault, made_up_times=True)
    times = [float(row["median_us"]) for row in done.rows]
    assert times == pytest.approx([1000, 1000, 600, 600], abs=5)
    assert float(done.rows[0]["mb_per_s"]) == pytest.approx(
        16 / float(done.rows[0]["median_us"]), 1e-4
    )


@pytest.mark.many
def test_the_slowest_pair_of_cores_is_named(launch, mpibench):
    keys = {"test": ["bandwidth", "two_way"], "alone": True, "placement": "same_node"}
    rows = assert_right(launch(QUICKLY + benchmark("links", sizes=5000, **keys), ranks=3))
    assert len({(row["params"], row["host_a"], row["host_b"]) for row in rows}) == 6
    assert " ".join(mpibench("links", "out.csv").stdout.split()).count("KiB 3 of 3") == 2


LEVELLED = 'thread_level = "single"\n' + QUICKLY + benchmark("latency", methods="send", sizes=8)


def test_a_scenario_s_thread_level_gives_way_to_the_flag(launch):
    assert launch(LEVELLED).rows[0]["thread_level"] == "single"
    done = launch(LEVELLED, "--force", "--thread-level", "serialized")
    assert done.rows[0]["thread_level"] == "serialized"


def test_scenarios_that_disagree_on_the_thread_level_are_refused(launch, tmp_path):
    (tmp_path / "b.toml").write_text('thread_level = "multiple"\n' + benchmark("chain"))
    done = launch(LEVELLED, "--scenario", "b.toml")
    assert (done.returncode, done.rows) == (2, None)
    assert "b.toml:1: thread_level: is multiple here, but single at test.toml:1" in done.stderr
    assert "--thread-level single" in done.stderr


def test_a_rank_that_cannot_see_the_thread_level_is_noticed(tmp_path):
    (tmp_path / "a.toml").write_text(benchmark("unknown_size", threads=[1, 2]))
    (tmp_path / "elsewhere").mkdir()
    one = ["-np", 1, launching.MPIBENCH, "--scenario", "a.toml"]
    words = [launching.MPIEXEC, *one, ":", "-wdir", tmp_path / "elsewhere", *one]
    done = launching.run(words, cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr.count("pass --thread-level multiple") == 1


def test_the_default_thread_level_is_single(launch):
    assert launch(LEVELLED.partition("\n")[2]).rows[0]["thread_level"] == "single"


def test_a_swap_that_would_crash_the_library_is_skipped_on_two_ranks(launch):
    done = launch(QUICKLY + benchmark("rma", operation="compare_and_swap", type=["u64", "u32"]))
    assert done.returncode == 0, done.stderr
    crashes = re.fullmatch(r"Open MPI 4\.(0\.\d+|1\.[0-4])", done.rows[0]["mpi_library"])
    assert {(row["bytes"], row["status"]) for row in done.rows} == {
        ("8", "skipped" if crashes else "ok"),
        ("4", "ok"),
    }
    assert not crashes or "crashes Open MPI" in done.rows[0]["note"]


def test_known_wrong_data_is_skipped_on_two_ranks_unless_the_method_is_named(launch):
    reversed_bytes = '{ kind = "vector", count = 16, stride = -1, of = "i8" }'
    text = QUICKLY + benchmark("datatype", layout=reversed_bytes)
    text += benchmark("collective", "gather", operation="gather", sizes=64)
    text += benchmark("collective", "max", op="max", type="u32", sizes=64)
    done = launch(text)
    assert done.returncode == 0, done.stderr
    avoided = [row for row in done.rows if "name it in `methods`" in row["note"]]
    assert bool(avoided) == bool(re.match(f"Open MPI [45]|{STALE}", done.rows[0]["mpi_library"]))
    for name in {row["benchmark"] for row in avoided}:
        methods = [row["method"] for row in avoided if row["benchmark"] == name]
        (own,) = (part for part in text.split("[[benchmark]]") if f"name = '{name}'" in part)
        rows = launch(f"{QUICKLY}[[benchmark]]{own}methods = {methods}", "--force").rows
        assert {row["status"] for row in rows} == {"invalid"}


def test_the_scenarios_of_other_tools_measure_what_those_define(launch):
    flags = ["--scenario", "osu", "--scenario", "imb", "--set", "sizes=8", "--set", "max_time=1us"]
    rows = assert_right(launch(QUICKLY + benchmark("latency", sizes=8), *flags))
    assert [row for row in rows if "buffers" in row["params"]] == []


def test_the_nics_of_ats5_change_only_its_test_for_them(tmp_path):
    flags = ["--scenario", "ats5", "--set", "pairs_per_node=4", "--set", "max_time=1us"]
    rows = launching.measure([*flags, "--filter", "bw|latency|barrier"], tmp_path / "a.csv")
    assert [row["benchmark"] for row in rows if "per_node=4" in row["params"]] == [
        "osu_mbw_mr_per_nic"
    ]
    assert [row for row in rows if "buffers" in row["params"]] == []
