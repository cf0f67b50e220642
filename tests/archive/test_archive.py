"""What the archive holds and needs, and how it chooses its MPI. scripts/test-archive runs these."""

import json
import os
import re
import shutil
import subprocess
import sys

import launching
import pytest
from programs import BRIEFLY, SOURCES

TREE = launching.MPIBENCH.parents[1]
CONDA = launching.ROOT / ".conda"
LAUNCHERS = {
    "Open MPI 4": "/usr/bin/mpirun.openmpi",
    "Open MPI 5": CONDA / "openmpi5/bin/mpirun",
    "MPICH 4": "/usr/bin/mpirun.mpich",
    "Intel(R) MPI": CONDA / "intel/bin/mpiexec",
}
STORED = launching.ROOT / "tests/compatibility/511ce6c"


def launch(library, folder, *words, env=None):
    env = {"OMPI_MCA_btl": "self," + ("sm" if "5" in library else "vader"), **(env or {})}
    return launching.run([LAUNCHERS[library], "-np", 2, *words], env, folder, timeout=60)


def library_in(done, folder):
    assert done.returncode == 0, done.stderr
    rows = launching.read_rows(folder / "a.csv")
    assert {(row["status"], row["world_ranks"]) for row in rows} == {("ok", "2")}
    return rows[0]["mpi_library"]


def refusal(done):
    (message,) = re.findall("mpibench: error: (.*)", done.stderr.replace("\n  ", " "))
    assert done.returncode == 2
    return message


def shared_library(path, code):
    words = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", path]
    subprocess.run(words, input=code, text=True, check=True)


def test_it_needs_only_the_c_library_of_rhel_8():
    files = [launching.MPIBENCH, *TREE.glob("lib/**/*.so")]
    assert len(files) == 7
    for file in files:
        text = subprocess.check_output(["objdump", "-p", file], text=True)
        for name in re.findall(r"NEEDED +(\S+)", text):
            assert re.match(r"(lib(c|dl|m|pthread|rt)|ld-linux-x86-64)\.so|mpi@", name), file
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", text))) <= 28
        assert not re.search("R(UN)?PATH", text)
        assert bytes(launching.ROOT) not in file.read_bytes()


def test_it_has_the_licence_of_all_that_is_linked():
    folder = TREE / "share/doc/mpibench/licences"
    names = "benchmark cli11 fmtlib gcc highway hwloc libboost-headers mpich nlohmann_json openmpi"
    assert {file.relative_to(folder).parts[0] for file in folder.rglob("*") if file.is_file()} == {
        *names.split(),
        "tomlplusplus",
    }


@pytest.mark.parametrize("library", LAUNCHERS)
def test_it_runs_on_the_library_of_its_launcher_and_not_on_that_of_path(library, tmp_path):
    (tmp_path / "link").symlink_to(launching.MPIBENCH)
    done = launch(library, tmp_path, "sh", "-c", '"$@"; exit', "-", "./link", *BRIEFLY)
    assert library_in(done, tmp_path).startswith(library)
    file = json.loads((tmp_path / "a.json").read_text())["mpi_file"]
    assert file.startswith(str(LAUNCHERS[library]).split("bin/")[0] + "lib")


def test_without_a_launcher_that_it_knows_the_module_decides():
    def version(**env):
        return launching.run([launching.MPIBENCH, "--version"], env).stdout

    path = f"{CONDA}/openmpi5/bin:{os.environ['PATH']}"
    assert "Open MPI 5" in version(PATH=path)
    assert "Intel" in version(LD_LIBRARY_PATH=f"{CONDA}/intel/lib")
    assert "without MPI: the launcher" in version(PATH=path, LD_LIBRARY_PATH=f"{CONDA}/intel/lib")


