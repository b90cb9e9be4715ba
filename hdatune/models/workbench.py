"""Fitting and validating candidates, with what they share prepared once."""

import time
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from hdatune.methods.base import TransferClassifier
from hdatune.methods.domain import Domain, Matrix
from hdatune.models.candidate import FAILED, OK, PRUNED, SHUFFLED_SOURCE, TARGET_ONLY, Candidate, Record
from hdatune.models.heads import extract_head
from hdatune.models.metrics import score
from hdatune.models.predictor import Predictor, fit_temperature
from hdatune.models.registry import METHODS
from hdatune.models.scaling import DEFAULT_SCALING, Scaler
from hdatune.tasks.task import Problem

CACHE_BYTES = 2**30


@dataclass(frozen=True)
class Material:
    """What workers are sent. It holds no held-out label. ``similarities`` has a matrix for each conversion."""

    problems: list[Problem]
    sources: list[Domain]
    metric: str
    seed: int
    similarities: dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Prepared:
    scaler: Scaler
    target: Domain
    validation: Matrix | None


class Workbench:
    """``split`` numbers a problem, and ``fold`` one of its folds, or is None for all its training rows."""

    def __init__(self, material: Material) -> None:
        self.material = material
        largest = max(problem.features.size for problem in material.problems)
        most_folds = max(len(problem.folds) for problem in material.problems)
        self._target = lru_cache(max(most_folds, CACHE_BYTES // (16 * largest + 1), 1))(self._prepare_target)
        self._source = lru_cache(8)(self._prepare_source)

    def _prepare_target(self, split: int, fold: int | None, scaling: str) -> Prepared:
        problem = self.material.problems[split]
        rows = problem.training if fold is None else problem.folds[fold].training
        features = problem.features[rows]
        scaler = Scaler.fit(scaling, features)
        target = Domain.from_codes(scaler.transform(features), problem.labels.classes, problem.labels.codes[rows])
        validation = None if fold is None else scaler.transform(problem.features[problem.folds[fold].validation])
        return Prepared(scaler, target, validation)

    def _prepare_source(self, number: int, scaling: str, shuffled: bool) -> Domain:
        source = self.material.sources[number - 1]
        codes = source.codes.copy()
        if shuffled:
            codes[source.labelled] = np.random.default_rng(self.material.seed).permutation(codes[source.labelled])
        return Domain.from_codes(Scaler.fit(scaling, source.X).transform(source.X), source.classes, codes)

    def _fit(self, candidate: Candidate, split: int, fold: int | None) -> tuple[Predictor, Prepared]:
        params = dict(candidate.params)
        scaling, number = params.pop("scaling", DEFAULT_SCALING), params.pop("source", 1)
        prepared = self._target(split, fold, scaling)
        target = prepared.target
        method = METHODS[candidate.method]
        if method.compares_labels:
            params["similarity"] = self.material.similarities.get(params.pop("conversion", "linear"))
        estimator = method.build(self.material.seed, **params)
        with warnings.catch_warnings():
            # Validation judges a fit that stopped early like any other.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            if not isinstance(estimator, TransferClassifier):
                estimator.fit(target.X[target.labelled], target.codes[target.labelled])
            elif candidate.role == TARGET_ONLY:
                estimator.fit_domains(target, None)
            else:
                estimator.fit_domains(target, self._source(number, scaling, candidate.role == SHUFFLED_SOURCE))
        return Predictor(prepared.scaler, extract_head(estimator), target.classes), prepared

    def _out_of_fold(self, candidate: Candidate, split: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Yield each fold's class scores, predicted labels and true labels."""
        problem = self.material.problems[split]
        for number, fold in enumerate(problem.folds):
            predictor, prepared = self._fit(candidate, split, number)
            scores = predictor.head.scores(prepared.validation)
            if not np.isfinite(scores).all():
                raise FloatingPointError("the model's scores are not finite")
            yield scores, predictor.classes[scores.argmax(axis=1)], problem.labels.names(fold.validation)

    def fit(self, candidate: Candidate, split: int) -> Predictor:
        return self._fit(candidate, split, None)[0]

    def calibrate(self, predictor: Predictor, candidate: Candidate, split: int) -> Predictor:
        folds = list(self._out_of_fold(candidate, split))
        if not folds:
            return predictor
        correct = np.concatenate([guess == truth for _, guess, truth in folds])
        return replace(predictor, temperature=fit_temperature([scores for scores, _, _ in folds], correct))

    def validate(self, candidate: Candidate, split: int, bars: Sequence[float] = ()) -> Record:
        """Score fold by fold, and give up once the mean of the first k + 1 folds is below ``bars[k]``."""
        started = time.perf_counter()
        scores: list[float] = []
        status, cause = OK, None
        try:
            for _, guess, truth in self._out_of_fold(candidate, split):
                scores.append(score(self.material.metric, truth, guess))
                if len(scores) <= len(bars) and running_mean(scores) < bars[len(scores) - 1]:
                    status = PRUNED
                    break
            if not scores:  # without folds, the only test is that it can be fitted
                self.fit(candidate, split)
        except Exception as error:
            status, cause = FAILED, f"{type(error).__name__}: {error}"
        mean = running_mean(scores) if scores and status == OK else None
        seconds = round(time.perf_counter() - started, 4)
        return Record.of(candidate, status, score=mean, fold_scores=scores, error=cause, seconds=seconds)


def running_mean(scores: Sequence[float]) -> float:
    # Rounded, so that the order of addition breaks no tie.
    return round(sum(scores) / len(scores), 12)
