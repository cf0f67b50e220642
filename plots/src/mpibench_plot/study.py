"""Results with the driver's findings: what figures and the report are made from."""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from . import text
from .errors import InputError
from .figures.links import link_panels
from .figures.methods import Plot, benchmark_plots
from .figures.panel import Panel
from .figures.scaling import scaling_panels
from .figures.style import Style, nth_style
from .figures.systems import system_panels
from .findings import Findings
from .groups import distinct, group_by
from .results.reader import Results
from .results.row import Row, Site
from .results.series import Series, find_series


@contextmanager
def _time_limit(complaint: str) -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise InputError(complaint)

    earlier = signal.signal(signal.SIGALRM, give_up)
    signal.alarm(2)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, earlier)


def matching(names: list[str], pattern: re.Pattern[str] | None) -> list[str]:
    with _time_limit("--benchmark: takes too long to match; avoid a repeat within a repeat"):
        chosen = [name for name in names if not pattern or pattern.search(name)]
    if pattern and not chosen:
        raise InputError(f"--benchmark: '{pattern.pattern}' matches none of {text.some_of(names)}")
    return chosen


@dataclass
class Study:
    results: Results
    findings: Findings
    families: dict[str, list[Series]]
    """The series of each benchmark."""
    benchmarks: list[str]
    sites: list[Site]

    @classmethod
    def of(cls, results: Results, findings: Findings) -> "Study":
        families = group_by(find_series(results), lambda series: series.key.benchmark)
        benchmarks = distinct(row.benchmark for row in results.rows)
        return cls(results, findings, families, benchmarks, distinct(r.site for r in results.rows))

    def narrowed(self, pattern: re.Pattern[str] | None) -> "Study":
        return replace(self, benchmarks=matching(self.benchmarks, pattern))

    def site_styles(self) -> dict[tuple[str, str], Style]:
        """By system and library, as `score` pools them."""
        places = reversed(list(enumerate(self.sites)))
        return {(site.system, site.library): nth_style(index) for index, site in places}

    def method_plots(self, benchmark: str) -> list[Plot]:
        return benchmark_plots(self.families.get(benchmark, []), self.findings.answers)

    def link_rows(self, benchmark: str) -> list[Row]:
        return [row for row in self.results.rows if row.benchmark == benchmark and row.is_link]

    def links(self, benchmark: str) -> list[Panel]:
        return link_panels(self.link_rows(benchmark), self.findings.networks)

    def scaling(self, benchmark: str, every_size: bool = False) -> list[Panel]:
        return scaling_panels(self.families.get(benchmark, []), every_size)

    def systems(self, benchmark: str, every_method: bool = False) -> list[Panel]:
        return system_panels(self.families.get(benchmark, []), self.sites, every_method)