def test_a_launcher_without_a_library_does_not_get_the_systems(tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("mpiexec.hydra", "hydra_pmi_proxy"):
        shutil.copy(f"/usr/bin/{name}", tmp_path / "bin")
    words = [tmp_path / "bin/mpiexec.hydra", "-np", 2, launching.MPIBENCH, *BRIEFLY]
    assert f"no MPI library beside {tmp_path}/bin/" in refusal(launching.run(words, cwd=tmp_path))


@pytest.mark.parametrize("library", LAUNCHERS)
@pytest.mark.parametrize("rank", [0, 1])
def test_a_node_without_the_library_ends_the_job(library, rank, tmp_path):
    lacking = "export MPIBENCH_MPI=none"
    script = f'[ $PMI_RANK$OMPI_COMM_WORLD_RANK != {rank} ] || {lacking}; exec "$@"'
    done = launch(library, tmp_path, "sh", "-c", script, "-", launching.MPIBENCH, *BRIEFLY)
    assert "none is no file" in refusal(done)


def test_a_program_on_intels_copies_of_its_library_is_timed(tmp_path):
    env = {"I_MPI_ROOT": str(CONDA / "intel"), "MPIBENCH_MPI": str(CONDA / "intel/lib/libmpi.so")}
    words = [CONDA / "intel/bin/mpicc", SOURCES / "timed.c", "-pthread", "-o", tmp_path / "app"]
    launching.run(words, env).check_returncode()
    timing = ["time", "-o", "a.csv", "--", "./app", "work", 1]
    done = launch("Intel(R) MPI", tmp_path, launching.MPIBENCH, *timing, env=env)
    assert library_in(done, tmp_path).startswith("Intel")


def test_two_libraries_are_refused_until_one_is_named(tmp_path):
    env = {"LD_LIBRARY_PATH": f"{CONDA}/intel/lib"}
    message = refusal(launch("MPICH 4", tmp_path, launching.MPIBENCH, *BRIEFLY, env=env))
    own = re.search(
        r"belongs to (\S+libmpich.so.12), but LD_LIBRARY_PATH leads to \S+intel", message
    )
    done = launch(
        "MPICH 4", tmp_path, launching.MPIBENCH, *BRIEFLY, env=env | {"MPIBENCH_MPI": own[1]}
    )
    assert library_in(done, tmp_path).startswith("MPICH")


def test_a_wrong_launcher_is_named(tmp_path):
    env = {"MPIBENCH_MPI": "/usr/lib/x86_64-linux-gnu/libmpi.so.40"}
    done = launch("MPICH 4", tmp_path, launching.MPIBENCH, *BRIEFLY, env=env)
    assert "use the launcher that belongs to Open MPI 4" in done.stderr
    assert done.returncode == 2
    assert not (tmp_path / "a.csv").exists()


DESCRIBED = """#include <string.h>
int PMPI_Get_library_version(char* text, int* length) {{ strcpy(text, "{}"); return 0; }}
"""


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (DESCRIBED.format("Other MPI 2.1"), "(Other MPI 2.1) is neither Open MPI 3 to 5 nor"),
        (DESCRIBED.format("Open MPI v6.0.0, package"), "(Open MPI v6.0.0) is neither"),
        (DESCRIBED.format("MPICH 3.0") + "int MPIR_Dup_fn;", "undefined symbol: "),
        ("int nothing;", "(no MPI-3 library) is neither"),
    ],
)
def test_an_unknown_mpi_is_named_and_results_can_still_be_read(code, cause, tmp_path):
    shared_library(tmp_path / "libmpi.so", code)
    env = {"LD_LIBRARY_PATH": str(tmp_path)}
    message = refusal(launching.run([launching.MPIBENCH, *BRIEFLY], env, tmp_path))
    assert cause in message
    assert str(tmp_path / "libmpi.so") in message
    assert (
        launching.run([launching.MPIBENCH, "advise", STORED / "results.csv"], env).returncode == 0
    )


def test_ranks_on_different_versions_are_refused(tmp_path):
    shared_library(tmp_path / "newer.so", DESCRIBED.format("MPICH Version: 4.9"))
    own = [launching.MPIBENCH, *BRIEFLY]
    other = [":", "-np", 1, "env", f"LD_PRELOAD={tmp_path}/newer.so", *own]
    done = launching.run([LAUNCHERS["MPICH 4"], "-np", 1, *own, *other], cwd=tmp_path)
    assert re.match(r"rank 0 runs on MPICH 4\.0.*rank 1 on \S+ runs on MPICH 4\.9", refusal(done))


@pytest.fixture(scope="module")
def on_rhel_8(tmp_path_factory):
    """Runs a command among nothing but glibc 2.28, the archive, and a folder of its own."""
    if launching.run(["unshare", "--mount", "true"]).returncode != 0:
        pytest.skip("needs the privilege to make mount namespaces")
    root = tmp_path_factory.mktemp("rhel8")
    (glibc,) = CONDA.glob("archive/*/sysroot/lib64")
    shutil.copytree(glibc, root / "lib64", symlinks=True)
    shutil.copytree(TREE, root / "archive")
    shutil.copytree(STORED, root / "stored")
    (root / "tmp").mkdir()

    def run(*words, mounts=(), env=None):
        script = (
            'root=$0; while [ "$1" != -- ]; do mkdir -p "$root$1"; mount --rbind "$1" "$root$1"'
        )
        script += '; shift; done; shift; exec chroot "$root" "$@"'
        mounted = ["/proc", "/dev", "/sys", *mounts]
        return launching.run(
            ["unshare", "--mount", "sh", "-c", script, root, *mounted, "--", *words], env
        )

    run.root = root
    return run


@pytest.mark.parametrize(
    "words",
    [
        "advise stored/results.csv",
        "advise stored/app.csv --profile stored/app.profile.json",
        "table stored/results.csv",
        "compare stored/race/shm stored/race/tcp",
        "race --results stored/race",
        "history stored/race/shm",
        "score --spec stored/spec.toml stored/results.csv",
        "list halo",
        "show fields/packed",
        "show --scenario stored/app.toml",
        "--scenario procurement --dry-run",
    ],
)
def test_without_any_mpi_it_reads_as_with_one(on_rhel_8, words):
    bare = on_rhel_8("/archive/bin/mpibench", *words.split())
    usual = launching.run([launching.MPIBENCH, *words.split()], cwd=on_rhel_8.root)
    assert (bare.returncode, bare.stdout) == (usual.returncode, usual.stdout), bare.stderr
    assert bare.stdout


