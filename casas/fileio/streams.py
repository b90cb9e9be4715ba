"""What holds while a user's files are read: their encoding, and a copy of each pipe, which can be read only once."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import NamedTuple

from casas.errors import LogError
from casas.fileio import limits

STANDARD_INPUT = Path("-")


class Input(NamedTuple):
    encoding: str | None
    copies: dict[Path, Path]
    cleanup: ExitStack


_INPUT: ContextVar[Input | None] = ContextVar("input", default=None)


@contextmanager
def user_input(encoding: str | None = None) -> Iterator[None]:
    """Within it, text files have this ``encoding``, and a pipe can be read again. One may stand within another."""
    try:
        TextIOWrapper(BytesIO(), encoding or "utf-8")
    except (LookupError, ValueError):
        raise LogError(f"Unknown encoding {encoding!r:.40}. Give --encoding a name such as cp1252 or utf-16.") from None
    with ExitStack() as cleanup:
        outer = _INPUT.get() or Input(None, {}, cleanup)
        cleanup.callback(_INPUT.reset, _INPUT.set(outer._replace(encoding=encoding or outer.encoding)))
        yield


def text_encoding() -> str:
    return getattr(_INPUT.get(), "encoding", None) or "UTF-8"


def is_pipe(file: object) -> bool:
    return isinstance(file, Path) and (file == STANDARD_INPUT or file.is_fifo() or file.is_socket())


def copy_of(pipe: Path) -> Path:
    if (current := _INPUT.get()) is None:
        raise LogError(f"{pipe} is a pipe, which cannot be read here. Save its content in a file, and name that.")
    if pipe not in current.copies:
        copy = current.cleanup.enter_context(tempfile.NamedTemporaryFile())  # noqa: SIM115
        with ExitStack() as opened:
            # A socket has no name by which to open it again.
            is_standard = pipe in (STANDARD_INPUT, Path("/dev/stdin"))
            content = sys.stdin.buffer if is_standard else opened.enter_context(pipe.open("rb"))
            while block := content.read(2**20):
                copy.write(block)
                limits.check_limit(pipe, copy.tell(), limits.UNPACKED_BYTES, "bytes unpacked", "Use a part of it.")
        copy.flush()
        current.copies[pipe] = Path(copy.name)
    return current.copies[pipe]
