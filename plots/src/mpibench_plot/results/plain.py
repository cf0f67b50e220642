"""Reads result files without the driver, and so only as mpibench wrote them."""

import csv
import dataclasses
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..driver import NOT_FOUND
from ..errors import InputError, Warn
from ..groups import group_by
from .row import COLUMNS, SCHEMA, Row

_REQUIRED = {f.name for f in dataclasses.fields(Row) if f.init and f.default is dataclasses.MISSING}
_ESCAPED_FORMULA = re.compile("'+[=+\\-@\t\r]")
_NEEDS_DRIVER = f"is not as mpibench writes results, so it needs the driver: {NOT_FOUND}"


def _value(kind: object, text: str) -> object:
    if kind is str:
        return text[1:] if _ESCAPED_FORMULA.match(text) else text
    if kind is bool:
        return {"true": True, "false": False}[text]
    if text and not 0 <= float(text) < 2**53:
        raise ValueError(text)
    return int(text) if kind is int else float(text) if text else None


def _row(header: list[str], cells: list[str]) -> Row:
    pairs = zip(header, cells, strict=True)
    row = Row(**{name: _value(COLUMNS[name], text) for name, text in pairs if name in COLUMNS})  # type: ignore[arg-type]
    has_result = row.median_us if row.ok else row.status in ("skipped", "invalid", "failed")
    if row.schema != SCHEMA or not row.run_id or not has_result:
        raise ValueError(row)
    row.launch = row.resumes or row.run_id
    return row


def _rows_of(file: Path, may_be_other: bool, warn: Warn) -> list[Row]:
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    lines = csv.reader(io.StringIO(text), strict=True)
    try:
        header = next(lines, [])
        if "time_us" in header:
            warn(f"{file}: holds samples, not results; it was left out")
            return []
        if not set(header) >= _REQUIRED or len(set(header)) < len(header):
            raise csv.Error
    except csv.Error:
        if not may_be_other:
            raise InputError(f"{file}: {_NEEDS_DRIVER}") from None
        warn(f"{file}: was left out, since it {_NEEDS_DRIVER}")
        return []
    if "\ufffd" in text:  # release 0.1.0 wrote tags in any encoding
        warn(f"{file}: has bytes that are not UTF-8, and each is read as '\ufffd'")
    try:
        return [_row(header, cells) for cells in lines if cells]
    except (csv.Error, KeyError, ValueError):
        raise InputError(f"{file}:{lines.line_num}: {_NEEDS_DRIVER}") from None


def _files_in(path: Path) -> Iterator[Path]:
    files = sorted(path.glob("[!.]*.[cCtT][sS][vV]")) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path}: holds no result files (subfolders are not searched)")
    return (file for file in files if not file.is_dir())


def _keep_launches_apart(rows: list[Row]) -> None:
    """Only the driver pools launches. Here each repeat of a series is a series of its own."""
    series = group_by(rows, lambda r: (r.site, r.benchmark, r.experiment, r.series_params, r.ranks))
    for own in series.values():
        if len({row.launch for row in own}) > 1:
            for row in own:
                row.setting = f"launch {row.launch}"


def read_plain(
    paths: Sequence[Path], skip_others: bool, warn: Warn
) -> tuple[list[Row], dict[Path, set[str]]]:
    """The rows, each once; and the files that have some, with the ids of their runs."""
    rows: dict[tuple[object, ...], Row] = {}
    files: dict[Path, set[str]] = {}
    try:
        for path in paths:
            for file in _files_in(path):
                for r in _rows_of(file, skip_others or file != path, warn):
                    point = (r.benchmark, r.experiment, r.params, r.ranks, r.bytes)
                    rows.setdefault((r.run_id, r.method, *point), r)
                    files.setdefault(file, set()).add(r.run_id)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from None
    _keep_launches_apart(found := list(rows.values()))
    return found, files
