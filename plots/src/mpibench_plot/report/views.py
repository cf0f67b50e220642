"""The sections that need several launches, systems or hosts."""

import re
from dataclasses import dataclass, field

from .. import text
from ..figures.change import change_panels, only_benchmarks, race_panels
from ..figures.history import history_panels
from ..figures.nodes import node_panels
from ..figures.program import program_panels
from ..figures.score import score_panels
from ..figures.systems import at_one_job_size, system_panels
from ..figures.tuning import tuning_panels
from ..results.overview import Json
from ..results.row import Site
from ..study import Study
from .gallery import Gallery, Image

_MOST_HISTORY_PANELS = 12
_MOST_STEADY_PANELS = 4
_MOST_CHANGE_PANELS = 2


@dataclass
class View:
    title: str
    headlines: list[str] = field(default_factory=list)
    """Shown among the answers too."""
    is_bad: bool = False
    remarks: list[str] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    blocks: list[Json] = field(default_factory=list)
    """Those of the driver's page."""
    opening: list[Json] = field(default_factory=list)
    """Blocks before all else. A view that has some opens the report, its tables first."""
    lead_images: list[Image] = field(default_factory=list)
    """Shown before the blocks."""
    closing: list[Json] = field(default_factory=list)
    caution: str = ""
    """What the reader of the later sections has to know."""

    @property
    def anchor(self) -> str:
        return self.title.lower()


def _parts(study: Study, kind: str) -> list[tuple[str, Json, Json]]:
    """The driver's views of one kind: each with its name, its findings and its page."""
    views = study.results.findings.get(kind, [])
    return [(own["name"], own["findings"], own["page"]) for own in views]


def savings_view(study: Study, gallery: Gallery) -> View:
    view = View("Program")
    for _, savings, page in _parts(study, "savings"):
        view.headlines = page["outcomes"]
        view.opening, view.blocks = page["opening"], page["body"]
        view.images = gallery.add_all(program_panels(savings))
    return view


def tuning_view(study: Study, gallery: Gallery) -> View:
    view = View("Tuning")
    for _, tuning, page in _parts(study, "tune"):
        view.opening += [{"kind": "heading", "text": tuning["answer"]}, *page["opening"]]
        view.images += gallery.add_all(tuning_panels(tuning)[: 1 + _MOST_CHANGE_PANELS])
        view.closing += page["body"]
        view.remarks = ["The other sections show the launches with no setting changed."]
    return view


def score_view(study: Study, gallery: Gallery) -> View:
    view = View("Score")
    for _, scores, page in _parts(study, "score"):
        view.headlines = scores["conclusions"]
        styles = study.site_styles()
        view.lead_images = gallery.add_all(node_panels(scores["scaling"], styles))
        view.images = gallery.add_all(score_panels(scores, styles))
        view.opening, view.blocks, view.closing = page["opening"], page["body"], page["closing"]
        doubted = [s["name"] for s in scores["systems"] if any(f["blocking"] for f in s["flags"])]
        if doubted:
            view.caution = (
                f"The score does not accept the files of {text.some_of(doubted)} as they are. "
                "The sections below show their rows all the same."
            )
    return view


def comparison_view(study: Study, pattern: re.Pattern[str] | None, gallery: Gallery) -> View:
    view = View("Comparison")
    for _, comparison, page in _parts(study, "comparison"):
        view.headlines, view.blocks = [comparison["summary"]], page["body"]
        view.is_bad = comparison["exit_code"] == 1
        panels = change_panels(only_benchmarks(comparison, pattern))
        view.images = gallery.add_all(panels[:_MOST_CHANGE_PANELS])
    return view


def race_view(study: Study, pattern: re.Pattern[str] | None, gallery: Gallery) -> View:
    view = View("Race")
    for _, race, page in _parts(study, "race"):
        view.headlines += [side["summary"] for side in race["sides"]]
        view.remarks.append(f"The other sections show the first side alone: {race['baseline']}.")
        view.is_bad |= race["exit_code"] == 1
        for panels in race_panels(race, pattern).values():
            view.images += gallery.add_all(panels[:_MOST_CHANGE_PANELS])
        view.blocks += page["body"]
    return view


def systems_view(study: Study, gallery: Gallery) -> View:
    view = View("Systems")
    view.remarks = ["Each figure has one method; mpibench-plot's systems command draws them all."]
    for name in study.benchmarks:
        if study.is_imported_bid(name):
            family = at_one_job_size(study.families[name])
            view.images += gallery.add_all(system_panels(family, study.sites))
        else:
            view.images += gallery.add_all(study.systems(name))
    return view


def scaling_view(study: Study, gallery: Gallery) -> View:
    """Imported bids share their charts. With a spec, those are part of the score."""
    view = View("Scaling")
    view.remarks = [
        "The smallest and largest size; mpibench-plot's scaling command draws them all."
    ]
    tests = [
        test
        for test in study.results.findings.get("scaling", [])
        if test["benchmark"] in study.benchmarks and study.is_imported_bid(test["benchmark"])
    ]
    lines = (line for test in tests for line in test["lines"])
    view.headlines = [line["collapse"]["text"] for line in lines if line["collapse"]]
    view.is_bad = bool(view.headlines)
    view.images = gallery.add_all(node_panels(tests, study.site_styles()))
    for name in study.benchmarks:
        if not study.is_imported_bid(name):
            view.images += gallery.add_all(study.scaling(name))
    return view


def links_view(study: Study, gallery: Gallery) -> View:
    view = View("Links")
    for name in study.benchmarks:
        view.images += gallery.add_all(study.links(name))
        if rows := study.link_rows(name):
            found = (row.overview.about(row)[0] for row in rows)
            for series in {id(own): own for own in found if own}.values():
                heading = f"{name} on {series['system']}: the slowest links of each size"
                view.blocks += [
                    {"kind": "heading", "text": heading},
                    {"kind": "table", **series["table"]},
                ]
    for network in study.networks if view.images else []:
        name = str(Site.named_in(network))
        view.headlines.append(f"{name}: {network['summary']}")
        view.headlines += [f"{name}: {fault['text']}" for fault in network["faults"]]
        view.headlines += [f"{name}: {line}" for line in network["doubts"]]
        view.remarks += [f"{name}: {network['coverage']}"] * bool(network["coverage"])
        view.remarks += [f"{name}: {bisection['text']}" for bisection in network["bisections"]]
        view.remarks += [f"{name}: {line}" for line in network["groupings"]]
        view.is_bad |= bool(network["faults"])
    return view


def history_view(study: Study, gallery: Gallery) -> View:
    view = View("History")
    for name, history, page in _parts(study, "history"):
        history["series"] = [s for s in history["series"] if s["benchmark"] in study.benchmarks]
        panels = history_panels(history, study.results.overview)
        stepped = sum(bool(panel.largest_step or panel.caption.alerts) for panel in panels)
        shown = min(max(stepped, _MOST_STEADY_PANELS), _MOST_HISTORY_PANELS)
        faulty = any(own["faults"] for own in history["series"])
        lost = history["gate"]["skipped"] or history["gate"]["missing"]
        view.is_bad |= faulty or history["gate"]["exit_code"] == 1
        (view.headlines if stepped or faulty or lost else view.remarks).append(
            f"{name}: {history['summary']}"
        )
        view.images += gallery.add_all(panels[:shown])
        view.blocks += page["body"]
    if view.images:
        view.remarks.append(
            "The largest changes come first; mpibench-plot's history command draws more."
        )
    return view
