"""The temporary folder of one search."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hdatune.errors import InputError
from hdatune.utils.locks import check_platform, lock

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
