"""The words around the figure of some series."""

from collections.abc import Sequence

from .. import text
from ..groups import distinct
from ..results import remarks
from ..results.row import Row, format_pairs
from ..results.series import Series
from .panel import Caption

_LONGEST_KEYS = 60


def _count(values: Sequence[int], word: str) -> str:
    low, high = min(values), max(values)
    return text.plural(high, word) if low == high else f"{low} to {high} {word}s"


def setting_of(rows: Sequence[Row]) -> str:
    """Such as: cluster-a (MPICH 4.0.2) · 8 ranks on 2 nodes · 5 launches."""
    sites = distinct(row.site for row in rows)
    team = _count([row.ranks for row in rows], "rank")
    if all(row.nodes for row in rows):
        team += " on " + _count([row.nodes for row in rows], "node")
    where = str(sites[0]) if len(sites) == 1 else f"{len(sites)} systems"
    return f"{where} · {team} · {text.plural(len({row.launch for row in rows}), 'launch')}"


def nodes_among(series: Series, family: Sequence[Series]) -> str:
    """The series' nodes, where the others have another number of them."""
    counts = {other.key.nodes for other in family} - {0}
    return text.plural(series.key.nodes, "node") if len(counts) > 1 and series.key.nodes else ""


def shared_traits(family: Sequence[Series]) -> dict[str, str]:
    traits = family[0].traits.items()
    return {key: value for key, value in traits if all(s.traits.get(key) == value for s in family)}


def title_of(family: Sequence[Series], *details: str) -> str:
    parts = [part for part in (format_pairs(shared_traits(family)), *details) if part]
    return family[0].key.benchmark + (f": {', '.join(parts)}" if parts else "")


def spread_note(family: Sequence[Series], marks: str) -> str:
    """Says what the bands or whiskers are, which depends on the number of launches."""
    repeated = {len(point.rows) > 1 for series in family for point in series.points.values()}
    if all(row.tool for series in family for row in series.rows):  # these have no intervals
        ranges = f"Medians over the launches, with their range as {marks}."
        return ranges if True in repeated else "One launch for each point."
    if repeated == {False}:
        return f"Medians, with 95% intervals as {marks}."
    single = " (the 95% interval where there is one launch)" if False in repeated else ""
    return f"Medians over the launches, with their range as {marks}{single}."


def time_label(family: Sequence[Series]) -> str:
    """For an axis: what the time is of."""
    words = distinct(series.timed for series in family)
    return f"time for\n{words[0]}" if len(words) == 1 and words[0] else "time per operation"


def keys_of(series: Series) -> str:
    """Those that its benchmark's series share. A name stands for more than fit a line."""
    keys = format_pairs(series.shared_params)
    is_named = series.key.benchmark != series.key.experiment
    return "" if is_named and len(keys) > _LONGEST_KEYS else keys


def caption_of(family: Sequence[Series], rows: Sequence[Row], title: str, key: str) -> Caption:
    """`rows` are those that are drawn, and `key` says how to read them."""
    subtitles = [setting_of(rows), keys_of(family[0])]
    return Caption(title, subtitles, remarks.alerts(rows), [key, *remarks.notes(rows)])
