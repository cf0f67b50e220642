"""With --allowed-skips, a test that is skipped for any other reason fails."""

from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--allowed-skips", type=Path, help="a file with a part of each allowed reason")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    listed = item.config.getoption("--allowed-skips")
    if listed and report.skipped:
        allowed = [line for line in listed.read_text().splitlines() if line and line[0] != "#"]
        reason = report.longrepr[2]
        if not any(part in reason for part in allowed):
            report.outcome = "failed"
            report.longrepr = f"{reason}, which {listed} does not allow"
    return report
