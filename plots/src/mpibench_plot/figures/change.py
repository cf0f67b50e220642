"""The change of each point between a baseline and a candidate, from `mpibench compare`."""

import re
from collections.abc import Sequence

from .. import text
from ..groups import even_batches, group_by
from ..results.overview import UNKNOWN_DEFAULT, Json
from ..results.row import differing_keys, format_pairs, parse_pairs
from ..results.series import Estimate
from .bars import Bar, BarPanel, Group
from .panel import Caption, EmptyPanel, Panel
from .style import Style

ADJUSTED = "adj.: corrected for the machine's own speed."
_MOST_BARS = 40
VERDICTS = {
    "regressed": Style("#d55e00", "D", ""),
    "improved": Style("#0072b2", "s", ""),
    "inconclusive": Style("#e69f00", "o", "", hollow=True),
    "unchanged": Style("#7d8792", "o", ""),
}


def varying_settings(points: Sequence[Json]) -> list[str]:
    """For each point, the parameters and ranks in which its benchmark's points differ."""
    settings = [{**parse_pairs(p["params"]), "ranks": str(p["ranks"])} for p in points]
    varying = {}
    for name, own in group_by(range(len(points)), lambda i: str(points[i]["benchmark"])).items():
        varying[name] = sorted(differing_keys([settings[i] for i in own]))
    return [
        format_pairs({key: own.get(key, UNKNOWN_DEFAULT) for key in varying[point["benchmark"]]})
        for point, own in zip(points, settings, strict=True)
    ]


def shown_bytes(point: Json) -> int:
    return int(point.get("asked_bytes") or point["bytes"])


def point_labels(points: Sequence[Json]) -> list[str]:
    by_benchmark = group_by(points, lambda point: str(point["benchmark"]))
    sizes = {name: text.sizes(map(shown_bytes, own)) for name, own in by_benchmark.items()}
    return [
        " ".join(
            filter(
                None,
                [f"{p['benchmark']}/{p['method']}", setting, sizes[p["benchmark"]][shown_bytes(p)]],
            )
        )
        for p, setting in zip(points, varying_settings(points), strict=True)
    ]


def only_benchmarks(comparison: Json, pattern: re.Pattern[str] | None) -> Json:
    """Leaves out the points of other benchmarks. The summary still counts them."""
    return comparison | {
        key: [own for own in comparison[key] if not pattern or pattern.search(own["benchmark"])]
        for key in ("points", "gaps")
    }


def change_label(finding: Json) -> str:
    return ("adj. " if finding["is_adjusted"] else "") + text.percent(finding["change"])


def as_change(ratio: float) -> str:
    return text.percent(ratio - 1).replace(".0%", "%")


def ratio_of(finding: Json) -> Estimate:
    """Its change of time, with the interval if it has one."""
    ends = (finding[key] for key in ("change", "change_low", "change_high"))
    return Estimate(*(max(1 + (finding["change"] if end is None else end), 1e-6) for end in ends))


def _bar(point: Json, label: str) -> Bar:
    verdict = point["verdict"]
    figures = (change_label(point),)
    return Bar(label, ratio_of(point), VERDICTS[verdict], figures, bold=verdict == "regressed")


def _caption(comparison: Json, title: str) -> Caption:
    gaps = comparison["gaps"]
    remarks = [f"{g['status']}: {label}" for g, label in zip(gaps, point_labels(gaps), strict=True)]
    alerts = [remark for gap, remark in zip(gaps, remarks, strict=True) if gap["fails_gate"]]
    threshold = f"{100 * comparison['threshold']:g}%"
    key = f"Whiskers: intervals across launches. Shaded: within the threshold of {threshold}."
    notes = [key, *comparison["notices"], *(remark for remark in remarks if remark not in alerts)]
    if any(point["is_adjusted"] for point in comparison["points"]):
        notes[0] += f" {ADJUSTED}"
    if comparison["machine_changed"]:
        alerts.insert(0, "the machine changed between the two sides")
    return Caption(title, [comparison["summary"]], alerts, notes, list(VERDICTS.items()))


def change_panels(
    comparison: Json, title: str = "Change in time", sides: str = "candidate against baseline"
) -> list[Panel]:
    """Worst first."""
    points = comparison["points"]
    bars = [_bar(point, label) for point, label in zip(points, point_labels(points), strict=True)]
    if not bars:
        return [EmptyPanel(_caption(comparison, title))]
    parts = even_batches(bars, _MOST_BARS)
    return [
        BarPanel(
            _caption(comparison, title + f" ({n} of {len(parts)})" * (len(parts) > 1)),
            [Group("", list(part))],
            f"{sides}; right is slower",
            as_change,
            tolerance=comparison["threshold"],
            scale_by=[bar.value for bar in bars if bar.value],
        )
        for n, part in enumerate(parts, start=1)
    ]


def race_panels(race: Json, pattern: re.Pattern[str] | None) -> dict[str, list[Panel]]:
    """Each side against the first."""
    drawn = {}
    for side in race["sides"]:
        names = f"{side['side']} against {race['baseline']}"
        drawn[side["side"]] = change_panels(only_benchmarks(side, pattern), f"Race: {names}", names)
    return drawn
