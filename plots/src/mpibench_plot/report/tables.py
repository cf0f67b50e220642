"""The report's sortable tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .. import text
from ..groups import distinct, group_by
from ..results import remarks
from ..results.reader import Json
from ..results.row import Row
from ..results.series import Estimate, Point, Series


class Cell(NamedTuple):
    text: str = ""
    order: float | None = None
    """What a number is sorted by, unless that is the number with which its text starts."""
    mark: str = ""
    """A class of the style sheet."""


@dataclass
class Table:
    columns: dict[str, bool]
    """Each heading, and whether its column holds numbers."""
    rows: list[list[Cell]]

    def __post_init__(self) -> None:
        """Leaves out the columns that are empty."""
        used = [any(row[at].text for row in self.rows) for at in range(len(self.columns))]
        self.columns = dict(c for c, keep in zip(self.columns.items(), used, strict=True) if keep)
        self.rows = [[c for c, keep in zip(row, used, strict=True) if keep] for row in self.rows]


def _words(*headings: str) -> dict[str, bool]:
    return dict.fromkeys(headings, False)


def _numbers(*headings: str) -> dict[str, bool]:
    return dict.fromkeys(headings, True)


def _number(value: float | None) -> Cell:
    return Cell() if value is None else Cell(text.number(value))


def _size(count: int) -> Cell:
    return Cell(text.size(count), count)


def _state(word: str) -> Cell:
    return Cell(word.replace("too_close", "too close to call"), mark=word)


def _with_spread(estimate: Estimate | None) -> list[Cell]:
    if estimate is None:
        return [Cell(), Cell()]
    spread = f"{text.number(estimate.low)}–{text.number(estimate.high)}"
    return [_number(estimate.value), Cell(spread if estimate.low < estimate.high else "")]


def _verdict(point: Point) -> Cell:
    """The launches' verdicts, counted where they differ."""
    words = [row.verdict if row.ok else row.status for row in point.rows]
    if len(set(words)) == 1:
        return _state(words[0]) if words[0] not in ("slower", "reference") else Cell(words[0])
    return Cell(", ".join(f"{word} ×{words.count(word)}" for word in distinct(words)))


def _point_cells(point: Point) -> list[Cell]:
    first, rate = point.rows[0], point.rate
    notes = [row.note for row in point.rows] + [c for r in point.rows for c in r.warning_codes]
    return [
        _size(first.bytes),
        Cell(first.method),
        *_with_spread(point.time),
        *_with_spread(point.ratio),
        _number(rate.value if rate else None),
        _number(point.median_of("messages_per_s") if first.experiment == "bandwidth" else None),
        *(_number(point.median_of(name)) for name in ("rank_mean_us", "p99_us", "setup_us")),
        _verdict(point),
        Cell(", ".join(distinct(filter(None, [*notes, "refined" * first.refined])))),
    ]


def series_table(series: Series) -> Table:
    spread = "range" if len({row.run_id for row in series.rows}) > 1 else "interval"
    columns = _numbers("size") | _words("method") | _numbers("time (µs)", f"{spread} (µs)")
    columns |= _numbers("ratio", spread, "MB/s", "messages/s")
    columns |= _numbers("rank mean (µs)", "p99 (µs)", "set-up (µs)")
    points = sorted(series.points.values(), key=lambda point: point.rows[0].bytes)
    return Table(columns | _words("verdict", "note"), [_point_cells(point) for point in points])


def links_table(rows: Sequence[Row], most: int) -> Table:
    """The slowest links of each size."""
    cells = []
    for own in group_by(rows, lambda row: (row.site, row.bytes)).values():
        for row in sorted(own, key=lambda row: (row.ok, -(row.median_us or 0)))[:most]:
            names = [str(row.site), row.started, row.host_a, row.host_b]
            figures = [_size(row.bytes), _number(row.median_us), _number(row.mb_per_s)]
            cells.append([*map(Cell, names), *figures, _state(row.status), Cell(row.note)])
    columns = _words("system", "launch", "from", "to") | _numbers("size", "time (µs)", "MB/s")
    return Table(columns | _words("status", "note"), cells)


def _point_name(point: Json) -> list[Cell]:
    words = (point["benchmark"], point["method"], point["params"].replace(";", ", "))
    return [*map(Cell, words), Cell(str(point["ranks"])), _size(point["bytes"])]


_POINT_NAME = _words("benchmark", "method", "parameters") | _numbers("ranks", "size")


