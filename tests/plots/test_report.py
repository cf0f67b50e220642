"""The report, in a real browser where there is one."""

import base64
import html
import itertools
import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import made_up
import pytest

from mpibench_plot.cli import main
from mpibench_plot.figures.score import score_panels
from mpibench_plot.results.row import Site

NAME = '<marquee>$x$ & "y"</marquee>' + "long" * 20


def chromium(folder, *flags):
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("no Chromium or Chrome is installed")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    # Its sandbox does not start as root, or in most containers.
    command = [program, "--headless", "--no-sandbox", f"--user-data-dir={folder}/profile", *offline]
    done = subprocess.run([*command, *flags], capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def report(tmp_path_factory, driver):
    """One with every section, and with markup in every name that a user can choose."""
    folder = tmp_path_factory.mktemp("report")
    for day, rows in made_up.nights(range(1, 21), slower_from=11).items():
        made_up.write(folder / ("old" if day < 11 else "new") / f"{day}.csv", rows)
    odd = {"benchmark": NAME, "scenario": NAME, "params": f"a={NAME}", "tags": f"a={NAME}"}
    rows = made_up.fields(scale=2, system=NAME, warnings=NAME)
    rows += made_up.point(
        64, {"multi_send": 1.0, NAME: 0.5, "arena": "invalid"}, system=NAME, **odd
    )
    made_up.write(folder / "new/odd.csv", rows)
    record = {"run_id": rows[0]["run_id"], "cpu": NAME, "scenario": [NAME]}
    (folder / "new/odd.json").write_text(json.dumps(record))
    made_up.write(folder / "new/links.csv", made_up.links(["a", "b", "c", NAME], slow_host=NAME))
    (folder / "spec.toml").write_text(made_up.SPEC)
    words = ["report", folder / "new", folder / "old", "--baseline", folder / "old", "-o", folder]
    assert main([*map(str, words), "--spec", str(folder / "spec.toml"), "--driver", driver]) == 0
    return folder / "report.html"


@pytest.fixture(scope="module")
def seen(report):
    viewer = Path(shutil.copy(Path(__file__).with_name("viewer.html"), report.parent))
    page = chromium(report.parent, "--allow-file-access-from-files", "--dump-dom", viewer.as_uri())
    return json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', page, re.DOTALL)[1]))


def test_the_score_and_the_answers_come_first(seen):
    assert seen["sections"] == [
        *("score", "answers", "winners", "comparison", "links", "systems", "history"),
        *("tables", "warnings", "launches"),
    ]
    wins = "one packed message (packed): 1.2 to 1.9× faster (±1%) up to 1 KiB"
    assert any(answer.startswith(wins) for answer in seen["answers"])
    assert seen["besideFigures"]
    assert {"packed", "multi_send", NAME} <= set(seen["winners"])


def test_needs_no_other_file_and_every_link_leads_somewhere(seen):
    assert seen["addresses"] == []
    assert len(seen["images"]) >= 8
    assert all(seen["images"])


def test_names_stay_text(seen):
    assert seen["planted"] == 0
    assert any(heading.startswith(NAME) for heading in seen["headings"])


def test_tables_open_and_sort_by_value(seen):
    assert seen["tableOpens"] == [False, True]
    assert seen["sizesUp"][::2] == ["64 B", "256 B", "1 KiB", "4 KiB", "16 KiB", "64 KiB"]
    assert seen["sizesDown"] == seen["sizesUp"][::-1]
    assert seen["timesUp"] == sorted(seen["timesUp"], key=float) != sorted(seen["timesUp"])


def test_fits_a_phone(seen):
    assert seen["phone"] == {"width": 360, "overflow": 0}


def test_a_phone_gets_figures_whose_text_is_not_shrunk(report):
    page = report.read_text(encoding="utf-8")
    widths = re.findall(r'<source media="screen and \(max-width[^>]* width="(\d+)"', page)
    assert len(widths) == page.count("<img ") >= 8
    assert max(map(int, widths)) <= 360


def test_marks_share_their_styles_and_every_style_is_defined(report):
    sources = re.findall(r'base64,([^"]+)', report.read_text(encoding="utf-8"))
    assert len(sources) >= 16
    for source in sources:
        svg = ElementTree.fromstring(base64.b64decode(source))
        defined = set(re.findall(r"\.(s\d+)\{", svg.find(".//{*}style").text))
        assert defined == {own.get("class") for own in svg.iterfind(".//*[@class]")} != set()
        assert svg.find(".//*[@style]") is None


def test_the_ranking_and_the_limits_are_those_of_score(report, driver):
    opening = report.read_text(encoding="utf-8").partition("<section")[2].partition("<figure")[0]
    words = [driver, "score", "--spec", "spec.toml", "new", "old", "--format", "json"]
    scores = json.loads(subprocess.run(words, cwd=report.parent, capture_output=True).stdout)
    figures = [own["score"] for own in scores["systems"]]
    figures += [limit["measured"] for own in scores["systems"] for limit in own["limits"]]
    assert len([figure for figure in figures if figure]) >= 3
    assert all(figure["text"] in opening for figure in figures if figure)


def test_prints_with_its_details_open(report, seen):
    before, during, after = seen["closedAroundPrint"]
    assert (during, after) == (0, before)
    assert before > 0
    printed = report.with_suffix(".pdf")
    chromium(report.parent, f"--print-to-pdf={printed}", report.as_uri())
    assert 3 <= len(re.findall(rb"/Type /Page\b", printed.read_bytes())) <= 20


def answers_of(plot, rows, *flags):
    assert plot("report", made_up.write(Path("a.csv"), rows), *flags).code == 0
    page = Path("report.html").read_text(encoding="utf-8")
    return page.partition('<section id="answers">')[2].partition("</section>")[0]


@pytest.mark.parametrize("is_edited", [False, True])
def test_the_answers_warn_of_a_bid_that_the_audit_rejects(plot, driver, is_edited):
    rows = made_up.fields(sizes=[64, 65536], system="beta", scale=0.5)
    rows[0]["median_us"] /= 1 + is_edited
    rows += made_up.fields(sizes=[64, 65536])
    Path("spec.toml").write_text(made_up.SPEC)
    answers = answers_of(plot, rows, "--spec", "spec.toml", "--driver", driver)
    assert ("does not accept the files of beta" in answers) == is_edited


@pytest.mark.parametrize(
    ("experiment", "params", "answer"),
    [
        ("bandwidth", "", "moves 8000 MB/s"),
        ("rma", "window=64", "moves 8000 MB/s"),
        ("rma", "", "takes 8.00 µs"),
    ],
)
def test_a_bandwidth_is_answered_as_a_rate(plot, driver, experiment, params, answer):
    rows = made_up.point(64000, {"only": 8.0}, experiment=experiment, params=params)
    assert answer in answers_of(plot, rows, "--driver", driver)


def imported_bids():
    """Two systems on 2, 4 and 8 nodes, with three launches each. `beta` collapses on 8."""
    rows = []
    for system, nodes, day, size in itertools.product(
        ("alpha", "beta"), (2, 4, 8), (1, 2, 3), (8, 64)
    ):
        time = (50 if (system, nodes) == ("beta", 8) else 2) * (nodes + day / 10)
        ranks = nodes * len(system)
        job = {"system": system, "nodes": nodes, "ranks": ranks, "world_ranks": ranks}
        (row,) = made_up.point(
            size, {"blocking": time}, benchmark="sum", experiment="collective", **job
        )
        rows.append(row | {"tool": "osu", "timestamp": "", "run_id": f"{system}{nodes}-{day}"})
    Path("a.csv").write_text(made_up.csv_text(rows, columns=tuple(rows[0])))
    top = 'reference = "alpha"\nmay_differ = ["world_ranks"]\n'
    Path("spec.toml").write_text(top + '[[point]]\nbenchmark = "sum"\nsize = 8')


@pytest.mark.parametrize(
    ("flags", "sections", "figures"),
    [
        (["--spec", "spec.toml"], ["score", "systems"], ["sum 8 B", "Score", "sum: blocking"]),
        ([], ["answers", "systems", "scaling"], ["sum: blocking", "sum 8 B", "sum 64 B"]),
    ],
)
def test_imported_bids_share_their_figures(plot, driver, flags, sections, figures):
    imported_bids()
    done = plot("report", "a.csv", "--driver", driver, *flags)
    assert (done.code, done.errors) == (0, [])
    page = Path("report.html").read_text(encoding="utf-8")
    assert re.findall(r'<section id="(\w+)"', page) == [*sections, "tables", "warnings", "launches"]
    assert re.findall(r'alt="Figure: ([^"]*)"', page) == figures
    assert "Scaling collapses on beta: sum 8 B" in page
    assert ("8 to 32 against 10 to 40 ranks" in page) == bool(flags)
    assert "manifest" not in page


def test_score_draws_every_system_against_nodes(plot, driver):
    imported_bids()
    done = plot("score", "--spec", "spec.toml", "a.csv", "--driver", driver, "--format", "svg")
    assert done.files == ["figures/score.svg", "figures/score.nodes.svg"]
    texts = {own.text for own in ElementTree.parse(done.files[1]).iterfind(".//{*}text")}
    assert texts >= {"alpha", "beta", "nodes", "2", "4", "8", "Ranks per node: 5 (alpha); 4 (beta)"}


def test_the_money_chart_warns_only_of_the_systems_on_it():
    figure = {"value": 1, "low": None, "high": None, "rank": 1}
    systems = [
        {"name": name, "system": name, "mpi_library": "", "setting": "", "reference": name == "a"}
        | {"score": figure, "for_the_money": figure if name != "c" else None, "points": []}
        | {"flags": [], "unlike_jobs": "4 against 8 ranks" * (name == "c")}
        for name in "abc"
    ]
    styles = dict.fromkeys(map(Site.named_in, systems))
    score, money = score_panels({"systems": systems, "conclusions": []}, styles)[:2]
    assert (len(score.caption.alerts), len(money.caption.alerts)) == (1, 0)


def test_wrong_data_is_said_at_the_top(report):
    above_the_answers = report.read_text(encoding="utf-8").partition("<section")[0]
    assert "Wrong data was delivered in &lt;marquee&gt;" in above_the_answers


def test_without_the_driver_it_has_figures_and_says_what_is_missing(plot):
    file = made_up.write(Path("a.csv"), made_up.fields(sizes=[64]))
    done = plot("report", file, "--spec", "spec.toml")
    assert (done.code, done.files) == (0, ["report.html"])
    page = Path("report.html").read_text(encoding="utf-8")
    assert "lacks the answers, the tables, the section for the spec" in done.errors[0]
    assert done.errors[0].partition("warning: ")[2] in page
    assert page.count("<img ") == 1
    assert 'id="winners"' not in page


def with_driver(script):
    Path("bin").mkdir()
    Path("bin/mpibench").write_text(f"#!/bin/sh\n{script}\n")
    Path("bin/mpibench").chmod(0o755)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo 'mpibench: error: broken' >&2; exit 4", "error: broken"),
        ("exit 9", "plot-data: gave nothing, and exited with 9"),
        ("echo '{\"schema\": 2}'", "did not answer with JSON of schema 1"),
    ],
)
def test_a_driver_that_fails_is_one_error(plot, script, message):
    with_driver(script)
    done = plot("report", made_up.write(Path("a.csv"), made_up.fields(sizes=[64])))
    assert (done.code, done.files, len(done.errors)) == (2, [], 1)
    assert message in done.errors[0]


