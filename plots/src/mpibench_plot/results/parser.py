"""Finds the tables in a file, past what `cat`, killed jobs and spreadsheets leave in it."""

import csv
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import InputError, Warn
from .decoder import Header, RowDecoder, ShortLineError, read_header, split_line
from .row import Row

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_NUMBER_CELL = re.compile("(^|[,;\t|])[0-9]")  # which a row has, and a header has not


def import_hint(text: str) -> str | None:
    if "# OSU MPI" in text or ("# Benchmarking " in text and "#repetitions" in text):
        return "is OSU's or Intel's output; make a result file of it with `mpibench import`"
    return None


class NotResultsError(InputError):
    """The file is something else, which a folder may well hold."""


class SamplesError(NotResultsError):
    """The file was written by `--samples`."""


class Line(NamedTuple):
    number: int
    text: str


@dataclass
class Table:
    header: Header
    lines: list[Line] = field(default_factory=list)


@dataclass
class Record:
    lines: list[Line]
    cells: list[str]

    @property
    def has_line_end(self) -> bool:
        return self.lines[-1].text.endswith(("\n", "\r"))


def _decode(data: bytes, source: str, warn: Warn) -> str:
    text = data.decode("utf-8", "replace")
    if text.encode() != data:
        if "\0" in text:
            raise InputError(
                f"{source}: is not UTF-8 text; save it as UTF-8, or convert it with iconv"
            )
        # Release 0.1.0 wrote tags as they were typed, in any encoding.
        warn(f"{source}: has bytes that are not UTF-8, and each is read as '\ufffd'")
    return text.replace("\ufeff", "").rstrip("\x1a")


def _lines_of(text: str) -> Iterator[Line]:
    """Parts a header from the line before it, to which `cat` glues it if that has no end."""
    header = ""
    for number, line in enumerate(_LINE.findall(text), start=1):
        joint = line.find(header) if header else -1
        if joint > 0 and _NUMBER_CELL.search(line, 0, joint):
            yield Line(number, line[:joint])
            line = line[joint:]
        elif not header and read_header(line):
            header = line.rstrip("\r\n")
        yield Line(number, line)


def _filled_cells(line: Line, header: Header) -> int:
    return sum(bool(cell.strip()) for cell in split_line(line.text, header.separator))


def _drop_titles(table: Table) -> None:
    """Drops the title of the next table, which `cat` has put at the end of this one."""
    while table.lines and not (last := table.lines[-1]).text[0].isdigit():
        if _filled_cells(last, table.header) > 3:
            break
        table.lines.pop()


def _find_tables(text: str, source: str) -> list[Table]:
    titles: list[Line] = []
    tables: list[Table] = []
    for line in _lines_of(text):
        if header := read_header(line.text):
            if tables:
                _drop_titles(tables[-1])
            tables.append(Table(header))
        else:
            (tables[-1].lines if tables else titles).append(line)
    if tables and all(table.header.heads_samples for table in tables):
        raise SamplesError(f"{source}: holds samples, not results")
    if not any(table.header.heads_results for table in tables):
        raise NotResultsError(
            f"{source}: {import_hint(text) or 'is not a result file: no header names run_id'}"
        )
    first = tables[0].header
    if any(_filled_cells(title, first) > len(first.names) // 2 + 4 for title in titles):
        raise InputError(f"{source}:1: there are rows above the first header")
    return [table for table in tables if not table.header.heads_samples]


def _trimmed(cell: str, lines: list[Line]) -> str:
    """Blanks around a cell are padding, unless they are within its quotes."""
    bare = cell.strip(" \t")
    if bare == cell:
        return cell
    quoted = '"' + cell.replace('"', '""') + '"'
    return cell if quoted in "".join(line.text for line in lines) else bare


def _records_of(table: Table, source: str) -> Iterator[Record]:
    texts = (line.text for line in table.lines)
    reader = csv.reader(texts, delimiter=table.header.separator, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            lines = table.lines[start : reader.line_num]
            start = reader.line_num
            yield Record(lines, [_trimmed(cell, lines) for cell in cells])
    except csv.Error as error:
        raise InputError(f"{source}:{table.lines[start].number}: {error}") from None


def _rows_of(table: Table, source: str, warn: Warn) -> Iterator[Row]:
    decoder = RowDecoder(table.header, (record.cells for record in _records_of(table, source)))
    records = (record for record in _records_of(table, source) if any(record.cells))
    for record, following in itertools.pairwise(itertools.chain(records, [None])):
        assert record
        try:
            yield decoder.decode(record.cells, record.has_line_end)
        except ValueError as fault:
            number, text = record.lines[0]
            if text.startswith("#"):
                continue
            if len(record.lines) > 1 and text.count('"') % 2 and isinstance(fault, ShortLineError):
                raise InputError(f"{source}:{number}: a quote is not closed") from None
            if following or not isinstance(fault, ShortLineError):
                raise InputError(f"{source}:{number}: {fault}") from None
            warn(f"{source}:{number}: the last line is cut off, and was left out")


def parse_rows(data: bytes, source: str, warn: Warn) -> list[Row]:
    """The rows of a file's content. `source` names it in messages."""
    if data.startswith(b"PK\x03\x04"):
        raise NotResultsError(f"{source}: is a workbook or an archive; save or unpack it as CSV")
    text = _decode(data, source, warn)
    if not text.strip():
        raise NotResultsError(f"{source}: is empty")
    return [row for table in _find_tables(text, source) for row in _rows_of(table, source, warn)]
