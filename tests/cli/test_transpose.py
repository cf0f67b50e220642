"""Every element of a transpose arrives in its place, however the array is shared out."""

import pytest


def transpose(keys, name="transpose"):
    return f'[[benchmark]]\nexperiment = "transpose"\nmax_time = "1us"\nname = "{name}"\n{keys}\n'


def uneven(ranks, grids):
    """Shares that differ or are empty, and blocks that end within a tile."""
    both = "reorder = [true, false]"
    slabs = f"shape = [[1, 1], [2, 7], [71, 133], [5, 3, 4]]\nranks = {ranks}\n{both}"
    pencils = f'shape = [[1, 2, 1], [3, 19, 37]]\ntype = "c128"\nprocess_grid = {grids}\n{both}'
    return transpose(slabs, "slabs") + transpose(pencils, "pencils")


def assert_all_ok(done, points):
    assert done.returncode == 0, done.stderr
    assert [row["status"] for row in done.rows] == 5 * points * ["ok"]


def test_slabs_pencils_and_element_sizes_on_two_ranks(launch):
    types = transpose('shape = [37, 70]\ntype = ["i8", "i16", "f32", "c128"]')
    assert_all_ok(launch(uneven([1, 2], [[1, 2], [2, 1]]) + types), 16 + 8 + 4)


@pytest.mark.many
def test_slabs_and_pencils_on_more_ranks(launch):
    assert_all_ok(launch(uneven([3, 6], [[2, 2], [2, 3]]), ranks=6), 16 + 8)


def test_the_bytes_are_the_whole_array_and_sizes_scale_it(launch):
    text = transpose('shape = [3, 5, 7]\ntype = "c64"\nmethods = "pairwise"')
    text += transpose('shape = [10, 20]\nsizes = [1, 1600, 6500]\nmethods = "pairwise"')
    text += transpose('shape = [4, 4, 4]\nprocess_grid = [2, 2]\nmethods = "pairwise"')
    assert [(row["bytes"], row["note"]) for row in launch(text).rows] == [
        ("840", ""),
        ("8", "shape 1×1"),
        ("1600", "shape 10×20"),
        ("6400", "shape 20×40"),
        ("512", "needs 4 ranks, and the launch has 2"),
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("shape = [8]", ":5: shape: needs 2 or 3 dimensions"),
        ("shape = [8, 0]", ":5: shape: must be at least 1"),
        ("process_grid = [2, 2]", ":5: process_grid: takes one number for slabs"),
        ("process_grid = [2]\nranks = 4", "has 2 ranks, and `ranks` is 4"),
        ("shape = [1e9, 1e9, 1e9]", "overflow"),
    ],
)
def test_a_bad_array_is_refused(mpibench, tmp_path, keys, message):
    (tmp_path / "a.toml").write_text(transpose(keys))
    done = mpibench("--scenario", "a.toml", "--dry-run")
    assert done.returncode == 2
    assert message in done.stderr
