"""From what a user names as a home to a `Home`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import pandas as pd

from casas import Home, read_home
from casas.readers import FrameFile
from hdatune.errors import InputError
from hdatune.tasks.reading import input_errors

_OPEN: ContextVar[Mapping[Any, Home] | None] = ContextVar("open_homes", default=None)


@input_errors()
def open_home(log: Any, activities: Any, timezone: str | None, options: Any) -> Home:
    """``options`` say how files are written: they are the search's, or a model's `HomeSchema`."""
    if (homes := _OPEN.get()) and log in homes:
        return homes[log]
    return read_home(log, activities, timezone, options.dates, options.decimal, options.encoding, options.reading)


@contextmanager
def already_open(homes: Mapping[Any, Home]) -> Iterator[None]:
    """Within it, these logs are not read again. So a task is made from the very homes that its run keeps."""
    token = _OPEN.set(homes)
    try:
        yield
    finally:
        _OPEN.reset(token)


def check_is_log(data: Any) -> None:
    if not isinstance(data, str | os.PathLike | pd.DataFrame | FrameFile):
        raise InputError(
            f"This model is for a home. Give it the path of a log, or a data frame, not a {type(data).__name__}."
        )


def as_log(data: Any, role: str = "input") -> Any:
    """Return a log that a message can name, which a data frame is not."""
    check_is_log(data)
    return FrameFile(data, role) if isinstance(data, pd.DataFrame) else data
