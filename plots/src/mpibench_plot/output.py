from pathlib import Path


class OutputError(Exception):
    """A file could not be written."""


def write_file(path: Path, content: bytes) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise OutputError(
            f"{error.filename or path}: cannot be written: {error.strerror}"
        ) from None
    return path
