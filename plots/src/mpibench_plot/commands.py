"""What each command does. Each returns the files that it writes."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from . import text
from .driver import NOT_FOUND, Driver, find_driver
from .errors import InputError, Warn
from .figures.change import change_panels, only_benchmarks, race_panels
from .figures.files import file_stems, write_figures
from .figures.history import history_panels
from .figures.panel import Panel
from .figures.score import score_panels
from .findings import gather_findings, gather_overview
from .groups import distinct, group_by
from .output import write_file
from .report.page import Request, build_report, is_report
from .results.race import sides_in
from .results.reader import Results, read_results
from .study import Study, matching

Figures = Mapping[str, Sequence[Panel]]


def _read(paths: Sequence[Path], warn: Warn, skip_others: bool = False) -> Results:
    """If there are no rows, the reasons make up the one error."""
    remarks: list[str] = []
    results = read_results(paths, remarks.append, skip_others)
    if not results.rows:
        raise InputError(f"there are no results: {text.some_of(remarks, 3)}")
    for remark in remarks:
        warn(remark)
    return results


def _needed_driver(options: Namespace) -> Driver:
    if driver := find_driver(options.driver):
        return driver
    raise InputError(f"{options.command} draws the findings of mpibench, but {NOT_FOUND}")


def _advised_study(results: Results, options: Namespace, warn: Warn) -> Study:
    driver = find_driver(options.driver)
    study = Study.of(results, gather_findings(results, driver, warn)).narrowed(options.benchmark)
    if driver is None:
        warn(f"crossovers and slow links are not marked: {NOT_FOUND}")
    return study


def _plain_study(options: Namespace, warn: Warn) -> Study:
    results = _read(options.results, warn)
    return Study.of(results, gather_overview(results, find_driver(options.driver), warn))


def _by_benchmark(study: Study, suffix: str, draw: Callable[[str], list[Panel]]) -> Figures:
    stems = file_stems(row.benchmark for row in study.results.rows)
    return {stems[name] + suffix: draw(name) for name in study.benchmarks}


def _write(figures: Figures, options: Namespace, if_none: str = "") -> Iterable[Path]:
    if not any(figures.values()):
        raise InputError(f"there is nothing to draw: {if_none}")
    return write_figures(figures, options.output, options.format)


def figures(options: Namespace, warn: Warn) -> Iterable[Path]:
    if options.skip_other_files:
        results = read_results(options.results, warn, skip_others=True)
    else:
        results = _read(options.results, warn)
    if not results.rows:
        return []
    study = _advised_study(results, options, warn)

    def own_panels(name: str) -> list[Panel]:
        return study.links(name) + [plot.panel for plot in study.method_plots(name)]

    drawn = {
        **_by_benchmark(study, "", own_panels),
        **_by_benchmark(study, ".systems", study.systems),
        **_by_benchmark(study, ".scaling", study.scaling),
    }
    return _write(drawn, options)


def _check_replaceable(path: Path, force: bool) -> None:
    if not force and path.is_file() and path.stat().st_size > 0 and not is_report(path):
        raise InputError(f"{path}: exists already, and is no earlier report; --force overwrites it")


def report(options: Namespace, warn: Warn) -> Iterable[Path]:
    output = options.output / "report.html" if options.output.is_dir() else options.output
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--output: '{output}' is no folder, and does not end in .html")
    _check_replaceable(output, options.force)
    notes: list[str] = []
    request = Request(
        _read(options.results, notes.append, options.skip_other_files),
        find_driver(options.driver),
        _read(options.baseline, notes.append) if options.baseline else None,
        options.spec,
        options.benchmark,
        options.threshold,
        options.title,
        [path for path in options.results if len(sides_in(path)) > 1],
        options.profile,
    )
    inputs = [*request.results.files, *(request.baseline.files if request.baseline else ())]
    if output.exists() and any(
        output.samefile(path) for path in [*inputs, options.spec, options.profile] if path
    ):
        raise InputError(f"{output}: is an input of this command; write to another file")
    for note in notes:
        warn(note)
    page = build_report(request, notes, warn)
    _check_replaceable(output, options.force)
    return [write_file(output, page)]


def systems(options: Namespace, warn: Warn) -> Iterable[Path]:
    study = _plain_study(options, warn).narrowed(options.benchmark)
    drawn = _by_benchmark(study, ".systems", lambda name: study.systems(name, every_method=True))
    return _write(drawn, options, "no point was timed on two systems or libraries")


def scaling(options: Namespace, warn: Warn) -> Iterable[Path]:
    study = _plain_study(options, warn).narrowed(options.benchmark)
    drawn = _by_benchmark(study, ".scaling", lambda name: study.scaling(name, every_size=True))
    return _write(drawn, options, "no point was timed at two rank counts")


def links(options: Namespace, warn: Warn) -> Iterable[Path]:
    study = _advised_study(_read(options.results, warn), options, warn)
    return _write(_by_benchmark(study, "", study.links), options, "no links were measured")


def compare(options: Namespace, warn: Warn) -> Iterable[Path]:
    baseline, candidate = (_read([path], warn) for path in (options.baseline, options.candidate))
    matching(distinct(row.benchmark for row in baseline.rows + candidate.rows), options.benchmark)
    found = _needed_driver(options).compare(baseline.files, candidate.files, options.threshold)
    return _write({"change": change_panels(only_benchmarks(found, options.benchmark))}, options)


def race(options: Namespace, warn: Warn) -> Iterable[Path]:
    if len(sides_in(options.folder)) < 2:
        raise InputError(f"{options.folder}: holds no race of two sides or more")
    found = _needed_driver(options).race(options.folder, options.threshold)
    names = (own["benchmark"] for side in found["sides"] for own in side["points"] + side["gaps"])
    matching(distinct(names), options.benchmark)
    panels = race_panels(found, options.benchmark)
    stems = file_stems(panels)
    return _write({f"race.{stems[side]}": own for side, own in panels.items()}, options)


def history(options: Namespace, warn: Warn) -> Iterable[Path]:
    study = _plain_study(options, warn)
    found = _needed_driver(options).history(study.results.files, options.threshold)
    panels = group_by(
        history_panels(found, study.findings.overview, options.all), lambda panel: panel.benchmark
    )
    stems = file_stems(panels)
    drawn = {
        f"{stems[name]}.history": panels[name] for name in matching([*panels], options.benchmark)
    }
    return _write(drawn, options, "no point has a time")


def score(options: Namespace, warn: Warn) -> Iterable[Path]:
    study = _plain_study(options, warn)
    scores = _needed_driver(options).score(options.spec, study.results.files)
    drawn = {"score": score_panels(scores, study.site_styles())}
    return _write(drawn, options, "the spec names no reference, or no system has a score")
