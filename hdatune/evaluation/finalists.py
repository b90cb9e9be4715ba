"""After the search: refit the best candidates of a split, and predict its held-out rows."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdatune.errors import SearchError
from hdatune.evaluation.cross_validation import FoldScores, cross_validate, out_of_fold
from hdatune.metrics import Guess, Probabilities, needs_probabilities
from hdatune.models.average import Average, members_of
from hdatune.models.calibration import fit_temperature
from hdatune.models.candidate import SHUFFLED_SOURCE, TRANSFER, Trial, ranked, standard_error
from hdatune.models.fitters.base import Fitter
from hdatune.models.predictor import Model
from hdatune.models.registry import head_start, precedence
from hdatune.models.self_training import natural_temperature
from hdatune.tasks.task import Task

SAMPLE_ROWS = 2000
# How far behind the winner a member of an average may be, in standard errors of the winner's folds.
FURTHEST_BEHIND = 2.0
# That slack is wide with few labels, so among companions a head start counts double.
COMPANION_MARGINS = 2


@dataclass(frozen=True)
class Finalist:
    """``guess`` and ``confidence`` are for the held-out rows, and empty if there are none.

    Their ``probabilities`` are kept only if the task's metric needs them.
    """

    trial: Trial
    guess: np.ndarray
    confidence: np.ndarray
    probabilities: Probabilities | None = None

    def guess_for(self, metric: str) -> Guess:
        return self.probabilities if self.probabilities and needs_probabilities(metric) else self.guess


@dataclass(frozen=True)
class Finalists:
    """``all`` has the best of each method, best first, and then the shuffled-source ``control`` unless it failed.

    ``model`` is made of the ``members``, the winner first. ``chosen`` has the winner's trial and the model's
    predictions. ``folds`` are the model's in validation, if they were needed.
    """

    all: list[Finalist]
    chosen: Finalist
    members: list[Trial]
    control: Trial | None
    model: Model
    folds: list[FoldScores]
    remarks: list[str]

    @property
    def winning_model(self) -> Model:
        return members_of(self.model)[0]

    def best(self, role: str) -> Finalist | None:
        return next((finalist for finalist in self.all if finalist.trial.role == role), None)


def leaders(trials: list[Trial], margin: float) -> list[Trial]:
    """Return the best of each method, best first.

    A method with a head start keeps its first candidate, the defaults, unless another leads it by the ``margin``.
    """
    best: dict[str, Trial] = {}
    for trial in sorted(ranked(trials), key=lambda trial: trial.id):
        best.setdefault(trial.method, trial)
    bars = {name: (first.score or 0) + margin for name, first in best.items() if head_start(name)}
    for trial in reversed(ranked(trials)):
        if trial.method not in bars or (trial.score or 0) > bars[trial.method]:
            best[trial.method] = trial
    in_order = [best[name] for name in sorted(best, key=precedence)]
    return sorted(in_order, key=lambda each: (-(each.score or 0) - margin * head_start(each.method), -each.finer_score))


def companions(
    winner: Trial, trials: list[Trial], eligible: Collection[str], most: int, margin: float = 0.0
) -> list[Trial]:
    """Return those to average with the winner: of all that validation cannot tell from it, each method's best first.

    The tie-break has no say here: it finds better single candidates, but no better averages. Head starts count as in
    `leaders`, by the ``margin``.
    """

    def standing(trial: Trial) -> float:
        return (trial.score or 0) + margin * head_start(trial.method)

    bar = standing(winner) - FURTHEST_BEHIND * standard_error(winner.fold_scores)
    near = [each for each in ranked(trials, finely=False) if each.method in eligible and standing(each) >= bar]
    near = [winner, *(each for each in near if each.id != winner.id)]
    places = [sum(other.method == each.method for other in near[:index]) for index, each in enumerate(near)]
    return [near[index] for index in np.argsort(places, kind="stable")[1:most]]


def choose(
    task: Task,
    fitter: Fitter,
    split: int,
    trials: list[Trial],
    eligible: Collection[str],
    control_id: int,
    average: int,
) -> Finalists:
    """Validation alone chooses, and only among the ``eligible`` methods. At most ``average`` make the model."""
    entrants, control = leaders(trials, task.margin), None
    winner = next((trial for trial in entrants if trial.method in eligible), None)
    if winner is None:
        failure = next(trial for trial in trials if trial.method in eligible)
        raise SearchError(f"Every candidate failed. The first, of {failure.method}: {failure.error}")
    if task.is_labelled and (transfer := next((trial for trial in entrants if trial.role == TRANSFER), None)):
        control = cross_validate(fitter, replace(transfer, id=control_id, role=SHUFFLED_SOURCE), split)
        entrants += ranked([control])

    # A home's model is an average only if the user asks for one, which a head start must not undo.
    margin = COMPANION_MARGINS * task.margin if any(task.shared) else 0.0
    members = [winner, *companions(winner, trials, eligible, average, margin)]
    is_tested, models, finalists = task.splits[split].held_out is not None, {}, {}
    for trial in {each.id: each for each in [*members, *entrants]}.values():
        try:
            if is_tested or trial in members:
                models[trial.id] = fitter.fit(trial, split)
            if trial in entrants:
                own = models.get(trial.id)
                if is_tested and needs_probabilities(task.metric):  # their order depends on the temperature
                    own = _combine(task, fitter, split, [trial], [own])[0]
                finalists[trial.id] = _finalist(task, split, trial, own)
        except Exception as error:
            if trial is winner:
                raise SearchError(_failure(winner, error)) from error
            warnings.warn(f"{_failure(trial, error)} It is left out of the comparison.", stacklevel=2)
    members = [trial for trial in members if trial.id in models]
    try:
        model, folds = _combine(task, fitter, split, members, [models[trial.id] for trial in members])
    except Exception as error:
        raise SearchError(_failure(winner, error)) from error
    remarks = sorted({remark for each in models.values() for remark in each.remarks})
    compared = [finalists[trial.id] for trial in entrants if trial.id in finalists]
    chosen = finalists[winner.id] if model is models[winner.id] else _finalist(task, split, winner, model)
    return Finalists(compared, chosen, members, control, model, folds, remarks)


def _failure(trial: Trial, error: Exception) -> str:
    return f"{trial.method} failed on all its training rows. {type(error).__name__}: {error}."


def _combine(
    task: Task, fitter: Fitter, split: int, trials: list[Trial], models: list[Any]
) -> tuple[Model, list[FoldScores]]:
    """Make one model of the fitted members, with its confidence calibrated on the validation folds."""
    model: Any = averaged(task, split, models)
    if not model.is_calibrated and task.basis != "none":
        return model, []
    folds = []
    for votes in zip(*(out_of_fold(fitter, trial, split, every_fold=True) for trial in trials), strict=True):
        if isinstance(model, Average):
            folds.append(FoldScores(*model.mix([vote[:2] for vote in votes]), votes[0].truth))
        else:
            folds += votes
    if model.is_calibrated and folds:
        correct = np.concatenate([fold.guess == fold.truth for fold in folds])
        temperature = fit_temperature([fold.scores for fold in folds], correct, model.gives_logits)
        model = replace(model, temperature=temperature)
    return model, folds


def averaged(task: Task, split: int, models: list[Any]) -> Model:
    """Unless all give logits, their scores are first brought to one sharpness, so that each has an equal say."""
    if len(models) == 1:
        return models[0]
    if all(each.gives_logits for each in models):
        return Average(models)
    training = task.splits[split].problem.training
    sample = training[:: 1 + len(training) // SAMPLE_ROWS]
    return Average([replace(each, temperature=natural_temperature(each.scores(task.rows, sample))) for each in models])


def _finalist(task: Task, split: int, trial: Trial, model: Model | None) -> Finalist:
    held_out = task.splits[split].held_out
    if held_out is None or model is None:
        return Finalist(trial, np.empty(0), np.empty(0))
    if not needs_probabilities(task.metric):
        return Finalist(trial, *model.predict(task.rows, held_out.rows))
    guess, confidence, values = model.predict_with_probabilities(task.rows, held_out.rows)
    return Finalist(trial, guess, confidence, Probabilities(values, model.classes))
