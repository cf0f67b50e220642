"""Every method of every experiment delivers the right data. The list comes from the driver."""

import functools
import json
import re

import launching
import pytest

# Empty, one byte, odd, and on both sides of the libraries' eager limits.
SIZES = [0, 1, 1001, 4000, 4200, 70001]
QUICKLY = '[measure]\nmax_time = "1us"\n'


@functools.cache
def listing(*arguments):
    return launching.run([launching.MPIBENCH, "list", *arguments]).stdout


def names_under_first_heading(text):
    return re.findall(r"^  (\w+) ", text.split("\n\n")[0], re.MULTILINE)


EXPERIMENTS = names_under_first_heading(listing())


def methods_of(experiment):
    return names_under_first_heading(listing(experiment).split("\n\n", 1)[1])


def host_methods_of(experiment):
    """tests/cli/test_gpu.py has the others."""
    text = listing(experiment)
    return [
        name for name in methods_of(experiment) if not re.search(rf" {name} +\(with memory", text)
    ]


def benchmark(experiment, keys="", sizes=SIZES):
    return f'[[benchmark]]\nexperiment = "{experiment}"\nsizes = {sizes}\n{keys}\n'


def assert_all_ok(done, except_skipped_for=None):
    assert done.returncode == 0, done.stderr
    for row in done.rows:
        excused = row["status"] == "skipped" and re.search(
            f"no persistent collectives|MPICH 4.0|Intel MPI 2021|{except_skipped_for or '$^'}",
            row["note"],
        )
        assert row["status"] == "ok" or excused, row
        assert (row["status"] == "ok") == (row["median_us"] != "")
    assert any(row["status"] == "ok" for row in done.rows)


def every_method(experiment, keys="", sizes=SIZES):
    needs = {
        "halo": 'work = "stencil"',
        "collective": 'operation = "alltoall"\nlayout = { kind = "vector", stride = 2, of = "i8" }',
    }
    work = needs.get(experiment, "")
    return benchmark(experiment, f"methods = {host_methods_of(experiment)}\n{work}\n{keys}", sizes)


def everything(keys="", sizes=SIZES):
    return QUICKLY + "".join(every_method(name, keys, sizes) for name in EXPERIMENTS)


def test_every_method_on_two_ranks(launch):
    done = launch(everything())
    assert_all_ok(done, "MPICH")  # its MPI_Unpack crashes on an empty type before 4.1
    measured = {(row["experiment"], row["method"]) for row in done.rows}
    assert measured == {(name, method) for name in EXPERIMENTS for method in host_methods_of(name)}
    assert ("fields", "arena") in measured


@pytest.mark.parametrize(
    "ranks",
    [
        1,
        pytest.param(3, marks=pytest.mark.many),
        *(pytest.param(n, marks=[pytest.mark.many, pytest.mark.slow]) for n in (4, 7)),
    ],
)
def test_every_method_on_other_rank_counts(launch, ranks):
    done = launch(everything(), ranks=ranks)
    assert_all_ok(done, "needs 2 ranks, and the launch has 1" if ranks == 1 else None)
    assert {row["ranks"] for row in done.rows if row["experiment"] == "scatter"} == {str(ranks)}


@pytest.mark.parametrize(
    "mode", ['buffers = "written"', 'buffers = "reused"', 'timing = "single"', 'sync = "clock"']
)
def test_every_way_of_timing_on_two_ranks(launch, mode):
    assert_all_ok(launch(everything(mode, [1001])))


@pytest.mark.parametrize(
    ("exchange", "timed"), [("both", "a two-way exchange"), ("ping_pong", "half a round trip")]
)
def test_exchanges_and_ping_pongs_on_two_ranks(launch, exchange, timed):
    names, keys = ["fields", "datatype", "unknown_size"], f'exchange = "{exchange}"\n'
    text = "".join(every_method(name, keys, [*SIZES, 300_000]) for name in names)
    text += every_method("unknown_size", keys + 'threads = 2\ndistribution = "uniform"', [9001])
    done = launch(QUICKLY + text)
    assert_all_ok(done, "MPICH|more than 16384 messages")
    assert {row["timed"] for row in done.rows} == {timed}


def test_cold_buffers_on_two_ranks(launch):
    assert_all_ok(launch(everything('buffers = "cold"', [70001])), "bound to one buffer")


