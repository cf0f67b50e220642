"""Puts the report together."""

import base64
import hashlib
import re
from importlib import resources
from pathlib import Path

import jinja2

from .. import __version__, text
from ..groups import distinct
from ..results.overview import Json
from ..results.row import Row
from ..study import Study
from . import views
from .evidence import find_chapters
from .gallery import Gallery
from .provenance import describe_launches
from .winners import winner_maps


def _views(study: Study, pattern: re.Pattern[str] | None, gallery: Gallery) -> list[views.View]:
    found = [
        views.tuning_view(study, gallery),
        views.savings_view(study, gallery),
        views.race_view(study, pattern, gallery),
        views.score_view(study, gallery),
        views.comparison_view(study, pattern, gallery),
        views.links_view(study, gallery),
        views.systems_view(study, gallery),
        views.history_view(study, gallery),
        views.scaling_view(study, gallery),
    ]
    return [view for view in found if view.images or view.blocks or view.opening]


def _advice_on(study: Study, chapter: str) -> list[Json]:
    findings = study.results.findings.get("advice", {}).get(chapter, [])
    return [finding for finding in findings if finding["benchmark"] in study.benchmarks]


def _title(rows: list[Row]) -> str:
    names = distinct(row.scenario or row.benchmark for row in rows)
    return ", ".join(names) if len(names) <= 4 else text.plural(len(names), "scenario")


def is_report(path: Path) -> bool:
    """Whether `build_report` made this file."""
    with path.open("rb") as file:
        return " · mpibench</title>".encode() in file.read(4096)


def _asset(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _fill_in(**values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"plural": text.plural, "some_of": text.some_of}
    script = _asset("report.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = environment.get_template("report.html")
    return template.render(style=_asset("report.css"), script=script, script_hash=digest, **values)


def build_report(
    study: Study, pattern: re.Pattern[str] | None, title: str | None, missing: str
) -> bytes:
    """`missing` says what the page lacks for want of the driver."""
    gallery = Gallery()
    shown = _views(study, pattern, gallery)
    chapters = find_chapters(study, gallery)
    gallery.draw()
    results = study.results
    rows = [row for row in results.rows if row.benchmark in study.benchmarks]
    page = _fill_in(
        title=title or _title(rows),
        version=__version__,
        study=study,
        rows=rows,
        missing=missing,
        reading_notes=results.notes,
        chapters=chapters,
        drawn_chapters=[chapter for chapter in chapters if chapter.is_drawn],
        latest=max(row.started for row in rows),
        guidelines=_advice_on(study, "guidelines"),
        slow_paths=results.findings.get("advice", {}).get("slow_paths", []),
        confirm=results.findings.get("advice", {}).get("confirm"),
        sweeps=_advice_on(study, "sweeps"),
        portability=_advice_on(study, "portability"),
        maps=winner_maps(chapters),
        views=shown,
        warnings=results.overview.answer.get("warnings_table"),
        untimed=results.overview.answer.get("untimed_table"),
        launches=describe_launches(results),
    )
    return page.encode("utf-8", "replace")
