"""After the search: refit the best candidates of a split, and predict its held-out rows."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from hdatune.errors import SearchError
from hdatune.evaluation.cross_validation import Model, Outcome, Workbench
from hdatune.models.average import Average, companions
from hdatune.models.candidate import SHUFFLED_SOURCE, TRANSFER, Candidate, Trial, ranked
from hdatune.models.home.predictor import HomePredictor
from hdatune.models.predictor import Predictor, fit_temperature
from hdatune.models.registry import METHODS
from hdatune.models.self_training import natural_temperature
from hdatune.tasks.task import Task

SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class Finalist:
    """``guess`` and ``confidence`` are for the held-out rows, and empty if there are none."""

    record: Trial
    guess: np.ndarray
    confidence: np.ndarray


@dataclass(frozen=True)
class Finalists:
    """``all`` has the best of each method, best first, and then the shuffled-source ``control`` unless it failed.

    ``model`` is made of the ``members``, the winner first. ``chosen`` has the winner's record and the model's
    predictions. ``outcomes`` are the model's in validation, if they were needed.
    """

    all: list[Finalist]
    chosen: Finalist
    members: list[Trial]
    control: Trial | None
    model: Model
    outcomes: list[Outcome]
    remarks: list[str]

    @property
    def winning_model(self) -> Predictor | HomePredictor:
        return self.model.members[0] if isinstance(self.model, Average) else self.model

    def best(self, role: str) -> Finalist | None:
        return next((finalist for finalist in self.all if finalist.record.role == role), None)


def leaders(records: list[Trial], margin: float) -> list[Trial]:
    """Return the best of each method, best first.

    A method with a head start keeps its first candidate, the defaults, unless another leads it by the ``margin``.
    """
    best: dict[str, Trial] = {}
    for record in sorted(ranked(records), key=lambda record: record.id):
        best.setdefault(record.method, record)
    bars = {name: (first.score or 0) + margin * bool(METHODS[name].head_start) for name, first in best.items()}
    for record in reversed(ranked(records)):
        if (record.score or 0) > bars[record.method]:
            best[record.method] = record
    in_order = [best[name] for name in METHODS if name in best]
    return sorted(in_order, key=lambda each: -(each.score or 0) - margin * METHODS[each.method].head_start)


def choose(
    task: Task,
    bench: Workbench,
    split: int,
    records: list[Trial],
    eligible: Collection[str],
    control_id: int,
    average: int,
) -> Finalists:
    """Validation alone chooses, and only among the ``eligible`` methods. At most ``average`` make the model."""
    entrants, control = leaders(records, task.margin), None
    winner = next((record for record in entrants if record.method in eligible), None)
    if winner is None:
        failure = next(record for record in records if record.method in eligible)
        raise SearchError(f"Every candidate failed. The first, of {failure.method}: {failure.error}")
    if task.is_labelled and (transfer := next((record for record in entrants if record.role == TRANSFER), None)):
        control = bench.validate(Candidate(control_id, SHUFFLED_SOURCE, transfer.method, transfer.params), split)
        entrants += ranked([control])

    members = [winner, *companions(winner, records, eligible, average)]
    is_tested, models, finalists = task.splits[split].held_out is not None, {}, {}
    for record in {each.id: each for each in [*members, *entrants]}.values():
        try:
            if is_tested or record in members:
                models[record.id] = bench.fit(record, split)
            if record in entrants:
                finalists[record.id] = _finalist(task, split, record, models.get(record.id))
        except Exception as error:
            if record is winner:
                raise SearchError(_failure(winner, error)) from error
            warnings.warn(f"{_failure(record, error)} It is left out of the comparison.", stacklevel=2)
    members = [record for record in members if record.id in models]
    try:
        model, outcomes = _combine(task, bench, split, members, [models[record.id] for record in members])
    except Exception as error:
        raise SearchError(_failure(winner, error)) from error
    remarks = sorted({remark for each in models.values() if isinstance(each, Predictor) for remark in each.remarks})
    compared = [finalists[record.id] for record in entrants if record.id in finalists]
    chosen = finalists[winner.id] if model is models[winner.id] else _finalist(task, split, winner, model)
    return Finalists(compared, chosen, members, control, model, outcomes, remarks)


def _failure(record: Trial, error: Exception) -> str:
    return f"{record.method} failed on all its training rows. {type(error).__name__}: {error}."


def _combine(
    task: Task, bench: Workbench, split: int, records: list[Trial], models: list[Predictor | HomePredictor]
) -> tuple[Model, list[Outcome]]:
    """Make one model of the fitted members, with its confidence calibrated on the validation folds."""
    model: Model = models[0]
    if len(models) > 1:
        training = task.splits[split].problem.training
        sample = training[:: 1 + len(training) // SAMPLE_ROWS]
        model = Average(
            [replace(each, temperature=natural_temperature(each.scores(task.rows, sample))) for each in models]
        )
    # The home model has a fixed temperature: a day's folds are too few to fit one.
    is_calibrated = not isinstance(model, HomePredictor)
    if not is_calibrated and task.basis != "none":
        return model, []
    outcomes = []
    for votes in zip(*(bench.out_of_fold(record, split) for record in records), strict=True):
        if isinstance(model, Average):
            outcomes.append(Outcome(*model.mix([vote[:2] for vote in votes]), votes[0].truth))
        else:
            outcomes += votes
    if is_calibrated and outcomes:
        correct = np.concatenate([fold.guess == fold.truth for fold in outcomes])
        model = replace(model, temperature=fit_temperature([fold.scores for fold in outcomes], correct))
    return model, outcomes


def _finalist(task: Task, split: int, record: Trial, model: Model | None) -> Finalist:
    held_out = task.splits[split].held_out
    if held_out is None or model is None:
        return Finalist(record, np.empty(0), np.empty(0))
    return Finalist(record, *model.predict(task.rows, held_out.rows))
