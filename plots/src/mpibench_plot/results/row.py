import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from .overview import Json, Overview

SCHEMA = 1
_NO_OVERVIEW = Overview()


class Site(NamedTuple):
    """Launches with the same system, library and settings are repeats."""

    system: str
    library: str
    setting: str = ""
    """What the driver tells it from others on this system and library by."""

    @classmethod
    def named_in(cls, finding: Json) -> "Site":
        return cls(finding["system"], finding["mpi_library"], finding.get("setting", ""))

    def __str__(self) -> str:
        details = ", ".join(filter(None, [self.library, self.setting]))
        if self.system and details:
            return f"{self.system} ({details})"
        return self.system or details or "unnamed system"


@dataclass(slots=True)
class Row:
    """One method at one point: the columns that are drawn or shown, under their own names."""

    run_id: str
    benchmark: str
    experiment: str
    method: str
    params: str
    ranks: int
    bytes: int
    status: str
    median_us: float | None
    schema: int = SCHEMA
    timestamp: str = ""
    version: str = ""
    tags: str = ""
    scenario: str = ""
    system: str = ""
    mpi_library: str = ""
    thread_level: str = ""
    world_ranks: int = 0
    nodes: int = 0
    note: str = ""
    warnings: str = ""
    ci_low_us: float | None = None
    ci_high_us: float | None = None
    p99_us: float | None = None
    rank_mean_us: float | None = None
    mb_per_s: float | None = None
    messages_per_s: float | None = None
    setup_us: float | None = None
    baseline: str = ""
    ratio: float | None = None
    ratio_low: float | None = None
    ratio_high: float | None = None
    verdict: str = ""
    refined: bool = False
    host_a: str = ""
    host_b: str = ""
    caveat: str = ""
    timed: str = ""
    tool: str = ""
    asked_bytes: float | None = None
    resumes: str = ""
    source: str = ""
    # The reader adds these three, which are no columns.
    launch: str = field(default="", init=False)
    """The id of its launch's first run."""
    setting: str = field(default="", init=False)
    overview: Overview = field(default=_NO_OVERVIEW, compare=False, init=False)

    @property
    def series_params(self) -> str:
        """Without a link's pair."""
        if "pair=" not in self.params:
            return self.params
        return ";".join(own for own in self.params.split(";") if not own.startswith("pair="))

    @property
    def shown_bytes(self) -> int:
        """The size for labels: as it was asked for, before rounding to whole elements."""
        return int(self.asked_bytes or self.bytes)

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def site(self) -> Site:
        return Site(self.system, self.mpi_library, self.setting)

    @property
    def is_link(self) -> bool:
        return self.params != self.series_params

    @property
    def warning_codes(self) -> list[str]:
        return [code.strip() for code in self.warnings.split(";") if code.strip()]

    @property
    def started(self) -> str:
        """The launch's start. It comes from `run_id`, which no spreadsheet respells."""
        if self.tool:
            return self.timestamp  # the id has the time of the import
        stamp = re.match(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z", self.run_id)
        return stamp.expand(r"\1-\2-\3 \4:\5:\6 UTC") if stamp else self.timestamp


COLUMNS = {column.name: column.type for column in fields(Row) if column.init}


def parse_pairs(text: str) -> dict[str, str]:
    """Reads the `key=value;...` form of `params` and `tags`."""
    pairs = (pair.partition("=") for pair in text.split(";") if pair)
    return {key: value for key, _, value in pairs}


def format_pairs(pairs: dict[str, str]) -> str:
    return ", ".join(f"{key}={value}" for key, value in pairs.items())


def differing_keys(settings: Sequence[Mapping[str, object]]) -> list[str]:
    """The keys that have not one value in all of them, in the order of their first use."""
    keys = dict.fromkeys(key for own in settings for key in own)
    return [key for key in keys if len({own.get(key) for own in settings}) > 1]
