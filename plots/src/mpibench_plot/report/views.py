"""The sections that need several launches, systems or hosts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .. import text
from ..driver import Driver
from ..errors import InputError, Warn
from ..figures.change import change_panels, only_benchmarks, race_panels
from ..figures.history import history_panels
from ..figures.score import score_panels
from ..findings import unless_refused
from ..groups import group_by
from ..results.reader import Json, Results
from ..results.row import Site
from ..study import Study
from .gallery import Gallery, Image

_FEWEST_FOR_A_HISTORY = 3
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
    closing: list[Json] = field(default_factory=list)
    caution: str = ""
    """What the reader of the later sections has to know."""

    @property
    def anchor(self) -> str:
        return self.title.lower()


def _blocks(
    page: Json, pattern: re.Pattern[str] | None = None, without: Sequence[str] = ()
) -> list[Json]:
    """Leaves out the rows of other benchmarks, and the sentences that the view has already."""

    def is_wanted(row: Json) -> bool:
        return not (pattern and row["benchmark"]) or bool(
            pattern and pattern.search(row["benchmark"])
        )

    return [
        block | {"rows": list(filter(is_wanted, block.get("rows", [])))}
        for block in page["blocks"]
        if not set(block.get("lines") or [block.get("text")]) <= set(without)
    ]


def score_view(study: Study, driver: Driver, spec: Path, gallery: Gallery) -> View:
    scores = driver.score(spec, study.results.files)
    page = driver.pages.score(spec, study.results.files)
    ranking, *rest = _blocks(page, without=[*scores["conclusions"], "Scores"])
    doubted = [s["name"] for s in scores["systems"] if any(f["blocking"] for f in s["flags"])]
    caution = f"The score does not accept the files of {text.some_of(doubted)} as they are."
    return View(
        "Score",
        scores["conclusions"],
        images=gallery.add_all(score_panels(scores, study.site_styles())),
        opening=[ranking],
        blocks=rest[:-2],
        closing=rest[-2:],  # the launches used
        caution=f"{caution} The sections below show their rows all the same." if doubted else "",
    )


def savings_view(study: Study, driver: Driver, profile: Path) -> View:
    page = driver.pages.savings(profile, study.results.files)
    return View("Savings", page["outcomes"], opening=page["blocks"][:1], blocks=page["blocks"][1:])


def candidate_files(results: Results, baseline: Results) -> list[Path]:
    """Leaves out the baseline's own files, as when it is one file of the folder of results."""
    before = {row.run_id for row in baseline.rows}
    files = [f for f, rows in results.files.items() if any(r.run_id not in before for r in rows)]
    if not files:
        raise InputError("--baseline: it holds every launch of the results, so none is compared")
    return files


def comparison_view(
    comparison: Json, page: Json, pattern: re.Pattern[str] | None, gallery: Gallery
) -> View:
    comparison = only_benchmarks(comparison, pattern)
    return View(
        "Comparison",
        [comparison["summary"]],
        is_bad=comparison["exit_code"] == 1,
        images=gallery.add_all(change_panels(comparison)[:_MOST_CHANGE_PANELS]),
        blocks=_blocks(page, pattern),
    )


def race_view(
    folders: Sequence[Path],
    driver: Driver,
    threshold: str | None,
    pattern: re.Pattern[str] | None,
    gallery: Gallery,
) -> View:
    view = View("Race")
    for folder in folders:
        race = driver.race(folder, threshold)
        view.headlines += [side["summary"] for side in race["sides"]]
        view.remarks.append(f"The other sections show the first side alone: {race['baseline']}.")
        view.is_bad |= race["exit_code"] == 1
        for panels in race_panels(race, pattern).values():
            view.images += gallery.add_all(panels[:_MOST_CHANGE_PANELS])
        view.blocks += _blocks(driver.pages.race(folder, threshold), pattern)
    return view


def systems_view(study: Study, gallery: Gallery) -> View:
    remark = "Each figure has one method; mpibench-plot's systems command draws them all."
    panels = (panel for name in study.benchmarks for panel in study.systems(name))
    return View("Systems", remarks=[remark], images=gallery.add_all(panels))


def scaling_view(study: Study, gallery: Gallery) -> View:
    remark = "The smallest and largest size; mpibench-plot's scaling command draws them all."
    panels = (panel for name in study.benchmarks for panel in study.scaling(name))
    return View("Scaling", remarks=[remark], images=gallery.add_all(panels))


def links_view(study: Study, gallery: Gallery) -> View:
    view = View("Links")
    for name in study.benchmarks:
        view.images += gallery.add_all(study.links(name))
        if rows := study.link_rows(name):
            found = (study.findings.overview.about(row)[0] for row in rows)
            for series in {id(own): own for own in found if own}.values():
                heading = f"{name} on {series['system']}: the slowest links of each size"
                view.blocks += [
                    {"kind": "heading", "text": heading},
                    {"kind": "table", **series["table"]},
                ]
    for network in study.findings.networks if view.images else []:
        name = str(Site.named_in(network))
        view.headlines.append(f"{name}: {network['summary']}")
        view.headlines += [f"{name}: {fault['text']}" for fault in network["faults"]]
        view.remarks += [f"{name}: {bisection['text']}" for bisection in network["bisections"]]
        view.remarks += [f"{name}: {line}" for line in network["groupings"]]
        view.is_bad |= bool(network["faults"])
    return view


def _timelines(study: Study) -> Iterator[tuple[str, list[Path]]]:
    """The files of each system that was measured again and again. Other systems are no past."""
    by_systems = group_by(
        study.results.files.items(), lambda file: frozenset(row.system for row in file[1])
    )
    for systems, files in by_systems.items():
        rows = (row for _, own in files for row in own if row.benchmark in study.benchmarks)
        points = group_by(rows, lambda r: (r.scenario, r.benchmark, r.params, r.ranks, r.bytes))
        if any(len({r.launch for r in own}) >= _FEWEST_FOR_A_HISTORY for own in points.values()):
            yield text.some_of(sorted(systems)), [file for file, _ in files]


def has_history(study: Study) -> bool:
    return any(_timelines(study))


def history_view(
    study: Study,
    driver: Driver,
    threshold: str | None,
    pattern: re.Pattern[str] | None,
    gallery: Gallery,
    warn: Warn,
) -> View:
    view = View("History")
    for name, files in _timelines(study):
        history = unless_refused(partial(driver.history, files, threshold), "history is", warn)
        if not history:
            continue
        history["series"] = [s for s in history["series"] if s["benchmark"] in study.benchmarks]
        panels = history_panels(history, study.findings.overview)
        stepped = sum(bool(panel.largest_step or panel.caption.alerts) for panel in panels)
        shown = min(max(stepped, _MOST_STEADY_PANELS), _MOST_HISTORY_PANELS)
        faulty = any(own["faults"] for own in history["series"])
        view.is_bad |= faulty
        (view.headlines if stepped or faulty else view.remarks).append(
            f"{name}: {history['summary']}"
        )
        view.images += gallery.add_all(panels[:shown])
        view.blocks += _blocks(
            driver.pages.history(files, threshold), pattern, [history["summary"]]
        )
    if view.images:
        view.remarks.append(
            "The largest steps come first; mpibench-plot's history command draws more."
        )
    return view
