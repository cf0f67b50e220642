"""The folders of `race` and of `tune`."""

import json
from pathlib import Path

from ..errors import InputError


def sides_in(folder: Path) -> list[Path]:
    """Each side's folder, the baseline first. None, if this is no race."""
    index = folder / "race.json"
    if not index.is_file():
        return []
    try:
        return [folder / side["name"] for side in json.loads(index.read_bytes())["sides"]]
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{index}: is not the index of a race") from None


def is_tuning(folder: Path) -> bool:
    return (folder / "tune.json").is_file()


def first_side(path: Path) -> Path:
    """The baseline's launches, if this is the folder of a race or of `tune`. Else the path."""
    if not is_tuning(path):
        return next(iter(sides_in(path)), path)
    try:
        return path / str(json.loads((path / "tune.json").read_bytes())["baseline"])
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{path / 'tune.json'}: was not written by `mpibench tune`") from None
