"""After the search: refit the best candidates of a split, and predict its held-out rows."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from hdatune.errors import SearchError
from hdatune.models.candidate import SHUFFLED_SOURCE, TRANSFER, Candidate, Record, ranked
from hdatune.models.predictor import Predictor
from hdatune.models.workbench import Workbench
from hdatune.tasks.task import Task


@dataclass(frozen=True)
class Finalist:
    """``guess`` and ``confidence`` are for the held-out rows, and empty if there are none."""

    record: Record
    predictor: Predictor
    guess: np.ndarray
    confidence: np.ndarray


@dataclass(frozen=True)
class Finalists:
    """``all`` has the best of each method, best first, and then the shuffled-source ``control`` unless it failed."""

    all: list[Finalist]
    chosen: Finalist
    control: Record | None

    def best(self, role: str) -> Finalist | None:
        return next((finalist for finalist in self.all if finalist.record.role == role), None)


def choose(task: Task, bench: Workbench, split: int, records: list[Record], eligible: Collection[str]) -> Finalists:
    """Validation alone chooses, and only among the ``eligible`` methods."""
    best: dict[str, Record] = {}
    for record in ranked(records):
        best.setdefault(record.method, record)
    winner = next((record for record in best.values() if record.method in eligible), None)
    if winner is None:
        failure = next(record for record in records if record.method in eligible)
        raise SearchError(f"Every candidate failed. The first, of {failure.method}: {failure.error}")

    entrants, control = list(best.values()), None
    if transfer := next((record for record in entrants if record.role == TRANSFER), None):
        next_id = max(record.id for record in records) + 1
        control = bench.validate(Candidate(next_id, SHUFFLED_SOURCE, transfer.method, transfer.params), split)
        entrants += ranked([control])

    finalists = {}
    for record in entrants:
        try:
            finalists[record.id] = _refit(task, bench, split, record, calibrated=record is winner)
        except Exception as error:
            cause = f"{record.method} passed validation, but failed on all its rows. {type(error).__name__}: {error}"
            if record is winner:
                raise SearchError(cause) from error
            warnings.warn(f"{cause} It is left out of the comparison.", stacklevel=2)
    return Finalists(list(finalists.values()), finalists[winner.id], control)


def _refit(task: Task, bench: Workbench, split: int, record: Record, calibrated: bool) -> Finalist:
    predictor, held_out = bench.fit(record, split), task.splits[split].held_out
    if calibrated:
        predictor = bench.calibrate(predictor, record, split)
    if held_out is None:
        return Finalist(record, predictor, np.empty(0), np.empty(0))
    return Finalist(record, predictor, *predictor.predict(task.rows, held_out.rows))
