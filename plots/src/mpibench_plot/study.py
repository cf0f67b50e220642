"""Results with the driver's findings: what figures and the report are made from."""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from . import text
from .errors import InputError
from .figures.links import link_panels
from .figures.methods import Plot, benchmark_plots
from .figures.panel import Panel
from .figures.scaling import scaling_panels
from .figures.style import Style, nth_style
from .figures.systems import system_panels
from .groups import distinct, group_by
from .results.overview import Json
from .results.reader import Results
from .results.row import Row, Site
from .results.series import Series, SeriesKey, find_series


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


def matching(
    names: list[str], pattern: re.Pattern[str] | None, chosen: list[str] | None = None
) -> list[str]:
    """The names that match, unless they are `chosen` already. It is an error if none does."""
    if chosen is None:
        with _time_limit("--benchmark: takes too long to match; avoid a repeat within a repeat"):
            chosen = [name for name in names if not pattern or pattern.search(name)]
    if pattern and not chosen:
        raise InputError(f"--benchmark: '{pattern.pattern}' matches none of {text.some_of(names)}")
    return chosen


@dataclass
class Study:
    results: Results
    families: dict[str, list[Series]]
    """The series of each benchmark."""
    benchmarks: list[str]
    sites: list[Site]
    answers: dict[SeriesKey, Json]

    @classmethod
    def of(cls, results: Results, pattern: re.Pattern[str] | None = None) -> "Study":
        """Of the benchmarks that match."""
        families = group_by(find_series(results.rows), lambda series: series.key.benchmark)
        # The driver has findings only for the benchmarks that it took for a match.
        names = distinct(row.benchmark for row in results.rows)
        benchmarks = matching(names, pattern, results.findings.get("benchmarks"))
        advice = results.findings.get("advice", {})
        answers = {SeriesKey.of_answer(answer): answer for answer in advice.get("answers", [])}
        return cls(results, families, benchmarks, distinct(r.site for r in results.rows), answers)

    @property
    def networks(self) -> list[Json]:
        return list(self.results.findings.get("links", {}).get("networks", []))

    def site_styles(self) -> dict[Site, Style]:
        """Also without the setting, for a system whose settings `score` pools."""
        styles = {site: nth_style(index) for index, site in enumerate(self.sites)}
        return {site._replace(setting=""): styles[site] for site in reversed(styles)} | styles

    def is_imported_bid(self, benchmark: str) -> bool:
        """Whether it has only other tools' rows, from several systems or jobs."""
        family = self.families.get(benchmark, [])
        jobs = {(series.key.site, series.key.ranks, series.key.nodes) for series in family}
        is_imported = all(row.tool for series in family for row in series.rows)
        return is_imported and len(jobs) > 1 and bool(self.results.findings)

    def method_plots(self, benchmark: str) -> list[Plot]:
        return benchmark_plots(self.families.get(benchmark, []), self.answers)

    def link_rows(self, benchmark: str) -> list[Row]:
        return [row for row in self.results.rows if row.benchmark == benchmark and row.is_link]

    def links(self, benchmark: str) -> list[Panel]:
        return link_panels(self.link_rows(benchmark), self.networks)

    def scaling(self, benchmark: str, every_size: bool = False) -> list[Panel]:
        return scaling_panels(self.families.get(benchmark, []), every_size)

    def systems(self, benchmark: str, every_method: bool = False) -> list[Panel]:
        if not self.results.findings and len({site[:2] for site in self.sites}) == 1:
            return []  # they are only repeats
        return system_panels(self.families.get(benchmark, []), self.sites, every_method)
