"""Any pattern of messages is delivered, and its files are read as they were meant."""

import pytest

BANNER = "%%MatrixMarket matrix coordinate"
# On two ranks, rows 1 and 2 need the entries 3 and 4 of the vector, and rows 3 and 4 only entry 1.
GENERAL = f"{BANNER} real general\n% a comment\n4 4 5\n1 3 .5\n2 3 1\n2 4 -2e3\n4 1 1\n3 3 1\n"
# Only the mirrored entries make a rank send 3 values.
SYMMETRIC = f"{BANNER} pattern symmetric\n6 6 3\n4 1\n5 1\n6 1\n"


def neighbors(keys, name="neighbors"):
    return f'[[benchmark]]\nexperiment = "neighbors"\nmax_time = "1us"\nname = "{name}"\n{keys}\n'


def assert_all_ok(done, points):
    assert done.returncode == 0, done.stderr
    assert [row["status"] for row in done.rows] == 6 * points * ["ok"]


def test_odd_patterns_on_two_ranks(launch):
    patterns = [
        [[0, 1, 70001]],
        [[1, 1, 9]],
        [[1, 0, 0]],
        [[0, 1, 5], [1, 0, 9001], [0, 0, 99], [0, 1, 0], [0, 1, 20000]],
    ]
    done = launch(neighbors(f'messages = {patterns}\nbuffers = ["written", "reused"]'))
    assert_all_ok(done, 8)
    assert [row["bytes"] for row in done.rows[::12]] == ["70001", "0", "0", "20005"]
    assert "5 messages, which all methods but isend and persistent merge" in done.rows[-1]["note"]


@pytest.mark.many
def test_rings_lists_and_matrices_on_more_ranks(launch, tmp_path):
    (tmp_path / "a.mtx").write_text(GENERAL)
    fan_in = [[0, 2, 9001], [1, 2, 3], [2, 2, 8], [1, 2, 70001], [2, 0, 0]]
    text = neighbors("degree = [1, 4, 26]\nranks = [3, 4, 6]\nsizes = 70000", "ring")
    text += neighbors(f"messages = {fan_in}\nranks = [3, 5]", "list")
    text += neighbors('matrix = "a.mtx"\nranks = [3, 6]', "matrix")
    done = launch(text, ranks=6)
    assert_all_ok(done, 9 + 2 + 2)
    rings = [row for row in done.rows[::6] if row["benchmark"] == "ring"]
    assert {row["bytes"] for row in rings} == {"70000"}
    assert [int(row["note"].split()[0]) for row in rings] == [1, 1, 1, 2, 3, 4, 2, 3, 5]


def test_files_give_the_patterns_that_they_describe(launch, tmp_path):
    files = {
        "plain.txt": "# from, to, bytes\n0 1 1024\n1\t0\t64\n",
        "sheet.csv": '\ufeffRun 7\r\n\r\n"From";"To";"Bytes"\r\n0;1;1KiB\r\n1;0;64\r\n;;\r\n',
        "turned.csv": "size,dst,src\n1024,1,0\n64,0,1",
        "numpy.txt": "0.00e+00 1.00e+00 1.024e+03\r1.00e+00 0.00e+00 6.40e+01\r",
        "general.mtx": GENERAL,
        "symmetric.mtx": SYMMETRIC,
    }
    text = neighbors("messages = [[0, 1, 1024], [1, 0, 64]]")
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8", newline="")
        text += neighbors(f'{"matrix" if "mtx" in name else "messages"} = "{name}"', name)
    text += neighbors('matrix = "general.mtx"\ntype = "c128"')
    text += neighbors("messages = [[0, 3, 8]]")
    rows = launch(text, "--set", "methods=isend").rows
    assert len({row["params"] for row in rows[:5]}) == 1
    assert [int(row["bytes"]) for row in rows] == [*5 * [1024], 16, 24, 32, 8]
    assert rows[-1]["note"] == "needs 4 ranks, and the launch has 2"


@pytest.mark.parametrize(
    ("keys", "content", "message"),
    [
        ("messages = [[0, 1]]", "", ":5: messages: a row has three values"),
        ("messages = [[0, -1, 8]]", "", ":5: messages: must be at least 0"),
        ("messages = [[0, 1, 8]]\nsizes = 8", "", ":6: sizes: 'messages' fixes the size"),
        ("messages = [[0, 1, 8]]\ndegree = 2", "", "takes the place of 'degree'"),
        ('messages = "absent"', "", ":5: messages: absent: cannot be read"),
        ('messages = "f"', "from to bytes\n", "f: has no rows"),
        ('messages = "f"', "0 1 8\n1 0 1,024\n", "f:2: a row has three values"),
        ('messages = "f"', "O 1 8\n", "f:1: 'O' is no rank"),
        ('messages = "f"', "0,1,8\r\n#REF!,1,8\r\n", "f:2: '#REF!' is no rank"),
        ('messages = "f"', "rank 0 1 8\n1 0 8\n", "f:1: a row has three values"),
        ('messages = "f"', "bytes a b\n8 0 1\n", "f:1: the order of the columns is unclear"),
        ('matrix = "f"', "4 4 1\n1 1 1\n", "f:1: a Matrix Market file starts with"),
        ('matrix = "f"', GENERAL.replace("coordinate", "array"), "f:1: only a sparse matrix"),
        ('matrix = "f"', GENERAL.replace("general", "genral"), "did you mean 'general'"),
        ('matrix = "f"', GENERAL.replace("4 1 1", "4 0 1"), "f:7: '0' is no column from 1 to 4"),
        ('matrix = "f"', GENERAL.replace("4 4 5", "4 4 7"), "f: is cut short, by 2"),
        ('matrix = "f"', GENERAL + "1 1 1\n", "f:9: there are more entries"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_pattern_is_refused(mpibench, tmp_path, keys, content, message):
    (tmp_path / "a.toml").write_text(neighbors(keys))
    (tmp_path / "f").write_text(content)
    done = mpibench("--scenario", "a.toml", "--dry-run")
    assert done.returncode == 2
    assert message in done.stderr
