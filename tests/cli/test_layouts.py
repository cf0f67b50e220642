"""The datatype and section experiments, and the kernels command."""

import json
import re

import launching
import pytest

BRIEF = '[measure]\nmax_time = "1ms"\nprecision = "50%"\n'


def benchmarks(experiment, *bodies):
    return BRIEF + "".join(
        f'[[benchmark]]\nname = "b{i}"\nexperiment = "{experiment}"\n{body}\n'
        for i, body in enumerate(bodies)
    )


def assert_all_ok(done, points, methods):
    assert done.returncode == 0, done.stderr
    spared = [
        row for row in done.rows if re.search("crashes MPICH|bound to one buffer", row["note"])
    ]
    assert [row for row in done.rows if row["status"] != "ok"] == spared
    assert len(done.rows) == points * methods


LAYOUTS = [
    'layout = { kind = "vector", stride = [-2, 2], of = "i8" }\nsizes = [0, 1, 301]\nchunk = 100',
    'layout = { kind = "vector", block = 512, stride = 600 }\nsizes = ["4KiB", "200KiB"]',
    'layout = { kind = "indexed", max_block = 5, of = "c64" }\nsizes = 5000\nchunk = 333',
    'layout = { kind = "hindexed", offsets = [100000, 9, -17], blocks = [1, 0, 2] }',
    'layout = { kind = "subarray", shape = [5, 6, 7], subshape = [2, 3, 4], start = [3, 1, 2] }',
    'layout = { kind = "contiguous", count = 9, of = { kind = "struct", members = ["i8","f64"] } }',
    'layout = { kind = "vector", count = 40, stride = 0 }\n'
    'receive_layout = { kind = "vector", block = 4, stride = 5 }',
    'layout = { kind = "contiguous", count = 64, of = "c128" }\n'
    'receive_layout = { kind = "contiguous", of = { kind = "resized", extent = 16, of = '
    '{ kind = "vector", count = 8, stride = 8, of = "c128" } } }',
]


@pytest.mark.parametrize("buffers", ["reused", "written", "cold"])
def test_every_method_delivers_every_kind_of_layout(launch, buffers):
    layouts, points = (LAYOUTS, 14) if buffers == "reused" else (LAYOUTS[1:2], 2)
    done = launch(benchmarks("datatype", *layouts), "--set", f"buffers={buffers}")
    assert_all_ok(done, points, methods=9)


def test_every_method_delivers_every_kind_of_section(launch):
    done = launch(
        benchmarks(
            "section",
            'section = [["::2"], ["::-3"], [":"]]\nsizes = [0, 8, "40KiB"]',
            'shape = [100]\nsection = ["1:100:5"]\nlayout = "f32"\ncount = 3',
            'shape = [9, 8, 7]\nsection = ["8:2:-3", "4", "2:"]\nlayout = "c128"',
            'shape = [20, "*"]\nsection = ["1:19:2", "3::2"]\nsizes = 2400\n'
            'layout = { kind = "vector", block = 3, stride = 7 }',
        )
    )
    assert_all_ok(done, points=12, methods=6)
    rows = {(row["benchmark"], row["method"]): row for row in done.rows}
    assert [rows[name, "auto"]["bytes"] for name in ("b1", "b2")] == ["12", str(3 * 6 * 16)]
    assert [rows[name, "composed"]["note"] for name in ("b2", "b3")] == ["", "an index list"]
    assert rows["b0", "auto"]["note"] == "chose composed"  # the last of the sweep is contiguous


def test_notes_say_where_a_method_falls_back_or_gives_up(launch, tmp_path):
    (tmp_path / "offsets.txt").write_text("7, 0\n3  # the last\n")
    done = launch(
        benchmarks(
            "datatype",
            'methods = ["manual"]\nlayout = { kind = "indexed", offsets = { file = "offsets.txt" },'
            ' of = { kind = "vector", count = 2, stride = 3 } }',
            'methods = ["per_block"]\nsizes = "1MiB"',
        )
    )
    manual, per_block = done.rows
    assert (manual["status"], manual["bytes"]) == ("ok", "48")
    assert "block list" in manual["note"]
    assert per_block["status"] == "skipped"
    assert "more than 16384 messages" in per_block["note"]


def test_two_open_layouts_agree_on_a_size(mpibench):
    done = mpibench(
        *("kernels", "--experiment", "datatype", "--set", "sizes=1000", "--benchmark_list_tests"),
        *("--set", "receive_layout={kind=vector,block=7,stride=9}"),
    )
    assert done.stdout.split()[0] == f"datatype/{5 * 3 * 7 * 8}/mpi_pack"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("action=corrupt offset=70", "byte 30 of 96 from rank"),
        ("action=corrupt offset=30", "a gap was written, at offset 30"),
        ("action=corrupt offset=216", "after a buffer"),
        ("action=drop", "byte 0 of 96 from rank"),
    ],
)
def test_a_wrong_transfer_is_caught(launch, fault, cause):
    scenario = benchmarks("datatype", 'sizes = 96\nmethods = ["datatype", "pipelined"]')
    done = launch(scenario, fault=f"call=MPI_Sendrecv rank=1 {fault}")
    assert done.returncode == 3
    wrong, untouched = done.rows
    assert (wrong["status"], wrong["median_us"], untouched["status"]) == ("invalid", "", "ok")
    assert cause in wrong["note"]


def test_a_wrong_section_is_caught(launch):
    done = launch(
        benchmarks("section", "sizes = 64"), fault="call=MPI_Recv action=corrupt offset=9"
    )
    assert done.returncode == 3
    assert {row["status"] for row in done.rows} == {"invalid"}


TYPE = "Type_commit Type_free Type_vector"
COMPOSED = "Type_commit Type_free Type_create_hvector"
SECTION = "Isend Wait Recv"


