"""`--out -`, which means standard output, and never a file of that name."""

import sys
from pathlib import Path

from hdatune.errors import InputError


def is_standard_output(out: Path | None) -> bool:
    return out in (Path("-"), Path("/dev/stdout"))


def write_standard_output(text: str) -> None:
    """It gets the bytes that a file would, whatever the terminal's encoding."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def on_disk(out: Path | None) -> Path | None:
    """The check of a flag whose output cannot be streamed."""
    if out is not None and is_standard_output(Path(out)):
        raise InputError(f"'{out}' means standard output, to which this command cannot write. Give a path on disk.")
    return out
