"""Fitting candidates on tables, with the scaled rows that they share cached."""

from copy import copy
from functools import lru_cache
from typing import Any

import numpy as np

from hdatune.methods.domain import Domain
from hdatune.models.candidate import SHUFFLED_SOURCE, Candidate
from hdatune.models.fitters.base import Fitter
from hdatune.models.fitters.estimator import ScaledDomain, fit_estimator, shuffled
from hdatune.models.fitters.overlap import OverlapFitter
from hdatune.models.method import OverlapMethod
from hdatune.models.predictor import Predictor
from hdatune.models.scaling import DEFAULT_SCALING, Scaler
from hdatune.tasks.task import SharedSource

CACHE_BYTES = 2**30


def with_aligned(
    source: Domain, shared: SharedSource | None, scaler: Scaler, shuffle_seed: int | None = None
) -> Domain:
    """Add a source's rows as the target's features, scaled by the target's ``scaler``, for a user's own code."""
    if shared is None:
        return source
    source, labels = copy(source), shared.labels
    codes = labels.codes if shuffle_seed is None else shuffled(labels.codes, shuffle_seed)
    source.aligned = Domain.from_codes(scaler.transform(shared.X), labels.classes, codes)
    source.shared_columns = shared.shared.copy()
    return source


class TableFitter(Fitter):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        largest = max(problem.features.size for problem in self.problems)
        most_folds = max(len(problem.folds) for problem in self.problems)
        self._target = lru_cache(max(most_folds, CACHE_BYTES // (16 * largest + 1), 1))(self._prepare_target)
        self._source = lru_cache(8)(self._prepare_source)
        self._overlap = OverlapFitter(self)

    def _prepare_target(self, split: int, fold: int | None, scaling: str) -> ScaledDomain:
        problem = self.problems[split]
        rows, labels = problem.training_rows(fold), problem.labels
        validation = None if fold is None else problem.features[problem.folds[fold].validation]
        return ScaledDomain.of(scaling, problem.features[rows], labels.classes, labels.codes[rows], validation)

    def _prepare_source(self, number: int, scaling: str, shuffle: bool) -> Domain:
        source = self.sources[number - 1]
        codes = shuffled(source.codes, self.seed) if shuffle else source.codes
        return ScaledDomain.of(scaling, source.X, source.classes, codes).domain

    def fit(self, candidate: Candidate, split: int, fold: int | None = None) -> Predictor:
        if isinstance(self.method(candidate.method), OverlapMethod):
            return self._overlap.fit(candidate, split, fold)
        scaling, number = candidate.params.get("scaling", DEFAULT_SCALING), candidate.params.get("source", 1)
        target, shuffle = self._target(split, fold, scaling), candidate.role == SHUFFLED_SOURCE

        def source() -> Domain:
            domain, shared = self._source(number, scaling, shuffle), self.problems[split].shared
            if candidate.method in self.own_methods and shared:
                return with_aligned(domain, shared[number - 1], target.scaler, self.seed if shuffle else None)
            return domain

        return fit_estimator(self, candidate, target, source, fold is None)

    def validation_scores(self, candidate: Candidate, split: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        predictor = self.fit(candidate, split, fold)
        if isinstance(self.method(candidate.method), OverlapMethod):
            problem = self.problems[split]
            rows = predictor.scaler.transform(problem.features[problem.folds[fold].validation])
            return predictor.scaled_scores(rows), predictor.classes
        scaled = self._target(split, fold, candidate.params.get("scaling", DEFAULT_SCALING))
        return predictor.scaled_scores(scaled.validation), predictor.classes