def _change(figure: Json | None) -> Cell:
    return Cell(text.percent(figure["change"]), round(figure["change"], 5)) if figure else Cell()


def _change_interval(figure: Json) -> Cell:
    low, high = figure["change_low"], figure["change_high"]
    if low is None or high is None:
        return Cell()
    return Cell(f"{text.percent(low)} to {text.percent(high)}", round(low, 5))


def changes_table(comparison: Json) -> Table:
    moved = comparison["machine_changed"]
    rows = [
        [
            *_point_name(point),
            _number(point["baseline_us"]),
            _number(point["candidate_us"]),
            _change(point),
            _change_interval(point),
            *(_change(point[key] if moved else None) for key in ("raw", "adjusted")),
            _state(point["verdict"]),
        ]
        for point in comparison["points"]
    ]
    figures = _numbers("baseline (µs)", "candidate (µs)", "change", "interval", "raw", "adjusted")
    return Table(_POINT_NAME | figures | _words("verdict"), rows)


def gaps_table(comparison: Json) -> Table:
    rows = [
        [
            *_point_name(gap),
            Cell(gap["status"], mark="fail" * gap["fails_gate"]),
            Cell(gap["note"]),
        ]
        for gap in comparison["gaps"]
    ]
    return Table(_POINT_NAME | _words("status", "note"), rows)


def steps_table(history: Json) -> Table:
    rows = []
    for own in history["series"]:
        for step in own["steps"]:
            event = history["events"][step["event"]]
            differences = [
                f"{d['setting']}: {', '.join(d['before'])} → {', '.join(d['after'])}"
                for d in event["differences"]
            ]
            tags = [f"{key}={value}" for key, value in event["tags"].items()]
            remark = [*tags, *differences, *["the machine changed"] * event["machine_changed"]]
            times = [_number(step["before_us"]), _number(step["after_us"]), _change(step)]
            rows.append([Cell(event["run_id"]), *_point_name(own), *times, Cell("; ".join(remark))])
    figures = _numbers("before (µs)", "after (µs)", "change")
    columns = _words("first launch after") | _POINT_NAME | figures | _words("with it")
    return Table(columns, sorted(rows, key=lambda row: row[0].text))


def _measured(figure: Json | None) -> Cell:
    return Cell(figure["text"], figure["value"]) if figure else Cell()


def ranking_table(scores: Json) -> Table:
    rows = [
        [
            Cell(str(system["rank"] or "")),
            Cell(system["name"] + " (reference)" * system["reference"]),
            _measured(system["score"]),
            Cell(str(system["launches"])),
            Cell("; ".join(flag["text"] for flag in system["flags"])),
        ]
        for system in scores["systems"]
    ]
    columns = _numbers("rank") | _words("system") | _numbers("score", "launches") | _words("flags")
    return Table(columns, rows)


def limits_table(scores: Json) -> Table:
    rows = [
        [
            *map(Cell, (system["name"], limit["point"], limit["text"])),
            _measured(limit["measured"]),
            _state(limit["result"]),
            Cell(limit["note"]),
        ]
        for system in scores["systems"]
        for limit in system["limits"]
    ]
    columns = _words("system", "point", "limit") | _numbers("measured") | _words("result", "note")
    return Table(columns, rows)


def warnings_table(rows: Sequence[Row]) -> Table:
    cells = [
        [
            Cell(code),
            Cell(remarks.WARNINGS.get(code, "")),
            Cell(str(len(own))),
            Cell(text.some_of(str(row.site) for row in own)),
            Cell(text.some_of(row.benchmark for row in own)),
        ]
        for code, own in remarks.warned_rows(rows).items()
    ]
    columns = _words("warning", "meaning") | _numbers("rows") | _words("systems", "benchmarks")
    return Table(columns, cells)


def untimed_table(rows: Sequence[Row]) -> Table:
    """Wrong data first."""
    untimed = sorted((row for row in rows if not row.ok), key=lambda row: row.status == "skipped")
    groups = group_by(untimed, lambda r: (r.status, r.benchmark, r.params, str(r.site), r.note))
    cells = [
        [
            _state(status),
            *map(Cell, (benchmark, params.replace(";", ", "), site)),
            Cell(text.some_of((row.method for row in own), most=9)),
            Cell(remarks.sizes_of(own)),
            Cell(note),
        ]
        for (status, benchmark, params, site, note), own in groups.items()
    ]
    columns = _words("status", "benchmark", "parameters", "system", "methods", "sizes", "why")
    return Table(columns, cells)
