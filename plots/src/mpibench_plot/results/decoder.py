"""A header, and the cells below it as rows. A ValueError says what is wrong with a line."""

import csv
import dataclasses
import functools
import re
from collections.abc import Callable, Iterable
from typing import Any

from .numbers import decimal_mark_in, parse_count, parse_number
from .row import SCHEMA, Row

_TYPES = {field.name: field.type for field in dataclasses.fields(Row) if field.init}
_REQUIRED = [f.name for f in dataclasses.fields(Row) if f.init and f.default is dataclasses.MISSING]
_NUMBER = float | None
_ABSENT = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
_TRUE = ("true", "1", "yes", "wahr", "vrai", "verdadero")
_FALSE = ("false", "0", "no", "falsch", "faux", "falso")
_WORDS = {
    "status": ("ok", "skipped", "invalid", "failed"),
    "verdict": ("best", "tied", "unclear", "slower", "reference"),
}
_HEADER_HINT = re.compile("schema|run.id|median.us|experiment", re.IGNORECASE)
_ESCAPED_FORMULA = re.compile("'+[=+\\-@\t\r]")


@dataclasses.dataclass(frozen=True)
class Header:
    names: list[str]
    separator: str

    @property
    def heads_samples(self) -> bool:
        return "time_us" in self.names

    @property
    def heads_results(self) -> bool:
        return bool({"schema", "run_id"} & set(self.names)) and not self.heads_samples


def split_line(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def read_header(line: str) -> Header | None:
    if not _HEADER_HINT.search(line):
        return None
    for separator in ",;\t|":
        names = [re.sub("[ -]", "_", cell.strip().lower()) for cell in split_line(line, separator)]
        ours = sum(name in _TYPES for name in names)
        if ours >= 4 or (ours >= 2 and "schema" in names):
            return Header(names, separator)
    return None


def _read_cell(name: str, mark: str | None, text: str) -> object:
    kind, word = _TYPES[name], text.strip().lower()
    if name in _WORDS:
        if name == "verdict" and word in _ABSENT:
            return ""
        if word not in _WORDS[name]:
            raise ValueError(f"is not one of {', '.join(_WORDS[name])}")
        return word
    if kind is str:
        return text[1:] if _ESCAPED_FORMULA.match(text) else text
    if kind is bool:
        if word not in _TRUE + _FALSE + _ABSENT:
            raise ValueError("is neither true nor false")
        return word in _TRUE
    if kind is int:
        return parse_count(word, mark)
    return None if word in _ABSENT else parse_number(word, mark)


def _find_decimal_mark(header: Header, records: Iterable[list[str]]) -> str | None:
    for cells in records:
        for name, cell in zip(header.names, cells, strict=False):
            if _TYPES.get(name) == _NUMBER and (mark := decimal_mark_in(cell)):
                return mark
    return "." if header.separator == "," else None


class ShortLineError(ValueError):
    """The line may have been cut off."""


class RowDecoder:
    def __init__(self, header: Header, records: Iterable[list[str]]) -> None:
        self._names = header.names
        mark = _find_decimal_mark(header, records)
        # Most cells repeat, so each spelling is read once.
        self._columns: list[tuple[int, str, Callable[[str], Any]]] = [
            (at, name, functools.lru_cache(8192)(functools.partial(_read_cell, name, mark)))
            for at, name in enumerate(header.names)
            if name in _TYPES
        ]
        # Spreadsheets drop the empty cells at a line's end, which these never are.
        never_empty = (
            at for at, name, _ in self._columns if _TYPES[name] in (int, bool) or name in _WORDS
        )
        self._fewest_cells = max(never_empty, default=-1) + 1
        self._header_fault = self._find_header_fault()

    def decode(self, cells: list[str], has_line_end: bool) -> Row:
        self._check_schema(cells)
        if self._header_fault:
            raise ValueError(self._header_fault)
        self._check_length(cells, has_line_end)
        values = {}
        for at, name, read in self._columns:
            text = cells[at] if at < len(cells) else ""
            try:
                values[name] = read(text)
            except ValueError as cause:
                raise ValueError(f"{name}: '{text[:80]}' {cause}") from None
        row = Row(**values)
        if row.schema != SCHEMA:
            raise ValueError(f"schema {row.schema} is unknown; mpibench-plot reads schema {SCHEMA}")
        if not row.run_id:
            raise ValueError("run_id is empty, so the row belongs to no launch")
        if row.ok and not row.median_us:
            raise ValueError("median_us is empty or zero, though the status is ok")
        return row

    def _find_header_fault(self) -> str | None:
        if missing := [name for name in _REQUIRED if name not in self._names]:
            return f"the header has no column {', '.join(missing)}"
        if twice := [name for name in _TYPES if self._names.count(name) > 1]:
            return f"the header has the column {twice[0]} twice"
        return None

    def _check_schema(self, cells: list[str]) -> None:
        """Comes first, since a newer schema explains any other fault."""
        if "schema" not in self._names[: len(cells)]:
            return
        schema = cells[self._names.index("schema")]
        if re.fullmatch("[0-9]{1,9}", schema) and int(schema) > SCHEMA:
            raise ValueError(
                f"schema {schema} is newer than schema {SCHEMA}, which this mpibench-plot reads; "
                "upgrade mpibench-plot"
            )

    def _check_length(self, cells: list[str], has_line_end: bool) -> None:
        expected = len(self._names)
        too_few = len(cells) < (self._fewest_cells if has_line_end else expected)
        if too_few or any(cells[expected:]):
            fault = ShortLineError if too_few else ValueError
            raise fault(f"the line has {len(cells)} cells, but the header has {expected}")
