"""How each launch was made, from its rows and from the JSON manifest beside its file."""

import json
from dataclasses import dataclass

from .. import text
from ..groups import group_by
from ..results.overview import Json
from ..results.reader import Results
from ..results.row import Row, format_pairs, parse_pairs


@dataclass
class Launch:
    title: str
    facts: dict[str, str]
    scenario: str
    """As resolved: a line of JSON for each series. Empty without a manifest."""


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}={_plain(own)}" for key, own in value.items())
    return "" if value is None else str(value)


def _listed(manifest: Json, key: str) -> list[object]:
    value = manifest.get(key)
    return value if isinstance(value, list) else []


def _binding(manifest: Json) -> str:
    ranks = [rank for rank in _listed(manifest, "ranks") if isinstance(rank, dict)]
    places = (f"rank {r.get('rank')} on {r.get('host')} (CPUs {r.get('cpus')})" for r in ranks)
    return text.some_of(places, most=8)


def _facts(rows: list[Row], file: str, manifest: Json, setup: Json) -> dict[str, str]:
    first = rows[0]
    facts = {
        "file": file,
        "launch": first.launch,
        "command": _plain(setup.get("command")),
        "tags": format_pairs(parse_pairs(first.tags)),
        "library": _plain(manifest.get("mpi_description")) or first.mpi_library,
        "thread level": first.thread_level,
        "tuning": _plain(setup.get("tuning")),
        "binding": _binding(manifest),
        "CPU": _plain(manifest.get("cpu")),
        "kernel": _plain(manifest.get("kernel")),
        "timer": _plain(manifest.get("timer")),
        "mpibench": f"{first.version} {_plain(manifest.get('commit'))}",
        "compiler": f"{_plain(manifest.get('compiler'))} {_plain(manifest.get('compiler_flags'))}",
        "seed": _plain(manifest.get("seed")),
        "resumed": text.plural(n, "time") if (n := len(_listed(manifest, "resumed"))) else "",
        "manifest": ""
        if manifest
        else "not found; it is the .json file that belongs beside the .csv",
    }
    return {name: fact.strip() for name, fact in facts.items() if fact.strip()}


def _import_of(file: str, rows: list[Row]) -> Launch:
    """The launches of one import have no manifest, and differ only in their figures."""
    ranks = text.plural(max(row.world_ranks or row.ranks for row in rows), "rank")
    launches = text.plural(len({row.launch for row in rows}), "imported launch")
    facts = {
        "file": file,
        "tool": text.some_of(f"{row.tool} {row.version}" for row in rows),
        "logs": text.some_of(row.source for row in rows if row.source),
        "tags": text.some_of(format_pairs(parse_pairs(row.tags)) for row in rows if row.tags),
    }
    title = " · ".join([str(rows[0].site), ranks, launches])
    return Launch(title, {name: fact for name, fact in facts.items() if fact}, "")


def describe_launches(results: Results) -> list[Launch]:
    """Oldest first, and then the imports."""
    files = {run_id: file.name for file, runs in results.files.items() for run_id in runs}
    launches = []
    own = (row for row in results.rows if not row.tool)
    for run_id, rows in sorted(group_by(own, lambda row: row.launch).items()):
        first, manifest = rows[0], results.manifests.get(run_id, {})
        ranks = text.plural(max(row.world_ranks or row.ranks for row in rows), "rank")
        parts = [text.some_of(row.scenario for row in rows), str(first.site), ranks, first.started]
        lines = (json.dumps(entry, ensure_ascii=False) for entry in _listed(manifest, "scenario"))
        title = " · ".join(filter(None, parts))
        setup = results.findings.get("setups", {}).get(run_id, {})
        facts = _facts(rows, files[first.run_id], manifest, setup)
        launches.append(Launch(title, facts, "\n".join(lines)))
    imported = group_by((r for r in results.rows if r.tool), lambda r: (files[r.run_id], r.site))
    by_size = sorted(imported.items(), key=lambda own: (own[0][1], max(r.ranks for r in own[1])))
    return launches + [_import_of(file, rows) for (file, _), rows in by_size]
