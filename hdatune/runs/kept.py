"""The sub-folder in which a run keeps what a refit needs. It is its owner's alone, and may be deleted.

The search's own data never changes there. An update is written whole in a folder inside it, and takes effect by one
renaming. Its files then go to their places, which the next process to lock the run repeats if this one is killed.
"""

import shutil
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from hdatune.errors import InputError
from hdatune.runs.layout import COMMITTED, DATA, LIVE, OUTPUTS, live_folder
from hdatune.runs.spreadsheet import csv_text
from hdatune.tasks.answers import lacking
from hdatune.tasks.parts import Part
from hdatune.utils.storage import read_versioned, write_bytes, write_json

FORMAT_VERSION = 1
CONTENTS, ANSWERS, SEARCH, UPDATED = "kept.json", "answers.parquet", "search", "updated"
PARTIAL, STAGED, REPLACED = ".data.partial", ".update.partial", "replaced-answers"


@dataclass(frozen=True)
class Contents:
    """``search`` has the paths that stand for each option of the search, and ``updated`` those that have replaced them.

    ``options`` are the other options that updates have changed, and ``revision`` counts the updates.
    """

    search: dict[str, list[str]]
    updated: dict[str, list[str]] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    revision: int = 0

    @classmethod
    def of(cls, run: Path) -> Self | None:
        """Return None if the run keeps no data."""
        if not (run / DATA / CONTENTS).is_file():
            return None
        stored = read_versioned(run / DATA / CONTENTS, FORMAT_VERSION)
        try:
            return cls(
                dict(stored["search"]), dict(stored["updated"]), dict(stored["options"]), int(stored["revision"])
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{run / DATA / CONTENTS} is damaged ({error!r}). Restore it.") from None

    def write(self, folder: Path) -> None:
        write_json(folder / CONTENTS, {"format_version": FORMAT_VERSION, **asdict(self)})

    def of_search(self, run: Path) -> dict[str, Any]:
        """Return the options that give the data as the search had it. The stored target has its activities."""
        answers = _read_answers(run / DATA / SEARCH / ANSWERS)
        return as_options(self.search, run / DATA) | {"activities": None, "answers": answers}

    def latest(self, run: Path) -> dict[str, Any]:
        """Return the options that give the data with every update."""
        updated = as_options(self.updated, run / DATA) | {"answers": kept_answers(run)}
        return self.of_search(run) | updated | self.options


def as_options(paths: Mapping[str, list[str]], folder: Path) -> dict[str, Any]:
    return {name: folder / own[0] if len(own) == 1 else [folder / each for each in own] for name, own in paths.items()}


def kept_answers(run: Path) -> pd.DataFrame | None:
    """Return every answer that the run has, of which later ones override earlier ones, or None if it keeps none.

    A home's have start, end and activity, which is empty for "I don't know". A table's have a row's number and label.
    """
    committed = _read_answers(run / DATA / COMMITTED / DATA / ANSWERS)
    return _read_answers(run / DATA / ANSWERS) if committed is None else committed


def _read_answers(file: Path) -> pd.DataFrame | None:
    try:
        return pd.read_parquet(file) if file.is_file() else None
    except (OSError, ValueError, pa.ArrowException) as error:
        raise InputError(f"The answers in {file} cannot be read ({error!r:.100}). Restore that file.") from None


def write_parts(folder: Path, group: str, parts: Mapping[str, Sequence[Part]]) -> dict[str, list[str]]:
    """Return, for each option, the paths within the ``folder`` that now stand for it."""
    return {
        option: [part.write(folder, Path(group, f"{option}-{number}")) for number, part in enumerate(own, 1)]
        for option, own in parts.items()
        if own
    }


def keep(run: Path, parts: Mapping[str, Sequence[Part]], answers: pd.DataFrame | None) -> None:
    """Write the search's data."""
    check_place(run)
    with _private_folder(run / PARTIAL) as folder:
        Contents(write_parts(folder, SEARCH, parts)).write(folder)
        if answers is not None:
            for place in (folder, folder / SEARCH):
                answers.to_parquet(place / ANSWERS, index=False)
        rescued = [Path(shutil.copy(file, folder)) for file in _rescued(run)]
        _make_private(folder)
        for file in rescued:
            (run / DATA / file.name).unlink()
        _put_in_place(folder, run)


def _put_in_place(folder: Path, run: Path) -> None:
    """The live folder may be in use, so it never moves. Beside it, the list of contents says that the rest is whole."""
    if not live_folder(run).is_dir():
        folder.rename(run / DATA)
        return
    for path in sorted(folder.iterdir(), key=lambda path: path.name == CONTENTS):
        shutil.rmtree(run / DATA / path.name, ignore_errors=True)  # what a killed process left
        path.replace(run / DATA / path.name)


def _rescued(run: Path) -> list[Path]:
    return sorted((run / DATA).glob(f"{REPLACED}-*.csv"))


def check_place(run: Path) -> None:
    is_ours = (run / DATA / CONTENTS).is_file() or live_folder(run).is_dir()
    if (run / DATA).exists() and not is_ours and {*(run / DATA).iterdir()} - {*_rescued(run)}:
        raise InputError(f"{run / DATA} is not hdatune's, and the run would keep its data there. Move it elsewhere.")


@contextmanager
def _private_folder(folder: Path) -> Iterator[Path]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _make_private(folder: Path) -> None:
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o700 if path.is_dir() else 0o600)


