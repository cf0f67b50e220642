"""Fits text into a width. Widths are in inches, and font sizes in points."""

import functools

from matplotlib.font_manager import FontProperties, findfont, get_font

from ..text import printable

_BOLD_WIDENING = 1.14


@functools.cache
def _ems(character: str) -> float:
    font = get_font(findfont(FontProperties(family=["DejaVu Sans"])))
    if not font.get_char_index(ord(character)):
        return 1.0
    font.set_size(100, 72)
    return float(font.load_char(ord(character)).linearHoriAdvance) / 65536 / 100


def width_of(text: str, size: float, bold: bool = False) -> float:
    return sum(map(_ems, text)) * size / 72 * (_BOLD_WIDENING if bold else 1)


def _longest_start(text: str, width: float, size: float, bold: bool) -> int:
    for count, character in enumerate(text):
        width -= width_of(character, size, bold)
        if width < 0:
            return max(count, 1)
    return len(text)


def shortened(text: str, width: float, size: float) -> str:
    """Cuts out the middle, since names that are alike tend to differ at one end."""
    text = printable(text)
    if width_of(text, size) <= width:
        return text
    half = (width - width_of("…", size)) / 2
    start = _longest_start(text, half, size, False)
    end = _longest_start(text[::-1], half, size, False)
    return f"{text[:start]}…{text[-end:]}"


def wrapped(text: str, width: float, size: float, bold: bool = False, most: int = 4) -> list[str]:
    lines: list[str] = []
    rest = printable(text)
    while rest and len(lines) < most:
        end = _longest_start(rest, width, size, bold)
        if end < len(rest) and (blank := rest.rfind(" ", 1, end + 1)) > 0:
            end = blank
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    if rest:
        lines[-1] = lines[-1][:-1] + "…"
    return lines
