"""GPU buffers, against the simulated driver of tests/cuda."""

import hashlib
import json
import re
import shlex
import shutil
from collections import Counter

import launching
import pytest

DRIVER = {"LD_LIBRARY_PATH": str(launching.BUILD / "tests/cuda")}
AWARE = DRIVER | {"MPIBENCH_CUDA_AWARE": "1"}
EVERY_METHOD = (launching.ROOT / "studies/gpu.toml").read_text()
STAGING = {"staged", "copy_2d", "kernel_pinned", "kernel_staged", "kernel_pinned_overlap"}
# With made-up times, or a sample would have thousands of iterations that seem to take no time.
QUICK_CALLS = "call=MPI_Waitall,MPI_Alltoallv,MPI_Recv action=delay us=300"
KERNELS = launching.ROOT / "lib/device/kernels"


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


def has_run(row):
    """The simulated kernels are slow, and on a slow machine they are cut short once validated."""
    return row["status"] == "ok" or ("kernel" in row["method"] and "cut short" in row["note"])


def record_of(launch):
    return json.loads(launch.output.with_suffix(".json").read_text())


def tool(name):
    path = shutil.which(name) or shutil.which(f"/usr/local/cuda/bin/{name}")
    return path or pytest.skip("no CUDA toolkit")


def test_every_method_validates_with_a_cuda_aware_mpi_on_two_ranks(launch):
    if "Intel" in launching.launcher_version():
        pytest.skip("Intel MPI can't start on the simulated driver")
    done = launch(EVERY_METHOD, "--cuda-aware", "yes", fault="none", env=AWARE)
    assert done.returncode == 0, done.stderr
    assert "leaked" not in done.stderr
    for row in done.rows:
        assert has_run(row) or any(
            words in row["note"]
            for words in (
                "no form with",
                "take turns",
                "MPICH",
                "no persistent",
                "crashes Open MPI",
            )
        ), row
    valid = {(row["experiment"], row["method"]) for row in done.rows if row["status"] == "ok"}
    assert Counter(name for name, method in valid if "kernel" in method) == {
        "datatype": 3,
        "halo": 6,
        "transpose": 3,
    }
    assert {row["device"] for row in done.rows} == {"Simulated GPU, CUDA 12.4"}


def test_without_a_cuda_aware_mpi_only_staging_runs_and_nothing_crashes(launch):
    done = launch(EVERY_METHOD, env=DRIVER)
    assert done.returncode == 0, done.stderr
    for row in (row for row in done.rows if re.search("device|managed", row["params"])):
        assert has_run(row) == (row["method"] in STAGING), row
        assert has_run(row) or "device pointers; " in row["note"]
    assert record_of(launch)["device_path"] == "no device pointers"


def test_the_host_faults_on_a_device_address(launch):
    env = AWARE | {"MPIBENCH_ONLY_SAYS_SO": "1"}
    done = launch(scenario(keys='methods = "send"'), fault="none", env=env)
    assert done.returncode != 0
    assert "method send" in done.stderr
    assert not done.rows


def test_the_flag_is_not_obeyed_where_a_crash_is_certain(launch):
    if not launching.is_open_mpi():
        return  # only there is it certain
    text = scenario(keys='methods = "send"').replace('"device"', '["device", "managed"]')
    device, managed = launch(text, "--cuda-aware", "yes", env=DRIVER).rows
    assert (device["status"], managed["status"]) == ("skipped", "ok")
    assert "--cuda-aware" not in device["note"]


def test_the_librarys_path_is_recorded_and_its_hook_is_called(launch, tmp_path):
    env = AWARE | {"MPIBENCH_LEDGER": str(tmp_path / "ledger")}
    done = launch(scenario(keys='methods = ["send", "staged"]'), fault="none", env=env)
    assert re.search(r"^cuMemFree [1-9]", (tmp_path / "ledger.0").read_text(), re.MULTILINE)
    assert "leaked" not in done.stderr
    # The tests give Open MPI a list of transports.
    lacks_ipc = launching.is_open_mpi()
    assert record_of(launch)["device_path"] == ("ob1 without smcuda" if lacks_ipc else "")
    assert ["no_cuda_ipc" in row["warnings"] for row in done.rows] == [lacks_ipc, False]
    # Without GPU support, the hook would crash.
    assert launch(scenario(), "--force", fault="none", env=DRIVER).returncode == 0


