from collections.abc import Callable

Warn = Callable[[str], None]


class InputError(Exception):
    """Bad usage or input. The message is one line that names the place and the cause."""
