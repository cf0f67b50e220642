"""Numbers with their units, and names from users, as text."""

import math
import re
from collections import Counter
from collections.abc import Iterable

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spells out control characters, which XML forbids and terminals obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def number(value: float) -> str:
    """Three digits or more, and never an exponent."""
    if value == 0:
        return "0"
    # The factor moves 9.996 to the next decade, where it is printed.
    decimals = 2 - math.floor(math.log10(abs(value) * 1.0005))
    return f"{value:.{min(max(decimals, 0), 6)}f}"


def short_number(value: float) -> str:
    text = number(value)
    return text.rstrip("0").rstrip(".") if "." in text else text


def size(count: float) -> str:
    units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]
    while count >= 1023.5 and len(units) > 1:
        count /= 1024
        del units[0]
    return f"{int(count) if count == int(count) else number(count)} {units[0]}"


def sizes(counts: Iterable[int]) -> dict[int, str]:
    """Labels for sizes that stand together. Those that would read alike are given in bytes."""
    labels = {count: size(count) for count in counts}
    readings = {
        count: label.replace(".00 ", " ").replace(".0 ", " ") for count, label in labels.items()
    }
    shared = Counter(readings.values())
    return {n: label if shared[readings[n]] == 1 else f"{n} B" for n, label in labels.items()}


def _in_time_unit(microseconds: float) -> tuple[float, str]:
    if microseconds >= 1e6:
        return microseconds / 1e6, "s"
    return (microseconds / 1e3, "ms") if microseconds >= 1e3 else (microseconds, "µs")


def time(microseconds: float) -> str:
    value, unit = _in_time_unit(microseconds)
    return f"{number(value)} {unit}"


def short_time(microseconds: float) -> str:
    value, unit = _in_time_unit(microseconds)
    return f"{short_number(value)} {unit}"


def rate(mb_per_s: float) -> str:
    return f"{short_number(mb_per_s)} MB/s"


def factor(ratio: float) -> str:
    return f"{short_number(ratio)}×"


def percent(change: float) -> str:
    """A fraction as a signed percentage: 0.2 is +20%."""
    if abs(change) < 0.0005:
        return "0%"
    return f"{change:+.{1 if abs(change) < 0.0995 else 0}%}".replace("-", "−")


def plural(count: int, word: str) -> str:
    ending = "" if count == 1 else "es" if word.endswith("ch") else "s"
    return f"{count:,} {word}{ending}"


def some_of(names: Iterable[str], most: int = 6) -> str:
    """The distinct names, or the first few and the number of the others."""
    distinct = list(dict.fromkeys(names))
    rest = len(distinct) - most
    return ", ".join(distinct[:most]) + (f" and {rest} more" if rest > 0 else "")


def natural_order(name: str) -> str:
    """A sort key by which n2 comes before n10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name)