def through_shell(tmp_path, script, *flags, env=DRIVER):
    """A launch in which each rank first runs that script, with its rank in $r."""
    (tmp_path / "a.toml").write_text(scenario(keys='methods = "staged"'))
    script = f'r=${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}; {script}; exec "$@"'
    words = [launching.MPIBENCH, "--scenario", "a.toml", "--force", "-o", "a.csv", *flags]
    env = env | {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
    return launching.run([*launching.launcher(), "sh", "-c", script, "-", *words], env, tmp_path)


def test_a_rank_that_cannot_read_the_scenario_needs_a_flag(tmp_path):
    done = through_shell(tmp_path, "test $r = 0 || cd /")
    assert (done.returncode, done.stderr.count("pass --device by-rank")) == (2, 1)
    assert through_shell(tmp_path, "test $r = 0 || cd /", "--device", "by-rank").returncode == 0


def test_ranks_that_would_all_take_the_first_device_need_a_flag(tmp_path):
    stale = "export OMPI_COMM_WORLD_LOCAL_RANK=0"
    done = through_shell(tmp_path, stale)
    assert (done.returncode, done.stderr.count("--device N")) == (2, 1)
    assert through_shell(tmp_path, stale + '; set -- "$@" --device $((1 - r))').returncode == 0
    ranks = json.loads((tmp_path / "a.json").read_text())["ranks"]
    assert [rank["device"][5:7] for rank in ranks] == ["01", "00"]
    assert "this rank sees 2 devices" in through_shell(tmp_path, ":", "--device", "2").stderr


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


def test_a_kernel_that_is_not_awaited_is_wrong_data(launch):
    text = "".join(scenario(name) for name in ("datatype", "halo", "transpose"))
    done = launch(text, fault="none", env=AWARE | {"SIMULATED_FAULT": "lost_kernel_sync"})
    for row in done.rows:
        assert row["status"] == ("invalid" if "kernel" in row["method"] else "ok"), row


def test_a_driver_that_cannot_compile_skips_only_the_kernels(launch):
    done = launch(scenario("halo"), fault="none", env=AWARE | {"SIMULATED_FAULT": "no_compiler"})
    for row in done.rows:
        assert ("PTX compiler" in row["note"]) == ("kernel" in row["method"]), row
        assert (row["status"] == "ok") != ("kernel" in row["method"]), row


def test_slow_methods_are_cut_short_with_a_bound_that_is_no_time(launch, mpibench):
    def benchmark(experiment, sizes, slow):
        return scenario(experiment, sizes=sizes, keys=f'methods = ["{slow}", "kernel_staged"]')

    text = (
        benchmark("datatype", [96, 96_000], "datatype")
        + benchmark("datatype", 96_000, "mpi_pack").replace("memory", 'name = "packs"\nmemory')
        + benchmark("transpose", 32_768, "alltoallw")
    )
    fault = "call=MPI_Send,MPI_Sendrecv,MPI_Pack,MPI_Alltoallw action=delay us=30000"
    done = launch(text, fault=f"{fault}; {QUICK_CALLS}", env=AWARE, made_up_times=True)
    assert done.returncode == 0, done.stderr
    for row in done.rows[::2]:
        assert (row["status"], row["median_us"], row["verdict"]) == ("skipped", "", ""), row
        assert 10_000 < float(row["figures"].removeprefix("at_least_us=")) <= 30_000
    assert {row["verdict"] for row in done.rows[1::2]} == {"best"}
    assert re.search(r">15\d\d\d", done.stdout)
    answers = json.loads(mpibench("advise", "--format", "json", "out.csv").stdout)["answers"]
    assert sorted(name for answer in answers for name in answer["cut_short"]) == [
        "alltoallw",
        "datatype",
        "mpi_pack",
    ]
    for answer in answers:
        assert [each["method"] for each in answer["ranges"]] == ["kernel_staged"]
        assert re.search(r"cut short: \w+; at least \d+× slower", answer["cautions"][0])


def test_a_method_whose_part_is_too_slow_never_runs_whole(launch):
    text = scenario("datatype", sizes=96_000, keys='methods = ["datatype", "kernel_staged"]')
    # Only the whole operation of `datatype` makes the first of these calls.
    fault = "call=MPI_Sendrecv action=crash; call=MPI_Send action=delay us=30000"
    done = launch(text, fault=f"{fault}; {QUICK_CALLS}", env=AWARE, made_up_times=True)
    assert [row["status"] for row in done.rows] == ["skipped", "ok"], done.stderr


def test_a_method_without_rivals_is_cut_short_only_after_seconds(launch):
    text = scenario("halo", sizes=200_000, keys='methods = "subarray"')
    text += scenario("datatype", sizes=96_000, keys='methods = "datatype"')
    # A whole face has over 20,000 bytes.
    fault = "call=MPI_Isend min_bytes=20000 action=crash; call=MPI_Waitall action=delay us=5100000"
    fault += "; call=MPI_Send,MPI_Sendrecv action=delay us=30000"
    done = launch(text, fault=fault, env=AWARE, made_up_times=True)
    assert [row["status"] for row in done.rows] == ["skipped", "ok"], done.stderr
    assert "takes at least 2.55 s" in done.rows[0]["note"]


def test_only_memories_that_end_on_the_device_are_ranked_together(launch, mpibench):
    text = scenario(keys='methods = "send"').replace('"device"', '["pinned", "device", "managed"]')
    launch(text, fault=QUICK_CALLS, env=AWARE, made_up_times=True)
    (sweep,) = json.loads(mpibench("advise", "--format", "json", "out.csv").stdout)["sweeps"]
    assert (sweep["values"], sweep["other_jobs"]) == (["device", "managed"], ["pinned"])
    assert "pinned" not in str(sweep["best"])
    assert "as a different job: memory=pinned" in mpibench("advise", "out.csv").stdout


def test_the_ptx_is_that_of_the_source():
    source = b"".join((KERNELS / name).read_bytes() for name in ("arguments.hpp", "kernels.cu"))
    stamp = (KERNELS / "kernels.ptx").read_text().splitlines()[1]
    assert stamp == f"// {hashlib.sha256(source).hexdigest()}", "run scripts/make-ptx"


def test_the_ptx_assembles_with_wide_accesses_and_no_division(tmp_path):
    ptx = (KERNELS / "kernels.ptx").read_text()
    assert not re.search(r"\b(div|rem)\.|\.local\b|\b(ld|st)\.(?!global|shared|param)", ptx)
    for kernel in ("copy_boxes", "copy_runs", "turn_16"):
        assert ptx.split(f".entry {kernel}(")[1].split(".entry")[0].count("st.global.v2.u64") == 4
    words = [tool("ptxas"), "-v", "-arch=sm_75", KERNELS / "kernels.ptx", "-o", tmp_path / "a"]
    done = launching.run(words)
    assert done.returncode == 0, done.stderr
    assert set(re.findall(r"(\d+) bytes (?:stack|spill)", done.stderr)) == {"0"}


def test_show_prints_kernels_that_compile(mpibench, tmp_path):
    kernels = {
        "datatype": ["copy_boxes", "copy_runs"],
        "halo": ["copy_boxes", "sweep_8"],
        "transpose": ["copy_boxes", "turn_8"],
    }
    program = ""
    for experiment, names in kernels.items():
        text = mpibench("show", f"{experiment}/kernel").stdout.partition("in CUDA:")[2]
        assert re.findall(r"__global__ void (\w+)", text) == names
        program += f"namespace {experiment} {{{text}}}\n".replace('extern "C"', "")
    (tmp_path / "a.cu").write_text(program)
    done = launching.run([tool("nvcc"), "-std=c++17", "-ptx", "a.cu"], cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_a_pitch_that_the_device_refuses_skips_one_method(launch):
    done = launch(
        scenario("datatype"), fault="none", env=AWARE | {"SIMULATED_FAULT": "aligned_pitches"}
    )
    assert [name for name, status in statuses(done).items() if status != "ok"] == ["copy_2d_device"]


def test_managed_memory_goes_back_to_the_device_in_every_iteration(launch):
    done = launch(scenario(memory="managed-host", keys='methods = "send"'), fault="none", env=AWARE)
    (row,) = done.rows
    prefetches = int(done.stderr.partition("simulated: ")[2].split()[0])
    assert prefetches > int(row["rounds"]) * int(row["iterations"])


@pytest.mark.parametrize(("visible", "buses"), [("1,0", ["01", "00"]), ("1", ["01", "01"])])
def test_ranks_take_the_visible_devices_in_turn_and_sharing_is_a_warning(launch, visible, buses):
    done = launch(
        scenario(keys='methods = "staged"'), env=DRIVER | {"CUDA_VISIBLE_DEVICES": visible}
    )
    record = record_of(launch)
    assert [rank["device"][5:7] for rank in record["ranks"]] == buses
    assert (record["device"], record["device_driver"]) == ("Simulated GPU", "CUDA 12.4")
    assert ("shared_device" in done.rows[0]["warnings"]) == (visible == "1")


@pytest.mark.slow
def test_the_check_for_a_real_gpu_runs_from_a_bundle(tmp_path):
    """With stand-ins for OSU, the sanitizer and CUDA's runtime. Speeds mean nothing here."""
    script = launching.ROOT / "scripts/check-gpu"
    env = {"MPIBENCH_BUILD": str(launching.BUILD)}
    done = launching.run([script, "--bundle", "made"], env, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    bundle = (tmp_path / "made").rename(tmp_path / "carried")
    stand_ins = {
        "osu_latency": "echo 8 1000",
        "osu_bw": "echo 8 0.5",
        "sanitizer": 'until test "$1" = 9; do shift; done; shift; exec "$@"',
    }
    for name, line in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o755)
    source = launching.ROOT / "studies/programs/halo_cuda.cu"
    runtime = f"-I{launching.ROOT}/tests/cuda/runtime"
    wrapper = (launching.BUILD / "CMakeCache.txt").read_text().split("MPI_CXX_COMPILER:")[1]
    words = [wrapper.split("=")[1].split()[0], "-std=c++17", runtime, "-x", "c++", source]
    launching.run([*words, "-o", tmp_path / "halo"]).check_returncode()

    launcher = shlex.join(launching.command([], fault="none")[:-1]).replace("-np 2", "-np {}")
    flags = ["--small", "--launches", 1, "--launcher", launcher, "--osu", tmp_path]
    flags += ["--sanitizer", tmp_path / "sanitizer", "--halo-program", tmp_path / "halo"]
    env = AWARE | {"MPIBENCH_BUILD": str(bundle / "build")}
    done = launching.run([bundle / "scripts/check-gpu", *flags], env, tmp_path)
    assert done.returncode == 1, done.stdout + done.stderr
    assert re.search(r" 0 not measured, \d+ missed, 0 wrong$", done.stdout), done.stdout
    assert "missed: osu_bw, 8 B" in done.stdout
    assert done.stdout.count("rows validate") == 3


def test_a_method_from_outside_gets_the_stream(tmp_path):
    flags = ["--experiment", "latency", "--set", "memory=device", "--set", "methods=streamed"]
    words = launching.command([*flags, "--set", "sizes=64", "-o", "a.csv"], fault="none")
    words[words.index(str(launching.MPIBENCH))] = launching.BUILD / "bin/stranger"
    launching.run(words, AWARE, tmp_path)
    assert [row["status"] for row in launching.read_rows(tmp_path / "a.csv")] == ["ok"]
