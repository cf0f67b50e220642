"""One colour and marker for each method, wherever it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from ..results.row import Row

INK = "#1c2430"
MUTED = "#5b6572"
GRID = "#e4e7eb"
ALERT = "#b3261e"

RC: dict[Any, Any] = {
    "text.parse_math": False,  # a name such as $x$ stays text
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": "#9aa3ad",
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 5,
    "svg.fonttype": "none",
    "svg.hashsalt": "mpibench",  # the same results give the same file
    "pdf.fonttype": 42,
}

_MARKER_SIZES = {"o": 4.4, "s": 3.9, "D": 3.6, "*": 6.5}  # so that all look equally large


@dataclass(frozen=True)
class Style:
    colour: str
    marker: str = "o"
    line: str = "-"
    hollow: bool = False

    @property
    def ink(self) -> str:
        """The colour of text that stands on this one."""
        red, green, blue = bytes.fromhex(self.colour[1:])
        return "#ffffff" if 0.299 * red + 0.587 * green + 0.114 * blue < 125 else "#10151c"

    def keywords(self, marker_scale: float = 1, line_width: float = 1.4) -> dict[str, Any]:
        """For matplotlib's lines."""
        return {
            "color": self.colour,
            "linestyle": self.line,
            "linewidth": line_width,
            "marker": self.marker,
            "markersize": marker_scale * _MARKER_SIZES.get(self.marker, 5),
            "markerfacecolor": "white" if self.hollow else self.colour,
            "markeredgewidth": 0.9 if self.hollow else 0,
        }


# Six colours of Okabe and Ito's palette for colour-blind readers, and three of Paul Tol's.
PALETTE = (
    Style("#0072b2", "o"),
    Style("#e69f00", "s"),
    Style("#009e73", "^"),
    Style("#d55e00", "D"),
    Style("#56b4e9", "v"),
    Style("#cc79a7", "P"),
    Style("#332288", "X"),
    Style("#882255", "*"),
    Style("#ddcc77", "p"),
)
REFERENCE = Style("#4d4d4d", "", "--")


def method_styles(
    methods: Sequence[str], declared: Sequence[str] = (), references: Sequence[str] = ()
) -> dict[str, Style]:
    """A method has the colour of its place among the `declared`. Others get those left free."""
    originals = {method: method.partition("#")[0] for method in methods}
    styles = dict(zip(declared, PALETTE, strict=False))
    styles = {name: styles[name] for name in originals.values() if name in styles}
    styles |= dict.fromkeys(references, REFERENCE)
    for name in originals.values():
        free = (
            style
            for style in (nth_style(n, hollow=False) for n in count())
            if style not in styles.values()
        )
        styles.setdefault(name, next(free))
    return {
        method: styles[name] if name == method else replace(styles[name], line=":", hollow=True)
        for method, name in originals.items()
    }


def styles_of(rows: Sequence[Row]) -> dict[str, Style]:
    overview, experiment = rows[0].overview, rows[0].experiment
    references = [row.method for row in rows if row.verdict == "reference"]
    return method_styles(
        list(dict.fromkeys(row.method for row in rows)),
        overview.declared(experiment, "methods"),
        overview.declared(experiment, "references") + references,
    )


def nth_style(index: int, hollow: bool = True) -> Style:
    turn, place = divmod(index, len(PALETTE))
    return replace(PALETTE[place], hollow=hollow or turn > 0, line=("-", "-.", ":")[turn % 3])
