"""A panel is one chart with its title, legend and notes.

Panels are laid out by arithmetic, in inches from their top left corner. That takes a fraction of
the time of matplotlib's layout engines, and a report has hundreds of them.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from .fitting import shortened, width_of, wrapped
from .style import ALERT, INK, MUTED, Style

WIDTH = 6.2
PHONE_WIDTH = 3.7
MARGIN = 0.16

_MOST_REMARKS = 6
_LEGEND_SIZE = 9
_LEGEND_ROW = 0.2
_LEGEND_KEY = 0.34


@dataclass(frozen=True)
class Area:
    figure: Figure
    left: float
    top: float

    def below(self, distance: float) -> "Area":
        return replace(self, top=self.top + distance)

    def _from_bottom_left(self, x: float, y: float) -> tuple[float, float]:
        return self.left + x, self.figure.get_figheight() - self.top - y

    def axes(self, x: float, y: float, width: float, height: float) -> Axes:
        left, bottom = self._from_bottom_left(x, y + height)
        across, up = self.figure.get_size_inches()
        return self.figure.add_axes((left / across, bottom / up, width / across, height / up))

    def text(self, x: float, y: float, text: str, **keywords: Any) -> None:
        keywords = {"va": "center_baseline", "transform": self.figure.dpi_scale_trans, **keywords}
        self.figure.text(*self._from_bottom_left(x, y), text, **keywords)

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        box = Rectangle(self._from_bottom_left(x, y + height), width, height, facecolor=colour)
        box.set_transform(self.figure.dpi_scale_trans)
        self.figure.add_artist(box)

    def legend_key(self, x: float, y: float, style: Style) -> None:
        left, up = self._from_bottom_left(x, y)
        line = Line2D([left, left + 0.14, left + 0.28], [up] * 3, markevery=[1], **style.keywords())
        line.set_transform(self.figure.dpi_scale_trans)
        self.figure.add_artist(line)


class _TextLine(NamedTuple):
    text: str
    size: float
    colour: str
    bold: bool

    @property
    def height(self) -> float:
        return self.size * 1.4 / 72


def _paragraphs(
    texts: list[str], width: float, size: float, colour: str, bold: bool = False
) -> list[_TextLine]:
    if len(texts) > _MOST_REMARKS:
        texts = [*texts[: _MOST_REMARKS - 1], f"and {len(texts) - _MOST_REMARKS + 1} more"]
    most = round(4 * WIDTH / width)
    lines = (line for text in texts for line in wrapped(text, width, size, bold, most))
    return [_TextLine(line, size, colour, bold) for line in lines]


def _write(area: Area, lines: list[_TextLine]) -> Area:
    for line in lines:
        weight = "bold" if line.bold else "normal"
        area.text(
            MARGIN, line.height / 2, line.text, size=line.size, color=line.colour, weight=weight
        )
        area = area.below(line.height)
    return area


@dataclass
class Caption:
    title: str
    subtitles: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    legend: list[tuple[str, Style]] = field(default_factory=list)

    def head(self, width: float) -> list[_TextLine]:
        return (
            _paragraphs([self.title], width, 12, INK, bold=True)
            + _paragraphs(self.subtitles, width, 8.5, MUTED)
            + _paragraphs([f"⚠ {alert}" for alert in self.alerts], width, 8.5, ALERT, bold=True)
        )

    def foot(self, width: float) -> list[_TextLine]:
        return _paragraphs(self.notes, width, 8, MUTED)

    def legend_places(self, room: float) -> Iterator[tuple[float, float, str, Style]]:
        x, y = MARGIN, _LEGEND_ROW / 2
        for name, style in self.legend:
            label = shortened(name, room - _LEGEND_KEY, _LEGEND_SIZE)
            width = _LEGEND_KEY + width_of(label, _LEGEND_SIZE)
            if x > MARGIN and x + width > MARGIN + room:
                x, y = MARGIN, y + _LEGEND_ROW
            yield x, y, label, style
            x += width + 0.16

    def legend_height(self, room: float) -> float:
        return max((y + _LEGEND_ROW / 2 for _, y, _, _ in self.legend_places(room)), default=0)


@dataclass
class Panel(ABC):
    caption: Caption
    width: float = field(default=WIDTH, kw_only=True)

    @property
    def text_width(self) -> float:
        return self.width - 2 * MARGIN

    def at_most(self, count: int) -> int:
        """How many things fit across, of which a full panel holds `count`."""
        return max(round(count * (self.width - 1.2) / (WIDTH - 1.2)), 3)

    @abstractmethod
    def body_height(self) -> float: ...

    @abstractmethod
    def draw_body(self, area: Area) -> None: ...

    def height(self) -> float:
        caption, room = self.caption, self.text_width
        text = sum(line.height for line in caption.head(room) + caption.foot(room))
        return 2 * MARGIN + 0.16 + text + caption.legend_height(room) + self.body_height()

    def draw(self, area: Area) -> None:
        area = _write(area.below(MARGIN), self.caption.head(self.text_width)).below(0.08)
        for x, y, label, style in self.caption.legend_places(self.text_width):
            area.legend_key(x, y, style)
            area.text(x + _LEGEND_KEY, y, label, size=_LEGEND_SIZE)
        area = area.below(self.caption.legend_height(self.text_width) + 0.08)
        self.draw_body(area)
        _write(area.below(self.body_height()), self.caption.foot(self.text_width))


@dataclass
class EmptyPanel(Panel):
    """Stands where nothing was measured. Its caption says why."""

    def body_height(self) -> float:
        return 0.5

    def draw_body(self, area: Area) -> None:
        area.text(self.width / 2, 0.2, "nothing was timed", ha="center", size=11, color=MUTED)
