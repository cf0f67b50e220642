"""Where a recorded program's time goes, the sizes that it sends, and who talks to whom."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.colors import LogNorm

from .. import text
from ..groups import even_batches
from ..results.overview import Json
from .fitting import width_of
from .panel import MARGIN, Area, Caption, Panel
from .scales import log_ticks, set_ticks
from .style import MUTED, PALETTE, Style

_ROW = 0.24
_SIZE = 8.5
_MOST_RANK_ROWS = 16
_COMPUTING, _WAITING, _MOVING = (Style(own.colour, "s", "") for own in PALETTE[:3])
_IN_MPI = Style("#9aa3ad", "s", "")


@dataclass
class Stack:
    label: str
    parts: list[tuple[float, Style]]
    """Shares of the run."""
    remark: str = ""


@dataclass
class StackPanel(Panel):
    stacks: list[Stack]

    def body_height(self) -> float:
        return _ROW * len(self.stacks) + 0.05

    def draw_body(self, area: Area) -> None:
        left = MARGIN + max(width_of(own.label, _SIZE) for own in self.stacks) + 0.1
        right = self.width - MARGIN - max(width_of(own.remark, _SIZE) for own in self.stacks) - 0.08
        scale = (right - left) / max(*(sum(s for s, _ in own.parts) for own in self.stacks), 1e-12)
        for at, stack in enumerate(self.stacks):
            x, y = left, _ROW * (at + 0.5)
            area.text(left - 0.1, y, stack.label, size=_SIZE, ha="right")
            for share, style in stack.parts:
                width, figure = share * scale, f"{share:.{0 if share >= 0.1 else 1}%}"
                area.box(x, y - 0.4 * _ROW, width, 0.8 * _ROW, style.colour)
                if width > width_of(figure, 8) + 0.06:
                    area.text(x + width / 2, y, figure, size=8, ha="center", color=style.ink)
                x += width
            area.text(x + 0.06, y, stack.remark, size=_SIZE, color=MUTED)


@dataclass
class TrafficPanel(Panel):
    cells: list[list[float]]
    ranks_per_cell: int

    @property
    def _side(self) -> float:
        return min(self.text_width - 1.7, 1 + 0.3 * len(self.cells))

    def body_height(self) -> float:
        return self._side + 0.5

    def draw_body(self, area: Area) -> None:
        sent = np.ma.masked_less_equal(np.array(self.cells), 0)
        limits = min(sent.min(), sent.max() / 10), sent.max()
        axes = area.axes(MARGIN + 0.55, 0, self._side, self._side)
        axes.set_facecolor("#eef0f3")
        image = axes.imshow(sent, cmap="YlGnBu", norm=LogNorm(*limits), interpolation="none")
        places = range(0, len(self.cells), math.ceil(len(self.cells) / 8))
        for axis in (axes.xaxis, axes.yaxis):
            set_ticks(axis, [(at, str(at * self.ranks_per_cell)) for at in places])
        axes.set(xlabel="receiving rank", ylabel="sending rank")
        scale = area.axes(MARGIN + 0.69 + self._side, 0, 0.13, self._side)
        area.figure.colorbar(image, cax=scale)
        ticks = log_ticks(*limits, 5)
        set_ticks(scale.yaxis, [(at, f"{text.number(at / 1e6)} MB") for at in ticks])


def _split_panel(diagnosis: Json, share: Callable[[float], float]) -> Panel:
    kinds = {"computing": _COMPUTING, "moving": _MOVING, "waiting": _WAITING}
    stacks = [Stack("all ranks", [(share(diagnosis[f"{k}_seconds"]), s) for k, s in kinds.items()])]
    late = {
        rank for own in diagnosis["late"] if share(own["seconds"]) >= 0.02 for rank in own["ranks"]
    }
    ranks = list(enumerate(diagnosis["by_rank"]))
    for some in even_batches(ranks, math.ceil(len(ranks) / _MOST_RANK_ROWS)) if ranks else []:
        # Of several ranks, the one that computes most holds the others up.
        _, busiest = max(some, key=lambda own: own[1]["computing_seconds"])
        first, last = some[0][0], some[-1][0]
        stacks.append(
            Stack(
                f"rank {first}" if first == last else f"busiest of {first} to {last}",
                [
                    (share(busiest["computing_seconds"]), _COMPUTING),
                    (share(busiest["mpi_seconds"]), _IN_MPI),
                ],
                "late" if late & {rank for rank, _ in some} else "",
            )
        )
    legend = [("computing", _COMPUTING), ("moving data", _MOVING), ("waiting", _WAITING)]
    legend += [("in MPI, either way", _IN_MPI)] if ranks else []
    return StackPanel(Caption("Where the run's time goes", legend=legend), stacks)


def _sizes_panel(diagnosis: Json, share: Callable[[float], float]) -> Panel:
    stacks = [
        Stack(
            f"from {text.size(own['from_bytes'])}" if own["from_bytes"] else "no data",
            [(share(own["moving_seconds"]), _MOVING), (share(own["waiting_seconds"]), _WAITING)],
            text.plural(own["calls"], "call"),
        )
        for own in diagnosis["sizes"]
    ]
    caption = Caption(
        "The share of the run, by size",
        notes=["A size is that of the benchmark. Calls that are made once or twice are left out."],
        legend=[("moving data", _MOVING), ("waiting", _WAITING)],
    )
    return StackPanel(caption, stacks)


def program_panels(savings: Json) -> list[Panel]:
    diagnosis, traffic = savings["diagnosis"], savings["diagnosis"]["traffic"]

    def share(seconds: float) -> float:
        return float(seconds / savings["seconds"])

    panels = [_split_panel(diagnosis, share)] if diagnosis["is_split"] else []
    if diagnosis["sizes"]:
        panels.append(_sizes_panel(diagnosis, share))
    if any(sent > 0 for row in traffic["bytes"] for sent in row):
        each = traffic["ranks_per_cell"]
        note = "The bytes of messages and all-to-all calls, without each site's first two calls."
        notes = [note + (f" A cell has {each} ranks each way." if each > 1 else "")]
        panels.append(
            TrafficPanel(Caption("Who talks to whom", notes=notes), traffic["bytes"], each)
        )
    return panels
