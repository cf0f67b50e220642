"""Steps follow each other with no barrier, and one that overtakes the last is caught."""

import pytest


def migrate(keys):
    return f'[[benchmark]]\nexperiment = "migrate"\nmax_time = "1us"\nsizes = 560\n{keys}\n'


# Rank 0 dawdles between seeing that the barrier is not done, and looking for messages again.
SLOW_RANK = "call=MPI_Test,MPI_Ibarrier action=poll us=3000 rank=0"


def test_a_race_between_steps_is_caught(launch):
    text = migrate('methods = ["nbx", "mprobe"]')
    assert [row["status"] for row in launch(text, fault=SLOW_RANK).rows] == ["ok", "ok"]
    done = launch(text, "--force", fault=SLOW_RANK, env={"MPIBENCH_ONE_TAG": "1"})
    assert done.returncode == 3
    assert [row["status"] for row in done.rows] == ["invalid", "ok"]


@pytest.mark.many
@pytest.mark.parametrize("ranks", [3, 8])
def test_no_method_minds_a_slow_rank(launch, ranks):
    fault = "call=MPI_Mprobe,MPI_Waitany,MPI_Test action=delay us=300 rank=1"
    done = launch(migrate("neighbors = [1, 3, 6]"), ranks=ranks, fault=fault)
    assert [row["status"] for row in done.rows] == 21 * ["ok"]


def test_a_wrong_particle_is_named(launch):
    fault = "call=MPI_Mrecv action=corrupt min_bytes=1"
    done = launch(migrate('methods = ["mprobe", "fixed"]'), fault=fault)
    assert [row["status"] for row in done.rows] == ["invalid", "ok"]
    assert "member 0 of particle 0 from rank 1 is wrong" in done.rows[0]["note"]


def test_a_size_is_the_mean_for_one_neighbour(launch):
    rows = launch(migrate('distribution = ["uniform", "log_uniform"]\nmethods = "fixed"')).rows
    assert [float(row["sent_bytes"]) for row in rows] == 2 * [pytest.approx(560, rel=0.03)]
