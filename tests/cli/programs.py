"""Builds the programs of tests/record, and looks for processes that a test has left."""

import shutil
import subprocess
from pathlib import Path

import launching
import pytest

SOURCES = launching.ROOT / "tests/record"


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


def left_in(folder):
    """The processes that have the folder in their command line."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] * (str(folder).encode() in path.read_bytes())
        except OSError:
            continue
    return found
