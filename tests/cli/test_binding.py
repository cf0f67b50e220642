"""Warnings about the binding, on two real CPUs that hwloc is told are something else."""

import launching
import pytest


@pytest.mark.parametrize(
    ("topology", "cpus", "warnings"),
    [
        ("package:1 core:2 pu:1", "$RANK", set()),
        ("package:1 core:1 pu:2", "$RANK", {"oversubscribed"}),
        ("package:1 core:2 pu:1", "0,1", {"unbound"}),
    ],
    ids=["a core each", "sibling hardware threads", "a shared socket"],
)
def test_cores_are_told_from_hardware_threads(tmp_path, topology, cpus, warnings):
    assert warnings_of(tmp_path, topology, cpus) == warnings


def test_a_rank_alone_on_a_whole_socket_is_unbound(tmp_path):
    assert warnings_of(tmp_path, "package:2 core:2 pu:1", "0,1", ranks=1) == {"unbound"}


def warnings_of(folder, topology, cpus, ranks=2):
    script = f"""RANK=${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}
        HWLOC_SYNTHETIC='{topology}' HWLOC_THISSYSTEM=1 exec taskset -c {cpus} "$@" """
    flags = [
        "--experiment",
        "collective",
        "--set",
        "sizes=8",
        "--set",
        "max_time=1ms",
        "-o",
        "a.csv",
    ]
    words = [*launching.launcher(ranks), "sh", "-c", script, "-", launching.MPIBENCH, *flags]
    done = launching.run(words, cwd=folder)
    assert done.returncode == 0, done.stderr
    codes = launching.read_rows(folder / "a.csv")[0]["warnings"].split(";")
    return set(codes) & {"unbound", "oversubscribed"}
