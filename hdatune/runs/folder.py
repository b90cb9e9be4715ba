"""A run folder while one process writes it. Whenever that process dies, what it leaves can be resumed."""

import re
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, Self

import pandas as pd

from hdatune.errors import InputError, listing
from hdatune.evaluation.leaderboard import Leaderboard
from hdatune.models.candidate import Trial
from hdatune.runs import journal, kept, layout
from hdatune.runs.damage import find_damage
from hdatune.runs.layout import CANDIDATES, FOLDS, JOB, LOCK, REPLACEMENT, REPORT, RESULT, SETTINGS, STAGE
from hdatune.runs.report import render_report
from hdatune.tasks.parts import Part
from hdatune.utils.locks import lock
from hdatune.utils.storage import read_versioned, write_text

Writer = Callable[[Path], None]


def check_destination(path: Path, overwrite: bool) -> None:
    """Refuse a place where a new run would destroy something unasked."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. --out names a new folder for the run.")
    if not path.is_dir() or not any(path.iterdir()):
        return
    if not layout.is_run(path):
        raise InputError(f"{path} is not empty and is not a run. Choose a new folder with --out.")
    if awaits_job(layout.working_folder(path)):
        raise InputError(
            f"{path} has a job that is not collected. Run `hdatune job collect`, or choose another --out. "
            f"To give the job up, remove its {JOB}."
        )
    kept.check_place(path)
    if not overwrite and (_holds_work(path) or _holds_updates(path)):
        raise InputError(
            f"{path} already holds a run. Choose another folder with --out, or add --overwrite. "
            "`hdatune resume` goes on with it."
        )


def awaits_job(folder: Path) -> bool:
    return (folder / JOB).is_file() and not read_versioned(folder / JOB, layout.FORMAT_VERSION).get("collected")


def _holds_work(folder: Path) -> bool:
    return any(file.stat().st_size for file in layout.own_files(folder) if file.name in (CANDIDATES, RESULT))


def _holds_updates(folder: Path) -> bool:
    return bool((contents := kept.Contents.of(folder)) and contents.revision)


class RunFolder:
    """Holds the run's lock until its `with` block ends. ``work`` is where the search writes.

    A run that replaces another takes its place only when it is complete.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.n_splits = path, 0
        with self._writing():
            self._lock = (path / LOCK).open("a")
        try:
            lock(self._lock)
        except OSError as error:
            self._lock.close()
            if isinstance(error, BlockingIOError):
                raise InputError(f"Another process is working on {path}. Wait for it to end, or stop it.") from None
            raise InputError(f"Cannot lock {path}: {error.strerror}. Keep the run on a disk that has locks.") from None
        self.work = layout.working_folder(path)
        with ExitStack() as on_failure, self._writing():
            on_failure.callback(self._lock.close)
            kept.settle(path)
            on_failure.pop_all()

    @classmethod
    @contextmanager
    def create(cls, path: Path | None, overwrite: bool, task_name: str) -> Iterator[Self]:
        try:
            path = path or _new_folder(task_name)
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make the run folder {path or 'runs'}: {error.strerror}. Choose another with --out."
            ) from None
        folder = cls(path)
        with folder._lock:
            check_destination(path, overwrite)
            with folder._writing():
                shutil.rmtree(path / REPLACEMENT, ignore_errors=True)
                folder.work = path / REPLACEMENT if _holds_work(path) or _holds_updates(path) else path
                folder.work.mkdir(exist_ok=True)
                for file in layout.own_files(folder.work):
                    file.unlink()
                kept.discard(folder.work)
                (folder.work / CANDIDATES).touch()
            with folder:
                yield folder

    @classmethod
    def open(cls, path: Path) -> Self:
        if not layout.is_run(path):
            problem = "is not a run" if path.exists() else "does not exist"
            raise InputError(f"{path} {problem}. Give the folder that `hdatune search` or `submit` wrote.")
        return cls(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            if self.work != self.path and not _holds_work(self.work) and not awaits_job(self.work):
                shutil.rmtree(self.work, ignore_errors=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write in {self.path}: {error.strerror}. What it has recorded is safe: mend that, "
                "and go on with `hdatune resume`."
            ) from None

    @contextmanager
    def _stage(self) -> Iterator[Path]:
        """Files are written here first, so that a full disk harms none that exist."""
        stage = self.work / STAGE
        shutil.rmtree(stage, ignore_errors=True)
        try:
            with self._writing():
                stage.mkdir()
                yield stage
        finally:
            shutil.rmtree(stage, ignore_errors=True)

    def keep(self, parts: dict[str, list[Part]], answers: pd.DataFrame | None) -> None:
        """Store what a refit needs. The ``parts`` are then let go of, as they may fill much memory."""
        if parts:
            with self._writing():
                kept.keep(self.work, parts, answers)
            parts.clear()

    @contextmanager
    def updating(self) -> Iterator[Path]:
        """Yield a folder for new outputs and data, of which all take effect or none."""
        try:
            with kept.updating(self.path) as stage:
                yield stage
        except OSError as error:
            raise InputError(f"Cannot write in {self.path}: {error.strerror or error}. The run is unchanged.") from None
        with self._writing():
            kept.settle(self.path)

    def read(self, name: str) -> dict[str, Any] | None:
        return read_versioned(self.work / name, layout.FORMAT_VERSION) if (self.work / name).exists() else None

    def needs_work(self) -> bool:
        """Whether candidates are left, or outputs must be made again, as a warning says. A report is redrawn here."""
        damaged = find_damage(self.work)
        if damaged == [REPORT]:
            write_text(self.work / REPORT, render_report(self.work))
            warnings.warn(f"{self.work / REPORT} was missing or damaged, and is written again.", stacklevel=3)
        elif damaged:
            remedy = "The model is refitted from the recorded candidates, and all outputs are written again."
            warnings.warn(f"Missing or damaged in {self.work}: {listing(damaged)}. {remedy}", stacklevel=3)
            return True
        if self.is_complete():
            return False
        if self._final_result():
            warnings.warn(f"A {CANDIDATES} in {self.work} has lost lines, whose candidates run again.", stacklevel=3)
        return True

    def is_complete(self) -> bool:
        """Whether the result stands in its place, and it and the trials cover every planned candidate."""
        if not (result := self._final_result()):
            return False
        roles = Leaderboard(self.trials(self.n_splits - 1)).roles
        return self._n_recorded() == result["tried"] and roles == result.get("candidates")

    def _final_result(self) -> dict[str, Any] | None:
        result, settings = self.read(RESULT), self.read(SETTINGS)
        if self.work != self.path or not result or not settings or result.get("tried") != settings.get("planned"):
            return None
        self.n_splits = settings["splits"]
        return result

    def _n_recorded(self) -> int:
        return sum(Leaderboard(self.trials(split)).n_candidates for split in range(self.n_splits))

    def _journals(self, folder: Path) -> list[Path]:
        return [layout.candidates_file(folder, split, self.n_splits) for split in range(self.n_splits)]

    def begin(self, write_inputs: Writer) -> None:
        """Store the settings, and mend the trials so that more can follow."""
        with self._stage() as stage:
            write_inputs(stage)
            settings = read_versioned(stage / SETTINGS, layout.FORMAT_VERSION)
            self.n_splits = settings["splits"]
            # The control depends on the winner, which may change while candidates are left.
            outdated = settings["control_id"] if self._n_recorded() != settings["planned"] else None
            for ours, staged in zip(self._journals(self.work), self._journals(stage), strict=True):
                journal.write_sorted(ours, staged, without_id=outdated)
            _move(stage, self.work)

    def trials(self, split: int) -> Iterator[Trial]:
        return journal.read(self._journals(self.work)[split])

    def append(self, split: int, trials: Iterable[Trial]) -> None:
        with self._writing():
            journal.append(layout.candidates_file(self.work, split, self.n_splits), trials)

    def publish(self, write_outputs: Writer, is_final: bool) -> None:
        """Put the model and the result in place. Until it ``is_final``, a run replaces no other."""
        destination = self.path if is_final else self.work
        with self._stage() as stage:
            write_outputs(stage)
            for ours, staged in zip(self._journals(self.work), self._journals(stage), strict=True):
                journal.write_sorted(ours, staged)
            if destination != self.work:
                for name in (*layout.INPUTS, JOB, layout.TRACKING):
                    with suppress(FileNotFoundError):
                        shutil.copy(self.work / name, stage)
                kept.replace_data(destination, self.work)
                for file in reversed(layout.own_files(destination)):
                    file.unlink()
            (destination / RESULT).unlink(missing_ok=True)
            _move(stage, destination)
        if destination != self.work:
            (self.work / CANDIDATES).unlink()  # from here on it is no run
            shutil.rmtree(self.work)
            self.work = destination
            for folder in [*destination.glob(f"{FOLDS}/*"), destination / FOLDS]:
                with suppress(OSError):  # it is in use, or holds files of the user's
                    folder.rmdir()


def _move(stage: Path, folder: Path) -> None:
    for file in layout.own_files(stage):
        destination = folder / file.relative_to(stage)
        destination.parent.mkdir(parents=True, exist_ok=True)
        file.replace(destination)


def _new_folder(task_name: str) -> Path:
    Path("runs").mkdir(exist_ok=True)
    stem = re.sub(r"[^\w-]+", "_", task_name)[:80]
    paths = (Path("runs", stem if number == 1 else f"{stem}-{number}") for number in count(1))
    while True:
        # Making the folder claims it. Looking first would let two searches find the same one free.
        with suppress(FileExistsError):
            (path := next(paths)).mkdir()
            return path
