"""Times over launches with their steps and drifts, from `mpibench history`."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes

from .. import text
from ..groups import distinct, group_by
from ..results.overview import Json, Overview
from ..results.row import Site, format_pairs
from ..results.series import Estimate
from .change import ADJUSTED, change_label, shown_bytes, varying_settings
from .curves import LEFT, chart_axes, plot_width, scale_values
from .panel import Area, Caption, Panel
from .scales import Ticks, set_ticks
from .style import INK, Style, method_styles

_HEIGHT = 2.5
_MOST_TICKS = 6
_MOST_MARKERS = 80


def _site_of(launch: Json) -> Site:
    return Site(launch["system"], launch["mpi_library"])


def _changes_of(series: Json) -> list[Json]:
    return [*series["steps"], *series["drifts"]]


def _label_change(axes: Axes, change: Json, at: float, style: Style) -> None:
    axes.annotate(
        change_label(change),
        (at, math.sqrt(change["before_us"] * change["after_us"])),
        ha="center",
        va="center",
        size=8,
        weight="bold",
        color=style.ink,
        bbox={"boxstyle": "round,pad=0.25", "facecolor": style.colour, "linewidth": 0},
    )


@dataclass
class HistoryPanel(Panel):
    benchmark: str
    launches: Sequence[Json]
    methods: Sequence[Json]
    """The command's `series` of one point."""

    @property
    def largest_step(self) -> float:
        changes = (step["change"] for own in self.methods for step in _changes_of(own))
        return max((abs(math.log1p(change)) for change in changes), default=0)

    def body_height(self) -> float:
        return _HEIGHT + 0.68

    def draw_body(self, area: Area) -> None:
        axes = chart_axes(area, "time per operation", plot_width(self), _HEIGHT)
        times = [Estimate(t, t, t) for own in self.methods for t in own["median_us"]]
        scale_values(axes, times, text.short_time)
        shown = sorted({launch for own in self.methods for launch in own["launches"]})
        set_ticks(axes.xaxis, self._ticks(shown))
        axes.set_xlim(shown[0] - 0.6, shown[-1] + 0.6)
        styles = dict(self.caption.legend)
        for own in self.methods:
            self._draw_times(axes, own, styles[own["method"]])
            self._draw_steps(axes, own, styles[own["method"]])
        area.text(
            LEFT + plot_width(self) / 2, _HEIGHT + 0.5, "launches, in order (UTC)", ha="center"
        )

    def _ticks(self, shown: list[int]) -> Ticks:
        chosen = shown[:: math.ceil(len(shown) / self.at_most(_MOST_TICKS))]
        stamps = [self.launches[at]["timestamp"] for at in chosen]
        end = 16 if len({stamp[:16] for stamp in stamps}) == len(stamps) else 19
        labels = [
            f"{stamp[:10]}\n{stamp[11:end]}" if stamp else str(at + 1)
            for at, stamp in zip(chosen, stamps, strict=True)
        ]
        return list(zip(chosen, labels, strict=True))

    def _draw_times(self, axes: Axes, own: Json, style: Style) -> None:
        """The line breaks where the system or library changes."""
        is_crowded = len(own["launches"]) > _MOST_MARKERS
        keywords = style.keywords(marker_scale=0.4 if is_crowded else 1, line_width=0.9)
        timings = zip(own["launches"], own["median_us"], strict=True)
        for _, run in itertools.groupby(timings, lambda timing: _site_of(self.launches[timing[0]])):
            axes.plot(*zip(*run, strict=True), **keywords)

    def _draw_steps(self, axes: Axes, own: Json, style: Style) -> None:
        steps, drifts = own["steps"], own["drifts"]
        draw_band = functools.partial(axes.plot, color=style.colour, linewidth=4, alpha=0.3)
        edges = [own["launches"][0], *(s["launch"] - 0.5 for s in steps), own["launches"][-1]]
        for start, at, end, step in zip(edges, edges[1:], edges[2:], steps, strict=False):
            # A level ends where a drift takes over.
            start = max(
                [start, *(min(d["last_launch"], at) for d in drifts if d["first_launch"] < at)]
            )
            end = min([end, *(max(d["first_launch"], at) for d in drifts if d["last_launch"] > at)])
            before, after = step["before_us"], step["after_us"]
            draw_band([start, at, at, end], [before, before, after, after])
            axes.axvline(at, color=INK, linewidth=0.9, linestyle=(0, (1, 2)))
            _label_change(axes, step, at, style)
        for drift in drifts:
            ends = [drift["first_launch"], drift["last_launch"]]
            draw_band(ends, [drift["before_us"], drift["after_us"]])
            _label_change(axes, drift, sum(ends) / 2, style)


