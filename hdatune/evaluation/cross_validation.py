"""Scoring a candidate, fold by fold."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hdatune.evaluation.tie_break import margins, smoothed_accuracy
from hdatune.methods.matrices import softmax
from hdatune.metrics import Probabilities, is_defined, needs_probabilities, score
from hdatune.models.candidate import FAILED, OK, PRUNED, Candidate, Trial
from hdatune.models.fitters.base import Fitter
from hdatune.models.self_training import natural_temperature
from hdatune.tasks.task import Problem


class FoldScores(NamedTuple):
    """The ``scores`` of one fold's validation rows for each of the ``classes``, and their true labels."""

    scores: np.ndarray
    classes: np.ndarray
    truth: np.ndarray

    @property
    def guess(self) -> np.ndarray:
        return self.classes[self.scores.argmax(axis=1)]

    def score(self, metric: str) -> float:
        """No temperature is fitted yet, so probabilities have one that suits the scores' units."""
        if not needs_probabilities(metric):
            return score(metric, self.truth, self.guess)
        shares = softmax(self.scores / natural_temperature(self.scores))
        return score(metric, self.truth, Probabilities(shares, self.classes))


def scored_folds(problem: Problem, metric: str) -> list[int]:
    """Number the folds on which the metric is defined, or all of them if there is none."""
    numbers = range(len(problem.folds))
    defined = [each for each in numbers if is_defined(metric, problem.labels.codes[problem.folds[each].validation])]
    return defined or list(numbers)


def out_of_fold(fitter: Fitter, candidate: Candidate, split: int, every_fold: bool = False) -> Iterator[FoldScores]:
    """Fit and predict the folds that the fitter's metric can score, or else ``every_fold``."""
    problem = fitter.problems[split]
    for number in range(len(problem.folds)) if every_fold else scored_folds(problem, fitter.metric):
        scores, classes = fitter.validation_scores(candidate, split, number)
        if not np.isfinite(scores).all():
            raise FloatingPointError("the model's scores are not finite")
        yield FoldScores(scores, classes, problem.labels.names(problem.folds[number].validation))


def cross_validate(fitter: Fitter, candidate: Candidate, split: int, thresholds: Sequence[float] = ()) -> Trial:
    """The trial is pruned once the mean of its first k + 1 folds is below ``thresholds[k]``. An error fails it."""
    started = time.perf_counter()
    scores: list[float] = []
    status, cause, leads = OK, None, list[np.ndarray]()
    try:
        for fold in out_of_fold(fitter, candidate, split):
            scores.append(fold.score(fitter.metric))
            if fitter.breaks_ties:
                leads.append(margins(*fold))
            if len(scores) <= len(thresholds) and running_mean(scores) < thresholds[len(scores) - 1]:
                status = PRUNED
                break
        if not scores:
            fitter.try_out(candidate, split)
    except Exception as error:
        status, cause = FAILED, f"{type(error).__name__}: {error}"
    mean = running_mean(scores) if scores and status == OK else None
    finer = smoothed_accuracy(leads) if leads and status == OK else None
    seconds = round(time.perf_counter() - started, 4)
    return Trial.of(candidate, status, score=mean, fold_scores=scores, error=cause, seconds=seconds, tie_break=finer)


def running_mean(scores: Sequence[float]) -> float:
    # Rounded, so that the order of addition breaks no tie.
    return round(sum(scores) / len(scores), 12)
