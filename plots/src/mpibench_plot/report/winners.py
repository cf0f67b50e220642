"""The map of winners: a row for each series, with the advised method at each size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..figures.curves import Stretch, stretches_of
from ..figures.scales import Abscissa
from ..figures.style import Style
from ..groups import group_by
from .evidence import Chapter, Entry

_OVERHANG = math.sqrt(2)  # beyond a series' first and last size, so that one size has a width


class Segment(NamedTuple):
    left: float
    width: float
    """Like `left`, in percent of the map."""
    stretch: Stretch
    style: Style
    sentence: str


class MapRow(NamedTuple):
    entry: Entry
    segments: list[Segment]


@dataclass
class WinnerMap:
    """One experiment, since only within one are the colours all different."""

    experiment: str
    ticks: list[tuple[float, str]]
    rows: list[MapRow]

    @property
    def legend(self) -> dict[str, Style]:
        return {own.stretch.method: own.style for row in self.rows for own in row.segments}


def _percent(place: float, sizes: Abscissa) -> float:
    low, high = sizes.limits()
    low, high = low / _OVERHANG, high * _OVERHANG
    return round(100 * math.log(place / low, high / low), 2)


def _row(entry: Entry, sizes: Abscissa) -> MapRow:
    stretches = stretches_of(entry.ranges, sizes)
    places = [stretches[0].start / _OVERHANG, *(stretch.end for stretch in stretches)]
    places[-1] *= _OVERHANG
    edges = [_percent(place, sizes) for place in places]
    segments = [
        Segment(left, round(right - left, 2), stretch, entry.styles[stretch.method], own["text"])
        for left, right, stretch, own in zip(
            edges, edges[1:], stretches, entry.ranges, strict=False
        )
    ]
    return MapRow(entry, segments)


def winner_maps(chapters: Sequence[Chapter]) -> list[WinnerMap]:
    advised = [entry for chapter in chapters for entry in chapter.entries if entry.ranges]
    ends = [own[end] for e in advised for own in e.ranges for end in ("from_bytes", "to_bytes")]
    if not ends:
        return []
    sizes = Abscissa.of_sizes(ends)
    ticks = [(_percent(at, sizes), label) for at, label in sizes.ticks()]
    return [
        WinnerMap(experiment, ticks, [_row(entry, sizes) for entry in entries])
        for experiment, entries in group_by(advised, lambda e: e.series.key.experiment).items()
    ]