def _drift_note(drift: Json, method: str, launches: Sequence[Json]) -> str:
    first, last = (launches[drift[end]] for end in ("first_launch", "last_launch"))
    start, end = (launch["timestamp"][:10] or launch["run_id"] for launch in (first, last))
    return f"{method}: a drift of {change_label(drift)} from about {start} to {end}"


def _step_note(step: Json, method: str, launches: Sequence[Json]) -> str:
    launch = launches[step["launch"]]
    tags = f" ({format_pairs(launch['tags'])})" if launch["tags"] else ""
    return f"{method}: {change_label(step)} from launch {launch['run_id']}{tags}"


def _panel(
    methods: Sequence[Json], details: Sequence[str], launches: Sequence[Json], overview: Overview
) -> HistoryPanel:
    first = methods[0]
    declared = (overview.declared(first["experiment"], kind) for kind in ("methods", "references"))
    shown = sorted({launch for own in methods for launch in own["launches"]})
    sites = distinct(str(_site_of(launches[at])) for at in shown)
    title = f"{first['benchmark']}: " + ", ".join(filter(None, details))
    counts = [text.plural(first["ranks"], "rank"), text.plural(len(shown), "launch")]
    steps = [_step_note(s, own["method"], launches) for own in methods for s in own["steps"]]
    drifts = [_drift_note(d, own["method"], launches) for own in methods for d in own["drifts"]]
    caption = Caption(
        title,
        [" · ".join([text.some_of(sites, 3), *counts])],
        notes=[
            "Each mark is a launch's median." + " Dotted: steps." * bool(steps),
            *drifts,
            *steps,
        ],
        legend=list(method_styles([own["method"] for own in methods], *declared).items()),
    )
    if any(step["is_adjusted"] for own in methods for step in _changes_of(own)):
        caption.notes[0] += f" {ADJUSTED}"
    caption.alerts = [
        f"{fault['status']}: {own['method']} in {text.plural(fault['launches'], 'launch')}, "
        f"from {launches[fault['first_launch']]['run_id']} on"
        for own in methods
        for fault in own["faults"]
    ]
    if len(sites) > 1:
        caption.notes[0] += " Lines break where the system or library changes."
    return HistoryPanel(caption, first["benchmark"], launches, methods)


def history_panels(
    history: Json, overview: Overview, every_size: bool = False
) -> list[HistoryPanel]:
    """The points that changed, largest first; then each series' smallest and largest size."""
    timed = [own for own in history["series"] if own["launches"] and not own["refined"]]
    by_series = group_by(
        zip(timed, varying_settings(timed), strict=True),
        lambda pair: (pair[0]["benchmark"], pair[0]["experiment"], pair[1]),
    )
    panels = []
    for (_, _, setting), pairs in by_series.items():
        by_size = group_by((own for own, _ in pairs), shown_bytes)
        labels = text.sizes(by_size)
        for size, methods in sorted(by_size.items()):
            is_end = size in (min(by_size), max(by_size))
            if every_size or is_end or any(_changes_of(own) or own["faults"] for own in methods):
                panels.append(
                    _panel(methods, [setting, labels[size]], history["launches"], overview)
                )
    return sorted(panels, key=lambda panel: (not panel.caption.alerts, -panel.largest_step))