@contextmanager
def updating(run: Path) -> Iterator[Path]:
    """Yield a folder laid out like the run, for new outputs and data. They take effect if the block ends well."""
    with _private_folder(run / DATA / STAGED) as stage:
        (stage / DATA).mkdir()
        yield stage
        _make_private(stage / DATA)
        stage.rename(run / DATA / COMMITTED)


def settle(run: Path) -> None:
    """Put the files of an update that has taken effect in their places, and clear what a killed process left."""
    if (committed := run / DATA / COMMITTED).is_dir():
        shutil.rmtree(run / DATA / STAGED, ignore_errors=True)
        for file in sorted((committed / DATA).rglob("*")):
            if file.is_dir():
                (run / file.relative_to(committed)).mkdir(mode=0o700, exist_ok=True)
            else:
                file.replace(run / file.relative_to(committed))
        # These are copied, since a reader must find them together.
        for name in (name for name in OUTPUTS if (committed / name).exists()):
            write_bytes(run / name, (committed / name).read_bytes())
        committed.rename(run / DATA / STAGED)
    for leftover in (run / DATA / STAGED, run / PARTIAL):
        shutil.rmtree(leftover, ignore_errors=True)


def discard(run: Path) -> None:
    """It is renamed first, so that no part of it can pass for the whole."""
    if live_folder(run).is_dir():
        with _private_folder(run / PARTIAL) as folder:
            for path in sorted((run / DATA).iterdir(), key=lambda path: path.name != CONTENTS):
                if path.name != LIVE:
                    path.rename(folder / path.name)
    elif (run / DATA / CONTENTS).is_file() or _rescued(run):
        check_place(run)
        (run / DATA).rename(run / PARTIAL)
        shutil.rmtree(run / PARTIAL)


def replace_data(run: Path, new_run: Path) -> None:
    """Give a run the data of the one that replaces it. Of the old data, only answers that would be lost are saved."""
    old, saved = kept_answers(run), new_run / DATA
    earlier = [file.read_bytes() for file in _rescued(run)]
    lost = None if old is None else lacking(old, kept_answers(new_run))
    for content in [*earlier, *([] if lost is None or lost.empty else [csv_text(lost).encode()])]:
        saved.mkdir(mode=0o700, exist_ok=True)
        files = (saved / f"{REPLACED}-{number}.csv" for number in count(1))
        write_bytes(file := next(f for f in files if not f.exists() or f.read_bytes() == content), content)
    if lost is not None and len(lost):
        warnings.warn(
            f"The run that is replaced had {len(lost):,} answers that this one lacks. They are saved in "
            f"{run / DATA / file.name}, which `hdatune update --answers` takes.",
            stacklevel=2,
        )
    discard(run)
    if saved.exists():
        with _private_folder(run / PARTIAL) as folder:
            _make_private(shutil.copytree(saved, folder, dirs_exist_ok=True))
            _put_in_place(folder, run)
