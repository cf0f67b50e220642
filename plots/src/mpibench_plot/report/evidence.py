"""Each benchmark's answers, with the figures and tables that back them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .. import text
from ..figures.captions import keys_of, nodes_among
from ..figures.methods import benchmark_plots
from ..figures.style import Style, styles_of
from ..figures.systems import at_one_job_size, system_panels
from ..results import remarks
from ..results.overview import Json
from ..results.row import format_pairs
from ..results.series import Series
from ..study import Study
from .gallery import Gallery, Image


@dataclass
class Entry:
    series: Series
    label: str
    """What tells it from the benchmark's other series."""
    answer: Json | None
    figure: str
    anchor: str

    @property
    def styles(self) -> dict[str, Style]:
        return styles_of(self.series.rows)

    @cached_property
    def alerts(self) -> list[str]:
        return remarks.alerts(self.series.rows)

    @property
    def table(self) -> Json | None:
        return self.series.summary.get("table")

    @property
    def ranges(self) -> list[Json]:
        return self.answer["ranges"] if self.answer else []

    @property
    def times(self) -> str:
        """Stands for the answer where there is no choice of methods."""
        timed = [
            f"{method} moves {text.rate(point.rate.value)} at {self.series.size_label(size)}"
            if self.series.is_bandwidth and point.rate
            else f"{method} takes {text.time(point.time.value)} at {self.series.size_label(size)}"
            for (method, size), point in sorted(self.series.points.items(), key=lambda p: p[0][1])
            if point.time
        ]
        if not timed:
            return "Not timed: " + text.some_of((r.note or r.status for r in self.series.rows), 2)
        return ", ".join(timed if len(timed) <= 2 else [timed[0], timed[-1]])


@dataclass
class Card:
    image: Image | None
    """None where its entries have only their tables."""
    entries: list[Entry]


@dataclass
class Chapter:
    benchmark: str
    experiment: str
    setting: str
    """The parameters that its series share."""
    cards: list[Card]

    @property
    def entries(self) -> list[Entry]:
        return [entry for card in self.cards for entry in card.entries]

    @property
    def is_drawn(self) -> bool:
        return any(card.image for card in self.cards)

    @property
    def has_choice(self) -> bool:
        return any(entry.ranges for entry in self.entries)

    @property
    def alerts(self) -> list[str]:
        """Those that hold for all its series."""
        first, *others = self.entries
        return [alert for alert in first.alerts if all(alert in own.alerts for own in others)]


def _label(series: Series, family: Sequence[Series], names_site: bool) -> str:
    parts = [str(series.key.site) if names_site else "", format_pairs(series.traits)]
    return " · ".join(filter(None, [*parts, nodes_among(series, family)]))


def _drawn_among(study: Study, benchmark: str) -> list[Series]:
    """Imported bids get no figure for each job: other sections draw them side by side."""
    family = study.families[benchmark]
    if not study.is_imported_bid(benchmark):
        return family
    largest = at_one_job_size(family)
    return [] if system_panels(largest, study.sites) else largest


def _chapter(study: Study, benchmark: str, gallery: Gallery) -> Chapter:
    family, drawn = study.families[benchmark], _drawn_among(study, benchmark)

    def card(image: Image | None, own: Sequence[Series]) -> Card:
        figure = image.anchor if image else ""
        stem = figure or f"benchmark-{study.benchmarks.index(benchmark) + 1}"
        entries = [
            Entry(
                series,
                _label(series, family, names_site=len(study.sites) > 1),
                study.answers.get(series.key) if image else None,
                figure,
                f"{stem}-table-{n}",
            )
            for n, series in enumerate(own, start=1)
        ]
        return Card(image, entries)

    plots = benchmark_plots(drawn, study.answers) if drawn else []
    cards = [card(gallery.add(panel), own) for panel, own in plots]
    if len(drawn) < len(family):
        cards.append(card(None, [series for series in family if series not in drawn]))
    first = family[0]
    ranks = "" if "ranks" in first.traits else text.plural(first.key.ranks, "rank")
    is_alike = all(series.timed == first.timed for series in family)
    setting = " · ".join(filter(None, [ranks, keys_of(first), first.timed if is_alike else ""]))
    return Chapter(benchmark, first.key.experiment, setting, cards)


def find_chapters(study: Study, gallery: Gallery) -> list[Chapter]:
    return [_chapter(study, name, gallery) for name in study.benchmarks if name in study.families]
