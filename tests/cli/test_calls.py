"""Each method makes the MPI calls that its name says and no others, and frees what it creates."""

import re

import launching
import pytest

TYPE = "Type_commit Type_free"
SPLIT = "Comm_split Comm_free"
GROUP = "Comm_group Group_range_incl Group_free"
SWING = "Sendrecv Reduce_local"
FACES = "Isend Irecv Waitall"
GRAPH = "Dist_graph_create_adjacent Comm_free"
WINDOW = "Win_allocate Win_free"
EPOCH = "Win_post Win_start Win_complete Win_wait"
SHARED = "Comm_split_type Comm_free Win_allocate_shared Win_free"
SHARED += " Comm_group Win_get_group Group_free"

CALLS = {
    "latency": {
        "send": "Send Recv",
        "isend": "Isend Irecv Wait",
        "ssend": "Ssend Recv",
        "persistent": "Send_init Recv_init Start Wait Request_free",
        "pickled": "Send Mprobe Mrecv",
    },
    "fields": {
        "multi_send": "Send Recv",
        "multi_isend": "Isend Irecv Waitall",
        "packed": "Send Recv",
        "packed_alloc": "Send Recv",
        "mpi_pack": "Pack Unpack Send Recv",
        "struct_type": f"Type_create_struct {TYPE} Send Recv",
        "arena": "Send Recv",
        "struct_fresh": f"Type_create_struct {TYPE} Send Recv",
        "persistent": "Send_init Recv_init Startall Waitall Request_free",
    },
    "scatter": {
        "scatterv": "Scatterv",
        "subcomm_scatter": f"Scatter {SPLIT}",
        "subcomm_split": f"Scatter {SPLIT}",
        "subcomm_group": f"Scatter {GROUP} Comm_create_group Comm_free",
        "isend_loop": "Isend Waitall Recv",
        "isend_copy": "Isend Waitall Recv",
        "send_loop": "Send Recv",
        "pack_scatterv": "Scatterv",
    },
    "unknown_size": {
        "fixed": "Send Recv Get_count",
        "padded": "Send Recv",
        "header_body": "Send Recv",
        "inline_rest": "Send Recv",
        "probe": "Send Probe Get_count Recv",
        "mprobe": "Send Mprobe Get_count Mrecv",
        "improbe": "Send Improbe Get_count Mrecv",
        "known": "Send Recv",
    },
    "tagged": {
        "header_body": "Send Recv",
        "tag_waitany": "Send Irecv Waitany Get_count Cancel Waitall",
        "tag_mprobe": "Send Mprobe Get_count Mrecv",
        "union": "Send Recv",
    },
    "tagged_bcast": {
        "header_body": "Bcast",
        "union": "Bcast",
        "ibcast_per_kind": "Comm_dup Comm_free Ibcast Wait Waitany Waitall",
    },
    "allreduce": {
        "library": "Allreduce",
        "reduce_bcast": "Reduce Bcast",
        "reduce_scatter_allgather": "Reduce_scatter_block Allgather",
        "recursive_doubling": SWING,
        "ring": SWING,
        "swing_datatype": f"{SWING} Type_indexed {TYPE}",
        "swing_pack": SWING,
        "swing_blocks": "Isend Irecv Waitall Reduce_local",
        "swing_permuted": SWING,
    },
    "bandwidth": {
        "isend": "Isend Irecv Waitall Send Recv",
        "persistent": "Send_init Recv_init Startall Waitall Request_free Send Recv",
    },
    "collective": {
        "blocking": "Allreduce",
        "nonblocking": "Iallreduce Wait",
        "persistent": "Allreduce_init Start Wait Request_free",
        "in_place": "Allreduce",
        "packed": f"Alltoall Type_vector {TYPE}",
    },
    "chain": {
        "sendrecv": "Sendrecv",
        "isend_recv": "Isend Recv Waitall",
        "irecv_isend": "Irecv Isend Waitall",
    },
    "rma": {
        "lock_flush": f"{WINDOW} Win_lock Put Win_flush Win_unlock",
        "fence": f"{WINDOW} Put Win_fence",
        "fence_reopen": f"{WINDOW} Put Win_fence",
        "pscw": f"{WINDOW} Comm_group Group_incl Group_free Put {EPOCH}",
        "lock_unlock": f"{WINDOW} Win_lock Put Win_unlock",
    },
    "links": {"send": "Send Recv"},
    "datatype": {
        "datatype": f"Type_vector {TYPE} Send Recv",
        "datatype_fresh": f"Type_vector {TYPE} Send Recv",
        "mpi_pack": f"Type_vector {TYPE} Pack Unpack Send Recv",
        "manual": "Send Recv",
        "manual_tuned": "Send Recv",
        "pipelined": "Isend Irecv Wait Waitall",
        "per_block": "Isend Irecv Waitall",
        "contiguous": "Send Recv",
        "persistent": f"Type_vector {TYPE} Send_init Recv_init Start Wait Request_free",
    },
    "section": {
        "scratch": f"Type_contiguous {TYPE} Isend Wait Recv",
        "composed": f"Type_create_hvector {TYPE} Isend Wait Recv",
        "composed_fresh": f"Type_create_hvector {TYPE} Isend Wait Recv",
        "auto": f"Type_contiguous Type_create_hvector {TYPE} Isend Wait Recv",
        "packed": "Isend Wait Recv",
        "contiguous": "Isend Wait Recv",
    },
    "halo": {
        "pack_isend": FACES,
        "pack_waitany": f"{FACES} Waitany",
        "tuned": FACES,
        "subarray": f"{FACES} Type_create_subarray {TYPE}",
        "persistent": "Send_init Recv_init Start Startall Waitall Request_free",
        "phases": FACES,
        "neighbor_alltoallv": f"{GRAPH} Neighbor_alltoallv",
        "neighbor_alltoallw": (
            f"{GRAPH} Neighbor_alltoallw Type_create_subarray Type_create_struct {TYPE}"
        ),
        "put": f"{WINDOW} Comm_group Group_incl Group_free Put {EPOCH}",
        "shared_window": f"{FACES} {SHARED}",
        "overlap": FACES,
        "overlap_polling": f"{FACES} Testall",
    },
    "migrate": {
        "counts_first": FACES,
        "fixed": f"{FACES} Waitany Get_count",
        "mprobe": "Isend Waitall Mprobe Get_count Mrecv",
        "struct_mprobe": f"Isend Waitall Mprobe Get_count Mrecv Type_create_struct {TYPE}",
        "alltoallv": "Alltoall Alltoallv",
        "reduce_scatter": "Reduce_scatter_block Isend Waitall Mprobe Get_count Mrecv",
        "nbx": "Issend Improbe Get_count Mrecv Testall Ibarrier Test",
    },
    "transpose": {
        "alltoallv": "Alltoallv",
        "alltoallw": (
            f"Alltoallw Type_contiguous Type_create_hvector Type_create_hindexed_block {TYPE}"
        ),
        "pairwise": "Sendrecv",
        "pipelined": f"{FACES} Waitany",
        "shared_window": f"{SHARED} Barrier Waitall",
    },
    "neighbors": {
        "isend": FACES,
        "persistent": "Send_init Recv_init Startall Waitall Request_free",
        "neighbor_alltoallv": f"{GRAPH} Neighbor_alltoallv",
        "alltoallv": "Alltoallv",
        "put": f"{FACES} {WINDOW} Comm_group Group_incl Group_free Put {EPOCH}",
        "shared_window": f"{FACES} Waitany {SHARED}",
    },
    "reductions": {
        "separate": "Allreduce",
        "merged": "Allreduce",
        "nonblocking": "Iallreduce Waitall",
        "persistent": "Allreduce_init Start Waitall Request_free",
    },
}


