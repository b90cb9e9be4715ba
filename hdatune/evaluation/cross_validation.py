"""Scoring a candidate, fold by fold."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hdatune.metrics import score
from hdatune.models.candidate import FAILED, OK, PRUNED, Candidate, Trial
from hdatune.models.fitters.base import Fitter


class FoldScores(NamedTuple):
    """The ``scores`` of one fold's validation rows for each of the ``classes``, and their true labels."""

    scores: np.ndarray
    classes: np.ndarray
    truth: np.ndarray

    @property
    def guess(self) -> np.ndarray:
        return self.classes[self.scores.argmax(axis=1)]


def out_of_fold(fitter: Fitter, candidate: Candidate, split: int) -> Iterator[FoldScores]:
    problem = fitter.problems[split]
    for number, fold in enumerate(problem.folds):
        scores, classes = fitter.validation_scores(candidate, split, number)
        if not np.isfinite(scores).all():
            raise FloatingPointError("the model's scores are not finite")
        yield FoldScores(scores, classes, problem.labels.names(fold.validation))


def cross_validate(fitter: Fitter, candidate: Candidate, split: int, thresholds: Sequence[float] = ()) -> Trial:
    """The trial is pruned once the mean of its first k + 1 folds is below ``thresholds[k]``. An error fails it."""
    started = time.perf_counter()
    scores: list[float] = []
    status, cause = OK, None
    try:
        for fold in out_of_fold(fitter, candidate, split):
            scores.append(score(fitter.metric, fold.truth, fold.guess))
            if len(scores) <= len(thresholds) and running_mean(scores) < thresholds[len(scores) - 1]:
                status = PRUNED
                break
        if not scores:
            fitter.try_out(candidate, split)
    except Exception as error:
        status, cause = FAILED, f"{type(error).__name__}: {error}"
    mean = running_mean(scores) if scores and status == OK else None
    seconds = round(time.perf_counter() - started, 4)
    return Trial.of(candidate, status, score=mean, fold_scores=scores, error=cause, seconds=seconds)


def running_mean(scores: Sequence[float]) -> float:
    # Rounded, so that the order of addition breaks no tie.
    return round(sum(scores) / len(scores), 12)
