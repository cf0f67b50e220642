"""A benchmark's methods side by side: against size, against a parameter, or at one point."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from .. import text
from ..groups import distinct, even_batches, group_by
from ..results.overview import Json
from ..results.row import Row, format_pairs
from ..results.series import Estimate, Point, Series, SeriesKey
from .bars import Bar, BarPanel, Group
from .captions import (
    caption_of,
    nodes_among,
    setting_of,
    shared_traits,
    spread_note,
    time_label,
    title_of,
)
from .curves import Chart, Curve, CurvePanel, Dot, contenders, stretches_of
from .panel import Caption, EmptyPanel, Panel
from .scales import Abscissa, far_off
from .style import Style, styles_of

_MOST_BARS = 36
_FEWEST_FOR_A_LINE = 3


class Stop(NamedTuple):
    """A place on the horizontal axis, and the size of a series that is drawn there."""

    x: float
    series: Series
    size: int

    def rows(self) -> list[Row]:
        return [row for row in self.series.rows if row.bytes == self.size]


class Plot(NamedTuple):
    panel: Panel
    family: Sequence[Series]


def curve_of(
    stops: Sequence[Stop], method: str, style: Style, pick: Callable[[Point], Estimate | None]
) -> Curve:
    points = ((stop, stop.series.points.get((method, stop.size))) for stop in stops)
    return Curve(
        style, [Dot(s.x, pick(point), not point.rows[0].refined) for s, point in points if point]
    )


def _legend(rows: Sequence[Row], baseline: str) -> list[tuple[str, Style]]:
    styles = styles_of(rows)
    roles = {row.method: " (new layout)" for row in rows if row.caveat == "new_layout"}
    roles |= {row.method: " (reference)" for row in rows if row.verdict == "reference"}
    roles |= {baseline: " (baseline)"} if len(styles) > 1 else {}
    timed = {row.method for row in rows if row.ok}
    return [(name + roles.get(name, ""), style) for name, style in styles.items() if name in timed]


def _near_ratios(ratios: Mapping[str, Sequence[Estimate]], caption: Caption) -> list[Estimate]:
    """Those that the axis has to hold. The caption names the methods that leave it."""
    far = far_off(ratios)
    for method, worst in far.items():
        caption.notes[0] += f" {method} leaves the ratios' scale, up to {text.factor(worst)}."
    return [ratio for method, own in ratios.items() if method not in far for ratio in own]


def method_curves(stops: Sequence[Stop], abscissa: Abscissa, title: str) -> Panel:
    family = distinct(stop.series for stop in stops)
    rows = [row for stop in stops for row in stop.rows()]
    baseline, styles = family[0].baseline, styles_of(rows)

    def curves(pick: Callable[[Point], Estimate | None]) -> list[Curve]:
        return [curve_of(stops, method, style, pick) for method, style in styles.items()]

    charts = [Chart(time_label(family), text.short_time, curves(lambda p: p.time), 2.35)]
    if family[0].is_bandwidth or len(styles) == 1:
        charts.append(Chart("throughput", text.rate, curves(lambda p: p.rate), 1.45))
    caption = caption_of(family, rows, title, spread_note(family, "bands"))
    if len(styles) > 1:
        ratios = curves(lambda p: p.ratio if p.baseline == baseline else None)
        by_method = {m: [d.y for d in c.dots if d.y] for m, c in zip(styles, ratios, strict=True)}
        near = _near_ratios(by_method, caption)
        charts.append(Chart(f"time relative to\n{baseline}", text.factor, ratios, 1.45, near))
    charts = [chart for chart in charts if chart.estimates()]
    caption.legend = _legend(rows, baseline)
    return CurvePanel(caption, abscissa, charts) if charts else EmptyPanel(caption)


def _against_size(series: Series, answer: Json | None) -> Panel:
    sizes = Abscissa.of_sizes(series.sizes, series.shown)
    stops = [Stop(size, series, size) for size in series.sizes]
    panel = method_curves(stops, sizes, title_of([series]))
    if answer and answer["ranges"] and isinstance(panel, CurvePanel):
        styles = styles_of(series.rows)
        panel.advised = [(s, styles[s.method]) for s in stretches_of(answer["ranges"], sizes)]
        if len(panel.advised) > 1:
            panel.caption.notes[0] += " Dotted: crossovers."
        if any(stretch.is_shared for stretch, _ in panel.advised):
            panel.caption.notes[0] += " ≈: not clearly ahead."
    return panel


def _swept_parameter(family: Sequence[Series]) -> str | None:
    """The one number in which these series of one size differ, if there is one."""
    keys = {key for series in family for key in series.traits} - set(shared_traits(family))
    if len(keys) != 1:
        return None
    key = keys.pop()
    values = {series.traits.get(key, "") for series in family}
    is_sweep = len(values) == len(family) >= _FEWEST_FOR_A_LINE and key != "seed"
    return key if is_sweep and all(value.isdecimal() for value in values) else None


def _against_parameter(family: Sequence[Series], key: str) -> Panel:
    stops = sorted((Stop(int(s.traits[key]), s, s.sizes[0]) for s in family), key=lambda s: s.x)
    sizes = list(text.sizes(sorted(stop.series.shown[stop.size] for stop in stops)).values())
    span = sizes[0] if len(sizes) == 1 else f"{sizes[0]} to {sizes[-1]}"
    return method_curves(stops, Abscissa(key, [stop.x for stop in stops]), title_of(family, span))


def figures_of(point: Point, series: Series) -> tuple[str, ...]:
    """The time, or why there is none; for a bandwidth also the throughput."""
    lack = next((row.status for row in point.rows if not row.ok), "missing")
    time = text.time(point.time.value) if point.time else lack
    if not series.is_bandwidth:
        return (time,)
    return time, text.rate(point.rate.value) if point.rate else ""


def _bars_of(series: Series, of_ratios: bool, answer: Json | None) -> list[Bar]:
    advised = [method for own in answer["ranges"] for method in contenders(own)] if answer else []
    bars = []
    for method, style in styles_of(series.rows).items():
        if (point := series.points.get((method, series.sizes[0]))) is None:
            continue
        figures = list(figures_of(point, series))
        if of_ratios:
            figures.append(f"{text.number(point.ratio.value)}×" if point.ratio else "")
        label = method + (" (reference)" if point.rows[0].verdict == "reference" else "")
        value = point.ratio if of_ratios else point.time
        bars.append(Bar(label, value, style, tuple(figures), bold=method in advised))
    return bars


def _at_one_size(family: Sequence[Series], answers: Mapping[SeriesKey, Json]) -> BarPanel:
    baseline = family[0].baseline
    timed = [point for series in family for point in series.points.values() if point.time]
    of_ratios = any(len(series.methods) > 1 for series in family) and all(
        point.ratio and point.baseline == baseline for point in timed
    )
    shared = shared_traits(family)
    groups = []
    for series in family:
        own = format_pairs({k: v for k, v in series.traits.items() if k not in shared})
        parts = [series.size_label(series.sizes[0]), nodes_among(series, family), own]
        heading = " · ".join(filter(None, parts))
        groups.append(Group(heading, _bars_of(series, of_ratios, answers.get(series.key))))

    key = spread_note(family, "whiskers") + " Ratios are from paired rounds." * of_ratios
    if any(bar.bold for group in groups for bar in group.bars):
        key += " Bold: advised, or not clearly behind."
    caption = caption_of(family, [r for s in family for r in s.rows], title_of(family), key)
    label = time_label(family).replace("\n", " ")
    if of_ratios:
        return BarPanel(caption, groups, f"{label}, relative to {baseline}", text.factor)
    return BarPanel(caption, groups, label, text.short_time, of_ratios=False)


def _untimed(family: Sequence[Series]) -> Panel:
    rows = [row for series in family for row in series.rows]
    caption = caption_of(family, rows, title_of(family), "")
    if len(family) > 1:
        caption.subtitles = [setting_of(rows), "; ".join(format_pairs(s.traits) for s in family)]
    return EmptyPanel(caption)


def _share_scale(panels: Sequence[BarPanel]) -> None:
    bars = (bar for panel in panels for group in panel.groups for bar in group.bars)
    by_method = group_by(bars, lambda bar: bar.label)
    values = {name: [bar.value for bar in own if bar.value] for name, own in by_method.items()}
    far = far_off(values) if panels[0].of_ratios else {}
    for panel in panels:
        panel.scale_by = [value for name, own in values.items() if name not in far for value in own]


def _single_size_plots(family: list[Series], answers: Mapping[SeriesKey, Json]) -> list[Plot]:
    if key := _swept_parameter(family):
        return [Plot(_against_parameter(family, key), family)]
    per_panel = max(_MOST_BARS // max(len(series.methods) + 1 for series in family), 1)
    parts = even_batches(family, per_panel)
    panels = [_at_one_size(part, answers) for part in parts]
    for alike in group_by(panels, lambda panel: panel.label).values():
        _share_scale(alike)
    return [Plot(panel, part) for panel, part in zip(panels, parts, strict=True)]


def benchmark_plots(family: Sequence[Series], answers: Mapping[SeriesKey, Json]) -> list[Plot]:
    """The panels of one benchmark. No panel holds two systems or libraries."""
    timed = [series for series in family if series.has_times]
    plots = [Plot(_against_size(s, answers.get(s.key)), [s]) for s in timed if len(s.sizes) > 1]
    for own in group_by((s for s in timed if len(s.sizes) == 1), lambda s: s.key.site).values():
        plots += _single_size_plots(own, answers)
    for own in group_by((s for s in family if not s.has_times), lambda s: s.key.site).values():
        plots.append(Plot(_untimed(own), own))
    return plots
