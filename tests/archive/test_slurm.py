"""The archive under a real scheduler, with a rank on each of two nodes."""

import json
import shutil

import hosts
import launching
import pytest
import slurm as private
from programs import compiled

SCRIPT = launching.MPIBENCH.parents[1] / "share/mpibench/examples/launches.sbatch"
SCENARIO = """
    [measure]
    max_time = "5ms"
    [[benchmark]]
    experiment = "latency"
    methods = "send"
    sizes = [8, 64]
    [[benchmark]]
    experiment = "scatter"
    methods = "scatterv"
    sizes = 8"""

# While the file `hang` exists, the second launch never ends its last point.
HANGING = f"""#!/bin/sh
case "$*" in *2/2*) [ -e hang ] && export LD_PRELOAD='{launching.INTERPOSER}' ;; esac
MPIBENCH_FAULT='call=MPI_Scatterv action=hang' exec "$@"
"""


@pytest.fixture(scope="module")
def slurm():
    if reason := hosts.unavailable() or (not shutil.which("slurmd") and "needs Slurm's daemons"):
        pytest.skip(reason)
    with private.started() as made:
        yield made


def points_in(path):
    rows = launching.read_rows(path) if path.exists() else []
    return [(row["experiment"], row["bytes"], row["nodes"], row["status"]) for row in rows]


ALL_POINTS = [
    ("latency", "8", "2", "ok"),
    ("latency", "64", "2", "ok"),
    ("scatter", "8", "2", "ok"),
]


def test_the_batch_script_names_its_job(slurm, tmp_path):
    (tmp_path / "a.toml").write_text(SCENARIO)
    job = slurm.output("sbatch", "--parsable", "--wait", SCRIPT, "bid", "a.toml", 2, cwd=tmp_path)
    for launch in (1, 2):
        path = tmp_path / f"results/bid/{job}-{launch}.csv"
        assert points_in(path) == ALL_POINTS
        manifest = json.loads(path.with_suffix(".json").read_text())
        assert manifest["job"] == {"id": job, "partition": "trial"}
        assert [rank["host"] for rank in manifest["ranks"]] == private.NODES


@pytest.mark.parametrize("how", ["requeued", "cancelled"])
def test_an_interrupted_job_measures_only_what_it_lacks(slurm, tmp_path, how):
    (tmp_path / "a.toml").write_text(SCENARIO)
    (tmp_path / "hang").touch()
    (tmp_path / "hanging").write_text(HANGING)
    (tmp_path / "hanging").chmod(0o755)

    def submit():
        words = ["sbatch", "--parsable", SCRIPT, "bid", "a.toml", 2]
        return slurm.output(*words, cwd=tmp_path, env={"LAUNCHER": "srun ./hanging"})

    def wait_for(condition):
        private.wait_for(condition, lambda: [log.read_text() for log in tmp_path.glob("*.out")])

    job = last_job = submit()
    first, second = (tmp_path / f"results/bid/{job}-{launch}.csv" for launch in (1, 2))
    wait_for(lambda: points_in(second) == ALL_POINTS[:2])
    before = first.read_text(), launching.read_rows(second)
    (tmp_path / "hang").unlink()
    if how == "requeued":
        slurm.output("scontrol", "requeue", job)
    else:
        slurm.output("scancel", job)
        last_job = submit()
    wait_for(lambda: slurm.output("squeue", "--noheader") == "")

    assert points_in(second) == ALL_POINTS
    assert (first.read_text(), launching.read_rows(second)[:2]) == before
    assert sorted(first.parent.glob("*.csv")) == [first, second]
    assert not list(first.parent.glob("*.unfinished"))
    (resumed,) = json.loads(second.with_suffix(".json").read_text())["resumed"]
    assert resumed["job"]["id"] == last_job


def test_a_race_of_400_points(slurm, tmp_path):
    """srun gives standard input to every rank, and stops once a pipe that nobody reads is full."""
    sizes = ",".join(str(size) for size in range(1, 401))
    side = "srun --overlap --label mpibench --experiment latency --set methods=send"
    side += f" --set max_time=1ms --turns 8 --set sizes={sizes}"
    race = [
        "mpibench",
        "race",
        "--launches",
        1,
        "--results",
        "r",
        f"--side=a={side}",
        f"--side=b={side}",
    ]
    done = slurm.run("salloc", "--nodes", 2, *race, cwd=tmp_path)
    assert done.returncode == 5, done.stderr  # one set decides nothing
    for name in "ab":
        points = points_in(tmp_path / f"r/{name}/0001.csv")
        assert points == [("latency", size, "2", "ok") for size in sizes.split(",")]


def test_an_error_arrives_though_srun_kills_the_job_at_once(slurm, tmp_path):
    for _ in range(15):  # without a wait before the exit, about one in six is lost
        done = slurm.run("srun", "-N2", "--kill-on-bad-exit", "mpibench", "--bogus", cwd=tmp_path)
        assert done.stderr.count("unknown flag '--bogus'") == 1, done.stderr


def test_a_recording_and_a_time(slurm, tmp_path):
    app = compiled(tmp_path, "mpicc", "patterns.c")
    srun = ["srun", "--nodes", 2, "mpibench"]
    slurm.output(*srun, "record", "--output", "app.toml", "--", app, 20, cwd=tmp_path)
    profile = json.loads((tmp_path / "app.profile.json").read_text())
    assert {own["call"]: own["count"] for own in profile["calls"]}["MPI_Scatterv"] == 2 * 20

    slurm.output(*srun, "time", "--output", "app.csv", "--", app, 20, cwd=tmp_path)
    assert points_in(tmp_path / "app.csv") == [("program", "0", "2", "ok")]
    assert json.loads((tmp_path / "app.json").read_text())["job"]["partition"] == "trial"
