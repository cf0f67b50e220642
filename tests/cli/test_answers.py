"""Advice answers the question that was asked: idioms, sweeps, and slow paths."""

import shlex
import subprocess

import launching
import made_up
import pytest

DATATYPE = {"benchmark": "datatype", "experiment": "datatype"}


@pytest.fixture
def advise(mpibench, tmp_path):
    """The text, on one line, and the JSON."""

    def run(rows):
        made_up.write(tmp_path / "a.csv", rows)
        text = " ".join(mpibench("advise", "a.csv", "--details").stdout.split())
        return text, launching.advise(tmp_path / "a.csv")

    return run


def test_the_gain_is_over_the_best_of_the_other_idiom(advise):
    times = {"datatype": 10, "datatype_fresh": 10.8, "mpi_pack": 40, "manual": 26, "per_block": 99}
    text, advice = advise(made_up.point(4096, times, **DATATYPE))
    assert "4 KiB: datatype, 2.6× faster (±1%) than packing" in text
    assert "times are for half a round trip" in text
    assert "the code: mpibench show datatype/datatype" in text
    gain = advice["answers"][0]["ranges"][0]["gain"]
    assert (gain["over"], gain["idiom"]) == ("manual", "packing")


def test_advise_leads_with_the_short_answer_and_keeps_the_rest_behind_a_flag(advise, mpibench):
    text, _ = advise(made_up.point(4096, {"datatype": 10, "manual": 26}, **DATATYPE))
    short = " ".join(mpibench("advise", "a.csv").stdout.split())
    assert "derived datatype (datatype) packing (manual): 2.6× slower (±1%)" in short
    assert "mpibench show" not in short
    assert text.startswith(short.partition(" `mpibench advise --details`")[0])


def test_no_gain_is_claimed_over_an_idiom_that_ties(advise):
    times = {"datatype": 10, "datatype_fresh": 12, "mpi_pack": 40, "manual": 10}
    assert "× faster" not in advise(made_up.point(4096, times, **DATATYPE))[0]


def windows(times, size=1024, **columns):
    columns |= {"benchmark": "bandwidth", "experiment": "bandwidth"}
    return [
        row
        for window, time in times.items()
        for row in made_up.point(
            size, {"isend": time}, params=f"window={window}" * (window != 64), **columns
        )
    ]


def test_a_sweep_says_which_value(advise):
    rows = windows({1: 3, 4: 2, 16: 1.05, 64: 1}) + windows({1: 9, 4: 9.2, 64: 9.1}, 1 << 19)
    for order in (rows, rows[::-1]):
        text, advice = advise(order)
        assert "by window 1 KiB: window=64 or 16, 3.0× faster (±12%) than window=1" in text
        assert "512 KiB: the value of window makes no clear difference" in text
        assert advice["sweeps"][0]["values"] == ["1", "4", "16", "64"]


def test_values_from_different_launches_are_no_sweep(advise):
    assert advise(windows({1: 3}) + windows({4: 1}, day=2))[1]["sweeps"] == []


def test_a_sweep_says_which_method_at_which_value(advise):
    rows = [
        row
        for stride, manual in {2: 5, 4: 6, 16: 20, 64: 30}.items()
        for row in made_up.point(
            4096, {"datatype": 10, "manual": manual}, params=f"layout.stride={stride}", **DATATYPE
        )
    ]
    text = advise(rows)[0]
    assert "the method for layout.stride=2 to 4: manual" in text
    assert "the method for layout.stride=16 to 64: datatype" in text


def test_a_key_of_one_method_is_judged_by_that_method(advise):
    rows = made_up.point(96, {"datatype": 5, "pipelined": 600}, params="chunk=256", **DATATYPE)
    rows += made_up.point(96, {"datatype": 7, "pipelined": 40}, **DATATYPE)
    text = advise(rows)[0]
    assert "by chunk, for pipelined 96 B: chunk=65536, 15× faster (±12%) than chunk=256" in text
    assert "the method for chunk=256 to 65536: datatype" in text


