"""Heat maps of the links between hosts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from .. import text
from ..groups import group_by
from ..results import remarks
from ..results.overview import Json
from ..results.row import Row, Site, format_pairs, parse_pairs
from ..results.series import Point
from .fitting import shortened, width_of
from .panel import MARGIN, Area, Caption, EmptyPanel, Panel
from .scales import log_ticks, set_ticks
from .style import ALERT, Style

Pair = frozenset[str]

_LATENCY_BELOW = 16 * 1024
_MOST_WITH_FIGURES = 10
_MOST_WITH_FRAMES = 48
_MOST_LABELS = 40
_MOST_CELLS = 200
_SCALE_WIDTH = 1.2
_LEAST_SPAN = 3  # so that an even network looks even


def _hosts_per_cell(hosts: Sequence[str]) -> int:
    return math.ceil(len(hosts) / _MOST_CELLS)


@dataclass
class LinkPanel(Panel):
    hosts: list[str]
    values: dict[Pair, float]
    """Times in µs, or rates in MB/s."""
    of_rates: bool
    slow: set[Pair]
    failed: set[Pair]
    named: set[str]
    """The hosts that a finding names."""

    @property
    def _font_size(self) -> float:
        return 8.5 if len(self.hosts) <= 24 else 6.5

    @property
    def _widest_label(self) -> float:
        return 0.24 * self.width

    @property
    def _label_width(self) -> float:
        longest = sorted(self.hosts, key=len)[-_MOST_LABELS:]
        widest = max(width_of(host, self._font_size, bold=True) for host in longest)
        return min(widest, self._widest_label) + 0.1

    @property
    def _side(self) -> float:
        return min(self.text_width - self._label_width - _SCALE_WIDTH, 0.9 * len(self.hosts))

    @property
    def _labels_fit_across(self) -> bool:
        return self._label_width < self._side / len(self.hosts)

    def body_height(self) -> float:
        return self._side + (0.32 if self._labels_fit_across else self._label_width + 0.1)

    def _colours(self) -> ScalarMappable:
        """Light is fast and dark is slow, for times and rates alike."""
        low, high = min(self.values.values()), max(self.values.values())
        if self.of_rates:
            return ScalarMappable(LogNorm(min(low, high / _LEAST_SPAN), high), "YlGnBu_r")
        return ScalarMappable(LogNorm(low, max(high, low * _LEAST_SPAN)), "YlGnBu")

    def _cells(self, place: dict[str, int]) -> NDArray[np.float64]:
        """Where a cell holds several links, the worst shows."""
        step = _hosts_per_cell(self.hosts)
        side = math.ceil(len(place) / step)
        matrix = np.full((side, side), np.nan)
        worse = np.fmin if self.of_rates else np.fmax
        for pair, value in self.values.items():
            a, b = place[min(pair)] // step, place[max(pair)] // step
            matrix[a, b] = matrix[b, a] = worse(matrix[a, b], value)
        return matrix

    def draw_body(self, area: Area) -> None:
        left, colours = MARGIN + self._label_width, self._colours()
        axes = area.axes(left, 0, self._side, self._side)
        place = {host: at for at, host in enumerate(self.hosts)}
        matrix = self._cells(place)
        axes.set_facecolor("#cfd4db")
        pixels = colours.to_rgba(matrix, bytes=True)
        edge = len(matrix) * _hosts_per_cell(self.hosts) - 0.5
        axes.imshow(pixels, interpolation="none", aspect="auto", extent=(-0.5, edge, edge, -0.5))
        self._label_hosts(axes)
        crossed = [(place[min(pair)], place[max(pair)]) for pair in sorted(self.failed, key=sorted)]
        if crossed:
            xs, ys = zip(*crossed, strict=True)
            axes.plot(xs + ys, ys + xs, "x", color=ALERT, markeredgewidth=1.6)
        marked = self.values if len(self.hosts) <= self.at_most(_MOST_WITH_FIGURES) else self.slow
        for pair in sorted(marked, key=sorted) if len(self.hosts) <= _MOST_WITH_FRAMES else []:
            a, b = place[min(pair)], place[max(pair)]
            for x, y in ((a, b), (b, a)):
                self._mark_cell(axes, x, y, pair, Style(f"#{bytes(pixels[y, x, :3]).hex()}").ink)
        self._draw_scale(area.axes(left + self._side + 0.14, 0, 0.13, self._side), colours)

    def _label_hosts(self, axes: Axes) -> None:
        """On a large map, the named hosts and as many others as fit."""
        step = math.ceil(len(self.hosts) / self.at_most(_MOST_LABELS))
        shown: list[int] = []
        for at in sorted(range(len(self.hosts)), key=lambda i: self.hosts[i] not in self.named):
            if all(abs(at - other) >= step for other in shown):
                shown.append(at)
        labels = [shortened(self.hosts[at], self._widest_label, self._font_size) for at in shown]
        for axis in (axes.xaxis, axes.yaxis):
            set_ticks(axis, list(zip(shown, labels, strict=True)))
            axis.set_tick_params(labelsize=self._font_size)
            for at, label in zip(shown, axis.get_ticklabels(), strict=True):
                if self.hosts[at] in self.named:
                    label.set(color=ALERT, weight="bold")
        axes.tick_params(axis="x", labelrotation=0 if self._labels_fit_across else 90)
        axes.spines[:].set_visible(False)

    def _mark_cell(self, axes: Axes, x: int, y: int, pair: Pair, ink: str) -> None:
        if pair in self.slow:
            frame = Rectangle((x - 0.44, y - 0.44), 0.88, 0.88, fill=False, edgecolor="#ff6e54")
            frame.set_linewidth(min(2, 24 / len(self.hosts)))
            axes.add_patch(frame)
        if len(self.hosts) <= self.at_most(_MOST_WITH_FIGURES):
            label = self._spell(self.values[pair]).replace(" ", "\n")
            size = 8.5 if len(self.hosts) <= 7 else 7
            axes.text(x, y, label, ha="center", va="center", size=size, color=ink)

    @property
    def _spell(self) -> Callable[[float], str]:
        return text.rate if self.of_rates else text.short_time

    def _draw_scale(self, axes: Axes, colours: ScalarMappable) -> None:
        scale = axes.figure.colorbar(colours, cax=axes)
        scale.outline.set_visible(False)
        set_ticks(axes.yaxis, [(at, self._spell(at)) for at in log_ticks(*axes.get_ylim(), 6)])


def _params(row: Row) -> str:
    return format_pairs(parse_pairs(row.series_params))


def _judged_links(row: Row, network: Json) -> dict[Pair, Json]:
    return {
        frozenset((link["host_a"], link["host_b"])): link
        for matrix in network["matrices"]
        if all(
            matrix[key] == getattr(row, key) for key in ("benchmark", "ranks", "bytes", "method")
        )
        and matrix["params"] == row.series_params
        for link in matrix["links"]
    }


def _caption(rows: Sequence[Row], hosts: Sequence[str], of_rates: bool) -> Caption:
    first = rows[0]
    launches = len({row.launch for row in rows})
    title = (
        f"{first.benchmark}: {'bandwidth' if of_rates else 'latency'} at {text.size(first.bytes)}"
    )
    ends = text.plural(len(hosts), "rank" if "#" in hosts[0] else "host")  # a rank is host#N
    setting = [str(first.site), first.method, ends, text.plural(launches, "launch")]
    key = "Dark is slow; grey was not measured." + (" Medians over launches." * (launches > 1))
    if (step := _hosts_per_cell(hosts)) > 1:
        key += f" A cell is the worst link among {step} by {step} hosts."
    subtitles = [" · ".join(setting), _params(first)]
    return Caption(title, subtitles, remarks.alerts(rows), [key, *remarks.notes(rows)])


def _value_of(rows: list[Row], judged: Json | None, of_rates: bool) -> float | None:
    if judged:
        return float(judged["mb_per_s" if of_rates else "median_us"])
    found = Point(rows, "").rate if of_rates else Point(rows, "").time
    return found.value if found else None


def _panel(rows: Sequence[Row], network: Json | None) -> Panel:
    by_pair = group_by(rows, lambda row: frozenset((row.host_a, row.host_b)))
    hosts = sorted({host for pair in by_pair for host in pair}, key=text.natural_order)
    of_rates = rows[0].bytes >= _LATENCY_BELOW and all(row.mb_per_s for row in rows if row.ok)
    failed = {p for p, own in by_pair.items() if {r.status for r in own} & {"invalid", "failed"}}
    judged = _judged_links(rows[0], network) if network else {}
    values = {
        pair: value
        for pair, own in by_pair.items()
        if pair not in failed and (value := _value_of(own, judged.get(pair), of_rates))
    }
    caption = _caption(rows, hosts, of_rates)
    if not values:
        return EmptyPanel(caption)
    slow = {pair for pair, link in judged.items() if link["slow"] and pair in values}
    faults = network["faults"] if network else []
    blamed = {host for pair in slow | failed for host in pair}
    named = {host for fault in faults for host in fault["hosts"]} & blamed
    caption.notes[0] += " Framed: slow links." * (bool(slow) and len(hosts) <= _MOST_WITH_FRAMES)
    caption.notes[0] += " Crossed: failed links." * bool(failed)
    caption.alerts += [
        f"{fault['kind'].replace('_', ' ')}: {' to '.join(fault['hosts'])}"
        for fault in faults
        if named.issuperset(fault["hosts"])
    ]
    if any(link["fast"] for link in judged.values()):
        caption.alerts.append("a few links are far faster than the rest: most nodes may be slow")
    return LinkPanel(caption, hosts, values, of_rates, slow, failed, named)


def link_panels(rows: Sequence[Row], networks: Sequence[Json]) -> list[Panel]:
    """A map for each size and system. `networks` are the findings of `mpibench links`."""
    by_site = {Site.named_in(network): network for network in networks}
    maps = group_by(rows, lambda r: (r.site, r.benchmark, _params(r), r.ranks, r.bytes, r.method))
    return [_panel(own, by_site.get(own[0].site)) for own in maps.values()]
