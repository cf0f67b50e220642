"""The scores of systems and the speedups behind them, from `mpibench score`."""

from collections.abc import Mapping

from .. import text
from ..groups import even_batches, group_by
from ..results.overview import Json
from ..results.row import Site
from ..results.series import Estimate
from .bars import Bar, BarPanel, Group
from .panel import Caption, Panel
from .style import Style

_MOST_BARS = 32


def _bar(system: Json, figure: Json | None, style: Style) -> Bar:
    name = system["name"]
    if not figure:
        return Bar(name, None, style, ("none",))
    value = figure["value"]
    estimate = Estimate(value, figure["low"] or value, figure["high"] or value)
    return Bar(name, estimate, style, (text.number(value),))


def _alerts(systems: list[Json], reference: str) -> list[str]:
    alerts = [
        f"{own['name']}: {flag['text']}"
        for own in systems
        for flag in own["flags"]
        if flag["blocking"]
    ]
    unlike = [f"{own['name']}: {own['unlike_jobs']}" for own in systems if own["unlike_jobs"]]
    return alerts + [f"Unlike the jobs of {reference}: {'; '.join(unlike)}"] * bool(unlike)


def score_panels(scores: Json, styles: Mapping[Site, Style]) -> list[Panel]:
    """None where the spec has only limits."""
    systems = [(own, styles[Site.named_in(own)]) for own in scores["systems"]]
    reference = next((own["name"] for own, _ in systems if own["reference"]), None)
    if reference is None or not any(own["score"] for own, _ in systems):
        return []
    label = f"speedup over {reference}; right is better"
    key = ["Whiskers: 95% intervals across launches."]
    alerts = _alerts([own for own, _ in systems], reference)
    totals = Group("", [_bar(own, own["score"], style) for own, style in systems])
    caption = Caption("Score", scores["conclusions"], alerts, key)
    panels: list[Panel] = [BarPanel(caption, [totals], label, text.factor)]

    priced = [(own, own["for_the_money"], style) for own, style in systems if own["for_the_money"]]
    if len(priced) > 1:
        priced.sort(key=lambda entry: entry[1]["rank"])
        shown = _alerts([own for own, _, _ in priced], reference)
        caption = Caption("Score for the money", alerts=shown, notes=key)
        best = f"score over cost, relative to {priced[0][0]['name']}; right is better"
        panels.append(BarPanel(caption, [Group("", [_bar(*e) for e in priced])], best, text.factor))

    speedups = [(point, own, style) for own, style in systems for point in own["points"]]
    groups = [
        Group(
            f"{name} (weight {alike[0][0]['weight']:.0%})",
            [_bar(own, point["speedup"], style) for point, own, style in alike],
        )
        for name, alike in group_by(speedups, lambda entry: str(entry[0]["point"])).items()
        if not alike[0][0]["left_out"]
    ]
    if len(groups) == 1:
        return panels  # that point's speedup is the score
    values = [bar.value for group in groups for bar in group.bars if bar.value]
    for part in even_batches(groups, max(_MOST_BARS // (len(systems) + 1), 1)):
        caption = Caption("Speedup at each point", alerts=alerts, notes=key)
        panels.append(BarPanel(caption, list(part), label, text.factor, scale_by=values))
    return panels
