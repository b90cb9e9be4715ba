"""The inputs of a task as they were read, from which it can be made again without the user's files."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from casas import Home
from casas.fileio import is_pipe, workbook_of
from casas.readers import sensor_lists
from hdatune.config import SearchOptions
from hdatune.tasks.task import Task
from hdatune.utils.storage import write_bytes

# The options that name small files, which are kept as they are.
COPIED = ("sensors", "words", "habits", "mapping")


class Part(NamedTuple):
    """``content`` is a Home or a LabelledTable, or the bytes of a file, of which a workbook's may name a ``sheet``.

    A home's folder may have a list of sensors, which says more of them than a Home holds. It is kept ``beside`` it.
    """

    name: str
    content: Any
    sheet: str = ""
    beside: Sequence[Any] = ()

    @classmethod
    def of(cls, name: str, content: Any, origin: Any) -> "Part":
        """``origin`` is what the ``content`` was read from."""
        is_folder = isinstance(content, Home) and isinstance(origin, Path) and origin.is_dir()
        return cls(name, content, beside=[*map(cls.copy_of, sensor_lists(origin))] if is_folder else ())

    @classmethod
    def copy_of(cls, path: Path) -> "Part":
        file = workbook_of(path) or path
        return cls(file.name, file.read_bytes(), path.name * (file != path))

    def write(self, root: Path, folder: Path) -> str:
        """It keeps its name, by which messages and mapping files know it. Return its path from the ``root``."""
        path = folder / (self.name or "data")
        if isinstance(self.content, bytes):
            write_bytes(root / path, self.content)
        else:
            self.content.save(root / path)
        for part in self.beside:
            part.write(root, path)
        return (path / self.sheet).as_posix()


@dataclass(frozen=True)
class Loaded:
    """A task, the answers in it, and its ``parts`` under the names of their options. A built-in task has none."""

    task: Task
    answers: pd.DataFrame | None = None
    parts: dict[str, list[Part]] = field(default_factory=dict)


def copied_files(options: SearchOptions) -> dict[str, list[Path]]:
    return {name: [path for option, path in options.files() if option.name == name] for name in COPIED}


@contextmanager
def without_pipes(options: SearchOptions) -> Iterator[SearchOptions]:
    """Put a file in the place of each of those that is a pipe, since it is read once for the task and once to keep."""
    with tempfile.TemporaryDirectory() as scratch:

        def on_disk(path: Path) -> Path:
            if not is_pipe(path):
                return path
            copy = Path(tempfile.mkdtemp(dir=scratch), f"piped{path.suffix}")
            with Path("/dev/stdin" if path == Path("-") else path).open("rb") as pipe, copy.open("wb") as file:
                shutil.copyfileobj(pipe, file)
            return copy

        piped = {name: [*map(on_disk, own)] for name, own in copied_files(options).items() if any(map(is_pipe, own))}
        yield options.model_copy(update={name: own if len(own) > 1 else own[0] for name, own in piped.items()})
