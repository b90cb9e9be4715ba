"""After the search: refit the best candidates of a split, and predict its held-out rows."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from hdatune.errors import SearchError
from hdatune.models.candidate import SHUFFLED_SOURCE, TRANSFER, Candidate, Record, ranked
from hdatune.models.predictor import Predictor, fit_temperature
from hdatune.models.registry import METHODS
from hdatune.models.workbench import Model, Outcome, Workbench
from hdatune.tasks.task import Task


@dataclass(frozen=True)
class Finalist:
    """``guess`` and ``confidence`` are for the held-out rows, and empty if there are none."""

    record: Record
    guess: np.ndarray
    confidence: np.ndarray


@dataclass(frozen=True)
class Finalists:
    """``all`` has the best of each method, best first, and then the shuffled-source ``control`` unless it failed.

    ``model`` is the ``chosen`` one's, and so are the ``outcomes`` of validation, which are kept if nothing is held out.
    """

    all: list[Finalist]
    chosen: Finalist
    control: Record | None
    model: Model
    outcomes: list[Outcome]

    def best(self, role: str) -> Finalist | None:
        return next((finalist for finalist in self.all if finalist.record.role == role), None)


def leaders(records: list[Record], margin: float) -> list[Record]:
    """Return the best of each method, best first.

    A method with a head start keeps its first candidate, the defaults, unless another leads it by the ``margin``.
    """
    best: dict[str, Record] = {}
    for record in sorted(ranked(records), key=lambda record: record.id):
        best.setdefault(record.method, record)
    bars = {name: (first.score or 0) + margin * bool(METHODS[name].head_start) for name, first in best.items()}
    for record in reversed(ranked(records)):
        if (record.score or 0) > bars[record.method]:
            best[record.method] = record
    in_order = [best[name] for name in METHODS if name in best]
    return sorted(in_order, key=lambda each: -(each.score or 0) - margin * METHODS[each.method].head_start)


def choose(
    task: Task, bench: Workbench, split: int, records: list[Record], eligible: Collection[str], control_id: int
) -> Finalists:
    """Validation alone chooses, and only among the ``eligible`` methods."""
    entrants, control = leaders(records, task.margin), None
    winner = next((record for record in entrants if record.method in eligible), None)
    if winner is None:
        failure = next(record for record in records if record.method in eligible)
        raise SearchError(f"Every candidate failed. The first, of {failure.method}: {failure.error}")
    if task.is_labelled and (transfer := next((record for record in entrants if record.role == TRANSFER), None)):
        control = bench.validate(Candidate(control_id, SHUFFLED_SOURCE, transfer.method, transfer.params), split)
        entrants += ranked([control])

    try:
        model, outcomes = _fit_winner(task, bench, split, winner)
        chosen = _finalist(task, split, winner, model)
    except Exception as error:
        raise SearchError(_failure(winner, error)) from error
    finalists = []
    for record in entrants:
        try:
            is_needed = record is not winner and task.splits[split].held_out is not None
            rival = _finalist(task, split, record, bench.fit(record, split) if is_needed else None)
            finalists.append(chosen if record is winner else rival)
        except Exception as error:
            warnings.warn(f"{_failure(record, error)} It is left out of the comparison.", stacklevel=2)
    return Finalists(finalists, chosen, control, model, outcomes)


def _failure(record: Record, error: Exception) -> str:
    return f"{record.method} failed on all its training rows. {type(error).__name__}: {error}."


def _fit_winner(task: Task, bench: Workbench, split: int, record: Record) -> tuple[Model, list[Outcome]]:
    model = bench.fit(record, split)
    # The home model has a fixed temperature: a day's folds are too few to fit one.
    is_calibrated = isinstance(model, Predictor)
    outcomes = list(bench.out_of_fold(record, split)) if is_calibrated or task.basis == "none" else []
    if is_calibrated and outcomes:
        correct = np.concatenate([fold.guess == fold.truth for fold in outcomes])
        model = replace(model, temperature=fit_temperature([fold.scores for fold in outcomes], correct))
    return model, outcomes


def _finalist(task: Task, split: int, record: Record, model: Model | None) -> Finalist:
    held_out = task.splits[split].held_out
    if held_out is None or model is None:
        return Finalist(record, np.empty(0), np.empty(0))
    return Finalist(record, *model.predict(task.rows, held_out.rows))
