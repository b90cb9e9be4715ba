"""Fitting candidates on homes. Whatever reads labels is worked out anew for each fold, and shared within it."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from hdatune.methods.domain import UNLABELLED
from hdatune.models.candidate import SHUFFLED_SOURCE, TARGET_ONLY, Candidate
from hdatune.models.fitters.base import Fitter
from hdatune.models.fitters.estimator import ScaledDomain, fit_estimator
from hdatune.models.home.alignment import Alignment, guess_labels
from hdatune.models.home.blind_spots import Rehearsal
from hdatune.models.home.forests import ForestSettings
from hdatune.models.home.model import borrowed, own_member, used_sources
from hdatune.models.home.predictor import Member
from hdatune.models.home.sample import TABLE_ROWS, UNLABELLED_ROWS, Sample, draw
from hdatune.models.home.simulated import SimulatedForest
from hdatune.models.home.with_simulation import Simulated
from hdatune.models.method import HomeMethod
from hdatune.models.predictor import Model, Predictor
from hdatune.models.scaling import DEFAULT_SCALING
from hdatune.tasks.homes.minutes import FeatureSet


class HomeFitter(Fitter):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._target = lru_cache(16)(self._sample_target)
        self._guessed = lru_cache(16)(lambda split, fold: guess_labels(self._target(split, fold), self.seed))
        self._source = lru_cache(None)(self._sample_source)
        self._alignment = lru_cache(64)(self._align)
        self._own = lru_cache(8)(self._grow_own)
        self._grown = lru_cache(4)(lambda *settings: Rehearsal(SimulatedForest.grow(self.simulation, *settings)))
        self._simulated = lru_cache(8)(self._simulate)
        self._table = lru_cache(32)(self._prepare)

    def _sample_target(self, split: int, fold: int | None) -> Sample:
        problem = self.problems[split]
        return Sample(problem.features, problem.labels, problem.training_rows(fold), problem.answered)

    def _sample_source(self, number: int, shuffle: bool) -> Sample:
        home = self.sources[number]
        sample = Sample(home.minutes, home.labels, np.flatnonzero(home.labels.codes != UNLABELLED))
        return sample.shuffled(self.seed) if shuffle else sample

    def _align(self, split: int, fold: int | None, number: int, conversion: str, shuffle: bool) -> Alignment:
        source, target = self._source(number, shuffle), self._target(split, fold)
        table = self.similarities.get(conversion)
        names = None if table is None else table.loc[source.classes, target.classes].to_numpy()
        home, guessed = self.sources[number], self._guessed(split, fold)
        return Alignment.between(home, source, target, names, guessed, self.seed)

    def _grow_own(self, split: int, fold: int | None, settings: ForestSettings) -> Member | None:
        return own_member(self._target(split, fold), settings, self.seed)

    def _simulate(
        self, split: int, fold: int | None, look_ahead: bool, shuffle: bool, borrowed: tuple[str, ...], leaf: int
    ) -> Simulated:
        is_final = (split, fold, shuffle) == (len(self.problems) - 1, None, False)
        return Simulated.of(self._grown(look_ahead, shuffle), self._target(split, fold), [*borrowed], leaf, is_final)

    def _prepare(self, sample: Sample, feature_set: FeatureSet, scaling: str) -> ScaledDomain:
        random, labels = np.random.default_rng(self.seed), sample.labels
        labelled = np.concatenate([draw(rows, random, TABLE_ROWS) for rows in sample.by_class.values()])
        others = random.permutation(np.setdiff1d(sample.rows, labelled, assume_unique=True))[:UNLABELLED_ROWS]
        codes = np.concatenate([labels.codes[labelled], np.full(len(others), UNLABELLED)])
        features = sample.minutes.features(np.concatenate([labelled, others]), feature_set)
        return ScaledDomain.of(scaling, features, labels.classes, codes)

    def fit(self, candidate: Candidate, split: int, fold: int | None = None) -> Model:
        params, method = candidate.params, self.method(candidate.method)
        feature_set = FeatureSet(**{name: params[name] for name in vars(FeatureSet()) if name in params})
        conversion, shuffle = params.get("conversion", "linear"), candidate.role == SHUFFLED_SOURCE
        aligned = partial(self._alignment, split, fold, conversion=conversion, shuffle=shuffle)
        numbers = range(0 if candidate.role == TARGET_ONLY else len(self.sources))
        if not isinstance(method, HomeMethod):
            alignment = aligned(params.get("source", 1) - 1) if numbers else None
            return self._fit_on_table(candidate, split, fold, feature_set, alignment)
        model = method.build(self.seed, **method.own(params))
        settings = model.forest_settings(feature_set, is_checked=fold is None)
        target, alignments = self._target(split, fold), [*map(aligned, numbers)]
        if self.simulation is None or candidate.role == TARGET_ONLY:
            return model.fit(target, self._own(split, fold, settings), alignments, settings, self.seed)
        names = tuple(borrowed(target, used_sources(alignments)))
        simulated = self._simulated(split, fold, feature_set.look_ahead, shuffle, names, model.min_samples_leaf)
        return model.fit_with(simulated, target, alignments, settings, self.seed)

    def _fit_on_table(
        self, candidate: Candidate, split: int, fold: int | None, feature_set: FeatureSet, alignment: Alignment | None
    ) -> Predictor:
        scaling, theirs, ours = candidate.params.get("scaling", DEFAULT_SCALING), feature_set, feature_set
        if alignment and candidate.params.get("alignment") == "mapped" and feature_set.features == "slices":
            theirs, ours = (replace(feature_set, sensors=columns) for columns in alignment.columns())
        # A method that compares labels ties them by itself; any other needs them under the target's names.
        compares_labels = self.method(candidate.method).compares_labels
        source = alignment and (alignment.source if compares_labels else alignment.translated)
        target = self._table(self._target(split, fold), ours, scaling)
        fitted = fit_estimator(
            self, candidate, target, lambda: self._table(source, theirs, scaling).domain, fold is None
        )
        return replace(fitted, feature_set=ours)

    def validation_scores(self, candidate: Candidate, split: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        predictor, problem = self.fit(candidate, split, fold), self.problems[split]
        return predictor.scores(problem.features, problem.folds[fold].validation), predictor.classes

    def try_out(self, candidate: Candidate, split: int) -> None:
        """A fit is dear, so that is left to the refit."""

    def matches(self) -> list[dict[str, Any]]:
        last, numbers = len(self.problems) - 1, range(len(self.sources))
        return [self._alignment(last, None, n, conversion="linear", shuffle=False).describe() for n in numbers]