VARIANTS = (
    benchmark("fields", 'types = ["i8", "c128", "i16", "f32"]\nfields = [4, 7]', [0, 999, 70001])
    + benchmark("unknown_size", 'distribution = ["uniform", "log_uniform"]', [0, 1, 9001])
    + benchmark(
        "scatter",
        'receivers = [1, "50%", "all"]\nroot = 1\ndistribution = ["even", "linear", "random"]',
        [1, 9001],
    )
    + benchmark(
        "allreduce", 'type = ["i8", "u8", "i16", "i32", "u64", "f32", "c64", "c128"]', [48, 9001]
    )
    + benchmark(
        "bandwidth",
        'direction = ["one", "both"]\npairs = "all"\nwindow = 3\n'
        'receive_buffers = ["shared", "separate"]',
        [1, 9001],
    )
    + benchmark(
        "collective",
        'operation = ["barrier", "bcast", "reduce", "gather", "scatter",'
        '"allgather", "alltoall", "reduce_scatter"]',
        [0, 4, 9001],
    )
    + benchmark("rma", 'operation = ["get", "get_accumulate"]', [0, 9, 9001])
    + benchmark(
        "scatter",
        'root = 1\ndistribution = ["even", "random"]\n'
        'layout = ["i16", { kind = "struct", members = ["i8", "f64"] },'
        '{ kind = "resized", extent = 4, of = { kind = "hvector", count = 2, stride = -80000,'
        'of = "f32" } }]',
        [0, 9, 9001],
    )
    + benchmark(
        "migrate",
        'types = [["i8", "c256", "i16"], ["f32"]]\nneighbors = [1, 3]\n'
        'distribution = "log_uniform"',
        [1, 9001],
    )
    + benchmark("rma", 'operation = ["put", "accumulate"]\ncreation = "create"', [4, 9001])
    + benchmark("reductions", 'calls = [1, 7]\nop = "bxor"\ntype = "i16"', [2, 9001])
    + benchmark("reductions", 'op = "maxloc"\ntype = "MPI_DOUBLE_INT"', [12, 9001])
    + benchmark("latency", "objects = true", [9001])
    + benchmark("links", 'test = "bisection"', [9001])
    + """
[[benchmark]]
experiment = "fields"
counts = [3, 0, 1001]
[[benchmark]]
experiment = "scatter"
counts = [0, 5001]
[[benchmark]]
experiment = "tagged"
kinds = ["i8", { members = ["i8", "f64"] }]
"""
)


def test_parameters_on_two_ranks(launch):
    assert_all_ok(launch(QUICKLY + VARIANTS))


@pytest.mark.many
def test_parameters_on_five_ranks(launch):
    fan_in = benchmark("unknown_size", 'senders = 4\ndistribution = "uniform"', [1, 9001])
    wrapped = benchmark("scatter", "root = 3\nreceivers = 4", [1, 9001])
    assert_all_ok(launch(QUICKLY + VARIANTS + fan_in + wrapped, ranks=5))


@pytest.mark.many
def test_allreduce_for_any_length_and_rank_count(launch):
    keys = "ranks = [2, 3, 4, 6, 8, 16]"
    done = launch(QUICKLY + benchmark("allreduce", keys, [0, 8, 40, 128, 8008]), ranks=16)
    assert_all_ok(done)
    assert len(done.rows) == 6 * 5 * 9


def test_receiving_threads_on_two_ranks(launch):
    scenario = QUICKLY + benchmark("unknown_size", "threads = [1, 3]", [1, 9001])
    done = launch(scenario)
    assert_all_ok(done)
    assert done.rows[0]["thread_level"] == "multiple"
    done = launch(scenario, "--force", "--thread-level", "single")
    assert_all_ok(done, "needs --thread-level multiple")
    assert all((row["status"] == "ok") == ("threads" not in row["params"]) for row in done.rows)


def test_all_methods_of_a_distribution_send_the_same_sizes(launch):
    done = launch(QUICKLY + benchmark("unknown_size", 'distribution = "uniform"', [1000]))
    sent = {row["method"]: float(row["sent_bytes"]) for row in done.rows}
    assert sent["fixed"] == sent["mprobe"] == pytest.approx(500, rel=0.03)
    assert sent["padded"] == 4004
    assert all(int(row["iterations"]) % 32 == 0 for row in done.rows)


@pytest.mark.parametrize(
    "keys",
    [
        'experiment = "collective"\noperation = "bcast"\nsizes = "3GiB"\nmethods = "blocking"',
        'experiment = "scatter"\ncounts = ["2064MiB", 64]\nmethods = "scatterv"',
    ],
    ids=["message", "displacement"],
)
@pytest.mark.slow
def test_past_two_gibibytes(launch, keys):
    done = launch(f"{QUICKLY}[[benchmark]]\n{keys}")
    if done.rows and "of memory" in done.rows[0]["note"]:
        pytest.skip(done.rows[0]["note"])
    assert_all_ok(done)


def test_an_unoptimised_build_says_so_on_two_ranks(launch):
    (row,) = launch(QUICKLY + benchmark("latency", 'methods = "send"', [8])).rows
    flags = json.loads(launch.output.with_suffix(".json").read_text())["compiler_flags"]
    assert ("debug_build" in row["warnings"]) == (not re.search("-O[1-3s]", flags))
