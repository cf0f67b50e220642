"""Lines with interval bands on logarithmic axes, in charts that stand one below the other."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from matplotlib.axes import Axes

from ..results.overview import Json
from ..results.series import Estimate
from .fitting import shortened, width_of
from .panel import MARGIN, Area, Panel
from .scales import Abscissa, log_limits, log_ticks, set_ticks
from .style import INK, MUTED, Style

LEFT = 1.18

_GAP = 0.16
_BAR = 0.22
_AXIS = 0.52


class Dot(NamedTuple):
    x: float
    y: Estimate | None
    """None leaves a gap in the line."""
    marked: bool = True


@dataclass
class Curve:
    style: Style
    dots: list[Dot]


@dataclass
class Chart:
    label: str
    spell: Callable[[float], str]
    curves: list[Curve]
    height: float
    scale_by: Sequence[Estimate] = ()
    """What the axis has to hold, if not all the curves."""

    def estimates(self) -> list[Estimate]:
        return [dot.y for curve in self.curves for dot in curve.dots if dot.y]


class Stretch(NamedTuple):
    """The sizes for which a method is advised, from one crossover to the next."""

    start: float
    end: float
    method: str
    is_shared: bool
    """Whether others are tied with the method, or not clearly behind."""

    @property
    def label(self) -> str:
        return "≈ " * self.is_shared + self.method


def contenders(advised_range: Json) -> list[str]:
    return [advised_range["method"], *advised_range["tied"], *advised_range["unclear"]]


def stretches_of(ranges: Sequence[Json], sizes: Abscissa) -> list[Stretch]:
    """A crossover is drawn midway between the two measured sizes that bracket it."""
    crossovers = [
        math.sqrt(sizes.place(below["to_bytes"]) * sizes.place(above["from_bytes"]))
        for below, above in itertools.pairwise(ranges)
    ]
    edges = [sizes.place(ranges[0]["from_bytes"]), *crossovers, sizes.place(ranges[-1]["to_bytes"])]
    return [
        Stretch(edges[i], edges[i + 1], own["method"], len(contenders(own)) > 1)
        for i, own in enumerate(ranges)
    ]


def _unbroken_runs(dots: list[Dot]) -> list[list[tuple[Dot, Estimate]]]:
    runs = itertools.groupby(dots, lambda dot: (dot.y is None, dot.x == 0))
    return [run for _, own in runs if (run := [(dot, dot.y) for dot in own if dot.y])]


def _draw_curve(axes: Axes, curve: Curve, abscissa: Abscissa) -> None:
    colour = curve.style.colour
    for run in _unbroken_runs(curve.dots):
        xs = [abscissa.place(dot.x) for dot, _ in run]
        values, lows, highs = zip(*(y for _, y in run), strict=True)
        keywords = curve.style.keywords()
        if len(run) == 1:
            axes.plot(xs * 2, lows + highs, color=colour, alpha=0.4, linewidth=2.5)
            keywords["marker"] = curve.style.marker or "_"
            keywords["markeredgewidth"] = 1
        elif lows != highs:
            axes.fill(xs + xs[::-1], lows + highs[::-1], color=colour, alpha=0.16, linewidth=0)
        marked = [i for i, (dot, _) in enumerate(run) if dot.marked or len(run) == 1]
        axes.plot(xs, values, markevery=marked, zorder=3, **keywords)


def plot_width(panel: Panel) -> float:
    return panel.width - LEFT - 0.26


def chart_axes(area: Area, label: str, width: float, height: float) -> Axes:
    axes = area.axes(LEFT, 0, width, height)
    axes.set_autoscale_on(False)
    axes.grid(True)
    lines = "\n".join(shortened(line, height + _GAP, 9) for line in label.split("\n", 1))
    area.text(MARGIN - 0.04, height / 2, lines, rotation=90, ha="left", va="center", ma="center")
    return axes


def scale_values(axes: Axes, estimates: list[Estimate], spell: Callable[[float], str]) -> None:
    inches = axes.get_position().height * axes.figure.bbox.height / axes.figure.dpi
    limits = log_limits(estimates)
    axes.set_yscale("log")
    set_ticks(axes.yaxis, [(at, spell(at)) for at in log_ticks(*limits, int(inches * 2 + 3.5))])
    axes.set_ylim(*limits)


@dataclass
class CurvePanel(Panel):
    abscissa: Abscissa
    charts: list[Chart]
    advised: list[tuple[Stretch, Style]] = field(default_factory=list)

    def body_height(self) -> float:
        charts = sum(chart.height + _GAP for chart in self.charts) - _GAP
        return (_BAR if self.advised else 0) + charts + _AXIS

    def draw_body(self, area: Area) -> None:
        if self.advised:
            self._draw_advice(area)
            area = area.below(_BAR)
        for chart in self.charts:
            axes = self._draw_chart(area, chart)
            axes.tick_params(labelbottom=chart is self.charts[-1])
            area = area.below(chart.height + _GAP)
        label = shortened(self.abscissa.label, plot_width(self), 9)
        area.text(LEFT + plot_width(self) / 2, 0.34 - _GAP, label, ha="center")

    def _draw_chart(self, area: Area, chart: Chart) -> Axes:
        axes = chart_axes(area, chart.label, plot_width(self), chart.height)
        axes.set_xscale("log")
        set_ticks(axes.xaxis, self.abscissa.ticks(self.at_most(9)))
        axes.set_xlim(*self.abscissa.limits())
        scale_values(axes, list(chart.scale_by) or chart.estimates(), chart.spell)
        for stretch, _ in self.advised[1:]:
            axes.axvline(stretch.start, color=INK, linewidth=0.9, linestyle=(0, (1, 2)))
        for curve in chart.curves:
            _draw_curve(axes, curve, self.abscissa)
        return axes

    def _across(self, place: float) -> float:
        """In inches. What reaches the first or last size goes on to the chart's edge."""
        low, high = self.abscissa.limits()
        if place <= self.abscissa.place(min(self.abscissa.values)):
            return LEFT
        share = 1 if place >= max(self.abscissa.values) else math.log(place / low, high / low)
        return LEFT + plot_width(self) * share

    def _draw_advice(self, area: Area) -> None:
        middle = (_BAR - 0.04) / 2
        area.text(LEFT - 0.06, middle, "use", ha="right", color=MUTED)
        for stretch, style in self.advised:
            left, right = self._across(stretch.start), self._across(stretch.end)
            area.box(left, 0, right - left, 2 * middle, style.colour)
            name = shortened(stretch.label, plot_width(self), 8)
            if width_of(name, 8) < right - left - 0.04:
                area.text((left + right) / 2, middle, name, ha="center", size=8, color=style.ink)
