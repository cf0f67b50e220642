"""All systems on one chart against nodes, for each test that the driver gives."""

from collections.abc import Mapping
from dataclasses import replace

from .. import text
from ..groups import group_by
from ..results.overview import Json
from ..results.row import Site
from ..results.series import Estimate
from .bars import Bar, BarPanel, Group
from .curves import Chart, Curve, CurvePanel, Dot
from .panel import Caption, Panel
from .scales import Abscissa
from .style import REFERENCE, Style

_LINES = ("-", ":", "-.")
_LIMIT = replace(REFERENCE, marker="_")


def _estimate(job: Json) -> Estimate | None:
    """An overlap may be 0, which a logarithmic axis lacks."""
    return Estimate(job["value"], job["min"] or job["value"], job["max"]) if job["value"] else None


def _styled(test: Json, styles: Mapping[Site, Style]) -> list[tuple[Json, Style]]:
    return [
        (line, replace(styles[site], line=_LINES[turn % len(_LINES)]))
        for site, lines in group_by(test["lines"], Site.named_in).items()
        for turn, line in enumerate(lines)
    ]


def _counts(test: Json) -> list[int]:
    return sorted({job[test["by"]] for line in test["lines"] for job in line["jobs"]})


def _per_node(line: Json) -> str:
    densities = sorted({job["ranks"] / job["nodes"] for job in line["jobs"] if job["nodes"]})
    return " to ".join(map(text.short_number, dict.fromkeys(densities[:1] + densities[-1:])))


def _caption(test: Json, marks: str) -> Caption:
    alerts = [line["collapse"]["text"] for line in test["lines"] if line["collapse"]]
    if test["disagreement"]:
        alerts.append(f"The tools can't be compared here, because {test['disagreement']}.")
    notes = []
    if any(job["launches"] > 1 for line in test["lines"] for job in line["jobs"]):
        notes.append(f"Geometric means of the launches, with their range as {marks}.")
    names = group_by((line for line in test["lines"] if _per_node(line)), _per_node)
    counts = (f"{n} ({', '.join(line['name'] for line in own)})" for n, own in names.items())
    subtitles = [f"Ranks per node: {'; '.join(counts)}"] if len(names) > 1 else []
    return Caption(test["test"], subtitles, alerts, notes)


def _label(test: Json) -> str:
    return f"{test['unit']}; {'less' if test['metric'].endswith('_us') else 'more'} is better"


def _limit_curves(test: Json, counts: list[int]) -> list[Curve]:
    curves = []
    for limit in test["limits"]:
        bound = Estimate(*[limit["bound"]] * 3)
        places = [limit["at"]] if limit["at"] else [counts[0], counts[-1]]
        curves.append(Curve(_LIMIT, [Dot(x, bound, marked=False) for x in places]))
    return curves


def _against_nodes(test: Json, styles: Mapping[Site, Style]) -> Panel:
    lines, counts = _styled(test, styles), _counts(test)
    curves = [
        Curve(style, [Dot(job[test["by"]], _estimate(job)) for job in line["jobs"]])
        for line, style in lines
    ]
    limits = _limit_curves(test, counts)
    caption = _caption(test, "bands")
    caption.legend = [(line["name"], style) for line, style in lines]
    caption.legend += [("limit", REFERENCE)] * bool(limits)
    chart = Chart(_label(test), text.short_number, curves + limits, 2.6)
    return CurvePanel(caption, Abscissa(test["by"], counts), [chart])


def _at_one_size(test: Json, styles: Mapping[Site, Style]) -> Panel:
    (count,) = _counts(test)
    bars = [
        Bar(line["name"], _estimate(job), style, (text.number(job["value"]),))
        for line, style in _styled(test, styles)
        for job in line["jobs"]
    ]
    bars += [
        Bar("limit", Estimate(*[own["bound"]] * 3), REFERENCE, (text.number(own["bound"]),))
        for own in test["limits"]
        if own["at"] in (None, count)
    ]
    groups = [Group(text.plural(count, test["by"][:-1]), bars)]
    caption = _caption(test, "whiskers")
    return BarPanel(caption, groups, _label(test), text.short_number, of_ratios=False)


def node_panels(tests: list[Json], styles: Mapping[Site, Style]) -> list[Panel]:
    """None unless some test ran at several job sizes."""
    tests = [t for t in tests if any(job["value"] for own in t["lines"] for job in own["jobs"])]
    if all(len(_counts(test)) == 1 for test in tests):
        return []
    return [(_against_nodes if len(_counts(t)) > 1 else _at_one_size)(t, styles) for t in tests]
