"""The files that a search writes before it starts, and when it ends."""

import json
from pathlib import Path
from typing import Any

from hdatune.evaluation.finalists import Finalists
from hdatune.models import saving
from hdatune.models.predictor import Model
from hdatune.runs import layout
from hdatune.runs.damage import write_checksums
from hdatune.runs.inspection import inspect_model
from hdatune.runs.report import render_report
from hdatune.runs.spreadsheet import write_csv
from hdatune.tasks.label_similarity import LabelSimilarity
from hdatune.tasks.task import Task
from hdatune.utils.storage import write_json, write_text
from searchspaces import fixed_space_text

VERSIONED = {"format_version": layout.FORMAT_VERSION}


def write_inputs(folder: Path, settings: dict[str, Any], similarity: LabelSimilarity | None) -> None:
    if similarity:
        write_csv(similarity.matrices["linear"].rename_axis("").reset_index(), folder / layout.SIMILARITY_MATRIX)
        write_json(folder / layout.SIMILARITY_ORIGIN, VERSIONED | similarity.describe())
    write_json(folder / layout.SETTINGS, VERSIONED | settings)


def write_outputs(
    folder: Path, run: Path, task: Task, finalists: list[Finalists], result: dict[str, Any], details: dict[str, Any]
) -> None:
    """Write into ``folder``, from where the files move to the ``run`` that has the settings and the candidates."""
    for number, (split, outcome) in enumerate(zip(task.splits, finalists, strict=True), 1):
        if split.held_out is not None:
            chosen = outcome.chosen
            columns = {"label": split.held_out.labels, "prediction": chosen.guess, "confidence": chosen.confidence}
            table = task.rows.identify(split.held_out.rows).assign(**columns)
            write_csv(table, folder / layout.FOLDS / str(number) / layout.PREDICTIONS)
    chosen = finalists[-1].chosen
    write_text(folder / layout.BEST, fixed_space_text(chosen.trial.method, chosen.trial.params))
    write_model_outputs(folder, run, task, finalists[-1].model, result, details)


def write_model_outputs(
    folder: Path, run: Path, task: Task, model: Model, result: dict[str, Any], details: dict[str, Any]
) -> None:
    """Write all that describes the model, which is all that an update changes."""
    result, profile = inspect_model(task, model, result)
    saving.save_model(folder, model, task, profile)
    write_text(folder / layout.DETAILS, json.dumps(VERSIONED | details | VERSIONED, separators=(",", ":")))
    write_json(folder / layout.RESULT, VERSIONED | result | VERSIONED)
    write_text(folder / layout.REPORT, render_report(run, outputs=folder))
    write_checksums(folder, run)
