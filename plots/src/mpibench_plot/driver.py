"""Asks the mpibench program for findings. Nothing in this package decides what is significant."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from .errors import InputError
from .results.reader import Json

NOT_FOUND = "the mpibench program was not found (give --driver, or set MPIBENCH or PATH)"

_SCHEMA = 1
_EXITS_WITH_FINDINGS = (0, 1, 5)  # all is well; a gate failed; too little data to decide


class DriverError(InputError):
    """The program gave no findings."""


def _arguments(files: Iterable[Path]) -> list[str]:
    """Paths that cannot be taken for flags or commands."""
    return [str(file if file.is_absolute() else f"./{file}") for file in files]


def _folder_of(files: Iterable[Path], folder: Path) -> str:
    folder.mkdir()
    for index, file in enumerate(files):
        (folder / f"{index:06}-{file.stem[:50]}.csv").symlink_to(file.resolve())
    return str(folder)


@dataclass(frozen=True)
class Driver:
    program: str
    format: str = "json"

    def table(self, files: Iterable[Path], benchmarks: Iterable[str] = ()) -> Json:
        return self._ask("table", *(f"--benchmark={n}" for n in benchmarks), *_arguments(files))

    @property
    def pages(self) -> "Driver":
        """The same commands, answering with the page that a terminal would show."""
        return replace(self, format="page")

    def advise(self, files: Iterable[Path]) -> Json:
        return self._ask("advise", *_arguments(files))

    def savings(self, profile: Path, files: Iterable[Path]) -> Json:
        return self._ask("advise", "--profile", *_arguments([profile, *files]))

    def race(self, folder: Path, threshold: str | None = None) -> Json:
        return self._ask("race", "--results", *_arguments([folder]), threshold=threshold)

    def links(self, files: Iterable[Path]) -> Json:
        return self._ask("links", *_arguments(files))

    def history(self, files: Iterable[Path], threshold: str | None = None) -> Json:
        return self._ask("history", *_arguments(files), threshold=threshold)

    def score(self, spec: Path, files: Iterable[Path]) -> Json:
        return self._ask("score", "--spec", *_arguments([spec, *files]))

    def compare(
        self, baseline: Iterable[Path], candidate: Iterable[Path], threshold: str | None = None
    ) -> Json:
        # The command takes one path for each side.
        with tempfile.TemporaryDirectory(prefix="mpibench-plot-") as scratch:
            before = _folder_of(baseline, Path(scratch, "baseline"))
            after = _folder_of(candidate, Path(scratch, "candidate"))
            return self._ask("compare", before, after, threshold=threshold)

    def _ask(self, command: str, *arguments: str, threshold: str | None = None) -> Json:
        name = f"{self.program} {command}"
        flags = [f"--format={self.format}", *([f"--threshold={threshold}"] if threshold else [])]
        flags += ["--all"] * (self.format == "page" and command in ("compare", "history", "race"))
        try:
            done = subprocess.run(
                [self.program, command, *flags, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise DriverError(f"{name}: cannot be run: {error.strerror}") from None
        if done.returncode not in _EXITS_WITH_FINDINGS or not done.stdout:
            said = [line for line in done.stderr.splitlines() if line and "warning:" not in line]
            cause = " ".join(said[:2]) or f"gave nothing, and exited with {done.returncode}"
            raise DriverError(f"{name}: {cause.removeprefix('mpibench: ').removeprefix('error: ')}")
        try:
            findings = json.loads(done.stdout)
        except ValueError:
            findings = None
        if not isinstance(findings, dict) or findings.get("schema") != _SCHEMA:
            raise DriverError(f"{name}: did not answer with JSON of schema {_SCHEMA}")
        return findings


def find_driver(given: str | None) -> Driver | None:
    """The program named by --driver, else by $MPIBENCH, else the one on PATH."""
    for source, name in (("--driver", given), ("MPIBENCH", os.environ.get("MPIBENCH"))):
        if name and (program := shutil.which(name)):
            return Driver(program)
        if name:
            raise InputError(f"{source}: '{name}' is not a program that can be run")
    program = shutil.which("mpibench")
    return Driver(program) if program else None
