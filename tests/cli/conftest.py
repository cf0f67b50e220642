import os

import launching
import pytest
from programs import compiled


def pytest_runtest_setup(item):
    crowded = item.get_closest_marker("many") and len(os.sched_getaffinity(0)) < 16
    if crowded and not launching.is_open_mpi():
        pytest.skip("needs more ranks than cores, and this MPI's ranks spin instead of yielding")


@pytest.fixture
def mpibench(tmp_path):
    """Runs a command without a launcher, in an empty folder."""
    return lambda *arguments: launching.run([launching.MPIBENCH, *arguments], cwd=tmp_path)


@pytest.fixture
def launch(tmp_path):
    """Runs a scenario, given as text, under the launcher. The result has the CSV as `rows`.

    With `made_up_times`, each call takes exactly as long as `fault` delays it.
    """

    def run(scenario, *arguments, ranks=2, fault="", env=None, made_up_times=False):
        (tmp_path / "test.toml").write_text(scenario, encoding="utf-8", newline="")
        flags = ["--scenario", "test.toml", "--output", "out.csv", *arguments]
        # Or Open MPI sleeps for two seconds after each launch that fails.
        env = {"OMPI_MCA_odls_base_sigkill_timeout": "0", **(env or {})}
        env |= {"MPIBENCH_COUNTING_CLOCK": "1"} if made_up_times else {}
        done = launching.run(launching.command(flags, ranks, fault), env, tmp_path)
        output = tmp_path / "out.csv"
        done.rows = launching.read_rows(output) if output.exists() else None
        return done

    run.output = tmp_path / "out.csv"
    return run


@pytest.fixture(scope="session")
def timed(tmp_path_factory):
    """The program of tests/record/timed.c."""
    return compiled(tmp_path_factory.mktemp("timed"), "mpicc", "timed.c")


@pytest.fixture
def imported(mpibench, tmp_path):
    """Imports texts as the files of one system. The result has the CSV as `rows`."""

    def run(*texts, flags=("--ranks", 2, "--nodes", 1), system="bid"):
        names = [f"{system}-{number}.out" for number in range(len(texts))]
        for name, text in zip(names, texts, strict=True):
            (tmp_path / name).write_text(text, newline="")
        output = tmp_path / f"{system}.csv"
        done = mpibench("import", *names, "--system", system, "--force", "-o", output, *flags)
        done.rows = launching.read_rows(output) if done.returncode in (0, 5) else None
        return done

    return run
