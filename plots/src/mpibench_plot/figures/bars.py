"""Labelled rows on one logarithmic axis, each with its interval and its figures as text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

from matplotlib.axes import Axes

from ..results.series import Estimate
from .fitting import shortened, width_of, wrapped
from .panel import MARGIN, WIDTH, Area, Panel
from .scales import log_limits, log_ticks, set_ticks
from .style import GRID, INK, MUTED, Style

_ROW = 0.215
_SIZE = 8.5
_WIDEST_LABEL = 2.7
_WIDEST_FIGURE = 1.0


@dataclass
class Bar:
    label: str
    value: Estimate | None
    style: Style
    figures: tuple[str, ...]
    bold: bool = False


@dataclass
class _Label:
    """On a row of its own, above its bar."""

    bar: Bar


@dataclass
class Group:
    heading: str
    bars: list[Bar]


@dataclass
class BarPanel(Panel):
    groups: list[Group]
    label: str
    spell: Callable[[float], str]
    of_ratios: bool = True
    """Bars start at 1. Other values have no natural start on this axis, and are dots."""
    tolerance: float = 0
    """Shades this share on either side of 1."""

    scale_by: Sequence[Estimate] = ()
    """What the axis has to hold, if not just these bars: those of the panels that it continues."""

    @cached_property
    def _widest_label(self) -> float:
        return max(width_of(bar.label, _SIZE, bar.bold) for bar in self._bars())

    @cached_property
    def _stacks_labels(self) -> bool:
        """Where they would leave too little of a narrow panel to the bars."""
        return self.width < WIDTH and self._figure_columns()[0] - self._widest_label < 1.5

    def _rows(self) -> Iterator[Bar | _Label | str]:
        for group in self.groups:
            yield from wrapped(group.heading, self.text_width, _SIZE, bold=True, most=3)
            for bar in group.bars:
                if self._stacks_labels:
                    yield _Label(bar)
                yield bar

    def _bars(self) -> list[Bar]:
        return [bar for group in self.groups for bar in group.bars]

    def body_height(self) -> float:
        return _ROW * len(list(self._rows())) + 0.52

    def _figure_columns(self) -> tuple[float, list[float]]:
        """Where the figures start, and the right edge of each column of them."""
        edges = [self.width - MARGIN]
        columns = zip_longest(*(bar.figures for bar in self._bars()), fillvalue="")
        for column in reversed(list(columns)):
            widest = max(width_of(figure, _SIZE, bold=True) for figure in column)
            edges.insert(0, edges[0] - min(widest, _WIDEST_FIGURE) - 0.1)
        return edges[0], edges[1:]

    def draw_body(self, area: Area) -> None:
        rows = list(self._rows())
        left = MARGIN + (0 if self._stacks_labels else min(self._widest_label, _WIDEST_LABEL)) + 0.1
        right, columns = self._figure_columns()
        axes = area.axes(left, 0, right - left, _ROW * len(rows))
        self._scale(axes, len(rows), most_ticks=int((right - left) / 0.55))
        for at, row in enumerate(rows):
            y = _ROW * (at + 0.5)
            if isinstance(row, str):
                area.box(MARGIN - 0.04, y - _ROW / 2, self.text_width + 0.08, _ROW + 0.005, GRID)
                area.text(MARGIN, y, row, size=_SIZE, weight="bold")
                continue
            bar = row.bar if isinstance(row, _Label) else row
            font = {"size": _SIZE, "weight": "bold" if bar.bold else "normal"}
            if isinstance(row, _Label):
                area.text(MARGIN, y + 0.04, shortened(bar.label, self.text_width, _SIZE), **font)
                continue
            if not self._stacks_labels:
                area.text(MARGIN, y, shortened(row.label, _WIDEST_LABEL, _SIZE), **font)
            for edge, figure in zip(columns, row.figures, strict=False):
                area.text(edge, y, shortened(figure, _WIDEST_FIGURE, _SIZE), ha="right", **font)
            if row.value:
                self._draw_bar(axes, at, row.value, row.style)
        label = shortened(self.label, self.text_width, 9)
        middle = min((left + right) / 2, self.width - MARGIN - width_of(label, 9) / 2)
        area.text(middle, _ROW * len(rows) + 0.34, label, ha="center")

    def _scale(self, axes: Axes, rows: int, most_ticks: int) -> None:
        estimates = list(self.scale_by) or [bar.value for bar in self._bars() if bar.value]
        if self.of_ratios:
            edges = (1 / (1 + self.tolerance), 1 + self.tolerance)
            estimates += [Estimate(edge, edge, edge) for edge in edges]
            axes.axvspan(*edges, color="#f0f2f5", linewidth=0, zorder=0)
            axes.axvline(1, color=MUTED, linewidth=0.9)
        limits = log_limits(estimates)
        axes.set_autoscale_on(False)
        axes.set_xscale("log")
        set_ticks(axes.xaxis, [(x, self.spell(x)) for x in log_ticks(*limits, max(most_ticks, 3))])
        set_ticks(axes.yaxis, [])
        axes.set(xlim=limits, ylim=(rows - 0.5, -0.5))
        axes.spines["left"].set_visible(False)
        axes.grid(True, axis="x")

    def _draw_bar(self, axes: Axes, at: int, value: Estimate, style: Style) -> None:
        if self.of_ratios:
            xs, ys = [1, value.value, value.value, 1], [at - 0.3, at - 0.3, at + 0.3, at + 0.3]
            axes.fill(xs, ys, color=style.colour, alpha=0.45, linewidth=0, zorder=2)
        axes.plot([value.low, value.high], [at, at], color=INK, linewidth=0.9, zorder=3)
        left, right = axes.get_xlim()
        for is_cut, edge, arrow in (
            (value.low < left, left, "<"),
            (value.high > right, right, ">"),
        ):
            if is_cut:
                axes.plot([edge], [at], marker=arrow, markersize=3.5, color=INK, clip_on=False)
        dot = replace(style, marker=style.marker or "o").keywords(marker_scale=1.35)
        axes.plot([value.value], [at], zorder=4, **dot)
