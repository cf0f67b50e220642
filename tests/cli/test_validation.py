"""Wrong data never gets a time."""

import pytest


def scenario(experiment, methods, keys=""):
    return f"""[[benchmark]]
        experiment = "{experiment}"
        methods = {methods}
        sizes = [64, 4096]
        max_time = "2ms"
        {keys}"""


@pytest.mark.parametrize(
    ("experiment", "keys", "victim", "bystander", "fault"),
    [
        ("latency", "", "send", "isend", "call=MPI_Recv action=corrupt offset=63"),
        ("latency", "", "send", "isend", "call=MPI_Recv action=drop rank=1"),
        ("latency", "", "send", "isend", "call=MPI_Recv action=corrupt offset=-1"),
        ("fields", "", "mpi_pack", "packed", "call=MPI_Unpack action=drop"),
        ("fields", "", "arena", "multi_isend", "call=MPI_Sendrecv action=corrupt"),
        ("scatter", "", "scatterv", "send_loop", "call=MPI_Scatterv action=drop rank=0"),
        ("unknown_size", "", "mprobe", "fixed", "call=MPI_Mrecv action=corrupt rank=0"),
        ("tagged", "", "tag_mprobe", "union", "call=MPI_Mrecv action=drop"),
        ("tagged_bcast", "", "union", "ibcast_per_kind", "call=MPI_Bcast action=drop rank=1"),
        ("allreduce", "", "ring", "library", "call=MPI_Reduce_local action=drop rank=1"),
        (
            "collective",
            'operation = "alltoall"',
            "blocking",
            "nonblocking",
            "call=MPI_Alltoall action=corrupt offset=70",
        ),
    ],
)
def test_the_method_is_invalid_and_the_run_goes_on(
    launch, experiment, keys, victim, bystander, fault
):
    done = launch(scenario(experiment, [victim, bystander], keys), fault=fault)
    assert done.returncode == 3
    assert [(row["method"], row["status"]) for row in done.rows] == 2 * [
        (victim, "invalid"),
        (bystander, "ok"),
    ]
    assert done.rows[0]["median_us"] == done.rows[0]["verdict"] == ""
    assert "wrong data on rank" in done.rows[0]["note"]
    assert done.stderr.count("mpibench: error") == 1


def test_whole_exchanges_and_objects_are_checked(launch):
    text = [
        scenario("transpose", ["alltoallv", "alltoallw", "pairwise", "pipelined"]),
        scenario("transpose", ["alltoallv", "pairwise"], "reorder = false"),
        scenario("neighbors", ["alltoallv", "neighbor_alltoallv", "put", "isend"]),
        scenario("reductions", ["separate", "merged", "nonblocking"]),
        scenario("collective", ["blocking", "nonblocking"], 'op = "minloc"\ntype = "MPI_2INT"'),
        scenario("latency", ["pickled", "send"]),
    ]
    fault = "call=MPI_Alltoallv,MPI_Alltoallw,MPI_Neighbor_alltoallv,MPI_Put action=omit;"
    # The fifth byte is the rank of a pair.
    fault += "call=MPI_Sendrecv,MPI_Allreduce,MPI_Mrecv action=corrupt offset=4 rank=1"
    done = launch("\n".join(text), "--set", "sizes=4096", fault=fault)
    assert done.returncode == 3
    for row in done.rows:
        is_spared = row["method"] in ("pipelined", "isend", "nonblocking", "send")
        assert row["status"] == ("ok" if is_spared else "invalid"), row
    notes = {(row["experiment"], row["method"]): row["note"] for row in done.rows}
    assert "rank 0: the element of row 0 and column 0 is wrong" in notes["transpose", "alltoallw"]
    assert "rank 1: in call 1, sum 0 is" in notes["reductions", "merged"]


@pytest.mark.parametrize("operation", ["put", "get", "get_accumulate"])
def test_one_sided_data_is_checked(launch, operation):
    fault = f"call=MPI_{operation.capitalize()} action=omit"
    text = scenario("rma", ["lock_flush", "fence", "lock_unlock"], f'operation = "{operation}"')
    done = launch(text, fault=fault)
    assert done.returncode == 3
    assert [row["status"] for row in done.rows] == 6 * ["invalid"]


def test_data_that_goes_wrong_only_later_is_caught_after_the_rounds(launch):
    done = launch(scenario("latency", ["send"]), fault="call=MPI_Recv action=corrupt after=5")
    assert done.rows[0]["status"] == "invalid"


# These check what is timed, with delays far larger than any noise. They bound no speed.


def median(done, method):
    return min(float(row["median_us"]) for row in done.rows if row["method"] == method)


def test_a_round_trip_counts_both_receives(launch):
    done = launch(scenario("unknown_size", ["mprobe"]), fault="call=MPI_Mrecv action=delay us=2000")
    assert median(done, "mprobe") >= 2000


@pytest.mark.parametrize("sync", ["barrier", "clock"])
def test_a_collective_takes_as_long_as_its_slowest_rank(launch, sync):
    fault = "call=MPI_Scatterv rank=1 action=delay us=2000"
    done = launch(scenario("scatter", ["scatterv"], f'sync = "{sync}"'), fault=fault)
    assert median(done, "scatterv") >= 2000
    assert all(float(row["rank_mean_us"]) < float(row["median_us"]) for row in done.rows)


@pytest.mark.parametrize("rank", [0, 1])
def test_a_shared_start_survives_offset_and_drift(launch, rank):
    # Uncorrected, one rank would wait an hour for each start. clock_test.cpp has the arithmetic.
    fault = f"call=clock_gettime rank={rank} action=skew us=3600000000 fraction=0.05"
    keys = 'operation = "barrier"\nsync = "clock"\nprecision = 1e-9'
    text = scenario("collective", ["blocking"], keys).replace("2ms", "100ms")
    done = launch(text, "--timeout", "20s", fault=fault)
    assert done.returncode == 0, done.stderr
    assert {row["status"] for row in done.rows} == {"ok"}
