"""Gets the rows, from the driver where there is one, and the JSON manifests beside their files."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..driver import Driver
from .overview import Json, Overview
from .plain import read_plain
from .race import first_side
from .row import COLUMNS, Row


@dataclass
class Results:
    rows: list[Row] = field(default_factory=list)
    files: dict[Path, set[str]] = field(default_factory=dict)
    """Each file that holds rows, with the ids of their runs."""
    manifests: dict[str, Json] = field(default_factory=dict)
    """By `run_id`."""
    notes: list[str] = field(default_factory=list)
    """Warnings about the files."""
    findings: Json = field(default_factory=dict)
    """The answer of `mpibench plot-data`. Empty without the driver."""
    overview: Overview = field(default_factory=Overview)


def _from_driver(answer: Json) -> Results:
    overview = Overview(answer.get("table", {}))
    places = [(at, name) for at, name in enumerate(answer["columns"]) if name in COLUMNS]
    rows = [Row(**{name: cells[at] for at, name in places}) for cells in answer.pop("rows")]
    for row in rows:
        launch = overview.launches.get(row.run_id, {"run_id": row.run_id, "setting": ""})
        row.launch, row.setting, row.overview = launch["run_id"], launch["setting"], overview
    files = {Path(file): set(runs) for file, runs in answer["files"]}
    return Results(rows, files, {}, answer["notes"], answer, overview)


def _add_manifest(path: Path, results: Results) -> None:
    try:
        manifest = json.loads(path.read_text(encoding="utf-8-sig"))
        results.manifests[manifest["run_id"]] = manifest
    except (OSError, ValueError, RecursionError, KeyError, TypeError):
        results.notes.append(f"{path}: is not the manifest of a launch; it was left out")


def read_results(
    paths: Sequence[Path],
    driver: Driver | None,
    skip_others: bool = False,
    flags: Sequence[str] = (),
) -> Results:
    """`flags` are for `mpibench plot-data`. Of a race's folder, it reads the first side."""
    paths = [first_side(path) for path in paths]
    if driver:
        results = _from_driver(
            driver.plot_data(paths, *flags, *["--skip-other-files"] * skip_others)
        )
    else:
        results = Results()
        results.rows, results.files = read_plain(paths, skip_others, results.notes.append)
    for file in results.files:
        if (manifest := file.with_suffix(".json")).is_file():
            _add_manifest(manifest, results)
    return results
