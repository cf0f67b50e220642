"""Every input is UTF-8, with or without a byte order mark."""

import pytest

OSU = "# OSU MPI Latency Test v7.4\n# Size Avg Latency(us)\n8 1.50\n16 1.60\n"
IMPORT = ["import", "--system", "a", "--force", "--output", "imported.csv"]
# The file's text, and the command that reads it as `input`.
INPUTS = {
    "scenario": ('[[benchmark]]\nexperiment = "latency"\n', ["--dry-run", "--scenario", "./input"]),
    "list": ("8\n16\n", ["--dry-run", "--scenario", "listed.toml"]),
    "log": (OSU, [*IMPORT, "input"]),
}


@pytest.fixture
def read(mpibench, tmp_path):
    (tmp_path / "listed.toml").write_text(
        '[[benchmark]]\nexperiment = "latency"\nsizes = { file = "input" }\n'
    )

    def run(kind, encoding):
        text, words = INPUTS[kind]
        (tmp_path / "input").write_text(text + "# café\n", encoding=encoding)
        return mpibench(*words)

    return run


@pytest.mark.parametrize("kind", INPUTS)
def test_a_byte_order_mark_changes_nothing(read, kind):
    marked = read(kind, "utf-8-sig")
    assert (marked.returncode, marked.stdout) == (0, read(kind, "utf-8").stdout), marked.stderr


@pytest.mark.parametrize("kind", INPUTS)
def test_another_encoding_is_refused_at_its_line(read, kind):
    for encoding, line in (("utf-16", 1), ("latin-1", INPUTS[kind][0].count("\n") + 1)):
        done = read(kind, encoding)
        assert done.returncode == 2
        assert f"input:{line}: is not UTF-8 text; save it as UTF-8" in done.stderr


def test_a_program_beside_the_logs_does_not_stop_an_import(mpibench, tmp_path):
    (tmp_path / "job").mkdir()
    (tmp_path / "job/latency.txt").write_text(OSU)
    (tmp_path / "job/program").write_bytes(b"\x7fELF\0\xff")
    done = mpibench(*IMPORT, "job")
    assert (done.returncode, "program: is not UTF-8" in done.stderr) == (0, True), done.stderr


def test_results_in_utf_16_are_not_left_out_of_a_folder(mpibench, tmp_path):
    (tmp_path / "log").write_text(OSU)
    mpibench(*IMPORT, "log")
    (tmp_path / "saved.csv").write_text((tmp_path / "imported.csv").read_text(), encoding="utf-16")
    done = mpibench("table", ".")
    assert (done.returncode, "saved.csv:1: is not UTF-8" in done.stderr) == (2, True), done.stderr


def test_a_tag_has_to_be_utf_8(mpibench, tmp_path):
    (tmp_path / "log").write_text(OSU)
    done = mpibench(*IMPORT, "log", "--tag", "site=Z\udcfcrich")
    assert (done.returncode, "is not UTF-8" in done.stderr) == (2, True), done.stderr


def test_a_result_file_past_the_limit_is_refused(mpibench, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(1 << 40)
    done = mpibench("table", "huge.csv")
    assert (done.returncode, "larger than the limit of 1 GiB" in done.stderr) == (2, True)
