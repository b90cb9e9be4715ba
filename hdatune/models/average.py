"""The mean of several models, which is steadier than the single winner of a noisy validation."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from hdatune.models.candidate import Trial, ranked, standard_error
from hdatune.models.home.predictor import HomePredictor
from hdatune.models.predictor import Predictor, decide_by_parts
from hdatune.tasks.task import chunks

DEFAULT_MEMBERS, MOST_MEMBERS = 4, 16
# In standard errors of the winner's folds.
FURTHEST_BEHIND = 2.0


@dataclass(frozen=True)
class Average:
    """A class scores the logarithm of the members' mean probability. The first member is the winner."""

    members: list[Predictor | HomePredictor]
    temperature: float = 1.0

    @property
    def classes(self) -> np.ndarray:
        return np.unique(np.concatenate([member.classes for member in self.members]))

    def scores(self, rows: Any, which: np.ndarray) -> np.ndarray:
        return self.mix([(member.scores(rows, which), member.classes) for member in self.members])[0]

    def mix(self, votes: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
        """Combine each member's scores, given with the classes that they are for, into one such pair."""
        classes = np.unique(np.concatenate([own_classes for _, own_classes in votes]))
        total = np.full((len(votes[0][0]), len(classes)), np.finfo(np.float32).tiny, dtype=float)
        for member, (scores, own_classes) in zip(self.members, votes, strict=True):
            total[:, classes.searchsorted(own_classes)] += softmax(scores / member.temperature, axis=1)
        return np.log(total / len(votes)), classes

    def predict(self, rows: Any, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # A home model smooths over neighbouring minutes, so it needs them all at once.
        is_whole = any(isinstance(member, HomePredictor) for member in self.members)
        return decide_by_parts(self, rows, [which] if is_whole else chunks(which))


def companions(winner: Trial, records: list[Trial], eligible: Collection[str], most: int) -> list[Trial]:
    """Return those to average with the winner: of all that validation cannot tell from it, each method's best first."""
    bar = (winner.score or 0) - FURTHEST_BEHIND * standard_error(winner.fold_scores)
    near = [each for each in ranked(records) if each.method in eligible and (each.score or 0) >= bar]
    near = [winner, *(each for each in near if each.id != winner.id)]
    places = [sum(other.method == each.method for other in near[:index]) for index, each in enumerate(near)]
    return [near[index] for index in np.argsort(places, kind="stable")[1:most]]
