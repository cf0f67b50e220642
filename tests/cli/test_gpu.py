"""GPU buffers, against the simulated driver of tests/cuda."""

import json
import shlex
import sys

import launching
import pytest

DRIVER = {"LD_LIBRARY_PATH": str(launching.BUILD / "tests/cuda")}
AWARE = DRIVER | {"MPIBENCH_CUDA_AWARE": "1"}
EVERY_METHOD = (launching.ROOT / "studies/gpu.toml").read_text()
STAGING = {"staged", "copy_2d"}


def scenario(experiment="latency", memory="device", sizes=1000, keys=""):
    return f"""[[benchmark]]
        experiment = "{experiment}"
        memory = "{memory}"
        sizes = {sizes}
        max_time = "1us"
        {keys}
        """


def statuses(done):
    return {row["method"]: row["status"] for row in done.rows}


def test_every_method_validates_with_a_cuda_aware_mpi_on_two_ranks(launch):
    done = launch(EVERY_METHOD, "--cuda-aware", "yes", fault="none", env=AWARE)
    assert done.returncode == 0, done.stderr
    assert "leaked" not in done.stderr
    for row in done.rows:
        assert row["status"] == "ok" or any(
            words in row["note"]
            for words in ("no form with", "take turns", "MPICH", "no persistent")
        ), row
    assert {row["device"] for row in done.rows} == {"Simulated GPU, CUDA 12.4"}


def test_without_a_cuda_aware_mpi_only_staging_runs_and_nothing_crashes(launch):
    done = launch(EVERY_METHOD, env=DRIVER)
    assert done.returncode == 0, done.stderr
    for row in (row for row in done.rows if "device" in row["params"]):
        assert (row["status"] == "ok") == (row["method"] in STAGING), row
        assert row["status"] == "ok" or "--cuda-aware yes" in row["note"]


def test_the_host_faults_on_a_device_address(launch):
    done = launch(scenario(keys='methods = "send"'), "--cuda-aware", "yes", env=DRIVER)
    assert done.returncode != 0
    assert "method send" in done.stderr
    assert not done.rows


def test_the_library_is_asked_and_the_flag_overrides_it(launch):
    text = scenario() + scenario("rma")
    done = launch(text, fault="none", env=AWARE)
    assert statuses(done)["send"] == "ok"
    assert (statuses(done)["fence"] == "skipped") == launching.is_open_mpi()
    done = launch(text, "--force", "--cuda-aware", "no", fault="none", env=AWARE)
    assert (statuses(done)["send"], statuses(done)["staged"]) == ("skipped", "ok")


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        (
            {"SIMULATED_DEVICES": "0"},
            "no CUDA device (cuInit failed with CUDA_ERROR_NO_DEVICE); ask",
        ),
        ({"CUDA_VISIBLE_DEVICES": "5"}, "check CUDA_VISIBLE_DEVICES, which is '5'"),
        ({"SIMULATED_MEMORY": "10000"}, "of memory on the device, and --max-memory is 7.81 KiB"),
        ({"SIMULATED_FAULT": "no_prefetch"}, "managed memory can't be kept on this device"),
        ({"LD_LIBRARY_PATH": "."}, "this node has no CUDA driver"),
    ],
)
def test_what_is_lacking_skips_the_rows_and_the_run_goes_on(launch, tmp_path, env, cause):
    (tmp_path / "libcuda.so.1").write_text("hides any real one")
    done = launch(scenario(memory="host-managed") + scenario(memory="host"), env=DRIVER | env)
    assert done.returncode == 0, done.stderr
    for row in done.rows:
        assert (row["status"], cause in row["note"]) == (
            ("skipped", True) if row["params"] else ("ok", False)
        )


@pytest.mark.parametrize(
    ("fault", "experiment", "cause"),
    [
        *(
            ("lost_stream_sync", name, "wrong data")
            for name in ("latency", "bandwidth", "collective", "rma", "datatype", "halo")
        ),
        ("lost_event_sync", "latency", "wrong data"),
        ("overrun", "latency", "bytes after a buffer were written"),
    ],
)
def test_a_copy_that_is_not_awaited_or_too_long_is_wrong_data(launch, fault, experiment, cause):
    done = launch(
        scenario(experiment, keys='methods = "staged"'), env=DRIVER | {"SIMULATED_FAULT": fault}
    )
    assert done.returncode == 3
    assert cause in done.rows[0]["note"]


def test_a_pitch_that_the_device_refuses_skips_one_method(launch):
    done = launch(
        scenario("datatype"), fault="none", env=AWARE | {"SIMULATED_FAULT": "aligned_pitches"}
    )
    assert [name for name, status in statuses(done).items() if status != "ok"] == ["copy_2d_device"]


def test_managed_memory_goes_back_to_the_device_in_every_iteration(launch):
    done = launch(scenario(memory="managed-host", keys='methods = "send"'), env=DRIVER)
    (row,) = done.rows
    prefetches = int(done.stderr.partition("simulated: ")[2].split()[0])
    assert prefetches > int(row["rounds"]) * int(row["iterations"])


@pytest.mark.parametrize(("visible", "buses"), [("1,0", ["01", "00"]), ("1", ["01", "01"])])
def test_ranks_take_the_visible_devices_in_turn_and_sharing_is_a_warning(launch, visible, buses):
    done = launch(
        scenario(keys='methods = "staged"'), env=DRIVER | {"CUDA_VISIBLE_DEVICES": visible}
    )
    record = json.loads(launch.output.with_suffix(".json").read_text())
    assert [rank["device"][5:7] for rank in record["ranks"]] == buses
    assert (record["device"], record["device_driver"]) == ("Simulated GPU", "CUDA 12.4")
    assert ("shared_device" in done.rows[0]["warnings"]) == (visible == "1")


@pytest.mark.slow
def test_the_check_for_a_real_gpu_runs(tmp_path):
    launching.program("copy_legs")
    launcher = shlex.join(launching.command([], fault="none")[:-1])
    words = [sys.executable, launching.ROOT / "studies/gpu.py", "--launches", 1]
    done = launching.run(words, AWARE | {"LAUNCHER": launcher}, tmp_path)
    assert done.returncode in (0, 1), done.stdout + done.stderr  # speed means nothing here
    assert "of its slowest leg" in done.stdout


def test_a_method_from_outside_gets_the_stream(tmp_path):
    flags = ["--experiment", "latency", "--set", "memory=device", "--set", "methods=streamed"]
    words = launching.command([*flags, "--set", "sizes=64", "-o", "a.csv"], fault="none")
    words[words.index(str(launching.MPIBENCH))] = launching.BUILD / "bin/stranger"
    launching.run(words, AWARE, tmp_path)
    assert [row["status"] for row in launching.read_rows(tmp_path / "a.csv")] == ["ok"]
