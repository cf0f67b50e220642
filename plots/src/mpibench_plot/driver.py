"""Asks the mpibench program for rows and findings. This package decides nothing by itself."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError, Warn
from .results.overview import Json

NOT_FOUND = "the mpibench program was not found (give --driver, or set MPIBENCH or PATH)"

_SCHEMA = 1
# All is well; a gate failed; a search was interrupted; too little data to decide.
_EXITS_WITH_FINDINGS = (0, 1, 4, 5)
_WARNING, _ERROR = "mpibench: warning: ", "mpibench: error: "


def flags_for(**values: object) -> list[str]:
    """`--name=value` for each value that is given, and for each item of a list."""
    lists = {name: own if isinstance(own, list) else [own] for name, own in values.items()}
    return [f"--{name}={item}" for name, own in lists.items() for item in own if item]


def _arguments(files: Iterable[Path]) -> list[str]:
    """Paths that cannot be taken for flags."""
    return [f"./{file}" if str(file).startswith("-") else str(file) for file in files]


@dataclass(frozen=True)
class Driver:
    program: str
    warn: Warn

    def plot_data(self, paths: Iterable[Path], *flags: str) -> Json:
        return self._run("plot-data", *flags, *_arguments(paths))

    def findings(self, command: str, paths: Iterable[Path] = (), **flags: object) -> Json:
        """The JSON of one of the commands that judge results."""
        return self._run(command, "--format=json", *flags_for(**flags), *_arguments(paths))

    def _run(self, command: str, *arguments: str) -> Json:
        name = f"{self.program} {command}"
        try:
            done = subprocess.run(
                [self.program, command, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise InputError(f"{name}: cannot be run: {error.strerror}") from None
        if done.returncode not in _EXITS_WITH_FINDINGS or not done.stdout:
            cause = " ".join(done.stderr.partition(_ERROR)[2].split("\n")).strip()
            raise InputError(cause or f"{name}: gave nothing, and exited with {done.returncode}")
        for warning in done.stderr.split(_WARNING)[1:]:
            self.warn(warning.strip())
        try:
            findings = json.loads(done.stdout)
        except ValueError:
            findings = None
        if not isinstance(findings, dict) or findings.get("schema") != _SCHEMA:
            raise InputError(f"{name}: did not answer with JSON of schema {_SCHEMA}")
        return findings


def find_driver(given: str | None, warn: Warn) -> Driver | None:
    """The program named by --driver, else by $MPIBENCH, else the one on PATH."""
    for source, name in (("--driver", given), ("MPIBENCH", os.environ.get("MPIBENCH"))):
        if name and (program := shutil.which(name)):
            return Driver(program, warn)
        if name:
            raise InputError(f"{source}: '{name}' is not a program that can be run")
    program = shutil.which("mpibench")
    return Driver(program, warn) if program else None
