"""Puts the report together."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import jinja2

from .. import __version__, text
from ..driver import NOT_FOUND, Driver
from ..errors import Warn
from ..findings import gather_findings
from ..groups import distinct
from ..results.reader import Json, Results
from ..results.row import Row
from ..study import Study
from . import views
from .evidence import find_chapters
from .gallery import Gallery
from .provenance import describe_launches
from .winners import winner_maps


@dataclass
class Request:
    results: Results
    driver: Driver | None = None
    baseline: Results | None = None
    spec: Path | None = None
    benchmark: re.Pattern[str] | None = None
    threshold: str | None = None
    title: str | None = None
    races: Sequence[Path] = ()
    profile: Path | None = None


def _needs_driver(request: Request, study: Study) -> str:
    parts = {
        "the answers": True,
        "the map of winners": True,
        "crossovers": True,
        "the tables": True,
        "the race": bool(request.races),
        "the savings": request.profile is not None,
        "the score": request.spec is not None,
        "the comparison": request.baseline is not None,
        "the history": views.has_history(study),
        "slow links": any(row.is_link for row in study.results.rows),
    }
    return ", ".join(name for name, is_due in parts.items() if is_due)


def _views(request: Request, study: Study, gallery: Gallery, warn: Warn) -> list[views.View]:
    driver, found = request.driver, []
    if driver and request.profile:
        found.append(views.savings_view(study, driver, request.profile))
    if driver and request.races:
        found.append(
            views.race_view(request.races, driver, request.threshold, request.benchmark, gallery)
        )
    if driver and request.spec:
        found.append(views.score_view(study, driver, request.spec, gallery))
    if driver and request.baseline:
        candidate = views.candidate_files(request.results, request.baseline)
        sides = (request.baseline.files, candidate, request.threshold)
        found.append(
            views.comparison_view(
                driver.compare(*sides), driver.pages.compare(*sides), request.benchmark, gallery
            )
        )
    found += [views.links_view(study, gallery), views.systems_view(study, gallery)]
    if driver:
        found.append(
            views.history_view(study, driver, request.threshold, request.benchmark, gallery, warn)
        )
    found.append(views.scaling_view(study, gallery))
    return [view for view in found if view.images or view.blocks or view.opening]


def _advice_on(study: Study, chapter: str) -> list[Json]:
    findings = study.findings.advice.get(chapter, []) if study.findings.advice else []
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


def build_report(request: Request, reading_notes: list[str], warn: Warn) -> bytes:
    """`reading_notes` are the reader's warnings, which the page repeats."""
    missing: list[str] = []
    findings = gather_findings(request.results, request.driver, missing.append)
    study = Study.of(request.results, findings).narrowed(request.benchmark)
    if request.driver is None:
        missing.append(f"missing are {_needs_driver(request, study)}: {NOT_FOUND}")
    gallery = Gallery()
    shown = _views(request, study, gallery, missing.append)
    chapters = find_chapters(study, gallery)
    for message in missing:
        warn(message)
    gallery.draw()
    rows = [row for row in request.results.rows if row.benchmark in study.benchmarks]
    overview = findings.overview.answer
    if overview and request.driver and request.benchmark:
        overview = request.driver.table(request.results.files, study.benchmarks)
    page = _fill_in(
        title=request.title or _title(rows),
        version=__version__,
        study=study,
        rows=rows,
        missing=missing,
        reading_notes=reading_notes,
        chapters=chapters,
        guidelines=_advice_on(study, "guidelines"),
        slow_paths=(findings.advice or {}).get("slow_paths", []),
        sweeps=_advice_on(study, "sweeps"),
        portability=_advice_on(study, "portability"),
        maps=winner_maps(chapters),
        views=shown,
        warnings=overview.get("warnings_table"),
        untimed=overview.get("untimed_table"),
        launches=describe_launches(request.results),
    )
    return page.encode("utf-8", "replace")
