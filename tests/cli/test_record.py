"""`record`, on the programs of tests/record, whose true counts are known."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import launching
import pytest
from programs import SOURCES, benchmarks_at, compiled, record

STEPS = 300


def patterns_at(done, function):
    """Their experiments, methods and calls, but for the few runs of sends that a pause broke."""
    found = [
        own for own in done.profile["patterns"] if own["name"].split(" (")[0].endswith(function)
    ]
    counted = [
        (own["experiment"], own["method"], sum(p["calls"] for p in own["points"])) for own in found
    ]
    return sorted(own for own in counted if own[2] > STEPS / 10)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("c"), "mpicc", "patterns.c")


@pytest.fixture(scope="module")
def recorded(app, tmp_path_factory):
    done = record(tmp_path_factory.mktemp("recorded"), app, STEPS)
    assert done.returncode == 0, done.stderr
    return done


def test_every_call_counts_once_and_the_output_is_the_programs_on_two_ranks(app, recorded):
    assert recorded.stdout == launching.run([*launching.launcher(), app, STEPS]).stdout != ""
    for call, times in {
        "Send": 107,
        "Recv": 111,
        "Isend": 8,
        "Pack": 2,
        "Scatterv": 2,
        "Mprobe": 1,
    }.items():
        assert recorded.counts[f"MPI_{call}"] == times * STEPS, call
    profile = recorded.profile
    assert sum(own["seconds"] for own in profile["calls"]) == pytest.approx(
        profile["mpi"]["seconds"]
    )
    assert profile["mpi"]["seconds"] < profile["seconds"]
    assert recorded.scenario["thread_level"] == "single"


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("ping_pong", [("latency", "send", 2)]),
        ("columns", [("datatype", "datatype", 2)] * 2),
        ("from_bottom", [("datatype", "datatype_fresh", 1)]),
        ("three_arrays", [("fields", "multi_send", 1)]),
        ("packs", [("fields", "mpi_pack", 1)]),
        ("one_by_one", [("collective", "blocking", 2), ("fields", "multi_send", 1)]),
        ("transposes", [("datatype", "datatype_fresh", 2), ("unknown_size", "probe", 2)]),
        (
            "probes",
            [("collective", "blocking", 2), ("latency", "ssend", 1), ("unknown_size", "mprobe", 1)],
        ),
        ("roomy", [("bandwidth", "isend", 2), ("unknown_size", "fixed", 2)]),
        ("kept_requests", [("bandwidth", "persistent", 2)]),
        ("deals", [("scatter", "scatterv", 1)]),
        ("maxima", [("collective", "in_place", 2)]),
    ],
)
def test_each_way_of_communicating_is_recognised_on_two_ranks(recorded, function, expected):
    assert patterns_at(recorded, function) == [
        (*own, pytest.approx(times * STEPS, rel=0.1)) for *own, times in expected
    ]


def test_benchmarks_have_the_real_layouts_counts_and_directions_on_two_ranks(recorded):
    def params(function):
        points = (
            p
            for own in recorded.profile["patterns"]
            if own["name"].startswith(function)
            for p in own["points"]
        )
        return [
            point["params"].removeprefix("buffers=written;")
            for point in points
            if point["benchmark"] and point["calls"] > STEPS / 10
        ]

    strides = [
        (own["layout"]["stride"], own["layout"]["of"], own["exchange"])
        for own in benchmarks_at(recorded, "columns")
    ]
    assert sorted(strides) == [(4, "f64", "both"), (9, "f64", "both")]
    assert "counts=[1000,3000,2000];types=[i32,f64,f32]" in params("three_arrays")
    assert params("deals") == ["counts=[8000,16000]"]
    assert params("maxima") == ["op=max;type=f64"]
    assert "exchange=both;max_size=524288" in params("roomy")

    assert "fields=100;types=[f64]" in params("one_by_one")
    (turned,) = (own for own in benchmarks_at(recorded, "transposes") if "layout" in own)
    assert (turned["layout"]["stride"], turned["receive_layout"]["stride"]) == (480, 8)

    (bottom,) = benchmarks_at(recorded, "from_bottom")
    assert (bottom["layout"]["members"], bottom["layout"]["blocks"]) == (
        ["i32", "f64"],
        [1500, 700],
    )
    assert max(bottom["layout"]["offsets"]) < 1 << 20
    assert bottom["exchange"] == "ping_pong"
    assert recorded.scenario["version"] == 2
    for own in recorded.scenario["benchmark"]:
        assert own["buffers"] == "written"
        assert ("receive_buffers" in own) == (own["experiment"] == "bandwidth")

    (listed,) = benchmarks_at(recorded, "listed")
    offsets = (recorded.folder / listed["layout"]["offsets"]["file"]).read_text().split()
    assert list(map(int, offsets)) == [7 * i + i % 3 for i in range(1000)]
    assert listed["receive_layout"] == {"kind": "contiguous", "count": 3000, "of": "f32"}
    line = next(
        n for n, text in enumerate((SOURCES / "patterns.c").open(), 1) if "MPI_Sendrecv" in text
    )
    assert listed["name"] == f"listed (patterns.c:{line})"


def test_what_is_not_understood_is_named_and_what_matters_is_kept(recorded):
    assert "Not understood" in recorded.stderr
    assert {own["call"]: own["count"] for own in recorded.profile["not_understood"]}[
        "MPI_Exscan"
    ] == 2 * STEPS
    for pattern in recorded.profile["patterns"]:
        if (
            sum(p["seconds"] for p in pattern["points"])
            >= 0.01 * recorded.profile["mpi"]["seconds"]
        ):
            names = {own["name"] for own in recorded.scenario["benchmark"]}
            assert names & {point["benchmark"] for point in pattern["points"]}


def test_the_scenario_runs_as_written_and_serves_advise_and_score(recorded, mpibench):
    folder = recorded.folder
    rows = launching.measure(
        ["--scenario", folder / "app.toml", "--set", "max_time=1ms"], folder / "app.csv"
    )
    assert {row["status"] for row in rows} == {"ok"}
    advice = mpibench(
        "advise", folder / "app.csv", "--profile", folder / "app.profile.json", "--format", "json"
    )
    (site,) = json.loads(advice.stdout)["savings"]
    assert sum(own["measured_seconds"] for own in site["patterns"]) == pytest.approx(
        recorded.profile["covered"]["seconds"]
    )
    score = mpibench("score", "--spec", folder / "app.spec.toml", folder / "app.csv")
    assert "1.00 (reference)" in score.stdout, score.stderr


@pytest.mark.many
def test_five_ranks_merge(app, tmp_path):
    done = record(tmp_path, app, 40, ranks=5)
    assert (done.profile["ranks"], done.counts["MPI_Allreduce"], done.counts["MPI_Pack"]) == (
        5,
        200,
        240,
    )
    assert patterns_at(done, "ping_pong") == [("latency", "send", 160)]


def test_threads_count_together(app, tmp_path):
    done = record(tmp_path, app, 2000, "threads")
    assert done.scenario["thread_level"] == "multiple"
    assert "can't be split into computing and waiting" in " ".join(done.stderr.split())
    assert patterns_at(done, "in_a_thread") == [
        ("bandwidth", "isend", 8000),
        ("collective", "blocking", 8000),
    ]
    assert done.profile["mpi"]["seconds"] <= 1.001 * done.profile["seconds"]


def test_memory_does_not_grow_with_the_steps(app, tmp_path):
    few, many = (
        max(map(int, record(tmp_path, app, n, "memory", flags=["--force"]).stdout.split()))
        for n in (500, 5000)
    )
    assert many < few + 1024  # KiB


@pytest.mark.parametrize("binding", ["HEADER", "MODULE", "F08"])
def test_fortran_on_two_ranks(tmp_path, binding):
    if binding == "F08" and "Intel" in launching.launcher_version():
        pytest.skip("Intel MPI has no mpi_f08 for gfortran")
    program = compiled(
        tmp_path, "mpif90", "patterns.F90", f"-D{binding}", "-fallow-argument-mismatch"
    )
    done = record(tmp_path, program)
    assert done.stdout.split() == ["300.", "2."], done.stderr
    assert (done.counts["MPI_Waitall"], done.counts["MPI_Allreduce"]) == (600, 1000)
    assert patterns_at(done, "add_up") == [("collective", "in_place", 1000)]
    (rows,) = benchmarks_at(done, "exchange_rows")
    assert rows["name"].startswith("work::exchange_rows (patterns.F90:")
    assert rows["layout"] == {"kind": "vector", "count": 300, "block": 1, "stride": 40, "of": "f64"}


def test_python_through_a_script(tmp_path):
    probe = ["/usr/bin/python3", "-c", "import importlib.util as u; assert u.find_spec('mpi4py')"]
    if (
        launching.run(probe).returncode != 0
        or Path(shutil.which(launching.MPIEXEC)).resolve() != Path("/usr/bin/mpirun").resolve()
    ):
        pytest.skip("needs Debian's mpi4py and its MPI")
    done = record(
        tmp_path,
        "sh",
        "-c",
        'LD_LIBRARY_PATH=. /usr/bin/python3 "$0"; exit',
        SOURCES / "pickles.py",
    )
    assert done.stdout == "2.0\n", done.stderr
    assert (done.counts["MPI_Mprobe"], done.counts["MPI_Allreduce"]) == (400, 400)
    methods = {own["name"]: own["methods"][0] for own in done.scenario["benchmark"]}
    assert methods["<module> (pickles.py:15)"] == "blocking"
    assert methods["<module> (pickles.py:11)"] == "pickled"
    assert "It pickles its messages" in " ".join(done.stderr.split())


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ((1, "exit"), 7, "ended before MPI_Finalize"),
        ((1, "abort"), 7, "ended before MPI_Finalize"),
        ((1, "signal"), -signal.SIGUSR2, "ended before MPI_Finalize"),
        ((0, "fail"), 7, "sent nothing to another rank"),
    ],
)
def test_the_end_is_the_programs_own_and_leaves_a_message_but_no_scenario(
    app, tmp_path, arguments, code, cause
):
    done = record(tmp_path, app, *arguments, ranks=0)
    assert (done.returncode, list(tmp_path.iterdir())) == (code, [])
    assert cause in done.stderr


def test_a_cpp_function_keeps_its_whole_name_without_its_parameters(tmp_path):
    (tmp_path / "grid.cpp").write_text("""
        #include <mpi.h>
        enum Axis { x, y };
        template <Axis> struct Grid {
          void operator()(int sum) {
            MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
          }
        };
        int main() { MPI_Init(nullptr, nullptr); Grid<y>()(1); MPI_Finalize(); }
        """)
    app = compiled(tmp_path, "mpicxx", tmp_path / "grid.cpp")
    (benchmark,) = record(tmp_path, app).scenario["benchmark"]
    assert benchmark["name"] == "Grid<(Axis)1>::operator() (grid.cpp:6)"


def test_arguments_and_names_stay_text(app, tmp_path):
    odd = tmp_path / "a \"b' $(c)"
    subprocess.run(["strip", app, "-o", odd], check=True)
    done = record(tmp_path, odd, 20, "[x,'y z'] --force")
    assert done.stdout.endswith(" [x,'y z'] --force\n")
    assert all(own["name"].startswith(f"{odd.name}+0x") for own in done.scenario["benchmark"])
    assert (
        launching.run(
            [launching.MPIBENCH, "--scenario", tmp_path / "app.toml", "--dry-run"]
        ).returncode
        == 0
    )


def test_a_file_that_appears_meanwhile_is_kept_and_so_is_the_recording(app, tmp_path):
    words = [
        "record",
        "-o",
        "app.toml",
        "--",
        "sh",
        "-c",
        'sleep 1; echo mine > app.spec.toml; exec "$0" 5',
        app,
    ]
    done = launching.run(launching.command(words), cwd=tmp_path)
    assert (tmp_path / "app.spec.toml").read_text() == "mine\n"
    assert "--scenario app-2.toml" in done.stderr
    assert "[[benchmark]]" in (tmp_path / "app-2.toml").read_text()


def test_output_that_is_lost_costs_only_the_recording(app, tmp_path):
    command = ["sh", "-c", 'mkdir -p app.toml/in-the-way; exec "$0" 5', app]
    done = record(tmp_path, *command, flags=("--output", "app.toml", "--force"))
    assert (done.returncode, len(done.stdout.split())) == (0, 2)
    assert "nothing was recorded" in done.stderr


def test_a_program_without_mpi_runs_and_gets_a_message(tmp_path):
    done = record(tmp_path, "echo", "hello", ranks=0)
    assert (done.returncode, done.stdout) == (0, "hello\n")
    assert "echo ended without starting MPI" in done.stderr


@pytest.mark.parametrize(
    ("flags", "command", "cause"),
    [
        ([], [], "name the program after --"),
        ([], ["./none"], "./none: no such program"),
        ([], ["mpirun", "-np", "2", "app"], "the launcher goes first"),
        (["-o", "in.csv"], ["echo"], "has to end in .toml"),
        (["-o", "in.toml"], ["echo"], "in.toml: exists"),
        (["-o", "in.toml", "--force"], ["echo", "in.toml"], "is an input"),
        (["-o", "in.toml/x.toml"], ["echo"], "in.toml"),
    ],
)
def test_what_can_be_checked_is_refused_before_the_program_starts(tmp_path, flags, command, cause):
    (tmp_path / "in.toml").write_text("mine")
    done = record(tmp_path, *command, ranks=0, flags=flags)
    assert (done.returncode in (2, 4), done.stdout, len(list(tmp_path.iterdir()))) == (True, "", 1)
    assert cause in done.stderr


def test_a_static_program_and_another_mpi_are_not_recorded(tmp_path):
    (tmp_path / "mpi.c").write_text("int PMPI_Initialized(int* flag) { return *flag = 0; }")
    (tmp_path / "main.c").write_text(
        "int PMPI_Initialized(int*); int main(int n, char** words) { return PMPI_Initialized(&n); }"
    )
    for line in (
        "-static main.c mpi.c -o static",
        "-shared -fPIC mpi.c -o libmpi.so.1",
        f"main.c -L. -l:libmpi.so.1 -Wl,-rpath,{tmp_path} -o other",
    ):
        subprocess.run(["cc", *line.split()], check=True, cwd=tmp_path)
    for command, code, cause in (
        (["./static"], 2, "linked statically"),
        (["./other"], 2, "another MPI"),
        (["env", "./other"], 0, "./other runs without mpibench"),
    ):
        done = record(tmp_path, *command, ranks=0)
        assert (done.returncode, cause in done.stderr) == (code, True), done.stderr
