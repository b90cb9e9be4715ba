"""The forest on the target's own minutes that stands beside the simulated one."""

import numpy as np

from hdatune.models.heads.forest import Forest, join_forests
from hdatune.models.home.episodes import EPISODE_FLOOR, bounds_of, nearness_to_change, with_neighbours
from hdatune.models.home.forests import JITTER_HOURS, LEAST_ROWS, MOST_ROWS, extra_trees
from hdatune.models.home.predictor import Member
from hdatune.models.home.role_features import RoleFeatures
from hdatune.models.home.sample import Sample, draw
from hdatune.models.home.simulated import MOST_TAUGHT, class_weights
from hdatune.tasks.task import chunks

FORESTS, TREES = 3, 24
GUESSED_ROWS, ANSWERED_ROWS, GUESSED_LEAF, GUESSED_POWER, GUESS_COST = 150, 60, 25, 0.15, 0.5
# With n answers, they have this times n / (n + 1) of their class's weight.
ANSWERS_SHARE, LEAST_LIKENESS = 0.7, 0.03


def from_whole_days(target: Sample, features: RoleFeatures, classes: list[str], leaf: int, seed: int) -> Member:
    """Every activity weighs the same."""
    random, forests = np.random.default_rng([seed, 3]), []
    for _ in range(FORESTS):
        drawn = [draw(rows, random, MOST_ROWS, LEAST_ROWS) for rows in target.by_class.values()]
        sizes = np.array([len(rows) for rows in drawn])
        X = features.matrix(target.minutes.slices, np.concatenate(drawn), random.normal(0, JITTER_HOURS, sizes.sum()))
        forests.append(
            extra_trees(X, np.arange(len(sizes)).repeat(sizes), 1 / sizes.repeat(sizes), TREES, leaf, random)
        )
    return Member(join_forests(forests), None, [classes.index(name) for name in target.classes], 1.0, by_role=True)


def from_answers(target: Sample, features: RoleFeatures, taught: Forest, classes: list[str], seed: int) -> Member:
    """Answers alone show few activities, and none of their bounds, so the ``taught`` forest's guesses fill in.

    The leaves are large, so that an answer outweighs the guesses among minutes like its own. That is how it learns
    of a sensor or an activity that the simulation lacks. Every answer weighs the same. It is true of most of its
    minutes, not of all, so those that look most like it are drawn most often.
    """
    random, slices, pool = np.random.default_rng([seed, 3]), target.minutes.slices, target.profiled

    def votes(rows: np.ndarray) -> np.ndarray:
        return np.concatenate([taught.shares(features.matrix(slices, part)) for part in chunks(rows)])

    guess = with_neighbours(np.log(votes(pool) + EPISODE_FLOOR), GUESS_COST, features.look_ahead).argmax(axis=1)
    nearness = nearness_to_change(guess) * (target.labels.codes[pool] < 0)
    draws = []  # a class's column, its rows with their chances, how many to draw, and their whole weight
    for column, name in enumerate(classes):
        answered, guessed = target.by_class.get(name, pool[:0]), nearness * (guess == column)
        weight = class_weights(np.array(name), guessed.sum() + len(answered) ** 0.5 + 1, GUESSED_POWER)
        share = 0.0
        if len(answered):
            answered = answered[-MOST_TAUGHT:]
            firsts, stops = bounds_of(answered - np.arange(len(answered)))
            likeness = votes(answered)[:, column] + LEAST_LIKENESS
            chances = likeness / np.add.reduceat(likeness, firsts).repeat(stops - firsts)
            share = ANSWERS_SHARE * len(firsts) / (len(firsts) + 1) if guessed.any() else 1
            draws.append((column, answered, chances, ANSWERED_ROWS, weight * share))
        if guessed.any():
            draws.append((column, pool, guessed, GUESSED_ROWS, weight * (1 - share)))
    columns, _, _, sizes, weights = zip(*draws, strict=True)
    y, weights, forests = np.repeat(columns, sizes), np.repeat(np.divide(weights, sizes), sizes), []
    for _ in range(FORESTS):
        rows = np.concatenate(
            [random.choice(own, size, p=chances / chances.sum()) for _, own, chances, size, _ in draws]
        )
        forests.append(extra_trees(features.matrix(slices, rows), y, weights, TREES, GUESSED_LEAF, random))
    return Member(join_forests(forests), None, sorted(set(columns)), 1.0, by_role=True)
