"""Time against the number of ranks."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..groups import group_by
from ..results.series import Series
from .captions import title_of
from .methods import Stop, method_curves
from .panel import Panel
from .scales import Abscissa


def _ladders(family: Sequence[Series]) -> Iterator[list[Series]]:
    """Series that differ only in ranks, and in the nodes that follow from those."""
    timed = (series for series in family if series.has_times)
    for ladder in group_by(timed, lambda s: s.key._replace(ranks=0, nodes=0)).values():
        if len({series.key.ranks for series in ladder}) == len(ladder):
            yield ladder
        else:
            yield from group_by(ladder, lambda series: series.key.nodes).values()


def scaling_panels(family: Sequence[Series], every_size: bool = False) -> list[Panel]:
    """For one benchmark: a panel for each size, or for the smallest and the largest."""
    panels = []
    for ladder in _ladders(family):
        ladder.sort(key=lambda series: series.key.ranks)
        counts = Counter(size for series in ladder for size in series.swept_sizes)
        sizes = sorted(size for size, count in counts.items() if count > 1)
        for size in sizes if every_size else sorted({*sizes[:1], *sizes[-1:]}):
            stops = [Stop(s.key.ranks, s, size) for s in ladder if size in s.swept_sizes]
            ranks = Abscissa("ranks", [stop.x for stop in stops])
            panels.append(
                method_curves(stops, ranks, title_of(ladder, stops[0].series.size_label(size)))
            )
    return panels
