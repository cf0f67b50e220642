"""Builds and records the programs of tests/record, and looks for processes that a test has left."""

import json
import shutil
import subprocess
from pathlib import Path

import launching
import pytest
import tomli

SOURCES = launching.ROOT / "tests/record"
BRIEFLY = ["--scenario", "quick", "--set", "sizes=64,4KiB", "--set", "max_time=1ms", "-o", "a.csv"]


def compiled(folder, wrapper, source, *flags):
    """With the compiler wrapper that lies beside the launcher."""
    launcher = Path(shutil.which(launching.MPIEXEC))
    compiler = launcher.with_name(wrapper + launcher.suffix)
    if not compiler.exists():
        pytest.skip(f"needs {compiler.name}")
    program = folder / "app"
    words = [compiler, "-g", "-pthread", *flags, SOURCES / source, "-o", program]
    subprocess.run(words, check=True, cwd=folder, capture_output=True)
    return program


def record(folder, *command, ranks=2, flags=("--output", "app.toml")):
    launcher = launching.launcher(ranks) if ranks else []
    done = launching.run(
        [*launcher, launching.MPIBENCH, "record", *flags, "--", *command], cwd=folder, timeout=60
    )
    if (folder / "app.profile.json").exists():
        done.profile = json.loads((folder / "app.profile.json").read_text())
        done.counts = {own["call"]: own["count"] for own in done.profile["calls"]}
    if (folder / "app.toml").is_file():
        done.scenario = tomli.loads((folder / "app.toml").read_text())
    done.folder = folder
    return done


def benchmarks_at(done, function):
    return [
        own for own in done.scenario["benchmark"] if own["name"].split(" (")[0].endswith(function)
    ]


def left_in(folder):
    """The processes that have the folder in their command line."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] * (str(folder).encode() in path.read_bytes())
        except OSError:
            continue
    return found
