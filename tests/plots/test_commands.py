"""mpibench-plot and Makefile.plots as a user runs them."""

import os
import shutil
import sys
from pathlib import Path

import launching
import made_up
import pytest


def test_figures_is_the_default_command_and_needs_no_driver(plot):
    made_up.write(Path("a.csv"), made_up.fields() + made_up.fields(benchmark="other"))
    done = plot("a.csv", "--benchmark", "^fie")
    assert (done.code, done.files) == (0, ["figures/fields.png", "figures/fields.svg"])
    assert Path("figures/fields.png").read_bytes().startswith(b"\x89PNG")
    assert len(done.errors) == 1
    assert "crossovers and slow links are not marked" in done.errors[0]


def test_many_series_go_on_in_a_second_file(plot):
    rows = [row for n in range(7) for row in made_up.fields(sizes=[8, 64], params=f"a={n}")]
    done = plot("figures", made_up.write(Path("a.csv"), rows), "--format", "svg", "-o", "x")
    assert done.files == ["x/fields.svg", "x/fields.2.svg"]
    drawn = "".join(Path(file).read_text(encoding="utf-8") for file in done.files)
    assert all(f">fields: a={n}<" in drawn for n in range(7))


@pytest.mark.parametrize(
    ("words", "file"),
    [
        ("compare old new", "change"),
        ("history old new", "fields.history"),
        ("score --spec spec.toml old beta.csv", "score"),
        ("systems old beta.csv", "fields.systems"),
        ("scaling old more.csv", "fields.scaling"),
        ("links more.csv", "links"),
    ],
)
def test_each_command_writes_its_figure(plot, driver, monkeypatch, words, file):
    monkeypatch.setenv("MPIBENCH", driver)
    for day, rows in made_up.nights(range(1, 5), sizes=[64, 65536]).items():
        made_up.write(Path("old" if day < 3 else "new", f"{day}.csv"), rows)
    made_up.write(Path("beta.csv"), made_up.fields(system="beta"))
    made_up.write(Path("more.csv"), made_up.fields(ranks=4, sizes=[64]) + made_up.links("abc"))
    Path("spec.toml").write_text(made_up.SPEC)
    done = plot(*words.split(), "--format", "pdf")
    assert (done.code, done.files, done.errors) == (0, [f"figures/{file}.pdf"], [])
    assert Path(done.files[0]).read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "required: COMMAND"),
        ("none.csv", "none.csv: cannot be read: No such file"),
        ("empty", "empty: holds no result files"),
        ("samples.csv", "samples.csv: holds samples, not results"),
        ("header.csv", "header.csv: has no rows"),
        ("reprot a.csv", "did you mean 'report'?"),
        ("a.csv --format gif", "'gif' is not one of png, svg, pdf"),
        ("a.csv --benchmark (", "'(' is no regular expression"),
        ("a.csv --benchmark x", "'x' matches none of fields"),
        ("a.csv --driver a.csv", "--driver: 'a.csv' is not a program"),
        ("scaling a.csv", "no point was timed at two rank counts"),
        ("history a.csv", "the mpibench program was not found"),
        ("report a.csv -o a.csv", "does not end in .html"),
    ],
)
def test_bad_input_gets_one_line(plot, words, message):
    made_up.write(Path("a.csv"), made_up.fields())
    made_up.write(Path("header.csv"), [])
    Path("samples.csv").write_text(made_up.SAMPLES)
    Path("empty").mkdir()
    done = plot(*words.split())
    assert (done.code, done.files, len(done.errors)) == (2, [], 1)
    assert message in done.errors[0]


def test_the_drivers_refusal_is_passed_on(plot, driver):
    made_up.write(Path("a.csv"), made_up.fields())
    Path("spec.toml").write_text("referense = 'alpha'\n")
    done = plot("report", "a.csv", "--spec", "spec.toml", "--driver", driver)
    assert (done.code, len(done.errors)) == (2, 1)
    assert "spec.toml:1" in done.errors[0]


