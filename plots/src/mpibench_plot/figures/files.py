"""Names the files of figures, and writes them."""

import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ..groups import even_batches, group_by
from ..output import write_file
from .panel import Panel
from .render import render_all

_MOST_PANELS = 6
_LONGEST_STEM = 50


def _safe(name: str) -> str:
    encoding = sys.getfilesystemencoding()
    storable = name.encode(encoding, "replace").decode(encoding)
    return re.sub(r"[^\w-]+", "_", storable).strip("_-")[:_LONGEST_STEM] or "benchmark"


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """Stems that differ even where letter case is ignored.

    They hold no dot, so that no benchmark can take the name of another's `.scaling` or `.2`.
    """
    stems = {}
    for alike in group_by(set(names), lambda name: _safe(name).casefold()).values():
        for name in alike:
            is_plain = len(alike) == 1 or name == _safe(name).casefold()
            stems[name] = _safe(name) + ("" if is_plain else f"+{zlib.crc32(name.encode()):08x}")
    return stems


def write_figures(
    figures: Mapping[str, Sequence[Panel]], folder: Path, formats: Sequence[str]
) -> Iterator[Path]:
    """`figures` go by stem. Panels that one file cannot hold go on in `STEM.2` and so on."""
    sheets = {
        stem + (f".{page}" if page > 1 else ""): part
        for stem, panels in figures.items()
        for page, part in enumerate(even_batches(panels, _MOST_PANELS), start=1)
    }
    for stem, images in zip(sheets, render_all(list(sheets.values()), formats), strict=True):
        for extension, image in zip(formats, images, strict=True):
            yield write_file(folder / f"{stem}.{extension}", image)