def test_without_any_mpi_it_exports_as_with_one(on_rhel_8):
    words = ["export", "stored/results.csv"]
    bare = json.loads(on_rhel_8("/archive/bin/mpibench", *words).stdout)
    usual = json.loads(launching.run([launching.MPIBENCH, *words], cwd=on_rhel_8.root).stdout)
    assert bare["benchmarks"] == usual["benchmarks"] != []  # the rest has the date and the load


@pytest.mark.parametrize(
    "words",
    [
        "--scenario quick",
        "record -- app",
        "time -- app",
        "tune --launcher mpirun",
        "kernels",
        "settings",
    ],
)
def test_without_any_mpi_it_says_what_to_do(on_rhel_8, words):
    message = refusal(on_rhel_8("/archive/bin/mpibench", *words.split()))
    assert re.fullmatch("found no MPI library.*load your MPI's module.*MPIBENCH_MPI.*", message)


def test_it_measures_records_and_times_on_the_c_library_of_rhel_8(on_rhel_8):
    env = {"OMPI_MCA_btl": "self,sm", "PMIX_MCA_gds": "hash"}  # the other fails in a chroot

    def run(*words):
        words = [LAUNCHERS["Open MPI 5"], "-np", 2, "/archive/bin/mpibench", *words]
        return on_rhel_8(*words, mounts=[CONDA / "openmpi5"], env=env)

    for command in ("record", "time"):
        done = run(command, "--", "/archive/bin/mpibench", *BRIEFLY, "--force")
        assert library_in(done, on_rhel_8.root).startswith("Open MPI 5")
    assert 'experiment = "fields"' in (on_rhel_8.root / "recorded.toml").read_text()
    (timed,) = on_rhel_8.root.glob("results/*.csv")
    assert launching.read_rows(timed)[0]["status"] == "ok"


def test_its_wheel_draws_the_report_without_any_mpi(tmp_path):
    (wheel,) = TREE.glob("share/mpibench/*.whl")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path, wheel]
    launching.run(pip).check_returncode()
    env = {"PYTHONPATH": str(tmp_path), "MPIBENCH": str(launching.MPIBENCH), "MPIBENCH_MPI": "none"}
    words = [tmp_path / "bin/mpibench-plot", "report", STORED / "results.csv", "-o", "report.html"]
    done = launching.run(words, env, tmp_path)
    assert done.returncode == 0, done.stderr
    assert "multi_send" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(("library", "seen"), [("Open MPI 4", "False"), ("Open MPI 5", "True")])
def test_a_recorded_program_sees_only_the_calls_that_its_library_has(library, seen, tmp_path):
    code = "import ctypes; print(hasattr(ctypes.CDLL(None), 'MPI_Bcast_init'))"
    done = launch(library, tmp_path, launching.MPIBENCH, "record", "--", sys.executable, "-c", code)
    assert re.findall("True|False", done.stdout) == [seen, seen]


def test_python_is_recorded_through_a_script(tmp_path):
    script = f"/usr/bin/python3 {SOURCES}/pickles.py; true"
    done = launch("Open MPI 4", tmp_path, launching.MPIBENCH, "record", "--", "sh", "-c", script)
    assert "pickles.py" in (tmp_path / "recorded.toml").read_text(), done.stderr


def test_a_program_that_is_linked_to_another_library_keeps_it(tmp_path):
    """Open MPI 4 and 5 have the same file name, so one could take the other's place in silence."""
    words = [CONDA / "openmpi5/bin/mpicc", SOURCES / "timed.c", "-pthread", "-o", tmp_path / "app"]
    launching.run(words, {"OMPI_CC": "cc"}).check_returncode()
    for program in (["./app"], ["sh", "-c", "./app"]):
        done = launch("Open MPI 4", tmp_path, launching.MPIBENCH, "record", "--", *program)
        assert "uses another MPI" in done.stderr
        assert not (tmp_path / "recorded.toml").exists()


def test_tune_plans_for_the_library_of_its_launcher(tmp_path):
    flags = ["--experiment", "latency", "--set", "sizes=8", "--budget", "5s", "--format", "json"]

    def tune(launcher):
        words = [launching.MPIBENCH, "tune", "--launcher", f"{launcher} -np 2 --bind-to core"]
        return launching.run([*words, *flags], cwd=tmp_path)

    script = tmp_path / "launch"
    script.write_text(f'#!/bin/sh\nexec {LAUNCHERS["MPICH 4"]} "$@"\n')
    script.chmod(0o755)
    assert re.search("run on MPICH 4.*planned for Open MPI", refusal(tune(script)))
    assert json.loads(tune(LAUNCHERS["MPICH 4"]).stdout)["mpi_library"].startswith("MPICH 4")
