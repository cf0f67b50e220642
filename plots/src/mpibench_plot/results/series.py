"""Groups rows so that only repeats of one measurement are ever combined."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..groups import distinct, group_by
from .reader import Json, Results
from .row import Row, Site, parse_pairs

UNKNOWN_DEFAULT = "default"


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def over(self, divisor: float) -> "Estimate":
        return Estimate(self.value / divisor, self.low / divisor, self.high / divisor)


def _combined(launches: Iterable[tuple[float | None, ...]]) -> Estimate | None:
    """One launch's value and interval, or the median and range of several launches' values."""
    found = [Estimate(value, low or value, high or value) for value, low, high in launches if value]
    if len(found) <= 1:
        return found[0] if found else None
    values = [estimate.value for estimate in found]
    return Estimate(statistics.median(values), min(values), max(values))


@dataclass
class Point:
    """One method at one size: a row of each launch that measured it."""

    rows: list[Row]
    baseline: str

    @cached_property
    def time(self) -> Estimate | None:
        """None once any launch got wrong data, which the others do not make up for."""
        if any(row.status == "invalid" for row in self.rows):
            return None
        return _combined((r.median_us, r.ci_low_us, r.ci_high_us) for r in self.rows if r.ok)

    @property
    def ratio(self) -> Estimate | None:
        rows = (row for row in self.rows if row.ok and row.baseline == self.baseline)
        return self.time and _combined((r.ratio, r.ratio_low, r.ratio_high) for r in rows)

    @property
    def rate(self) -> Estimate | None:
        return self.time and _combined(_rate_of(row) for row in self.rows if row.ok)

    def median_of(self, column: str) -> float | None:
        values = [value for row in self.rows if (value := getattr(row, column)) is not None]
        return statistics.median(values) if values and self.time else None


def _rate_of(row: Row) -> tuple[float | None, ...]:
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
        site = Site(answer["system"], answer["mpi_library"])
        return cls._make([*(answer[name] for name in cls._fields[:-1]), site])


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
        return statistics.mode(row.baseline for row in self.rows) or self.methods[0]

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
        half = len({row.run_id for row in added}) / 2
        by_size = group_by(added, lambda row: row.bytes)
        common = (size for size, rows in by_size.items() if len({r.run_id for r in rows}) > half)
        return sorted({*self.swept_sizes, *common}) or sorted(by_size)

    @cached_property
    def has_times(self) -> bool:
        return any(point.time for point in self.points.values())

    @property
    def shared_params(self) -> dict[str, str]:
        params = parse_pairs(self.key.params)
        return {key: value for key, value in params.items() if key not in self.traits}


def _spelling(value: object) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_spelling, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _default_of(key: str, family: Sequence[Series], records: dict[str, Json]) -> str:
    """`params` leaves a default out, but it is the one value that only the records have."""
    values = set()
    for launch in {row.run_id for series in family for row in series.rows}:
        try:
            for entry in records[launch]["scenario"]:
                if entry["benchmark"] == family[0].key.benchmark:
                    values.add(_spelling(entry["parameters"][key]))
        except (KeyError, TypeError):
            continue
    values -= {parse_pairs(series.key.params).get(key, "") for series in family}
    return values.pop() if len(values) == 1 else UNKNOWN_DEFAULT


def _find_traits(family: Sequence[Series], records: dict[str, Json]) -> None:
    settings = [
        {**parse_pairs(s.key.params), "ranks": str(s.key.ranks), "experiment": s.key.experiment}
        for s in family
    ]
    for key in distinct(key for own in settings for key in own):
        values = {own.get(key) for own in settings}
        if len(values) == 1:
            continue
        default = _default_of(key, family, records) if None in values else ""
        for series, own in zip(family, settings, strict=True):
            # A layout's key is absent where its kind has no such key.
            if key in own or "." not in key:
                series.traits[key] = own.get(key, default)


def find_series(results: Results) -> list[Series]:
    """In the order of the files. The pairs of `links` form no series."""
    groups = group_by((row for row in results.rows if not row.is_link), SeriesKey.of_row)
    found = [Series(key, rows) for key, rows in groups.items()]
    for family in group_by(found, lambda series: series.key.benchmark).values():
        _find_traits(family, results.records)
    return found
