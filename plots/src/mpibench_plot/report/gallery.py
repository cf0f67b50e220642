"""Collects a report's panels, to draw them all in one go."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..figures.panel import WIDTH, Panel
from ..figures.render import render_all

_PIXELS_PER_INCH = 96


@dataclass
class Image:
    anchor: str
    panel: Panel
    source: str = ""

    @property
    def width(self) -> int:
        return round(WIDTH * _PIXELS_PER_INCH)

    @property
    def height(self) -> int:
        return round(self.panel.height() * _PIXELS_PER_INCH)


@dataclass
class Gallery:
    images: list[Image] = field(default_factory=list)

    def add(self, panel: Panel) -> Image:
        self.images.append(Image(f"figure-{len(self.images) + 1}", panel))
        return self.images[-1]

    def add_all(self, panels: Iterable[Panel]) -> list[Image]:
        return [self.add(panel) for panel in panels]

    def draw(self) -> None:
        drawn = render_all([[image.panel] for image in self.images], ["svg"])
        for image, (svg,) in zip(self.images, drawn, strict=True):
            image.source = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
