"""From what a user names as a home to a `Home`."""

import os
from typing import Any

from casas import Home, read_home
from hdatune.errors import InputError
from hdatune.tasks.reading import input_errors


@input_errors()
def open_home(log: Any, activities: Any, timezone: str | None, options: Any) -> Home:
    """``options`` say how files are written: they are the search's, or a model's `HomeSchema`."""
    return read_home(log, activities, timezone, options.dates, options.decimal, options.encoding, options.reading)


def check_is_log(data: Any) -> None:
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"This model is for a home. Give it the path of a log, not a {type(data).__name__}.")
