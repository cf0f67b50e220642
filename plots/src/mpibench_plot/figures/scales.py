"""The ranges and ticks of axes."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, NullLocator

from .. import text
from ..results.series import Estimate

Ticks = list[tuple[float, str]]


def set_ticks(axis: Axis, ticks: Ticks) -> None:
    axis.set_minor_locator(NullLocator())
    axis.set_ticks([at for at, _ in ticks], [label for _, label in ticks])


def log_limits(estimates: Iterable[Estimate], least_span: float = 1.25) -> tuple[float, float]:
    """Holds every value. A very wide interval is cut, so that it does not flatten the rest."""
    values, lows, highs = zip(*estimates, strict=True)
    reach = max((max(values) / min(values)) ** 0.15, 2)
    low = max(min(*lows, *values), min(values) / reach)
    high = min(max(*highs, *values), max(values) * reach)
    padding = max((high / low) ** 0.05, math.sqrt(least_span * low / high))
    return low / padding, high * padding


def far_off(ratios: Mapping[str, Sequence[Estimate]]) -> dict[str, float]:
    """The few methods that are so slow that they would flatten the others, with their worst."""
    worst = sorted((max(e.value for e in own), name) for name, own in ratios.items() if own)
    for kept in range(max(len(worst) - len(worst) // 3, 2), len(worst)):
        if worst[kept][0] > 3 * max(worst[kept - 1][0], 1.5):
            return {name: ratio for ratio, name in worst[kept:]}
    return {}


def log_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers, as many as fit."""
    if high / low < 3:
        even = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
        return [float(tick) for tick in even if low <= tick <= high]
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    dense = [(leads, 1) for leads in ((1, 1.5, 2, 3, 5, 7), (1, 2, 3, 5), (1, 2, 5), (1, 3))]
    for leads, stride in itertools.chain(dense, (((1,), n) for n in itertools.count(1))):
        ticks = [lead * 10.0**power for power in decades if power % stride == 0 for lead in leads]
        ticks = [tick for tick in ticks if low <= tick <= high]
        if len(ticks) <= most:
            break
    return ticks


def size_ticks(low: float, high: float, most: int = 9) -> list[float]:
    """Powers of two, in steps that meet 1 MiB."""
    powers = range(math.ceil(math.log2(low / 1.05)), math.floor(math.log2(high * 1.05)) + 1)
    for stride in (1, 2, 4, 5, 10):
        chosen = [power for power in powers if power % stride == 0]
        if len(chosen) <= most:
            break
    return [2.0**power for power in chosen]


@dataclass
class Abscissa:
    """A logarithmic axis of counts. Zero, which has no logarithm, stands apart at its left."""

    label: str
    values: Sequence[float]
    spell: Callable[[float], str] = text.short_number
    in_bytes: bool = False
    shown: Mapping[int, int] = field(default_factory=dict)
    """The sizes that are labelled as others."""
    _positive: list[float] = field(init=False)

    def __post_init__(self) -> None:
        self._positive = sorted({value for value in self.values if value > 0}) or [1]

    @classmethod
    def of_sizes(cls, sizes: Sequence[float], shown: Mapping[int, int] | None = None) -> "Abscissa":
        return cls("size", sizes, text.size, in_bytes=True, shown=shown or {})

    def place(self, value: float) -> float:
        low, high = self._positive[0], self._positive[-1]
        return value or low / max(2, math.pow(high / low, 0.11))

    def limits(self) -> tuple[float, float]:
        low, high = self.place(min(self.values)), self.place(max(self.values))
        padding = math.pow(high / low, 0.035) if high > low else 1.02
        return low / padding, high * padding

    def ticks(self, most: int = 9) -> Ticks:
        low, high = self.limits()
        marks = size_ticks(self._positive[0], self._positive[-1], most) if self.in_bytes else []
        if len(marks) < 3:
            marks = self._spaced_values(
                math.pow(high / low, (1.1 if self.in_bytes else 0.63) / most)
            )
        marks = [0, *marks] if 0 in self.values else marks
        named = {x: self.shown.get(int(x), int(x)) for x in marks}
        labels = text.sizes(named.values()) if self.in_bytes else {}
        return [
            (self.place(x), labels.get(named[x]) or self.spell(x))
            for x in marks
            if low <= self.place(x) <= high
        ]

    def _spaced_values(self, least_step: float) -> list[float]:
        spaced = self._positive[:1]
        for value in self._positive:
            if value >= spaced[-1] * least_step:
                spaced.append(value)
        return spaced
