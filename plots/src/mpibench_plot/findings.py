"""The findings that adorn figures, which are drawn without them too."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .driver import Driver, DriverError
from .errors import Warn
from .results.overview import Overview
from .results.reader import Json, Results
from .results.series import SeriesKey


@dataclass
class Findings:
    overview: Overview = field(default_factory=Overview)
    advice: Json | None = None
    answers: dict[SeriesKey, Json] = field(default_factory=dict)
    networks: list[Json] = field(default_factory=list)


def unless_refused(ask: Callable[[], Json], what: str, warn: Warn) -> Json | None:
    try:
        return ask()
    except DriverError as error:
        warn(f"{what} missing: {error}")
        return None


def gather_overview(results: Results, driver: Driver | None, warn: Warn) -> Findings:
    """Asks for the times over the launches, and hands them to the rows."""
    answer = driver and unless_refused(lambda: driver.table(results.files), "the tables are", warn)
    findings = Findings(Overview(answer or {}))
    for row in results.rows:
        row.overview = findings.overview
    return findings


def gather_findings(results: Results, driver: Driver | None, warn: Warn) -> Findings:
    findings = gather_overview(results, driver, warn)
    if driver is None:
        return findings
    findings.advice = unless_refused(lambda: driver.advise(results.files), "advice is", warn)
    if findings.advice:
        findings.answers = {SeriesKey.of_answer(a): a for a in findings.advice["answers"]}
    if any(row.is_link and row.status != "skipped" for row in results.rows):
        links = unless_refused(lambda: driver.links(results.files), "slow links are", warn)
        findings.networks = links["networks"] if links else []
    return findings