@pytest.fixture
def ledger(launch, tmp_path):
    """Runs one method at one point, and sums the interposer's counts over the ranks."""

    def run(experiment, method, keys="", ranks=2):
        scenario = f"""[[benchmark]]
            experiment = "{experiment}"
            methods = "{method}"
            sizes = 4096
            max_time = "1ms"
            {keys}"""
        env = {"MPIBENCH_LEDGER": str(tmp_path / "ledger")}
        done = launch(scenario, "--force", ranks=ranks, fault="none", env=env)
        assert done.returncode == 0, done.stderr
        counts = {}
        for rank in range(ranks):
            for line in (tmp_path / f"ledger.{rank}").read_text().splitlines():
                name, count = line.removeprefix("MPI_").split()
                if name.startswith("live_"):
                    assert count == "0", f"rank {rank} leaks: {line}"
                else:
                    counts[name] = counts.get(name, 0) + int(count)
        return counts

    return run


@pytest.mark.parametrize(
    ("experiment", "method"), [(name, method) for name in CALLS for method in CALLS[name]]
)
def test_a_method_makes_its_calls_and_the_harness_none(ledger, experiment, method):
    keys = 'work = "stencil"' if experiment == "halo" else ""
    if experiment in ("fields", "datatype", "unknown_size"):
        keys = 'exchange = "ping_pong"'
    if (experiment, method) == ("collective", "packed"):
        keys = 'operation = "alltoall"\nlayout = { kind = "vector", stride = 2 }'
    if "Allreduce_init" in CALLS[experiment][method] and ") 4." in launching.launcher_version():
        with pytest.raises(AssertionError, match="every point was skipped"):
            ledger(experiment, method)
        return
    assert set(ledger(experiment, method, keys)) == set(CALLS[experiment][method].split())


def test_the_table_is_complete():
    listed = launching.run([launching.MPIBENCH, "list"]).stdout.partition("\n  *")[0]
    found = re.findall(r"^  (\w+) .*\n((?: {21}.*\n?)+)", listed, re.MULTILINE)
    methods = {name: re.findall(r"\w+", text.rpartition("?")[2]) for name, text in found}
    on_a_device = "staged|copy_2d.*|kernel.*"  # test_gpu.py has those
    methods = {
        name: [m for m in own if not re.fullmatch(on_a_device, m)] for name, own in methods.items()
    }
    assert methods == {name: list(own) for name, own in CALLS.items()}


def test_communicators_are_kept_or_made_each_time(ledger):
    kept, each_time = ledger("scatter", "subcomm_scatter"), ledger("scatter", "subcomm_split")
    assert kept["Comm_split"] <= 10 < kept["Scatter"]
    assert each_time["Comm_split"] == each_time["Scatter"]


def test_uneven_chunks_use_scatterv_in_the_subcommunicator(ledger):
    calls = ledger("scatter", "subcomm_scatter", 'distribution = "linear"')
    assert "Scatterv" in calls
    assert "Scatter" not in calls


def test_packing_saves_messages(ledger):
    calls = ledger("fields", "mpi_pack", "fields = 5")
    assert calls["Pack"] == calls["Unpack"] == 5 * calls["Sendrecv"]


def test_a_created_window_is_locked_for_each_access(ledger):
    calls = ledger("rma", "lock_unlock", 'creation = "create"')
    assert ("Win_create" in calls, "Win_allocate" in calls) == (True, False)
    assert calls["Win_lock"] == calls["Put"] == calls["Win_unlock"]


@pytest.mark.many
def test_swing_fragments_on_eight_ranks(ledger):
    calls = ledger("allreduce", "swing_blocks", ranks=8)
    assert calls["Isend"] > calls["Waitall"]
