"""Collects a report's panels, to draw them all in one go."""

import base64
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ..figures.panel import PHONE_WIDTH, Panel
from ..figures.render import render_all

_PIXELS_PER_INCH = 96


def _with_shared_styles(svg: str) -> str:
    """Matplotlib spells out the style of every mark, which is half of a figure's bytes."""
    classes: dict[str, str] = {}

    def as_class(style: re.Match[str]) -> str:
        name = classes.setdefault(style[1], f"s{len(classes)}")
        return f' class="{name}"'

    svg = re.sub(r' style="([^"<>]*)"(?=[^<>]*>)', as_class, svg)
    rules = "".join(f".{name}{{{style}}}" for style, name in classes.items())
    return svg.replace("</style>", f"{rules}</style>", 1)


@dataclass
class Drawing:
    panel: Panel
    source: str = ""

    @property
    def width(self) -> int:
        return round(self.panel.width * _PIXELS_PER_INCH)

    @property
    def height(self) -> int:
        return round(self.panel.height() * _PIXELS_PER_INCH)


@dataclass
class Image:
    anchor: str
    full: Drawing
    narrow: Drawing
    """Laid out anew for a phone, where the other's text would shrink by half."""


@dataclass
class Gallery:
    images: list[Image] = field(default_factory=list)

    def add(self, panel: Panel) -> Image:
        narrow = Drawing(replace(panel, width=PHONE_WIDTH))
        self.images.append(Image(f"figure-{len(self.images) + 1}", Drawing(panel), narrow))
        return self.images[-1]

    def add_all(self, panels: Iterable[Panel]) -> list[Image]:
        return [self.add(panel) for panel in panels]

    def draw(self) -> None:
        drawings = [own for image in self.images for own in (image.full, image.narrow)]
        drawn = render_all([[drawing.panel] for drawing in drawings], ["svg"])
        for drawing, (svg,) in zip(drawings, drawn, strict=True):
            small = _with_shared_styles(svg.decode()).encode()
            drawing.source = "data:image/svg+xml;base64," + base64.b64encode(small).decode()
