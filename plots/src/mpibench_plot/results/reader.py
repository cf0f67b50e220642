"""Reads files and folders of results, and the JSON manifests beside them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError, Warn
from .overview import Json as Json
from .parser import NotResultsError, SamplesError, import_hint, parse_rows
from .race import sides_in
from .row import Row


@dataclass
class Results:
    rows: list[Row] = field(default_factory=list)
    files: dict[Path, list[Row]] = field(default_factory=dict)
    """Each file that holds rows, with all of them: those given twice too."""
    manifests: dict[str, Json] = field(default_factory=dict)
    """By `run_id`."""


def _files_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in (".csv", ".tsv")
        and not path.name.startswith(".")
        and not path.is_dir()
    )


def _read_file(file: Path, may_be_other: bool, warn: Warn) -> list[Row]:
    try:
        rows = parse_rows(file.read_bytes(), str(file), warn)
    except NotResultsError as error:
        if not may_be_other and not isinstance(error, SamplesError):
            raise
        warn(f"{error}; it was left out")
        return []
    if not rows:
        warn(f"{file}: has a header, but no rows")
    return rows


def _no_results_in(folder: Path) -> InputError:
    for file in sorted(folder.iterdir()):
        is_log = file.is_file() and file.stat().st_size < 4 << 20
        if is_log and (hint := import_hint(file.read_text("utf-8", "replace"))):
            return InputError(f"{file}: {hint}")
    return InputError(f"{folder}: holds no result files (subfolders are not searched)")


def _read_path(path: Path, skip_others: bool, warn: Warn) -> Iterator[tuple[Path, list[Row]]]:
    try:
        if not path.is_dir():
            yield path, _read_file(path, skip_others, warn)
            return
        files = _files_in(next(iter(sides_in(path)), path))  # of a race, the first side
        if not files:
            raise _no_results_in(path)
        for file in files:
            yield file, _read_file(file, True, warn)
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot be read: {error.strerror}") from None


def _read_manifest(file: Path, warn: Warn) -> Json | None:
    path = file.with_suffix(".json")
    if not path.is_file():
        return None
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        manifest = None
    if isinstance(manifest, dict) and isinstance(manifest.get("run_id"), str):
        return manifest
    warn(f"{path}: is not the manifest of a launch; it was left out")
    return None


def _each_row_once(files: dict[Path, list[Row]], warn: Warn) -> list[Row]:
    firsts: dict[tuple[object, ...], Row] = {}
    for file, rows in files.items():
        altered = set()
        for row in rows:
            point = (row.benchmark, row.experiment, row.params, row.ranks, row.bytes)
            first = firsts.setdefault((row.run_id, row.method, *point), row)
            # A copy that went through a spreadsheet may be rounded.
            if abs((first.median_us or 0) - (row.median_us or 0)) > 0.01 * (row.median_us or 0):
                altered.add(row.run_id)
        for launch in sorted(altered):
            warn(f"{file}: launch {launch} was read before with other times; the first ones count")
    return list(firsts.values())


def read_results(paths: Sequence[Path], warn: Warn, skip_others: bool = False) -> Results:
    """A launch given twice counts once. Samples, and other files in folders, are passed over."""
    results = Results()
    for path in paths:
        for file, rows in _read_path(path, skip_others, warn):
            if rows:
                results.files[file] = rows
            if rows and (manifest := _read_manifest(file, warn)):
                results.manifests[manifest["run_id"]] = manifest
    results.rows = _each_row_once(results.files, warn)
    return results
