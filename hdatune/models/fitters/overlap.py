"""Fitting the methods for shared columns. What reads no target label is worked out once for each split."""

import warnings
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hdatune.methods.base import SubsampleWarning
from hdatune.methods.domain import UNLABELLED, Domain
from hdatune.methods.overlap.site import sample_rows
from hdatune.methods.overlap.source import Overlap
from hdatune.models.candidate import SHUFFLED_SOURCE, TARGET_ONLY, Candidate
from hdatune.models.fitters.base import Fitter
from hdatune.models.fitters.estimator import shuffled
from hdatune.models.heads.extraction import check_head, extract_head
from hdatune.models.overlap_costs import MOST_LABELLED, MOST_UNLABELLED
from hdatune.models.predictor import Predictor
from hdatune.models.scaling import Scaler


class _Target(NamedTuple):
    """The ``domain`` has these of a split's training ``rows``, whose missing numbers the ``scaler`` has filled."""

    scaler: Scaler
    rows: np.ndarray
    domain: Domain


class OverlapFitter:
    """A fold's validation rows count as unlabelled ones, so all folds share the scaling and the sources' logits."""

    def __init__(self, fitter: Fitter) -> None:
        self._fitter = fitter
        self._target = lru_cache(None)(self._prepare_target)
        self._sources = lru_cache(None)(self._prepare_sources)

    def _prepare_target(self, split: int) -> _Target:
        problem = self._fitter.problems[split]
        labels, is_labelled = problem.labels, problem.labels.codes[problem.training] != UNLABELLED
        parts = (problem.training[is_labelled], MOST_LABELLED), (problem.training[~is_labelled], MOST_UNLABELLED)
        rows = np.union1d(*(part[sample_rows(labels.codes[part], most)] for part, most in parts))
        scaler = Scaler.fit("none", problem.features[rows])
        X = scaler.transform(problem.features[rows])
        return _Target(scaler, rows, Domain.from_codes(X, labels.classes, labels.codes[rows]))

    def _prepare_sources(self, shuffle: bool) -> list[Overlap]:
        sources = []
        for source in filter(None, self._fitter.problems[-1].shared):
            X, codes = source.X[:, source.shared], source.labels.codes
            codes = shuffled(codes, self._fitter.seed) if shuffle else codes
            domain = Domain.from_codes(Scaler.fit("none", X).transform(X), source.labels.classes, codes)
            sources.append(Overlap(domain, source.shared))
        return sources

    def fit(self, candidate: Candidate, split: int, fold: int | None) -> Predictor:
        fitter, (scaler, rows, domain) = self._fitter, self._target(split)
        problem, method = fitter.problems[split], fitter.method(candidate.method)
        shown = domain.relabelled(np.where(np.isin(rows, problem.training_rows(fold)), domain.codes, UNLABELLED))
        sources = [] if candidate.role == TARGET_ONLY else self._sources(candidate.role == SHUFFLED_SOURCE)
        estimator = method.build(fitter.seed, metric=fitter.metric, **method.own(candidate.params))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", SubsampleWarning)
            estimator._fit_overlaps(shown, sources)
        remarks = [str(each.message) for each in caught if each.category is SubsampleWarning]
        if len(domain.labelled) < (labelled := (problem.labels.codes[problem.training] != UNLABELLED).sum()):
            remarks.append(f"it learns from {len(domain.labelled):,} of the {labelled:,} labelled target rows.")
        head, classes = extract_head(estimator), estimator.classes_
        if fold is None:
            check_head(head, estimator, domain.X)
        named = tuple(f"{candidate.method}: {remark}" for remark in remarks)
        return Predictor(scaler, head, np.zeros(len(classes)), classes, remarks=named)