def test_different_jobs_are_not_ranked(advise):
    halo = {"benchmark": "halo", "experiment": "halo"}
    rows = made_up.point(1024, {"put": 33}, params="type=f32", **halo)
    text = advise(rows + made_up.point(2048, {"put": 41}, **halo))[0]
    assert (
        "these are different jobs, so none is best. The times: 33.0 µs at f32, 41.0 µs at f64"
        in text
    )


def test_the_default_layout_is_one_of_a_sweep(advise):
    keys = "layout.block=3;layout.kind=vector;layout.stride=4"
    rows = made_up.point(96, {"datatype": 5}, params=keys, **DATATYPE)
    advice = advise(rows + made_up.point(96, {"datatype": 9}, **DATATYPE))[1]
    assert [sweep["values"] for sweep in advice["sweeps"]] == [["4", "8"]]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({}, "single-copy"), ({"UCX_TLS": "self,tcp"}, "eager limit")],
)
def test_the_cause_is_none_that_the_launch_rules_out(launch, setting, cause):
    text = """[[benchmark]]
        experiment = "datatype"
        methods = ["pipelined", "contiguous"]
        sizes = "96KiB"
        max_time = "1ms"
        """
    fault = "call=MPI_Sendrecv action=delay us=2000; call=MPI_Isend action=delay us=100"
    launch(text, fault=fault, env=setting, made_up_times=True)
    assert cause in launching.advise(launch.output)["answers"][0]["inversion"]["text"]


def test_a_bound_that_is_beaten_gets_a_cause_and_a_search_that_runs(advise, tmp_path):
    library = launching.measure(["--experiment", "rma", "--set", "sizes=8"], tmp_path / "b.csv")
    columns = DATATYPE | {"mpi_library": library[0]["mpi_library"]}
    rows = made_up.point(96, {"datatype": 1, "manual": 2, "contiguous": 0.5}, **columns)
    assert "slow path" not in advise(rows)[0]
    rows += made_up.point(96 << 10, {"datatype": 10, "manual": 20, "contiguous": 15}, **columns)
    text, advice = advise(rows)
    assert "a slow path at 96 KiB: datatype is 1.5× faster (±1%) than contiguous" in text
    assert "single-copy" in text

    command = advice["answers"][0]["inversion"]["command"]
    assert "--set buffers=reused --set exchange=ping_pong" in command  # as these rows mean
    command = command.replace("mpirun -np 2", shlex.join(launching.launcher()))
    words = [launching.MPIBENCH, *shlex.split(command)[1:], "--results", "r"]
    options = {"env": launching.environment(), "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, cwd=tmp_path, **options) as search:
        assert any("which settings are in use" in line for line in search.stderr)
        search.terminate()
    (row,) = launching.read_rows(min(tmp_path.glob("r/benchmarks/baseline/*.csv")))
    assert (row["method"], row["bytes"]) == ("contiguous", "98304")


def test_a_name_stands_for_the_keys_that_its_series_share(advise):
    def rows(name, stride):
        columns = {"benchmark": name, "params": f"layout.kind=vector;layout.stride={stride}"}
        return made_up.point(64, {"datatype": 1, "manual": 2}, **DATATYPE | columns)

    advice = advise(rows("face", 2) + rows("faces", 2) + rows("faces", 4) + rows("datatype", 2))[1]
    assert [answer["title"] for answer in advice["answers"]] == [
        "face (2 ranks)",
        "faces (layout.stride=2, 2 ranks)",
        "faces (layout.stride=4, 2 ranks)",
        "datatype (layout.kind=vector, layout.stride=2, 2 ranks)",
    ]


def test_the_rows_of_a_matrix_are_scattered(launch):
    done = launch(
        """[[benchmark]]
        experiment = "scatter"
        max_time = "1us"
        counts = [3, 2]
        layout = { kind = "resized", extent = 8, of = { kind = "vector", count = 3, stride = 5 } }
        """,
        fault="call=MPI_Recv action=corrupt offset=47",
    )
    assert {row["bytes"] for row in done.rows} == {str((72 + 48) // 2)}
    notes = {row["method"]: row["note"] for row in done.rows}
    assert notes["scatterv"] == notes["pack_scatterv"] == ""
    assert "byte 47 of 48 from rank 0 is wrong" in notes["send_loop"]
