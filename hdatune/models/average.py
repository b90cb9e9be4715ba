"""The mean of several models, which is steadier than the single winner of a noisy validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdatune.methods.matrices import softmax
from hdatune.models.predictor import Model


@dataclass
class Average(Model):
    """A class scores the logarithm of the members' mean probability. The first member is the winner."""

    members: list[Model]
    temperature: float = 1.0

    def __post_init__(self) -> None:
        self.classes = np.unique(np.concatenate([member.classes for member in self.members]))
        self.reads_neighbours = any(member.reads_neighbours for member in self.members)

    @property
    def gives_logits(self) -> bool:
        return all(member.gives_logits for member in self.members)

    def scores(self, rows: Any, which: np.ndarray) -> np.ndarray:
        return self.mix([(member.scores(rows, which), member.classes) for member in self.members])[0]

    def mix(self, votes: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
        """Combine each member's scores, given with the classes that they are for, into one such pair."""
        classes = np.unique(np.concatenate([own_classes for _, own_classes in votes]))
        total = np.full((len(votes[0][0]), len(classes)), np.finfo(np.float32).tiny, dtype=float)
        for member, (scores, own_classes) in zip(self.members, votes, strict=True):
            total[:, classes.searchsorted(own_classes)] += softmax(scores / member.temperature)
        return np.log(total / len(votes)), classes


def members_of(model: Model) -> list[Any]:
    """A model that is no average is its own only member."""
    return model.members if isinstance(model, Average) else [model]
