"""Fitting the home model."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from hdatune.methods.constraints import COUNT, NON_NEGATIVE, SHARE, Constraint
from hdatune.models.heads.forest import join_forests
from hdatune.models.home.alignment import Alignment, weigh
from hdatune.models.home.forests import ForestSettings, TrainingSet
from hdatune.models.home.overlooked import with_overlooked_raised
from hdatune.models.home.predictor import HomePredictor, Member
from hdatune.models.home.profiles import by_hour
from hdatune.models.home.sample import Sample
from hdatune.models.home.with_simulation import Simulated
from hdatune.tasks.homes.minutes import FeatureSet

FORESTS = 6
# The matches are uncertain, so each joint forest gets its own, from strengths with this much noise.
MATCH_NOISE = 0.05
# A source that fits less well than this is trusted in proportion.
FULL_TRUST_FIT = 0.1
SOURCE_SHARE_OF_HOURS = 0.6
# Whole episodes widen the lead of each minute's activity, so they need the higher one.
TEMPERATURE, EPISODE_TEMPERATURE = 0.55, 0.8
# These scale the vote of the target's own forest. The simulated one has the labels in its leaves too, so a forest on
# whole days needs less. One on answers has learnt from the simulated forest's guesses, so it can have more.
OWN_SHARE_OF_DAYS, OWN_SHARE_OF_ANSWERS = 0.8, 1.1


def own_member(target: Sample, settings: ForestSettings, seed: int) -> Member | None:
    """Several small forests, each on its own draw of the minutes, see more of the long activities than one."""
    if not target.classes:
        return None
    random = np.random.default_rng([seed, 0])
    forests = [settings.grow([TrainingSet(target.minutes, target.by_class)], random) for _ in range(FORESTS)]
    return Member(join_forests(forests), None, list(range(len(target.classes))), 1.0)


@dataclass(frozen=True)
class HomeModel:
    """The parameters are those of the methods `home` and `home-alone`; `HomePredictor` says how votes are mixed."""

    trees: int = 150
    min_samples_leaf: int = 2
    smoothing: float = 0.0
    hour_weight: float = 0.2
    source_share: float = 0.5
    target_weight: float = 0.3
    switch_cost: float = 0.0

    alone_constraints: ClassVar[dict[str, Constraint]] = {
        "trees": COUNT,
        "min_samples_leaf": COUNT,
        "smoothing": NON_NEGATIVE,
        "hour_weight": NON_NEGATIVE,
        "switch_cost": NON_NEGATIVE,
    }
    constraints: ClassVar[dict[str, Constraint]] = {
        **alone_constraints,
        "source_share": SHARE,
        "target_weight": Constraint("a number between 0 and 1", lambda value: SHARE.allows(value) and value < 1),
    }

    @property
    def temperature(self) -> float:
        return EPISODE_TEMPERATURE if self.switch_cost else TEMPERATURE

    def forest_settings(self, feature_set: FeatureSet, is_checked: bool) -> ForestSettings:
        return ForestSettings(feature_set, -(-self.trees // FORESTS), self.min_samples_leaf, is_checked)

    def fit(
        self, target: Sample, own: Member | None, alignments: list[Alignment], settings: ForestSettings, seed: int
    ) -> HomePredictor:
        used = used_sources(alignments)
        if own is None and not used:
            raise ValueError("the target has no labels, and no sensor of a source matches one of its own")
        trust = 1.0 if own is None else min(1, max((alignment.fit for alignment in used), default=0) / FULL_TRUST_FIT)
        classes = [*target.classes, *borrowed(target, used)]
        random = np.random.default_rng([seed, 1])
        joint = [self._joint_member(alignment, settings, classes, trust / len(used), random) for alignment in used]
        bias = self.hour_weight * _log_hours(target, used, classes, trust)
        names, mixing = np.array(classes, dtype=object), (self.source_share, bias, self.smoothing, self.temperature)
        described = _describe(alignments, used, trust)
        return HomePredictor(settings.feature_set, names, own, joint, *mixing, described, self.switch_cost)

    def fit_with(
        self, simulated: Simulated, target: Sample, alignments: list[Alignment], settings: ForestSettings, seed: int
    ) -> HomePredictor:
        """The simulated residents know the hours of each activity, so ``hour_weight`` counts for real sources alone."""
        used, random, classes = used_sources(alignments), np.random.default_rng([seed, 1]), simulated.classes
        share = simulated.share(max(alignment.fit for alignment in used)) if used else 1.0
        real = [self._joint_member(alignment, settings, classes, (1 - share) / len(used), random) for alignment in used]
        bias, known = np.zeros((24, len(classes))), [*target.classes, *borrowed(target, used)]
        if used:
            hours = _log_hours(target, used, known, 1)
            bias[:, : len(known)] = (1 - share) * self.hour_weight * (hours - np.log(1 / 24 + 0.01))
        described = [*_describe(alignments, used, 1 - share), simulated.describe(share)]
        own_share = OWN_SHARE_OF_DAYS if target.has_whole_days else OWN_SHARE_OF_ANSWERS
        predictor = HomePredictor(
            settings.feature_set,
            np.array(classes, dtype=object),
            simulated.own,
            simulated.beside(real, share),
            source_share=max(1 - (1 - self.source_share) * own_share, 0),
            bias=bias,
            smoothing=self.smoothing,
            temperature=self.temperature,
            sources=described,
            switch_cost=self.switch_cost,
            role_features=simulated.grown.features,
            findings=simulated.findings,
        )
        return with_overlooked_raised(predictor, target, simulated.usual)

    def _joint_member(
        self,
        alignment: Alignment,
        settings: ForestSettings,
        classes: list[str],
        weight: float,
        random: np.random.Generator,
    ) -> Member:
        theirs, ours = alignment.columns(random.normal(0, MATCH_NOISE, alignment.sensors.strength.shape))
        homes = [TrainingSet(alignment.source.minutes, alignment.by_class, theirs, 1 - self.target_weight)]
        if alignment.target.classes:
            homes.append(TrainingSet(alignment.target.minutes, alignment.target.by_class, ours, self.target_weight))
        columns = [classes.index(name) for name in sorted({*alignment.by_class, *alignment.target.classes})]
        return Member(join_forests([settings.grow(homes, random)]), ours, columns, weight)


def used_sources(alignments: list[Alignment]) -> list[Alignment]:
    """Return the source of each joint forest."""
    counts = _forests_for(weigh(alignments))
    return [alignment for alignment, count in zip(alignments, counts, strict=True) for _ in range(count)]


def borrowed(target: Sample, used: list[Alignment]) -> list[str]:
    return sorted({name for each in used for name in each.by_class} - set(target.classes))


def _describe(alignments: list[Alignment], used: list[Alignment], total: float) -> list[dict[str, Any]]:
    shares = [sum(each is alignment for each in used) / max(len(used), 1) for alignment in alignments]
    return [
        {**each.describe(), "weight": round(total * share, 3)} for each, share in zip(alignments, shares, strict=True)
    ]


def _forests_for(weights: np.ndarray) -> list[int]:
    """Share the joint forests out in proportion, by Sainte-Laguë's method."""
    counts = np.zeros(len(weights), dtype=int)
    for _ in range(FORESTS if weights.any() else 0):
        counts[(weights / (2 * counts + 1)).argmax()] += 1
    return counts.tolist()


def _log_hours(target: Sample, alignments: list[Alignment], classes: list[str], trust: float) -> np.ndarray:
    """Return log(P(hour | activity) + 0.01) as (24, classes), with the mean of the homes that show the activity."""
    homes = [(target.minutes, target.by_class, 1 - SOURCE_SHARE_OF_HOURS)]
    homes += [(a.source.minutes, a.by_class, trust * SOURCE_SHARE_OF_HOURS / len(alignments)) for a in alignments]
    mixture = np.zeros((len(classes), 24))
    for minutes, by_class, weight in homes:
        counts = by_hour([minutes.slices.hours[rows] for rows in by_class.values()])
        mixture[[classes.index(name) for name in by_class]] += weight * counts / counts.sum(axis=1, keepdims=True)
    return np.log(mixture / mixture.sum(axis=1, keepdims=True) + 0.01).T
