"""What a finished run should be told next."""

import warnings
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from hdatune.config import SearchOptions
from hdatune.errors import InputError
from hdatune.kinds import Kind, load_data
from hdatune.models.saving import SavedModel
from hdatune.runs.folder import RunFolder
from hdatune.runs.kept import Contents
from hdatune.runs.layout import DATA
from hdatune.runs.run import Run
from hdatune.studies.update import catch_up, check_updatable, latest_options, original_study
from hdatune.tasks.answers import lacking, spelt_as
from hdatune.tasks.parts import Loaded
from hdatune.utils.options import as_list


class Questions(NamedTuple):
    """The ``table`` to fill in, the ``names`` that the run knows, and the ``encoding`` of the run's files."""

    table: pd.DataFrame
    names: list[str]
    encoding: str


def ask_run(run: Path, count: int, source: Any, target: Any, out: Path | None = None, trust: bool = False) -> Questions:
    """``out`` is a file that the questions are to replace."""
    if not isinstance(count, int) or count < 1:
        raise InputError(f"--count must be a whole number from 1, not {count!r:.40}.")
    with RunFolder.open(run) as folder:
        check_updatable(folder)
        catch_up(folder, trust)
        if contents := Contents.of(run):
            kind, loaded = load_data(options := latest_options(folder, contents))
        elif "update" in Run(run).result:
            raise InputError(f"{run / DATA} is gone, and with it what the model was updated with. Restore it.")
        else:
            study = original_study(folder, source, target)
            kind, options, loaded = study.kind, study.options, Loaded(study.task, study.answers, study.parts)
        model = SavedModel(run).load(trust)[0]
    if out is not None and out.is_file() and out.stat().st_size:
        _check_replaceable(out, kind, loaded, options, model.classes.tolist())
    table = kind.questions(loaded, model, count, options.seed)
    names = model.classes.tolist()
    names = list(dict.fromkeys([*names, *spelt_as(as_list(options.recognise), names)]))
    return Questions(table, names, options.encoding or "utf-8")


def _check_replaceable(out: Path, kind: Kind, loaded: Loaded, options: SearchOptions, names: list[str]) -> None:
    known = [*names, *([] if loaded.answers is None else loaded.answers.iloc[:, -1])]
    try:
        with warnings.catch_warnings(action="ignore"):
            found = kind.read_answers(out, loaded.parts["target"][0].content, options, known)
    except InputError:
        raise InputError(
            f"{out} is no file of this run's questions, so it is not replaced. Remove it, or choose another --out."
        ) from None
    if count := len(lacking(found, loaded.answers)):
        raise InputError(
            f"{out} has answers that the run has not taken in ({count:,}). Add them with `hdatune update --answers`, "
            "or choose another --out."
        )
