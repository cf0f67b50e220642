"""The folder of a race."""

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


def first_side(path: Path) -> Path:
    """The path itself, unless it is the folder of a race."""
    return next(iter(sides_in(path)), path)
