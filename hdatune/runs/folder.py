"""Writing a run folder."""

import json
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import pandas as pd

from hdatune.errors import InputError
from hdatune.models import saving
from hdatune.models.candidate import Record
from hdatune.models.finalists import Finalists
from hdatune.runs.report import render_report
from hdatune.runs.spreadsheet import write_csv
from hdatune.stored import write_json, write_text
from hdatune.tasks.label_similarity import LabelSimilarity
from hdatune.tasks.task import Task
from searchspaces import fixed_space_text

FORMAT_VERSION = 1
SETTINGS, CANDIDATES, RESULT = "settings.json", "candidates.jsonl", "result.json"
BEST, REPORT, FOLDS, PREDICTIONS = "best.yaml", "report.html", "folds", "predictions.csv"
SIMILARITY_MATRIX, SIMILARITY_ORIGIN = "similarity.csv", "similarity.json"
REPLACEMENT = "replacement.partial"
# result.json goes first and is written last: a folder that has it is complete.
FILES = (
    RESULT,
    BEST,
    REPORT,
    saving.DESCRIPTION,
    saving.ARRAYS,
    SIMILARITY_MATRIX,
    SIMILARITY_ORIGIN,
    CANDIDATES,
    SETTINGS,
)


def check_destination(path: Path, overwrite: bool) -> None:
    """Refuse a place where a new run would destroy something unasked."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. --out names a new folder for the run.")
    if not path.is_dir() or not any(path.iterdir()):
        return
    if not ((path / SETTINGS).is_file() and (path / CANDIDATES).is_file()):
        raise InputError(f"{path} is not empty and is not a run. Choose a new folder with --out.")
    if not overwrite:
        raise InputError(f"{path} already holds a run. Choose another folder with --out, or add --overwrite.")


def belongs_to_run(path: Path, run: Path) -> bool:
    return path.resolve() in _own_files(run.resolve())


class RunFolder:
    """The last split's candidates stand at the top, and those of any other under folds/.

    Nothing is written before the first records arrive. A run that replaces another grows in a folder inside it, and
    takes its place only when it is complete.
    """

    def __init__(
        self,
        path: Path | None,
        overwrite: bool,
        task: Task,
        settings: dict[str, Any],
        similarity: LabelSimilarity | None,
    ) -> None:
        self.task, self._settings, self._similarity = task, settings, similarity
        self._begun = False
        try:
            self.path = path or _new_folder(task.name)
            self.path.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=self.path).close()
        except OSError as error:
            raise InputError(
                f"Cannot make the run folder {path or 'runs'}: {error.strerror}. Choose another with --out."
            ) from None
        self._work = self.path / REPLACEMENT if overwrite and (self.path / CANDIDATES).exists() else self.path

    def _begin(self) -> None:
        if self._work != self.path:
            shutil.rmtree(self._work, ignore_errors=True)
            self._work.mkdir()
        try:
            (self._work / CANDIDATES).touch(exist_ok=False)
        except FileExistsError:
            raise InputError(
                f"Another search has just begun in {self.path}. Choose another folder with --out."
            ) from None
        write_json(self._work / SETTINGS, {"format_version": FORMAT_VERSION, **self._settings})
        if similarity := self._similarity:
            write_csv(similarity.matrices["linear"].rename_axis("").reset_index(), self._work / SIMILARITY_MATRIX)
            origin = {"format_version": FORMAT_VERSION, **similarity.origin, "pairs": similarity.pairs}
            write_json(self._work / SIMILARITY_ORIGIN, origin)
        self._begun = True

    def _fold(self, split: int) -> Path:
        folder = self._work / FOLDS / str(split + 1)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _candidates(self, split: int) -> Path:
        return (self._work if split == len(self.task.splits) - 1 else self._fold(split)) / CANDIDATES

    def append(self, split: int, records: Iterable[Record]) -> None:
        if not self._begun:
            self._begin()
        with self._candidates(split).open("a", encoding="utf-8") as file:
            file.write(_lines(records))

    def finish(self, records: list[list[Record]], finalists: list[Finalists], result: dict[str, Any]) -> None:
        for number, (split, outcome) in enumerate(zip(self.task.splits, finalists, strict=True)):
            # In the order of ids, the file is the same on any number of workers.
            write_text(self._candidates(number), _lines(sorted(records[number], key=lambda record: record.id)))
            if split.held_out is not None:
                chosen = outcome.chosen
                columns = {"label": split.held_out.labels, "prediction": chosen.guess, "confidence": chosen.confidence}
                table = pd.concat([self.task.rows.identify(split.held_out.rows), pd.DataFrame(columns)], axis=1)
                write_csv(table, self._fold(number) / PREDICTIONS)
        chosen = finalists[-1].chosen
        saving.save_model(self._work, finalists[-1].model, self.task.schema)
        write_text(self._work / BEST, fixed_space_text(chosen.record.method, chosen.record.params))
        write_text(self._work / REPORT, render_report(result))
        write_json(self._work / RESULT, {"format_version": FORMAT_VERSION, **result})
        if self._work != self.path:
            self._replace_old_run()

    def _replace_old_run(self) -> None:
        for file in _own_files(self.path):
            file.unlink()
        for file in reversed(_own_files(self._work)):
            destination = self.path / file.relative_to(self._work)
            destination.parent.mkdir(parents=True, exist_ok=True)
            file.replace(destination)
        shutil.rmtree(self._work)
        for folder in [*self.path.glob(f"{FOLDS}/*"), self.path / FOLDS]:
            with suppress(OSError):  # it is in use, or holds files of the user's
                folder.rmdir()


def _own_files(run: Path) -> list[Path]:
    in_folds = [file for name in (CANDIDATES, PREDICTIONS) for file in run.glob(f"{FOLDS}/*/{name}")]
    return [run / name for name in FILES if (run / name).exists()] + in_folds


def _lines(records: Iterable[Record]) -> str:
    return "".join(json.dumps(asdict(record), allow_nan=False) + "\n" for record in records)


def _new_folder(task_name: str) -> Path:
    stem = re.sub(r"[^\w-]+", "_", task_name)[:80]
    paths = (Path("runs", stem if number == 1 else f"{stem}-{number}") for number in count(1))
    path = next(path for path in paths if not path.exists())
    path.mkdir(parents=True)
    return path
