"""No command replaces a user's file unasked."""

import shutil

import launching
import made_up
import pytest

STORED = launching.ROOT / "tests/compatibility/511ce6c"
PAGES = ["terminal", "markdown", "page", "json"]
REPORTS = [
    (["advise", "results.csv"], PAGES),
    (["advise", "import.csv"], PAGES),
    (["advise", "import.csv", "--details"], PAGES),
    (["advise", "app.csv", "--profile", "app.profile.json"], PAGES),
    (["table", "results.csv"], PAGES),
    (["compare", "race/shm", "race/tcp"], [*PAGES, "csv", "junit"]),
    (["race", "--results", "race"], [*PAGES, "csv", "junit"]),
    (["history", "race/shm"], PAGES),
    (["history", "nights"], PAGES),
    (["links", "links.csv"], PAGES),
    (["score", "--spec", "spec.toml", "results.csv"], [*PAGES, "csv"]),
    (["export", "results.csv"], ["gbench"]),
]


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    made_up.write(tmp_path / "links.csv", made_up.links(list("abcd"), slow_host="c"))
    for day, rows in made_up.nights(range(1, 25), slower_from=13).items():
        made_up.write(tmp_path / "nights" / f"{day}.csv", rows)


def test_every_report_is_replaced_by_the_next(mpibench, tmp_path):
    report = tmp_path / "report"
    for words, formats in REPORTS:
        for name in formats:
            earlier = report.read_text() if report.exists() else ""
            done = mpibench(*words, "--format", name, "--output", report)
            assert done.returncode in (0, 1, 5), earlier + done.stderr
    assert mpibench("table", "app.csv", "--output", report).returncode == 0
    assert report.read_text() == mpibench("table", "app.csv").stdout


def test_nothing_else_is_replaced_without_force(mpibench, tmp_path):
    texts = {"pack.c": "int x;\n", "Makefile": "## build\nall:\n", "notes.md": "## Ideas\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    shutil.copy(launching.ROOT / "tests/fuzz/imports/osu.txt", tmp_path)
    names = ["results.csv", "results.json", "app.toml", "app.profile.json", "race/race.json"]
    for name in [*names, "osu.txt", *texts]:
        before = (tmp_path / name).read_bytes()
        done = mpibench("history", "nights", "--output", name)
        assert (done.returncode, (tmp_path / name).read_bytes()) == (2, before), name
        assert "--force" in done.stderr
    for words, _ in REPORTS:
        assert mpibench(*words, "--output", "pack.c").returncode == 2, words
    assert mpibench("table", "app.csv", "--output", "pack.c", "--force").returncode == 0
    assert "swap_column" in (tmp_path / "pack.c").read_text()


def test_source_code_and_kernel_times_replace_nothing(mpibench, tmp_path):
    show = ["show", "latency/send", "--output", "pack.c"]
    assert [mpibench(*show, *more).returncode for more in ([], [], ["--force"])] == [0, 2, 0]
    assert mpibench("kernels", "--benchmark_out=results.json").returncode == 2
    assert (tmp_path / "results.json").read_bytes() == (STORED / "results.json").read_bytes()


def test_a_job_summary_is_added_to(tmp_path):
    summary = tmp_path / "step_summary_1"
    summary.write_text("# Nightly\n")
    words = [launching.MPIBENCH, "history", "nights", "--format", "markdown", "--output", summary]
    assert launching.run(words, {"GITHUB_STEP_SUMMARY": str(summary)}, tmp_path).returncode == 0
    assert summary.read_text().startswith("# Nightly\n1 change")


def test_a_gate_looks_at_its_output_before_and_after_its_launches(mpibench, tmp_path):
    (tmp_path / "side.sh").write_text('echo mine > late.c; cp results.csv "$2"')
    ab = ["ab", "--baseline", "sh side.sh", "--candidate", "sh side.sh", "--launches", 1]
    assert mpibench(*ab, "--output", "app.toml").returncode == 2
    assert not (tmp_path / "late.c").exists()
    done = mpibench(*ab, "--output", "late.c")
    assert (done.returncode, (tmp_path / "late.c").read_text()) == (2, "mine\n")
    assert "Undecided" in done.stdout


def test_a_fresh_start_under_resume_leaves_another_runs_manifest(launch, tmp_path):
    shutil.copy(STORED / "results.json", tmp_path / "out.json")
    done = launch('[[benchmark]]\nexperiment = "latency"', "--resume")
    assert done.returncode == 2
    assert (tmp_path / "out.json").read_bytes() == (STORED / "results.json").read_bytes()


@pytest.mark.parametrize("name", ["nightly", "mpi-4.1.4"])
def test_an_output_without_an_ending_is_a_folder(tmp_path, name):
    flags = ["--experiment", "latency", "--set", "sizes=8", "--set", "max_time=1ms", "-o", name]
    assert launching.run(launching.command(flags), cwd=tmp_path).returncode == 0
    assert len(list((tmp_path / name).glob("latency-*.csv"))) == 1
