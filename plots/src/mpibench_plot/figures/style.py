"""One colour and marker for each method, wherever it is drawn."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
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

# A method's colour is that of its place in a line. One that two experiments share keeps its place.
_PLACES = (
    "multi_send multi_isend packed packed_alloc mpi_pack struct_type arena",
    "datatype datatype_fresh manual manual_tuned mpi_pack pipelined per_block",
    "scatterv subcomm_scatter subcomm_split subcomm_group isend_loop isend_copy send_loop",
    "fixed padded header_body inline_rest probe mprobe improbe",
    "tag_waitany tag_mprobe header_body union",
    "- ibcast_per_kind header_body union",
    "scratch composed composed_fresh auto",
    "library reduce_bcast reduce_scatter_allgather recursive_doubling ring "
    "swing_datatype swing_pack swing_blocks swing_permuted",
    "send isend ssend persistent",
    "blocking nonblocking",
    "lock_flush fence",
)
_KNOWN = {name: PALETTE[at] for line in _PLACES for at, name in enumerate(line.split())}
_KNOWN |= {"contiguous": REFERENCE, "known": REFERENCE}


def method_styles(methods: Sequence[str], references: Sequence[str] = ()) -> dict[str, Style]:
    """A method that is not listed above gets a colour that the others leave free."""
    originals = {method: method.partition("#")[0] for method in methods}
    styles = {name: _KNOWN[name] for name in originals.values() if name in _KNOWN}
    styles |= dict.fromkeys(references, REFERENCE)
    for name in sorted(set(originals.values()) - set(styles)):
        free = [style for style in PALETTE if style not in styles.values()] or list(PALETTE)
        styles[name] = free[zlib.crc32(name.encode()) % len(free)]
    return {
        method: styles[name] if name == method else replace(styles[name], line=":", hollow=True)
        for method, name in originals.items()
    }


def styles_of(rows: Sequence[Row]) -> dict[str, Style]:
    references = {row.method for row in rows if row.verdict == "reference"}
    return method_styles(list(dict.fromkeys(row.method for row in rows)), sorted(references))


def nth_style(index: int) -> Style:
    """For lines that are not methods, such as systems."""
    turn, place = divmod(index, len(PALETTE))
    return replace(PALETTE[place], hollow=True, line=("-", "-.", ":")[turn % 3])
