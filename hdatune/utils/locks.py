"""Locks on files, which end with the process that holds them."""

from typing import IO, Any

from hdatune.errors import InputError


def check_platform() -> Any:
    """Return the module that takes locks. It is imported late, so that all but a search works without it."""
    try:
        import fcntl
    except ImportError:
        raise InputError("A search needs the file locks and processes of Linux. On Windows, run it in WSL.") from None
    return fcntl


def lock(file: IO[str]) -> None:
    """Lock an open file until it is closed. Raise BlockingIOError if another process has it."""
    fcntl = check_platform()
    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
