"""Systems and libraries side by side, one method at a time."""

from collections.abc import Callable, Iterator, Sequence

from .. import text
from ..groups import distinct, group_by
from ..results import remarks
from ..results.row import Site
from ..results.series import Estimate, Point, Series
from .bars import Bar, BarPanel, Group
from .captions import caption_of, nodes_among, spread_note, time_label, title_of
from .curves import Chart, Curve, CurvePanel, Dot
from .methods import Stop, curve_of, figures_of
from .panel import Caption, Panel
from .scales import Abscissa
from .style import Style, nth_style

Rivals = dict[Series, tuple[str, Style]]


def _named(family: Sequence[Series], sites: Sequence[Site]) -> Rivals:
    """A system keeps its colour in every figure. One that ran on two node counts is two rivals."""
    rivals: Rivals = {}
    with_ranks = len({series.key.ranks for series in family}) > 1
    for site, own in group_by(family, lambda series: series.key.site).items():
        for turn, series in enumerate(own):
            ranks = text.plural(series.key.ranks, "rank") if with_ranks else ""
            name = ", ".join(filter(None, [str(site), ranks, nodes_among(series, family)]))
            rivals[series] = (name, nth_style(sites.index(site) + turn * len(sites)))
    return rivals


def _goes_by_rank_mean(rivals: Rivals) -> bool:
    """OSU has no other time for a collective operation."""
    tools = {row.tool for series in rivals for row in series.rows}
    return len(tools) > 1 and all(series.key.experiment == "collective" for series in rivals)


def _time_and_label(rivals: Rivals) -> tuple[Callable[[Point], Estimate | None], str]:
    if _goes_by_rank_mean(rivals):
        return lambda point: point.rank_mean, "time, as the\nmean over the ranks"
    return lambda point: point.time, time_label(list(rivals))


def _caption(rivals: Rivals, method: str, marks: str) -> Caption:
    family = list(rivals)
    rows = {series: [row for row in series.rows if row.method == method] for series in family}
    timed = [row for own in rows.values() for row in own if row.ok]
    caption = caption_of(family, timed, title_of(family, method), spread_note(family, marks))
    caption.alerts = []
    for series, (name, _) in rivals.items():
        caption.alerts += [f"{name}: {alert}" for alert in remarks.alerts(rows[series])]
        caption.notes += [f"{name}: {gap}" for gap in remarks.gaps(rows[series], "skipped")]
    return caption


def _relative(curve: Curve, first: Curve) -> Curve:
    divisors = {dot.x: dot.y.value for dot in first.dots if dot.y}
    shared = (dot for dot in curve.dots if dot.x in divisors)
    return Curve(curve.style, [Dot(d.x, d.y and d.y.over(divisors[d.x])) for d in shared])


def _shown(rivals: Rivals) -> dict[int, int]:
    return {size: shown for series in rivals for size, shown in series.shown.items()}


def _against_size(rivals: Rivals, method: str, sizes: Sequence[int]) -> Panel:
    stops = {series: [Stop(size, series, size) for size in sizes] for series in rivals}
    time_of, label = _time_and_label(rivals)
    times = [curve_of(stops[s], method, rivals[s][1], time_of) for s in rivals]
    charts = [Chart(label, text.short_time, times, 2.35)]
    first, (first_name, _) = next(iter(rivals.items()))
    if first.is_bandwidth:
        rates = [curve_of(stops[s], method, rivals[s][1], lambda p: p.rate) for s in rivals]
        charts.append(Chart("throughput", text.rate, rates, 1.45))
    ratios = [_relative(curve, times[0]) for curve in times]
    charts.append(Chart(f"time relative to\n{first_name}", text.factor, ratios, 1.45))
    caption = _caption(rivals, method, "bands")
    caption.legend = list(rivals.values())
    return CurvePanel(
        caption, Abscissa.of_sizes(sizes, _shown(rivals)), [c for c in charts if c.estimates()]
    )


def _at_one_size(rivals: Rivals, method: str, size: int) -> Panel:
    bars = []
    time_of, label = _time_and_label(rivals)
    for series, (name, style) in rivals.items():
        point = series.points.get((method, size))
        time = time_of(point) if point else None
        figures = figures_of(point or Point([], method), series)
        bars.append(
            Bar(name, time, style, (text.time(time.value), *figures[1:]) if time else figures)
        )
    caption = _caption(rivals, method, "whiskers")
    groups = [Group(text.size(_shown(rivals)[size]), bars)]
    return BarPanel(caption, groups, label.replace("\n", " "), text.short_time, of_ratios=False)


def _timed_sizes(series: Series, method: str) -> list[int]:
    points = ((size, series.points.get((method, size))) for size in series.swept_sizes)
    return [size for size, point in points if point and point.time]


def _counterparts(family: Sequence[Series]) -> Iterator[list[Series]]:
    """Those with the same ranks, unless each system has one count: bids may differ in size."""
    for alike in group_by(family, lambda s: (s.key.experiment, s.key.params)).values():
        if len({(s.key.site, s.key.ranks) for s in alike}) == len({s.key.site for s in alike}):
            yield alike
        else:
            yield from group_by(alike, lambda series: series.key.ranks).values()


def at_one_job_size(family: Sequence[Series]) -> list[Series]:
    """Each system's largest job on the node count that most have, or else its largest of all."""
    timed = [series for series in family if series.has_times]
    sites = {
        n: {s.key.site for s in own} for n, own in group_by(timed, lambda s: s.key.nodes).items()
    }
    nodes = max(sites, key=lambda n: (n > 0, len(sites[n]), n), default=0)
    return [
        max(own, key=lambda s: (s.key.nodes == nodes, s.key.ranks))
        for own in group_by(timed, lambda s: (s.key.site, s.key.params)).values()
    ]


def system_panels(
    family: Sequence[Series], sites: Sequence[Site], every_method: bool = False
) -> list[Panel]:
    """For one benchmark: a panel for each method that systems share, or for the first of them."""
    panels: list[Panel] = []
    for alike in _counterparts(family):
        alike.sort(key=lambda series: sites.index(series.key.site))
        methods = [
            method
            for method in distinct(method for series in alike for method in series.methods)
            if len({s.key.site for s in alike if _timed_sizes(s, method)}) > 1
        ]
        for method in methods if every_method else methods[:1]:
            rivals = _named([series for series in alike if method in series.methods], sites)
            sizes = sorted({size for series in rivals for size in _timed_sizes(series, method)})
            if len(sizes) > 1:
                panels.append(_against_size(rivals, method, sizes))
            else:
                panels.append(_at_one_size(rivals, method, sizes[0]))
    return panels
