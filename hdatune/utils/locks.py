"""Locks that end with their process, and the temporary folder of a search, which its lock shows to be in use."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from hdatune.errors import InputError

PREFIX, LOCK = "hdatune-", "in-use.lock"
# Ray's sockets lie 65 bytes below its folder, and a socket's path has at most 103.
LONGEST_TEMP_FOLDER = 20


@contextmanager
def scratch_folder() -> Iterator[Path]:
    check_platform()
    parent = Path(tempfile.gettempdir() if len(tempfile.gettempdir()) <= LONGEST_TEMP_FOLDER else "/tmp")
    _sweep(parent)
    try:
        folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
    except OSError as error:
        raise InputError(f"Cannot make a temporary folder in {parent}: {error.strerror}. Set TMPDIR.") from None
    try:
        with (folder / "new.lock").open("w") as file:
            lock(file)
            # Only now may a sweep see it.
            (folder / "new.lock").rename(folder / LOCK)
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _sweep(parent: Path) -> None:
    """Remove this user's folders of searches that were killed together with their drivers."""
    for path in parent.glob(f"{PREFIX}*/{LOCK}"):
        with suppress(OSError):
            if path.parent.lstat().st_uid == os.getuid():
                with path.open("r+") as file:
                    lock(file)
                    shutil.rmtree(path.parent)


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
