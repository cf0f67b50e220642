"""What `mpibench tune` tried, and what its file does to each point."""

from collections.abc import Sequence

from .. import text
from ..groups import even_batches, group_by
from ..results.overview import Json
from .bars import Bar, BarPanel, Group
from .change import VERDICTS, as_change, ratio_of
from .panel import Caption, Panel
from .style import Style

_MOST_BARS = 40
_AXIS = "change in time; left is faster"
_WHISKERS = "Whiskers: 95% intervals across launches."
_OUTCOMES = {
    "chosen": VERDICTS["improved"],
    "slower": VERDICTS["regressed"],
    "not chosen": VERDICTS["unchanged"],
}


def _bar(label: str, effect: Json, style: Style, bold: bool = False) -> Bar:
    label = label.replace("OMPI_MCA_", "")  # as `mpirun --mca` takes it, which is shorter
    return Bar(label, ratio_of(effect), style, (text.percent(effect["change"]),), bold)


def _trial_bars(trials: Sequence[Json]) -> list[Bar]:
    return [
        _bar(own["setting"], own["effect"], _OUTCOMES.get(own["outcome"], _OUTCOMES["not chosen"]))
        for own in sorted(trials, key=lambda own: own["effect"]["change"])[:_MOST_BARS]
    ]


def _trials_panel(tuning: Json) -> list[Panel]:
    measured = [trial for trial in tuning["trials"] if trial["effect"]["sets"]]
    groups = [
        Group(f"Tried on the {kind}", _trial_bars(own))
        for kind, own in reversed(group_by(measured, lambda own: str(own["measured_on"])).items())
    ]
    if tuning["effect"]["sets"]:
        style = _OUTCOMES["chosen" if tuning["outcome"] == "confirmed" else "not chosen"]
        together = _bar("all chosen settings", tuning["effect"], style, bold=True)
        groups.insert(0, Group("In fresh launches", [together]))
    rejected = [own["setting"] for own in tuning["trials"] if own["outcome"] == "rejected"]
    caption = Caption(
        f"Tuning {tuning['workload']}",
        [tuning["answer"].removesuffix(":")],
        [f"rejected: {text.some_of(rejected)}"] if rejected else [],
        [f"{_WHISKERS} An algorithm's change is that at its own sizes."],
        list(_OUTCOMES.items()),
    )
    return [BarPanel(caption, groups, _AXIS, as_change)] if groups else []


def _points_panels(tuning: Json) -> list[Panel]:
    """Worst first."""
    styles = {
        "slower": _OUTCOMES["slower"],
        "faster": _OUTCOMES["chosen"],
        "no clear change": _OUTCOMES["not chosen"],
    }
    bars = []
    for own in tuning["points"]:
        word = "slower" if own["is_slower"] else "faster" if own["is_faster"] else "no clear change"
        bars.append(_bar(own["name"], own["effect"], styles[word], own["is_slower"]))
    parts = even_batches(bars, _MOST_BARS) if len(bars) > 1 else []
    title = "Each point, with the chosen settings"
    return [
        BarPanel(
            Caption(
                title + f" ({n} of {len(parts)})" * (len(parts) > 1),
                [],
                [],
                [_WHISKERS],
                list(styles.items()),
            ),
            [Group("", list(part))],
            _AXIS,
            as_change,
            scale_by=[bar.value for bar in bars if bar.value],
        )
        for n, part in enumerate(parts, start=1)
    ]


def tuning_panels(tuning: Json) -> list[Panel]:
    return _trials_panel(tuning) + _points_panels(tuning)
