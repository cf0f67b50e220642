"""The findings that adorn figures, which are drawn without them too."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .driver import Driver, DriverError
from .errors import Warn
from .results.reader import Json, Results
from .results.series import SeriesKey


@dataclass
class Findings:
    advice: Json | None = None
    answers: dict[SeriesKey, Json] = field(default_factory=dict)
    networks: list[Json] = field(default_factory=list)


def unless_refused(ask: Callable[[], Json], what: str, warn: Warn) -> Json | None:
    try:
        return ask()
    except DriverError as error:
        warn(f"{what} missing: {error}")
        return None


def gather_findings(results: Results, driver: Driver | None, warn: Warn) -> Findings:
    findings = Findings()
    if driver is None:
        return findings
    findings.advice = unless_refused(lambda: driver.advise(results.files), "advice is", warn)
    if findings.advice:
        findings.answers = {SeriesKey.of_answer(a): a for a in findings.advice["answers"]}
    if any(row.is_link and row.status != "skipped" for row in results.rows):
        links = unless_refused(lambda: driver.links(results.files), "slow links are", warn)
        findings.networks = links["networks"] if links else []
    return findings
