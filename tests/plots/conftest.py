from dataclasses import dataclass

import launching
import made_up
import pytest

from mpibench_plot.cli import main
from mpibench_plot.driver import Driver
from mpibench_plot.results.reader import read_results
from mpibench_plot.study import Study


@dataclass
class Outcome:
    code: int
    files: list[str]
    errors: list[str]


@pytest.fixture(scope="session")
def driver():
    if not launching.MPIBENCH.exists():
        pytest.skip(f"{launching.MPIBENCH} is not built")
    return str(launching.MPIBENCH)


@pytest.fixture
def plot(tmp_path, monkeypatch, capsys):
    """Runs mpibench-plot in an empty folder, where it finds no driver unless given one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MPIBENCH", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    def run(*words):
        code = main([str(word) for word in words])
        output = capsys.readouterr()
        return Outcome(code, output.out.splitlines(), output.err.splitlines())

    return run


@pytest.fixture
def study(tmp_path):
    """Takes rows through a file, and through the driver if one is given."""

    def make(rows, driver=None):
        file = made_up.write(tmp_path / "study.csv", rows)
        return Study.of(read_results([file], driver and Driver(driver, pytest.fail)))

    return make
