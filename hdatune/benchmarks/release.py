"""Another version of hdatune to time beside this one."""

import io
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hdatune.errors import InputError, last_lines


@contextmanager
def source_of(release: str) -> Iterator[Path]:
    """Yield the folder that is named, or a temporary one with that revision of the working folder's repository."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(release).resolve() if Path(release).is_dir() else _export(release, Path(temporary))
        if not (folder / "hdatune" / "__main__.py").is_file():
            raise InputError(f"--release {release} has no package hdatune. Give the top of a clone, or run in one.")
        yield folder


def _export(revision: str, folder: Path) -> Path:
    try:
        archive = subprocess.run(["git", "archive", "--end-of-options", revision], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = error.strerror if isinstance(error, OSError) else last_lines(error.stderr.decode(errors="replace"))
        raise InputError(
            f"--release {revision} is not a folder, nor a revision that git finds here ({cause})."
        ) from None
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder
