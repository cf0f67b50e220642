"""A user's own driver: tests/own/stranger.cpp, and the mistakes that one can make."""

import re

import launching
import pytest

STRANGER = launching.BUILD / "bin/stranger"
PREAMBLE = """#include <mpibench/mpibench.hpp>
using namespace mpibench;
struct Mine { Latency& d; void send() {} void receive() {} };
"""


def measure(tmp_path, *flags, program=STRANGER):
    flags = [*flags, "--set", "sizes=96,12KiB", "--set", "max_time=1ms", "-o", "a.csv", "--force"]
    done = launching.run([*launching.launcher(), program, *flags], cwd=tmp_path)
    done.rows = launching.read_rows(tmp_path / "a.csv")
    return done


KEYS = {
    "datatype": "exchange=ping_pong",
    "unknown_size": "exchange=ping_pong",
    "collective": "operation=bcast",
}
OTHERS = "bandwidth scatter allreduce rma chain links tagged tagged_bcast section"
OTHERS += " transpose neighbors reductions"


@pytest.mark.parametrize("name", [*KEYS, *OTHERS.split()])
def test_a_method_joins_the_defaults_and_is_validated(tmp_path, name):
    done = measure(tmp_path, "--experiment", name, *(["--set", KEYS[name]] if name in KEYS else []))
    assert done.returncode == 0, done.stderr
    last = done.rows[-1]
    assert (last["method"], last["status"]) == ("own", "ok")
    assert bool(last["setup_us"]) == (name == "datatype")
    assert "What to use" in done.stdout or name == "links"


def test_a_one_sided_method_is_held_to_its_window(tmp_path):
    done = measure(tmp_path, "--experiment", "rma", "--set", "methods=own,idle")
    assert [row["status"] for row in done.rows[:2]] == ["ok", "invalid"]


def test_a_method_exchanges_if_it_can_and_is_skipped_if_not(tmp_path):
    last = measure(tmp_path, "--experiment", "datatype").rows[-1]
    assert (last["method"], last["status"]) == ("own", "skipped")
    assert "exchange()" in last["note"]
    last = measure(tmp_path, "--experiment", "fields").rows[-1]
    assert (last["method"], last["status"]) == ("own", "ok")


def test_a_halo_method_is_held_to_its_ghost_cells_and_its_sweep(tmp_path):
    rows = measure(tmp_path, "--experiment", "halo", "--set", "work=stencil").rows
    assert [(row["method"], row["status"]) for row in rows[-2:]] == [
        ("own", "ok"),
        ("hasty", "invalid"),
    ]
    assert "before its ghost cells" in rows[-1]["note"]


def test_show_says_where_an_own_method_is():
    done = launching.run([STRANGER, "show", "datatype/own"])
    assert done.returncode == 2
    assert re.search(r"declared at .*stranger.cpp:\d+", done.stderr)


def test_needs_are_checked_and_wrong_data_is_caught(tmp_path):
    done = measure(tmp_path, "--experiment", "latency")
    assert done.returncode == 3
    assert [(row["status"], row["note"].partition(":")[0]) for row in done.rows[4:10]] == [
        ("ok", ""),
        ("skipped", "this MPI library has no MPI_Teleport"),
        ("skipped", "needs --thread-level multiple"),
        ("skipped", "does not take arrays in this memory space"),
        ("invalid", "wrong data on rank 0"),
        (
            "skipped",
            "declares an array after the memory was allocated; do that in its type `Buffers`",
        ),
    ]
    flags = ["--experiment", "latency", "--set", "methods=threaded"]
    row = measure(tmp_path, *flags).rows[0]
    assert (row["status"], row["thread_level"]) == ("ok", "multiple")


def test_the_hash_changes_only_where_an_own_method_runs(tmp_path):
    def hash_of(*flags, **options):
        return measure(tmp_path, "--experiment", "bandwidth", *flags, **options).rows[0][
            "scenario_hash"
        ]

    assert (
        hash_of()
        != hash_of("--set", "methods=isend,persistent")
        == hash_of(program=launching.MPIBENCH)
    )


def test_an_experiment_has_its_keys_hooks_and_figures(tmp_path, mpibench):
    row = measure(tmp_path, "--experiment", "shift", "--set", "distance=3").rows[0]
    assert (row["status"], row["params"]) == ("ok", "buffers=written;distance=3")
    assert float(row["figures"].removeprefix("lap_us=")) == pytest.approx(
        2 * float(row["median_us"]), 1e-4
    )
    assert row["figures"] in mpibench("table", "a.csv").stdout


@pytest.fixture(scope="module")
def mistake(tmp_path_factory):
    """Builds a driver from a few lines, and runs it if that succeeds."""
    folder = tmp_path_factory.mktemp("mistakes")
    launching.run(["cmake", "--install", launching.BUILD, "--prefix", folder / "prefix"])
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(own CXX)\nfind_package(mpibench REQUIRED)\n"
        "add_executable(own own.cpp)\ntarget_link_libraries(own PRIVATE mpibench::main)\n"
    )
    (folder / "own.cpp").write_text(PREAMBLE)
    done = launching.run(["cmake", "-B", "b", f"-DCMAKE_PREFIX_PATH={folder}/prefix"], cwd=folder)
    assert done.returncode == 0, done.stderr

    def run(text):
        (folder / "own.cpp").write_text(PREAMBLE + text)
        built = launching.run(["cmake", "--build", "b", "--clean-first"], cwd=folder)
        return built if built.returncode else launching.run([folder / "b/own", "list"])

    return run


def test_the_manuals_code_builds(mistake):
    page = (launching.ROOT / "docs/guides/own-method.md").read_text()
    done = mistake("".join(re.findall(r"```cpp\n(.*?)```", page, re.DOTALL)))
    assert done.returncode == 0, done.stdout + done.stderr
    assert "How should data go round?" in done.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'auto a = Extend<Latency>().method<Mine>("isend", "");',
            "own.cpp:4: latency: the method 'isend' is declared twice",
        ),
        (
            'auto a = Declare<Latency>({"fields", ""}).method<Mine>("mine", "");',
            "own.cpp:4: the experiment 'fields' is declared twice",
        ),
        ('auto a = Extend<Latency>().method<Mine>("MyWay", "");', "a name of lower-case letters"),
        (
            'struct B : Mine { void begin() {} }; auto a = Extend<Latency>().method<B>("b", "");',
            "own.cpp:4: the method 'b' has begin(), which would never run",
        ),
        (
            "struct B : Mine { void begn() {} };"
            'auto a = Extend<Latency>().method<B>("b", "", {.begin = &B::begin});',
            "member",
        ),
        (
            "struct B { Latency& d; void send() {} void recieve() {} };"
            'auto a = Extend<Latency>().method<B>("b", "");',
            "needs send() and receive()",
        ),
    ],
    ids=[
        "method twice",
        "experiment twice",
        "bad name",
        "unnamed hook",
        "misspelt hook",
        "misspelt call",
    ],
)
@pytest.mark.slow
def test_a_mistake_is_a_clear_error(mistake, text, message):
    done = mistake(text)
    assert done.returncode != 0
    assert message in done.stdout + done.stderr
