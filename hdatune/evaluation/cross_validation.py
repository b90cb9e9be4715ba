"""Validating candidates, fold by fold."""

import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hdatune.metrics import score
from hdatune.models.average import Average
from hdatune.models.candidate import FAILED, OK, PRUNED, Candidate, Trial
from hdatune.models.home.fitter import HomeFitter
from hdatune.models.home.predictor import HomePredictor
from hdatune.models.material import Material
from hdatune.models.predictor import Predictor
from hdatune.models.table_fitter import TableFitter

Model: TypeAlias = Predictor | HomePredictor | Average


class Outcome(NamedTuple):
    """Of one fold's validation rows."""

    scores: np.ndarray
    classes: np.ndarray
    truth: np.ndarray

    @property
    def guess(self) -> np.ndarray:
        return self.classes[self.scores.argmax(axis=1)]


class Workbench:
    """``split`` numbers a problem of the material."""

    def __init__(self, material: Material) -> None:
        self.material = material
        self._fitter = HomeFitter(material) if material.is_homes else TableFitter(material)

    def out_of_fold(self, candidate: Candidate, split: int) -> Iterator[Outcome]:
        problem = self.material.problems[split]
        for number, fold in enumerate(problem.folds):
            scores, classes = self._fitter.validation_scores(candidate, split, number)
            if not np.isfinite(scores).all():
                raise FloatingPointError("the model's scores are not finite")
            yield Outcome(scores, classes, problem.labels.names(fold.validation))

    def fit(self, candidate: Candidate, split: int) -> Predictor | HomePredictor:
        return self._fitter.fit(candidate, split, None)

    def matches(self) -> list[dict[str, Any]]:
        """Describe how each source home matches the target with all its labels. Tables have no matches."""
        if not isinstance(self._fitter, HomeFitter):
            return []
        last, numbers = len(self.material.problems) - 1, range(len(self.material.sources))
        return [self._fitter.link(last, None, number, "linear", False).describe() for number in numbers]

    def validate(self, candidate: Candidate, split: int, bars: Sequence[float] = ()) -> Trial:
        """Score fold by fold, and give up once the mean of the first k + 1 folds is below ``bars[k]``."""
        started = time.perf_counter()
        scores: list[float] = []
        status, cause = OK, None
        try:
            for fold in self.out_of_fold(candidate, split):
                scores.append(score(self.material.metric, fold.truth, fold.guess))
                if len(scores) <= len(bars) and running_mean(scores) < bars[len(scores) - 1]:
                    status = PRUNED
                    break
            # Without folds, the only test is that it can be fitted. On homes that is dear, and left to the refit.
            if not scores and not self.material.is_homes:
                self.fit(candidate, split)
        except Exception as error:
            status, cause = FAILED, f"{type(error).__name__}: {error}"
        mean = running_mean(scores) if scores and status == OK else None
        seconds = round(time.perf_counter() - started, 4)
        return Trial.of(candidate, status, score=mean, fold_scores=scores, error=cause, seconds=seconds)


def running_mean(scores: Sequence[float]) -> float:
    # Rounded, so that the order of addition breaks no tie.
    return round(sum(scores) / len(scores), 12)
