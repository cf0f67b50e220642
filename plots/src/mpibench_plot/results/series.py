"""Groups rows so that only repeats of one measurement are ever combined."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .. import text
from ..groups import distinct, group_by
from .overview import Json
from .row import Row, Site, differing_keys, parse_pairs

Figures = tuple[float | None, ...]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def over(self, divisor: float) -> "Estimate":
        return Estimate(self.value / divisor, self.low / divisor, self.high / divisor)


@dataclass
class Point:
    """One method at one size: a row of each launch that measured it."""

    rows: list[Row]
    baseline: str

    @cached_property
    def time(self) -> Estimate | None:
        return self._estimate("time", lambda row: (row.median_us, row.ci_low_us, row.ci_high_us))

    @property
    def rank_mean(self) -> Estimate | None:
        return self._estimate("rank_mean", lambda row: (row.rank_mean_us, None, None))

    @property
    def ratio(self) -> Estimate | None:
        return self._estimate("ratio", self._ratio_of)

    @property
    def rate(self) -> Estimate | None:
        return self._estimate("rate", _rate_of)

    def _ratio_of(self, row: Row) -> Figures:
        return (row.ratio if row.baseline == self.baseline else None, row.ratio_low, row.ratio_high)

    def _estimate(self, name: str, figures_of: Callable[[Row], Figures]) -> Estimate | None:
        """The driver's, over all launches. Without the driver, a point has one row."""
        row = self.rows[0]
        if reading := row.overview.about(row)[1]:
            return Estimate(*reading[name]) if reading[name] else None
        at, low, high = figures_of(row)
        return Estimate(at, low or at, high or at) if at and row.ok else None


def _rate_of(row: Row) -> Figures:
    volume = (row.mb_per_s or 0) * (row.median_us or 0)
    return (row.mb_per_s, *(time and volume / time for time in (row.ci_high_us, row.ci_low_us)))


class SeriesKey(NamedTuple):
    benchmark: str
    experiment: str
    params: str
    ranks: int
    nodes: int
    site: Site

    @classmethod
    def of_row(cls, row: Row) -> "SeriesKey":
        return cls(row.benchmark, row.experiment, row.params, row.ranks, row.nodes, row.site)

    @classmethod
    def of_answer(cls, answer: Json) -> "SeriesKey":
        return cls._make([*(answer[name] for name in cls._fields[:-1]), Site.named_in(answer)])


@dataclass(eq=False)
class Series:
    """The points of a benchmark that differ only in size, on one system and library."""

    key: SeriesKey
    rows: list[Row]
    traits: dict[str, str] = field(default_factory=dict)
    """What sets it apart from the benchmark's other series: parameters, and `ranks`."""

    @cached_property
    def methods(self) -> list[str]:
        return distinct(row.method for row in self.rows)

    @cached_property
    def summary(self) -> Json:
        """What the driver says of it."""
        return self.rows[0].overview.about(self.rows[0])[0]

    @property
    def baseline(self) -> str:
        return str(self.summary.get("baseline", self.rows[0].baseline) or self.methods[0])

    @cached_property
    def points(self) -> dict[tuple[str, int], Point]:
        groups = group_by(self.rows, lambda row: (row.method, row.bytes))
        return {key: Point(rows, self.baseline) for key, rows in groups.items()}

    @cached_property
    def swept_sizes(self) -> list[int]:
        """The sizes that the scenario asked for."""
        return sorted({row.bytes for row in self.rows if not row.refined})

    @cached_property
    def sizes(self) -> list[int]:
        """Without those that few launches added: their launch's state would show as a spike."""
        own = {row.bytes for row in self.rows}
        return sorted(own.intersection(self.summary.get("common_sizes", own)) or own)

    @cached_property
    def shown(self) -> dict[int, int]:
        """Each size as labels give it."""
        return {row.bytes: row.shown_bytes for row in self.rows}

    def size_label(self, size: int) -> str:
        return text.size(self.shown[size])

    @cached_property
    def has_times(self) -> bool:
        return any(point.time for point in self.points.values())

    @property
    def is_bandwidth(self) -> bool:
        """Whether it streams windows of messages, so that people ask for its rate."""
        return bool(self.summary.get("shows_rate", self.timed.endswith("of a window")))

    @property
    def timed(self) -> str:
        """What one operation is, if the rows or the driver say."""
        return self.rows[0].timed or str(self.summary.get("timed", ""))

    @property
    def params(self) -> dict[str, str]:
        return self.rows[0].overview.described(parse_pairs(self.key.params))

    @property
    def shared_params(self) -> dict[str, str]:
        return {key: value for key, value in self.params.items() if key not in self.traits}


def _find_traits(family: Sequence[Series]) -> None:
    settings = [
        {**s.params, "ranks": str(s.key.ranks), "experiment": s.key.experiment} for s in family
    ]
    for key in differing_keys(settings):
        for series, own in zip(family, settings, strict=True):
            # A layout's key is absent where its kind has no such key.
            if key in own or "." not in key:
                default = series.rows[0].overview.default_of(series.key.experiment, key)
                series.traits[key] = own.get(key, default)


def find_series(rows: Sequence[Row]) -> list[Series]:
    """In the order of the files. The pairs of `links` form no series."""
    groups = group_by((row for row in rows if not row.is_link), SeriesKey.of_row)
    found = [Series(key, own) for key, own in groups.items()]
    for family in group_by(found, lambda series: series.key.benchmark).values():
        _find_traits(family)
    return found