@pytest.mark.parametrize(
    ("experiment", "method", "expected"),
    [
        ("datatype", "datatype", f"Send Recv {TYPE}"),
        ("datatype", "datatype_fresh", f"Send Recv {TYPE}"),
        ("datatype", "mpi_pack", f"Send Recv Pack Unpack {TYPE}"),
        ("datatype", "manual", "Send Recv"),
        ("datatype", "manual_tuned", "Send Recv"),
        ("datatype", "pipelined", "Isend Irecv Wait Waitall"),
        ("datatype", "per_block", "Isend Irecv Waitall"),
        ("datatype", "contiguous", "Send Recv"),
        ("section", "scratch", f"{SECTION} Type_commit Type_free Type_contiguous"),
        ("section", "composed", f"{SECTION} {COMPOSED}"),
        ("section", "composed_fresh", f"{SECTION} {COMPOSED}"),
        ("section", "auto", f"{SECTION} {COMPOSED} Type_contiguous"),
        ("section", "contiguous", SECTION),
    ],
)
def test_a_method_makes_the_calls_that_its_name_says(
    launch, tmp_path, experiment, method, expected
):
    chunk = 'chunk = 80\nexchange = "ping_pong"' if experiment == "datatype" else ""
    scenario = benchmarks(experiment, f'methods = ["{method}"]\nsizes = 240\n{chunk}')
    done = launch(scenario, env={"MPIBENCH_LEDGER": str(tmp_path / "ledger")}, fault="call=none")
    assert done.returncode == 0, done.stderr
    lines = map(str.split, (tmp_path / "ledger.0").read_text().splitlines())
    calls = {name.removeprefix("MPI_"): int(count) for name, count in lines if count != "0"}
    assert set(calls) == set(expected.split())  # so no handle is live either

    sends = calls.get("Send") or calls["Isend"]
    assert (calls.get("Type_commit", 0) >= sends) == method.endswith("_fresh")
    if method == "pipelined":  # three chunks, and only the sender waits for all
        assert sends == 3 * calls["Waitall"]
    if method == "per_block":  # ten blocks, and both ends do
        assert sends == 10 * calls["Waitall"] / 2


@pytest.mark.parametrize(
    ("experiment", "body", "cause"),
    [
        ("datatype", 'layout = { kind = "vector", stride = 0 }', "layout: its blocks overlap"),
        ("datatype", 'layout = { kind = "vector", strid = 2 }', "did you mean 'stride'"),
        ("datatype", 'layout = { kind = "hvector", count = 1e9, stride = 1e15 }', "overflows"),
        ("datatype", 'sizes = 64\nlayout = "f64"', "'layout' fixes the size already"),
        ("datatype", 'receive_layout = { kind = "contiguous", of = "i64" }', "element types"),
        ("datatype", 'receive_layout = { kind = "contiguous", count = 4 }', "holds 32 bytes"),
        ("datatype", 'receive_layout = { kind = "vector", block = 3, stride = 2 }', "overlap"),
        ("datatype", "chunk = 0", "chunk: must be at least 1"),
        ("section", 'section = ["1::0"]', "is zero"),
        ("section", 'section = ["1:9"]', "no upper bound"),
        ("section", 'section = [":", ":"]', "2 triplets for a shape of 1 dimension"),
        ("section", 'shape = ["*", 4]', "only the last dimension"),
        ("section", "count = 6\nshape = [10]", "count: it reaches over 6 elements"),
        ("section", 'layout = { kind = "struct", members = ["i64", "f64"] }', "one element type"),
    ],
)
def test_bad_input_names_its_line_and_cause(mpibench, tmp_path, experiment, body, cause):
    (tmp_path / "bad.toml").write_text(benchmarks(experiment, body))
    done = mpibench("--scenario", "bad.toml", "--dry-run")
    assert done.returncode == 2
    assert "bad.toml:7: " in done.stderr
    assert cause in done.stderr


def test_the_layouts_that_broke_libraries_validate(launch):
    scenario = (launching.ROOT / "scenarios" / "datatype-checks.toml").read_text()
    assert_all_ok(launch(scenario, "--set", "max_time=1ms"), points=3, methods=9)


def test_kernels_times_every_operation_of_every_layout(mpibench, tmp_path):
    sweep = 'sizes = 4096\nlayout = { kind = "vector", stride = [2, 3], of = "f32" }'
    (tmp_path / "two.toml").write_text(benchmarks("datatype", sweep))
    done = mpibench(
        *("kernels", "--scenario", "two.toml", "--instruction-set", "portable"),
        *("--benchmark_min_time=0.0001", "--benchmark_out=kernels.json"),
    )
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "kernels.json").read_text())
    assert report["context"]["instruction_set"] == "portable"
    copies = [f"{who}_{way}" for way in ("pack", "unpack") for who in ("mpi", "manual", "tuned")]
    assert [run["name"] for run in report["benchmarks"] if run["real_time"] > 0] == [
        f"b0/layout.stride={stride}/4096/{operation}"
        for stride in (2, 3)
        for operation in (*copies, "memcpy", "create_commit", "tuned_plan", "tuned_trial")
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--benchmark_filtre=x", "is no flag"),
        ("--benchmark_format=xml", "--benchmark_format: unknown name"),
        ("--instruction-set=mmx", "portable"),
        ("--scenario=section", "has no `datatype` benchmark"),
        ("--scenario=datatype-checks --benchmark_filter=nothing", "matches no name"),
    ],
)
def test_kernels_refuses_bad_usage(mpibench, arguments, cause):
    done = mpibench("kernels", *arguments.split())
    assert done.returncode == 2
    assert cause in done.stderr
