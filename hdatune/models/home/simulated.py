"""A forest on simulated residents. It is grown once, and then takes each fold's names and labels in its leaves."""

from dataclasses import dataclass, replace

import numpy as np

from casas import OTHER_ACTIVITY
from hdatune.models.heads.forest import Forest, join_forests
from hdatune.models.home.episodes import bounds_of, nearness_to_change
from hdatune.models.home.forests import extra_trees
from hdatune.models.home.role_features import RoleFeatures
from hdatune.models.home.sample import Sample
from hdatune.tasks.homes.simulation import Simulation
from hdatune.tasks.task import chunks

FORESTS, TREES, ROWS_A_HOUSEHOLD, LEAF = 3, 24, 230, 10
# The last households are kept back, to measure what the sensors can tell.
KEPT_BACK = 0.12
HOUR_NOISE = 0.3
# A simulated activity's rows, and a class's weight, go with these powers of its minutes near a change.
ROWS_POWER, WEIGHT_POWER = 0.4, 0.15
# Other_Activity is many things, so it weighs as much as this many classes.
OTHER_WEIGHT = 2.0
# A leaf's simulated votes count as so many minutes of whole days, or of answers, which are less exact.
LEAF_PRIOR, LEAF_PRIOR_OF_ANSWERS = 1.5, 5
# An episode counts as at most so many minutes.
EPISODE_MINUTES = 5
MOST_TAUGHT, MOST_TIED = 20_000, 10_000
# What a name says of its ties counts as so many labelled episodes.
TIE_PRIOR = 1.5


def class_weights(names: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return sizes**WEIGHT_POWER * np.where(names == OTHER_ACTIVITY, OTHER_WEIGHT, 1)


@dataclass(frozen=True)
class SimulatedForest:
    """It votes for simulated ``activities``, and drew ``counts`` rows from their minutes, which weigh ``sizes``."""

    simulation: Simulation
    features: RoleFeatures
    forest: Forest
    activities: np.ndarray
    sizes: np.ndarray
    counts: np.ndarray

    @classmethod
    def grow(cls, simulation: Simulation, look_ahead: bool, shuffle: bool) -> "SimulatedForest":
        (slices, labels), random = simulation.days, np.random.default_rng([simulation.seed, 2])
        codes = labels.codes[: round((1 - KEPT_BACK) * len(slices))]
        weights, (present, codes) = nearness_to_change(codes), np.unique(codes, return_inverse=True)
        sizes = np.bincount(codes, weights)
        counts = np.ceil(
            ROWS_A_HOUSEHOLD * simulation.households * sizes**ROWS_POWER / (sizes**ROWS_POWER).sum()
        ).astype(int)
        features, forests = RoleFeatures.of(simulation.roles, look_ahead), list[Forest]()
        by_activity = [np.flatnonzero(codes == code) for code in range(len(sizes))]
        for _ in range(1 if shuffle else FORESTS):
            drawn = zip(by_activity, counts, sizes, strict=True)
            rows = np.sort(np.concatenate([random.choice(own, n, p=weights[own] / size) for own, n, size in drawn]))
            X = features.matrix(slices, rows, random.normal(0, HOUR_NOISE, len(rows)))
            y = random.permutation(codes[rows]) if shuffle else codes[rows]
            forests.append(extra_trees(X, y, None, TREES, LEAF, random, is_checked=not forests))
        return cls(simulation, features, join_forests(forests), labels.classes[present], sizes, counts)

    def shares_of_time(self, ties: dict[str, str], classes: list[str]) -> np.ndarray:
        labels = self.simulation.days[1]
        columns = np.array([classes.index(ties.get(key, OTHER_ACTIVITY)) for key in labels.classes])
        return np.bincount(columns[labels.codes], minlength=len(classes)) / len(labels.codes)

    def named(self, ties: dict[str, str], classes: list[str], target: Sample | None = None) -> Forest:
        """Let it vote for the ``classes``. Each then weighs as `class_weights` says, however many rows were drawn."""
        columns = np.array([classes.index(ties.get(key, OTHER_ACTIVITY)) for key in self.activities])
        sizes = np.bincount(columns, self.sizes, len(classes))
        weights = class_weights(np.array(classes), sizes)[columns] * self.sizes / sizes[columns] / self.counts
        votes = self.forest.votes * weights
        forest = replace(self.forest, votes=votes / votes.sum(axis=1, keepdims=True))
        tied = np.eye(len(classes))[columns]
        if target is not None and set(target.classes) - {*ties.values(), OTHER_ACTIVITY}:
            tied = self._tied_by_labels(forest, tied, target, classes)
        return replace(forest, votes=(forest.votes @ tied).astype(np.float32))

    def _tied_by_labels(self, forest: Forest, tied: np.ndarray, target: Sample, classes: list[str]) -> np.ndarray:
        """Return T[a, c], the chance that the user calls the simulated activity a by the name c.

        A name that is ``tied`` to nothing takes over the activities that its episodes look like. With T⁰ for ``tied``
        and p for the ``forest``'s mean vote on an episode called c, that episode was a with a chance
        r ∝ p(a)² T⁰[a, c], or ∝ p(a)² for such a name. Then T ∝ κ T⁰ + Σ r.
        """
        rows, columns = _labelled(target, classes, MOST_TIED)
        shares = forest.shares(self.features.matrix(target.minutes.slices, rows))
        firsts, stops = _episodes(rows, columns)
        votes = np.add.reduceat(shares, firsts) / (stops - firsts)[:, None]
        chances = (votes**2 + 1e-9) * (tied + ~tied.any(axis=0))[:, columns[firsts]].T
        counts = (chances / chances.sum(axis=1, keepdims=True)).T @ np.eye(len(classes))[columns[firsts]]
        return (TIE_PRIOR * tied + counts) / (TIE_PRIOR + counts.sum(axis=1, keepdims=True))

    def taught(self, forest: Forest, target: Sample, classes: list[str]) -> Forest:
        """Add the target's labelled minutes to the leaves in which they fall: (κ v + n) / (κ + Σ n), for votes v.

        The splits stay those of the simulation, so a label spreads to minutes that are alike in what matters.
        """
        if not target.classes:
            return forest
        rows, columns = _labelled(target, classes, MOST_TAUGHT)
        weights, counts = np.minimum(EPISODE_MINUTES / _episode_lengths(rows, columns), 1), np.zeros(forest.votes.size)
        for part in chunks(np.arange(len(rows))):
            for leaves in forest.leaves(self.features.matrix(target.minutes.slices, rows[part])):
                np.add.at(counts, leaves * len(classes) + columns[part], weights[part])
        prior = LEAF_PRIOR if target.has_whole_days else LEAF_PRIOR_OF_ANSWERS
        votes = prior * forest.votes + counts.reshape(forest.votes.shape)
        return replace(forest, votes=(votes / votes.sum(axis=1, keepdims=True)).astype(np.float32))


def _labelled(target: Sample, classes: list[str], most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the latest labelled rows, and the place of each one's label among the ``classes``."""
    rows = np.sort(np.concatenate(list(target.by_class.values())))[-most:]
    places = np.array([classes.index(name) for name in target.classes])
    return rows, places[np.searchsorted(target.classes, target.labels.names(rows))]


def _episodes(rows: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return bounds_of((rows - np.arange(len(rows))) * (codes.max() + 1) + codes)


def _episode_lengths(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return, for each of the ascending rows, the number of rows in its unbroken stretch of one code."""
    firsts, stops = _episodes(rows, codes)
    return (stops - firsts).repeat(stops - firsts)
