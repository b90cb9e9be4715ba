"""Fitting candidates on homes. Whatever reads labels is worked out anew for each fold, and shared within it."""

from dataclasses import fields, replace
from functools import lru_cache

import numpy as np

from hdatune.methods.domain import UNLABELLED
from hdatune.models.candidate import SHUFFLED_SOURCE, TARGET_ONLY, Candidate
from hdatune.models.estimators import ScaledDomain, fit_estimator
from hdatune.models.home.alignment import Alignment, guess_labels
from hdatune.models.home.forests import ForestSettings
from hdatune.models.home.model import own_member
from hdatune.models.home.predictor import HomePredictor, Member
from hdatune.models.home.sample import TABLE_ROWS, UNLABELLED_ROWS, Sample, draw
from hdatune.models.material import Material
from hdatune.models.predictor import Predictor
from hdatune.models.registry import METHODS
from hdatune.models.scaling import DEFAULT_SCALING
from hdatune.tasks.homes.minutes import FeatureSet


class HomeFitter:
    def __init__(self, material: Material) -> None:
        self.material = material
        self._target = lru_cache(16)(self._sample_target)
        self._guessed = lru_cache(16)(lambda split, fold: guess_labels(self._target(split, fold), material.seed))
        self._source = lru_cache(None)(self._sample_source)
        self.link = lru_cache(64)(self._link)
        self._own = lru_cache(8)(self._grow_own)
        self._table = lru_cache(32)(self._prepare)

    def _sample_target(self, split: int, fold: int | None) -> Sample:
        problem = self.material.problems[split]
        return Sample(problem.features, problem.labels, problem.training_rows(fold))

    def _sample_source(self, number: int, shuffle: bool) -> Sample:
        home = self.material.sources[number]
        sample = Sample(home.minutes, home.labels, np.flatnonzero(home.labels.codes != UNLABELLED))
        return sample.shuffled(self.material.seed) if shuffle else sample

    def _link(self, split: int, fold: int | None, number: int, conversion: str, shuffle: bool) -> Alignment:
        source, target = self._source(number, shuffle), self._target(split, fold)
        table = self.material.similarities.get(conversion)
        names = None if table is None else table.loc[source.classes, target.classes].to_numpy()
        home, guessed = self.material.sources[number], self._guessed(split, fold)
        return Alignment.between(home, source, target, names, guessed, self.material.seed)

    def _grow_own(self, split: int, fold: int | None, grower: ForestSettings) -> Member | None:
        return own_member(self._target(split, fold), grower, self.material.seed)

    def _prepare(self, sample: Sample, view: FeatureSet, scaling: str) -> ScaledDomain:
        random, labels = np.random.default_rng(self.material.seed), sample.labels
        labelled = np.concatenate([draw(rows, random, TABLE_ROWS) for rows in sample.by_class.values()])
        others = random.permutation(np.setdiff1d(sample.rows, labelled, assume_unique=True))[:UNLABELLED_ROWS]
        codes = np.concatenate([labels.codes[labelled], np.full(len(others), UNLABELLED)])
        features = sample.minutes.features(np.concatenate([labelled, others]), view)
        return ScaledDomain.of(scaling, features, labels.classes, codes)

    def fit(self, candidate: Candidate, split: int, fold: int | None) -> Predictor | HomePredictor:
        params, method = candidate.params, METHODS[candidate.method]
        view = FeatureSet(**{field.name: params[field.name] for field in fields(FeatureSet) if field.name in params})
        numbers = [] if candidate.role == TARGET_ONLY else list(range(len(self.material.sources)))
        numbers = numbers if method.for_homes or not numbers else [params.get("source", 1) - 1]
        conversion, shuffle = params.get("conversion", "linear"), candidate.role == SHUFFLED_SOURCE
        links = [self.link(split, fold, number, conversion, shuffle) for number in numbers]
        if not method.for_homes:
            return self._fit_on_table(candidate, split, fold, view, links)
        model = method.build(self.material.seed, **method.own(params))
        own = self._own(split, fold, model.grower(view))
        return model.fit(self._target(split, fold), own, links, view, self.material.seed)

    def _fit_on_table(
        self, candidate: Candidate, split: int, fold: int | None, view: FeatureSet, links: list[Alignment]
    ) -> Predictor:
        scaling, source_view = candidate.params.get("scaling", DEFAULT_SCALING), view
        if links and candidate.params.get("alignment") == "mapped":
            if view.features != "slices":
                raise ValueError("alignment: mapped needs features: slices")
            source_view, view = (replace(view, sensors=columns) for columns in links[0].columns())
        # A method that compares labels ties them by itself; any other needs them under the target's names.
        sources = [link.source if METHODS[candidate.method].compares_labels else link.translated for link in links]
        target = self._table(self._target(split, fold), view, scaling)
        predictor = fit_estimator(
            candidate, self.material, target, lambda: self._table(sources[0], source_view, scaling).domain
        )
        return replace(predictor, view=view)

    def validation_scores(self, candidate: Candidate, split: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the class scores of the fold's validation minutes, and the classes."""
        predictor, problem = self.fit(candidate, split, fold), self.material.problems[split]
        return predictor.scores(problem.features, problem.folds[fold].validation), predictor.classes
