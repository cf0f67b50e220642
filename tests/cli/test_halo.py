"""Every ghost cell is right, on process grids whose neighbours coincide too."""

import pytest

GRIDS = """
[measure]
max_time = "1us"

[[benchmark]]
experiment = "halo"
grid = [[5], [4, 7], [3, 5, 4]]
stencil = ["star", "box"]
periodic = [true, false]
ghost = 2
variables = 2
type = "f32"
work = "stencil"

[[benchmark]]
experiment = "halo"
grid = [[1], [1, 3], [1, 1, 1], [20, 30, 40]]
stencil = "box"
type = "i16"

[[benchmark]]
experiment = "halo"
grid = [3, 5, 4]
ghost_widths = [[2, 1, 0], [0, 0, 3], [1, 3, 2]]
stencil = "box"
work = "stencil"
"""


def halo(keys):
    return f'[[benchmark]]\nexperiment = "halo"\nmax_time = "1us"\n{keys}\n'


@pytest.mark.parametrize(
    "ranks",
    [
        1,
        pytest.param(2, id="two_ranks"),
        *(pytest.param(n, marks=pytest.mark.many) for n in (3, 6, 8, 12)),
    ],
)
def test_every_method_fills_every_ghost_cell(launch, ranks):
    done = launch(GRIDS, ranks=ranks)
    assert done.returncode == 0, done.stderr
    assert len(done.rows) == 15 * 12 + 4 * 10
    for row in done.rows:
        is_alone = ranks == 1 and "periodic=false" in row["params"]
        assert row["status"] == ("skipped" if is_alone else "ok"), row


def test_the_bytes_are_the_ghost_cells_and_sizes_scale_the_grid(launch):
    text = halo('grid = [8, 8, 8]\nstencil = ["star", "box"]\nmethods = "subarray"')
    text += halo('grid = [10, 20]\nsizes = [1, 480, 4900]\nmethods = "subarray"')
    text += halo('grid = [4, 32, 128]\nghost_widths = [2, 2, 0]\nstencil = "box"\nmethods = "put"')
    assert [(row["bytes"], row["note"]) for row in launch(text).rows] == [
        ("3072", ""),
        ("3904", ""),
        ("32", "grid 1×1"),
        ("480", "grid 10×20"),
        ("4896", "grid 102×204"),
        (str((8 * 36 - 4 * 32) * 128 * 8), ""),
    ]


def test_a_boundary_sends_nothing(launch):
    (row,) = launch(halo('grid = [8, 8, 8]\nperiodic = false\nmethods = "subarray"')).rows
    assert (row["bytes"], float(row["sent_bytes"])) == ("3072", 512)


def test_a_process_grid_picks_its_ranks(launch):
    rows = launch(halo('process_grid = [[1, 1, 2], [1, 1, 1], [2, 2, 1]]\nmethods = "put"')).rows
    assert [(row["ranks"], row["status"]) for row in rows] == [
        ("2", "ok"),
        ("1", "ok"),
        ("4", "skipped"),
    ]


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        ("put", "call=MPI_Put action=omit rank=1"),
        ("neighbor_alltoallw", "call=MPI_Neighbor_alltoallw action=omit"),
    ],
)
def test_a_missing_face_is_named_by_its_cell(launch, method, fault):
    done = launch(halo(f'grid = [4, 4]\nmethods = ["phases", "{method}"]'), fault=fault)
    assert [row["status"] for row in done.rows] == ["ok", "invalid"]
    assert "cell (-1, 0) of variable 0 is not the neighbour's" in done.rows[1]["note"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("grid = [2, 2, 2, 2]", ":4: grid: needs 1 to 3 dimensions"),
        ("grid = [8, 1]\nghost = 2", "1 cells can't fill a `ghost` of 2"),
        ("ghost_widths = [1, 1]", ":4: ghost_widths: needs 3 dimensions"),
        ("ghost_widths = [0, 0, 0]", ":4: ghost_widths: has no width above 0"),
        ("ghost_widths = [1, 1, 0]\nghost = 2", "ghost_widths: takes the place of 'ghost'"),
        (
            "process_grid = [1, 1, 2]\nghost_widths = [1, 1, 0]\nperiodic = false",
            ":4: process_grid: splits no dimension that has ghost cells",
        ),
        ("process_grid = [2, 1]", ":4: process_grid: needs 3 dimensions"),
        ("process_grid = [2, 1, 1]\nranks = 4", "has 2 ranks, and `ranks` is 4"),
        ('work = "stencil"\ntype = "i32"', ":4: work: a stencil needs the type f32 or f64"),
        ("grid = [8]\nsizes = 64", "`sizes` can't scale its halo"),
        ("grid = [1e9, 1e9, 1e9]", "overflow"),
    ],
)
def test_a_bad_grid_is_refused(mpibench, tmp_path, keys, message):
    (tmp_path / "a.toml").write_text(halo(keys))
    done = mpibench("--scenario", "a.toml", "--dry-run")
    assert done.returncode == 2
    assert message in done.stderr
