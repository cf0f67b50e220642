"""What each command does. Each returns the files that it writes."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from . import text
from .driver import NOT_FOUND, Driver, find_driver, flags_for
from .errors import InputError, Warn
from .figures.change import change_panels, only_benchmarks, race_panels
from .figures.files import file_stems, write_figures
from .figures.history import history_panels
from .figures.nodes import node_panels
from .figures.panel import Panel
from .figures.score import score_panels
from .figures.tuning import tuning_panels
from .groups import distinct, group_by
from .output import write_file
from .report.page import build_report, is_report
from .results.race import first_side, is_tuning, sides_in
from .results.reader import Results, read_results
from .study import Study, matching

Figures = Mapping[str, Sequence[Panel]]


def _read(options: Namespace, warn: Warn, *flags: str, may_be_empty: bool = False) -> Results:
    """`flags` ask the driver for more findings."""
    pattern = getattr(options, "benchmark", None)
    results = read_results(
        options.results,
        find_driver(options.driver, warn),
        getattr(options, "skip_other_files", False),
        [*flags, *flags_for(benchmark=pattern and pattern.pattern)],
    )
    if not results.rows and not may_be_empty:
        causes = results.notes or [f"{path}: has no rows" for path in options.results]
        raise InputError(f"there are no results: {text.some_of(causes, 3)}")
    for note in results.notes:
        warn(note)
    return results


def _needed_driver(options: Namespace, warn: Warn) -> Driver:
    if driver := find_driver(options.driver, warn):
        return driver
    raise InputError(f"{options.command} draws the findings of mpibench, but {NOT_FOUND}")


def _study(results: Results, options: Namespace, warn: Warn) -> Study:
    study = Study.of(results, options.benchmark)
    if not results.findings:
        warn(f"crossovers and slow links are not marked, and launches are not pooled: {NOT_FOUND}")
    return study


def _by_benchmark(study: Study, suffix: str, draw: Callable[[str], list[Panel]]) -> Figures:
    stems = file_stems(row.benchmark for row in study.results.rows)
    return {stems[name] + suffix: draw(name) for name in study.benchmarks}


def _write(figures: Figures, options: Namespace, if_none: str = "") -> Iterable[Path]:
    if not any(figures.values()):
        raise InputError(f"there is nothing to draw: {if_none}")
    return write_figures(figures, options.output, options.format)


def figures(options: Namespace, warn: Warn) -> Iterable[Path]:
    results = _read(options, warn, may_be_empty=options.skip_other_files)
    if not results.rows:
        return []
    study = _study(results, options, warn)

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
    baseline = [first_side(path) for path in options.baseline or []]
    inputs = [*options.results, *baseline, options.spec, options.profile]
    if any(path and output.resolve() == path.resolve() for path in inputs):
        raise InputError(f"{output}: is an input of this command; write to another file")
    races = [path for path in options.results if len(sides_in(path)) > 1]
    views = {"race": races, "profile": options.profile, "spec": options.spec, "baseline": baseline}
    views["tune"] = [path for path in options.results if is_tuning(path)]
    history = [] if views["tune"] else ["--history"]  # a search's launches are no series in time
    criteria = flags_for(threshold=options.threshold) + ["--allow-lost"] * options.allow_lost
    results = _read(options, warn, *history, *flags_for(**views), *criteria)
    study, missing = Study.of(results, options.benchmark), ""
    if not results.findings:
        asked = "".join(f", the section for the {name}" for name, own in views.items() if own)
        missing = (
            f"this report lacks the answers, the tables{asked} and every other finding, "
            f"and shows each launch by itself: {NOT_FOUND}"
        )
        warn(missing)
    page = build_report(study, options.benchmark, options.title, missing)
    _check_replaceable(output, options.force)
    return [write_file(output, page)]


def systems(options: Namespace, warn: Warn) -> Iterable[Path]:
    study = Study.of(_read(options, warn), options.benchmark)
    drawn = _by_benchmark(study, ".systems", lambda name: study.systems(name, every_method=True))
    return _write(drawn, options, "no point was timed on two systems or libraries")


def scaling(options: Namespace, warn: Warn) -> Iterable[Path]:
    study = Study.of(_read(options, warn), options.benchmark)
    drawn = _by_benchmark(study, ".scaling", lambda name: study.scaling(name, every_size=True))
    return _write(drawn, options, "no point was timed at two rank counts")


def links(options: Namespace, warn: Warn) -> Iterable[Path]:
    study = _study(_read(options, warn), options, warn)
    return _write(_by_benchmark(study, "", study.links), options, "no links were measured")


def compare(options: Namespace, warn: Warn) -> Iterable[Path]:
    sides = [first_side(options.baseline), first_side(options.candidate)]
    found = _needed_driver(options, warn).findings("compare", sides, threshold=options.threshold)
    matching(distinct(p["benchmark"] for p in found["points"] + found["gaps"]), options.benchmark)
    return _write({"change": change_panels(only_benchmarks(found, options.benchmark))}, options)


def race(options: Namespace, warn: Warn) -> Iterable[Path]:
    if len(sides_in(options.folder)) < 2:
        raise InputError(f"{options.folder}: holds no race of two sides or more")
    driver = _needed_driver(options, warn)
    found = driver.findings("race", results=options.folder, threshold=options.threshold)
    names = (own["benchmark"] for side in found["sides"] for own in side["points"] + side["gaps"])
    matching(distinct(names), options.benchmark)
    panels = race_panels(found, options.benchmark)
    stems = file_stems(panels)
    return _write({f"race.{stems[side]}": own for side, own in panels.items()}, options)


def tune(options: Namespace, warn: Warn) -> Iterable[Path]:
    if not is_tuning(options.folder):
        raise InputError(f"{options.folder}: holds no search of `mpibench tune`")
    found = _needed_driver(options, warn).findings("tune", results=options.folder)
    return _write({"tune": tuning_panels(found)}, options, "no setting was measured")


def history(options: Namespace, warn: Warn) -> Iterable[Path]:
    driver = _needed_driver(options, lambda _: None)  # reading the files warns of them
    results = _read(options, warn)
    found = driver.findings("history", results.files, threshold=options.threshold)
    panels = group_by(history_panels(found, results.overview, options.all), lambda p: p.benchmark)
    stems = file_stems(panels)
    drawn = {
        f"{stems[name]}.history": panels[name] for name in matching([*panels], options.benchmark)
    }
    return _write(drawn, options, "no point has a time")


def score(options: Namespace, warn: Warn) -> Iterable[Path]:
    _needed_driver(options, warn)
    study = Study.of(_read(options, warn, *flags_for(spec=options.spec)))
    (scores,) = study.results.findings["score"]
    found, styles = scores["findings"], study.site_styles()
    drawn = {
        "score": score_panels(found, styles),
        "score.nodes": node_panels(found["scaling"], styles),
    }
    return _write(drawn, options, "the spec names no reference, or no system has a score")
