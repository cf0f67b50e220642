"""What `mpibench table` says of the results. Without the driver, all of it is empty."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

Json = dict[str, Any]
UNKNOWN_DEFAULT = "default"
_SERIES = ("benchmark", "experiment", "ranks", "nodes", "system", "mpi_library", "setting")


@dataclass(eq=False)
class Overview:
    answer: Json = field(default_factory=dict, repr=False)

    def meaning_of(self, warning: str) -> str:
        return str(self.answer.get("warnings", {}).get(warning, ""))

    def declared(self, experiment: str, kind: str) -> list[str]:
        """The experiment's "methods" or "references"."""
        return list(self.answer.get("experiments", {}).get(experiment, {}).get(kind, []))

    def default_of(self, experiment: str, key: str) -> str:
        """The value that `params` leaves out."""
        defaults = self.answer.get("experiments", {}).get(experiment, {}).get("defaults", {})
        return str(defaults.get(key, UNKNOWN_DEFAULT))

    @cached_property
    def launches(self) -> dict[str, Json]:
        """By the id of each run, be it the first or one that resumed."""
        listed = self.answer.get("launches", [])
        return {run: own for own in listed for run in (own["run_id"], *own["resumed_by"])}

    def described(self, pairs: dict[str, str]) -> dict[str, str]:
        """Words in place of the hashes that stand for long lists."""
        known = self.answer.get("descriptions", {})
        return {key: known.get(value, value) for key, value in pairs.items()}

    @cached_property
    def _series(self) -> dict[tuple[object, ...], tuple[Json, dict[object, Json]]]:
        return {
            (*(series[name] for name in _SERIES), series["params"]): (
                series,
                {(own["method"], own["bytes"], own["params"]): own for own in series["readings"]},
            )
            for series in self.answer.get("series", [])
        }

    def about(self, row: Any) -> tuple[Json, Json]:
        """The series that holds this row, and the reading of its method and size."""
        key = (*(getattr(row, name) for name in _SERIES), row.series_params)
        series, readings = self._series.get(key, ({}, {}))
        return series, readings.get((row.method, row.bytes, row.params), {})
