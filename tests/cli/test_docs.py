"""The docs keep up with the product."""

import re
import shlex

import launching
import pytest

PAGES = sorted([*launching.ROOT.glob("*.md"), *launching.ROOT.glob("docs/**/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


@each_page
def test_scenarios_and_measuring_commands_plan(page, mpibench, tmp_path):
    for text in blocks(page, "toml"):
        if "[[benchmark]]" in text:
            (tmp_path / "mine.toml").write_text(text)
            done = mpibench("--scenario", "mine.toml", "--dry-run")
            assert done.returncode == 0, done.stderr
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if " record " in line:
            break  # what follows runs its scenario, as test_record.py does
        if found := re.match(r"mpirun -np (\d+) \S*mpibench ([^$;]*)$", line):
            done = mpibench(*shlex.split(found[2], comments=True), "--dry-run", "--ranks", found[1])
            assert done.returncode == 0, line + done.stderr


def test_every_run_flag_method_and_column_is_documented(mpibench, tmp_path):
    docs = launching.ROOT / "docs"
    flags = set(re.findall(r"--[a-z-]+\b", mpibench("--help").stdout)) - {"--help", "--version"}
    assert {
        flag for flag in flags if flag not in (docs / "reference/running.md").read_text()
    } == set()

    pages = [*docs.glob("reference/experiments/*.md"), docs / "reference/gpu.md"]
    pages = "".join(page.read_text() for page in pages)
    experiments = mpibench("list").stdout.split("\n\n")[0]
    methods = re.findall(r"\w+", " ".join(re.findall(r"^ {21}(.*)", experiments, re.MULTILINE)))
    assert "swing_pack" in methods
    assert [method for method in methods if f"`{method}`" not in pages] == []

    flags = ["--experiment", "latency", "--set", "sizes=8", "--set", "max_time=1us"]
    header = launching.measure(flags, tmp_path / "today.csv")[0]
    page = (docs / "reference/results.md").read_text()
    assert [name for name in header if f"`{name}`" not in page] == []
