"""The forest on the target's own minutes that stands beside the simulated one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from casas import OTHER_ACTIVITY
from hdatune.models.heads.forest import Forest, join_forests
from hdatune.models.home.episodes import EPISODE_FLOOR, bounds_of, nearness_to_change, with_neighbours
from hdatune.models.home.forests import JITTER_HOURS, LEAST_ROWS, MOST_ROWS, extra_trees
from hdatune.models.home.predictor import Member
from hdatune.models.home.role_features import RoleFeatures
from hdatune.models.home.sample import Sample, draw
from hdatune.models.home.simulated import MOST_TAUGHT, WEIGHT_POWER
from hdatune.tasks.task import chunks

FORESTS, TREES = 3, 24
GUESSED_ROWS, ANSWERED_ROWS, GUESSED_LEAF, GUESS_COST = 150, 60, 25, 0.5
# It is less than in the simulated forest, whose guesses favour Other_Activity already.
OTHER_WEIGHT = 1.3
# With n answers, they have this times n / (n + 1) of their class's weight.
ANSWERS_SHARE, LEAST_LIKENESS = 0.7, 0.03
# Fewer answers than this in all are likely to be odd cases, and have less in proportion.
FEW_ANSWERS = 6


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
    of a sensor or an activity that the simulation lacks. A first, small forest corrects the guesses in that way.
    """
    random, slices = np.random.default_rng([seed, 3]), target.minutes.slices
    guessed = [features.matrix(slices, part) for part in chunks(target.profiled)]
    votes = np.concatenate([taught.shares(X) for X in guessed])
    answers = {
        name: _chances_of_answered(rows[-MOST_TAUGHT:], classes.index(name), target, features, taught)
        for name, rows in target.by_class.items()
    }

    def grow(votes: np.ndarray, count: int) -> Member:
        guess = with_neighbours(np.log(votes + EPISODE_FLOOR), GUESS_COST, features.look_ahead).argmax(axis=1)
        draws, forests = list(_draws(target, guess, answers, classes)), []
        sizes = [each.size for each in draws]
        y = np.repeat([each.column for each in draws], sizes)
        weights = np.repeat([each.weight / each.size for each in draws], sizes)
        for _ in range(count):
            rows = [random.choice(each.rows, each.size, p=each.chances / each.chances.sum()) for each in draws]
            X = features.matrix(slices, np.concatenate(rows))
            forests.append(extra_trees(X, y, weights, TREES, GUESSED_LEAF, random))
        return Member(join_forests(forests), None, np.unique(y).tolist(), 1.0, by_role=True)

    first = grow(votes, 1)
    votes[:, first.columns] += np.concatenate([first.forest.shares(X) for X in guessed])
    return grow(votes / 2, FORESTS)


def _chances_of_answered(
    rows: np.ndarray, column: int, target: Sample, features: RoleFeatures, taught: Forest
) -> tuple[np.ndarray, np.ndarray]:
    """Every answer's chances sum to 1. It is true of most of its minutes, so those that look like it are likelier."""
    votes = [taught.shares(features.matrix(target.minutes.slices, part))[:, column] for part in chunks(rows)]
    likeness, (firsts, stops) = np.concatenate(votes) + LEAST_LIKENESS, bounds_of(rows - np.arange(len(rows)))
    return rows, likeness / np.add.reduceat(likeness, firsts).repeat(stops - firsts)


class _Draw(NamedTuple):
    """So many of a class's ``rows`` are drawn, and have that ``weight`` together."""

    column: int
    rows: np.ndarray
    chances: np.ndarray
    size: int
    weight: float


def _draws(
    target: Sample, guess: np.ndarray, answers: dict[str, tuple[np.ndarray, np.ndarray]], classes: list[str]
) -> Iterator[_Draw]:
    nearness = nearness_to_change(guess) * (target.labels.codes[target.profiled] < 0)
    most_share = ANSWERS_SHARE * min(sum(chances.sum() for _, chances in answers.values()) / FEW_ANSWERS, 1)
    for column, name in enumerate(classes):
        guessed, (rows, chances) = nearness * (guess == column), answers.get(name, (guess[:0], nearness[:0]))
        size = guessed.sum() + len(rows) ** 0.5 + 1
        weight = size**WEIGHT_POWER * (OTHER_WEIGHT if name == OTHER_ACTIVITY else 1)
        share = most_share * chances.sum() / (chances.sum() + 1) if guessed.any() else 1
        if len(rows):
            yield _Draw(column, rows, chances, ANSWERED_ROWS, weight * share)
        if guessed.any():
            yield _Draw(column, target.profiled, guessed, GUESSED_ROWS, weight * (1 - share))