def test_a_report_replaces_only_an_earlier_report(plot):
    words = ["report", made_up.write(Path("a.csv"), made_up.fields()[:2]), "-o", "index.html"]
    Path("index.html").write_text("<h1>Mine</h1>")
    assert (plot(*words).code, Path("index.html").read_text()) == (2, "<h1>Mine</h1>")
    assert [plot(*words, "--force").code, plot(*words).code] == [0, 0]


def test_unwritable_output_exits_with_4(plot):
    done = plot(made_up.write(Path("a.csv"), made_up.fields()), "-o", "a.csv/x", "--format", "svg")
    assert done.code == 4
    assert "a.csv/x: cannot be written" in done.errors[-1]


@pytest.fixture
def make(tmp_path):
    if not shutil.which("make"):
        pytest.skip("make is not installed")

    def run(*words):
        command = ["make", "-f", launching.ROOT / "Makefile.plots", "--no-print-directory"]
        command += [f"PLOT={sys.executable} -m mpibench_plot", *words]
        env = {"PYTHONPATH": str(launching.ROOT / "plots/src"), "MAKEFLAGS": ""}
        return launching.run(command, env, cwd=tmp_path)

    return run


def test_make_redoes_only_what_changed(make, tmp_path):
    def due():
        lines = make("--dry-run").stdout.splitlines()
        steps = (line.partition(" -m mpibench_plot ")[2].split() for line in lines)
        return {" ".join(step[: step.index("-o")]) for step in steps if step}

    first = made_up.write(tmp_path / "results/a.csv", made_up.fields(sizes=[64]))
    samples = tmp_path / "results/samples.csv"
    samples.write_text(made_up.SAMPLES)
    assert make("-j2").returncode == 0
    made = {str(path.relative_to(tmp_path)) for path in tmp_path.glob("figures/**/[!.]*.*")}
    assert made == {"figures/a/fields.png", "figures/a/fields.svg", "figures/report.html"}
    assert make("--question").returncode == 0

    second = made_up.write(tmp_path / "results/b.csv", made_up.fields(day=2))
    assert due() == {
        "figures results/b.csv",
        "report results/a.csv results/b.csv results/samples.csv",
    }
    second.unlink()
    samples.unlink()
    assert due() == {"report results/a.csv"}
    written = first.stat().st_mtime
    os.utime(first, (written + 3600, written + 3600))
    assert "figures results/a.csv" in due()
    os.utime(first, (written, written))
    (tmp_path / "figures/a/fields.png").unlink()
    assert "figures results/a.csv" in due()

    (tmp_path / "figures/a/mine.txt").touch()
    assert make("clean").returncode == 0
    assert [path.name for path in tmp_path.glob("figures/**/*.*")] == ["mine.txt"]


def test_make_takes_folders_and_keeps_equal_stems_apart(make, tmp_path):
    for folder in ("x", "y"):
        made_up.write(tmp_path / folder / "run.csv", made_up.fields())
    planned = make("--dry-run", "RESULTS=x y/", "OUT=out/").stdout
    assert "x/run.csv -o out/x-run_csv " in planned
    assert "y/run.csv -o out/y-run_csv " in planned


@pytest.mark.parametrize(
    ("name", "words", "message"),
    [
        ("a.txt", [], "there are no results in results/*.csv"),
        ("my run.csv", [], "its name has a space"),
        ("my run.csv", ["RESULTS=results"], "its name has a space"),
        ("12:00.csv", [], "cannot use 'results/12:00.csv'"),
        ("a.csv", ["RESULTS=b.csv"], "cannot use 'b.csv': there is no such file"),
        ("a.csv", ["OUT=my figures"], "OUT must be one folder"),
        ("a.csv", ["PLOT=none"], "none was not found; install it"),
    ],
)
def test_make_refuses_clearly(make, tmp_path, name, words, message):
    made_up.write(tmp_path / "results" / name, made_up.fields())
    done = make(*words)
    assert done.returncode == 2
    assert message in done.stderr
