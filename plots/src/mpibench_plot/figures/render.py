"""Turns panels into the bytes of image files, on all cores where there are many to draw."""

import io
import math
import multiprocessing
import os
import re
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

import matplotlib.style
from matplotlib.figure import Figure

from ..groups import even_batches
from .panel import Area, Panel
from .style import RC

_DPI = 160
_MOST_WORKERS = 8  # login nodes are shared
_PANELS_PER_WORKER = 6
_NEEDLESS = r' id="[A-Za-z0-9.]+_\d+"| transform="rotate\(-0 [^)]*\)"'
_UNDATED: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
}


def _lay_out(panels: Sequence[Panel]) -> Figure:
    rows, width = even_batches(panels, 3), panels[0].width
    heights = [max(panel.height() for panel in row) for row in rows]
    figure = Figure(figsize=(width * len(rows[0]), math.ceil(sum(heights) * 10) / 10))
    for index, row in enumerate(rows):
        for column, panel in enumerate(row):
            panel.draw(Area(figure, column * width, sum(heights[:index])))
    return figure


def _compact_tag(tag: re.Match[str]) -> str:
    compact = re.sub(_NEEDLESS, "", re.sub(r"\s+", " ", tag[0]))
    if "<image" not in compact:
        compact = re.sub(r"(\.\d\d)\d+", r"\1", compact)
    return compact.replace("'DejaVu Sans', sans-serif", "DejaVu Sans,Verdana,sans-serif")


def _compact_svg(svg: bytes) -> bytes:
    """Drops indentation, unused names and digits that no screen shows. Text is left alone."""
    tags_only = re.sub(r">\s*\n\s*<", "><", svg.decode())
    return re.sub(r"<(?![?!])[^>]*>", _compact_tag, tags_only).encode()


def render(panels: Sequence[Panel], formats: Sequence[str]) -> list[bytes]:
    """One image of the panels, in each format."""
    images = []
    with matplotlib.style.context(["default", RC]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = _lay_out(panels)
        for name in formats:
            image = io.BytesIO()
            figure.savefig(image, format=name, dpi=_DPI, metadata=_UNDATED.get(name))
            images.append(_compact_svg(image.getvalue()) if name == "svg" else image.getvalue())
    return images


def render_all(sheets: Sequence[Sequence[Panel]], formats: Sequence[str]) -> Iterator[list[bytes]]:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    work = sum(map(len, sheets)) * len(formats)
    workers = min(cores, _MOST_WORKERS, len(sheets), work // _PANELS_PER_WORKER)
    if workers < 2:
        yield from (render(panels, formats) for panels in sheets)
        return
    # Forked workers need not import matplotlib again. They leave Ctrl-C to this process.
    context, deaf = multiprocessing.get_context("fork"), (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(workers, context, signal.signal, deaf) as pool:
        yield from pool.map(render, sheets, [formats] * len(sheets))