def test_a_report_takes_one_call_of_the_driver(plot, driver):
    with_driver(f'echo "$1" >>calls; exec {driver} "$@"')
    for day, rows in made_up.nights(range(1, 5), sizes=[64, 65536]).items():
        made_up.write(Path(f"nights/{day}.csv"), rows)
    Path("spec.toml").write_text(made_up.SPEC)
    assert plot("report", "nights", "--baseline", "nights/1.csv", "--spec", "spec.toml").code == 0
    page = Path("report.html").read_text(encoding="utf-8")
    assert all(f'<section id="{name}">' in page for name in ("score", "comparison", "history"))
    assert Path("calls").read_text() == "plot-data\n"


def test_a_history_that_cannot_be_made_or_an_edited_key_costs_nothing_else(plot, driver):
    rows = [row for day in (1, 2, 3) for row in made_up.fields(sizes=[64], day=day)]
    rows = [row | {"timestamp": "", "run_id": row["timestamp"][9]} for row in rows]
    rows += [row | {"params": f"nodes=half;{row['params']}"} for row in made_up.links("abc")]
    done = plot("report", made_up.write(Path("a.csv"), rows), "--driver", driver)
    assert (done.code, len(done.errors)) == (0, 1)
    assert "the history is missing" in done.errors[0]
    assert '<section id="links">' in Path("report.html").read_text(encoding="utf-8")


def test_the_driver_alone_says_which_benchmarks_match(plot, driver):
    file = made_up.write(Path("a.csv"), made_up.fields(benchmark="b"))
    done = plot("report", file, "--benchmark", "bx{,1}", "--driver", driver)  # Python's syntax
    assert (done.code, "matches none of b" in done.errors[0]) == (2, True)


def test_a_report_accepts_lost_points_if_asked(plot, driver):
    for side, days, sizes in (("old", range(1, 11), [64, 256]), ("new", range(11, 21), [64])):
        for day, rows in made_up.nights(days, sizes=sizes).items():
            made_up.write(Path(f"{side}/{day}.csv"), rows)

    def passes(*flags):
        assert plot("report", "new", "--baseline", "old", "--driver", driver, *flags).code == 0
        return "Passed" in Path("report.html").read_text(encoding="utf-8")

    assert (passes(), passes("--allow-lost")) == (False, True)
