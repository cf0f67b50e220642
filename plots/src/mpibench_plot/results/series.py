"""Groups rows so that only repeats of one measurement are ever combined."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .. import text
from ..groups import distinct, group_by
from .reader import Json, Results
from .row import Row, Site, parse_pairs

UNKNOWN_DEFAULT = "default"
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
        """The driver's. Without it, the launch in the middle stands for the others."""
        first = self.rows[0]
        if reading := first.overview.about(first)[1]:
            return Estimate(*reading[name]) if reading[name] else None
        launches = (figures_of(row) for row in self.rows if row.ok)
        found = sorted(Estimate(at, low or at, high or at) for at, low, high in launches if at)
        if not found or any(row.status == "invalid" for row in self.rows):
            return None
        if len(found) == 1:
            return found[0]
        return Estimate(found[len(found) // 2].value, found[0].value, found[-1].value)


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
    def baseline(self) -> str:
        return Counter(row.baseline for row in self.rows).most_common(1)[0][0] or self.methods[0]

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
        added = [row for row in self.rows if row.refined]
        half = len({row.launch for row in added}) / 2
        by_size = group_by(added, lambda row: row.bytes)
        common = (size for size, rows in by_size.items() if len({r.launch for r in rows}) > half)
        return sorted({*self.swept_sizes, *common}) or sorted(by_size)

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
        experiment = self.key.experiment
        return experiment == "bandwidth" or (experiment == "rma" and "window" in self.params)

    @property
    def timed(self) -> str:
        """What one operation is, if the rows or the driver say."""
        first = self.rows[0]
        return first.timed or str(first.overview.about(first)[0].get("timed", ""))

    @property
    def params(self) -> dict[str, str]:
        return self.rows[0].overview.described(parse_pairs(self.key.params))

    @property
    def shared_params(self) -> dict[str, str]:
        return {key: value for key, value in self.params.items() if key not in self.traits}


def _spelling(value: object) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_spelling, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _default_of(key: str, family: Sequence[Series], manifests: dict[str, Json]) -> str:
    """`params` leaves a default out, but it is the one value that only the manifests have."""
    values = set()
    for launch in {row.run_id for series in family for row in series.rows}:
        try:
            for entry in manifests[launch]["scenario"]:
                if entry["benchmark"] == family[0].key.benchmark:
                    values.add(_spelling(entry["parameters"][key]))
        except (KeyError, TypeError):
            continue
    values -= {parse_pairs(series.key.params).get(key, "") for series in family}
    return values.pop() if len(values) == 1 else UNKNOWN_DEFAULT


def _find_traits(family: Sequence[Series], manifests: dict[str, Json]) -> None:
    settings = [
        {**s.params, "ranks": str(s.key.ranks), "experiment": s.key.experiment} for s in family
    ]
    for key in distinct(key for own in settings for key in own):
        values = {own.get(key) for own in settings}
        if len(values) == 1:
            continue
        default = _default_of(key, family, manifests) if None in values else ""
        for series, own in zip(family, settings, strict=True):
            # A layout's key is absent where its kind has no such key.
            if key in own or "." not in key:
                series.traits[key] = own.get(key, default)


def find_series(results: Results) -> list[Series]:
    """In the order of the files. The pairs of `links` form no series."""
    groups = group_by((row for row in results.rows if not row.is_link), SeriesKey.of_row)
    found = [Series(key, rows) for key, rows in groups.items()]
    for family in group_by(found, lambda series: series.key.benchmark).values():
        _find_traits(family, results.manifests)
    return found
