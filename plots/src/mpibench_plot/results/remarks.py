"""What a reader has to know about rows before trusting their figure."""

from collections.abc import Sequence

from .. import text
from ..groups import distinct, group_by
from .row import Row, differing_keys

_MILD_WARNINGS = ("not_converged", "state_changed")  # they leave the ratios sound
_SETTINGS = ("tags", "thread_level", "version", "baseline")


def sizes_of(rows: Sequence[Row]) -> str:
    sizes = sorted({row.shown_bytes for row in rows})
    ends = list(text.sizes([sizes[0], sizes[-1]]).values()) if sizes else []
    if len(sizes) <= 2:
        return " and ".join(ends)
    return f"{len(sizes)} sizes from {ends[0]} to {ends[1]}"


def warned_rows(rows: Sequence[Row]) -> dict[str, list[Row]]:
    codes = distinct(code for row in rows for code in row.warning_codes)
    return {code: [row for row in rows if code in row.warning_codes] for code in codes}


def _warning(code: str, warned: Sequence[Row], rows: Sequence[Row]) -> str:
    timed = sum(row.ok for row in rows)
    share = f" ({len(warned)} of {timed} timings)" if len(warned) < timed else ""
    meaning = rows[0].overview.meaning_of(code)
    return code + share + (meaning and f": {meaning}")


def gaps(rows: Sequence[Row], status: str) -> list[str]:
    """A sentence for each set of methods that lack the same sizes."""
    by_method = group_by((row for row in rows if row.status == status), lambda row: row.method)
    sentences = []
    for sizes, alike in group_by(by_method.values(), sizes_of).items():
        note = alike[0][0].note
        methods = ", ".join(own[0].method for own in alike)
        sentences.append(f"{status}: {methods} at {sizes}" + (f" ({note})" if note else ""))
    return sentences


def alerts(rows: Sequence[Row]) -> list[str]:
    """Reasons not to trust the times."""
    warned = warned_rows([row for row in rows if row.ok])
    grave = [
        _warning(code, own, rows) for code, own in warned.items() if code not in _MILD_WARNINGS
    ]
    return grave + gaps(rows, "invalid") + gaps(rows, "failed")


def notes(rows: Sequence[Row]) -> list[str]:
    found = gaps(rows, "skipped")
    for note, own in group_by((r for r in rows if r.ok and r.note), lambda r: r.note).items():
        sizes = {row.bytes for row in own}
        if len(own) < sum(row.ok and row.bytes in sizes for row in rows):
            found.append(f"{text.some_of(row.method for row in own)}: {note}")
        else:
            found.append(f"{text.size(own[0].shown_bytes)}: {note}" if len(sizes) == 1 else note)
    warned = warned_rows([row for row in rows if row.ok])
    if len({row.method for row in rows}) == 1:
        found += [_warning(code, warned[code], rows) for code in _MILD_WARNINGS if code in warned]
    differing = differing_keys([{name: getattr(row, name) for name in _SETTINGS} for row in rows])
    differing += [name for row in rows for name in row.overview.about(row)[0].get("varies", ())]
    if differing:
        found.append(f"the launches differ in {text.some_of(differing)}")
    return found
