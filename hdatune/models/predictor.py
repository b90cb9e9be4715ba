"""A fitted model: features in, a label and a confidence out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdatune.methods.matrices import Matrix, softmax
from hdatune.models.heads import Head
from hdatune.models.scaling import Scaler
from hdatune.tasks.homes.minutes import FeatureSet
from hdatune.tasks.task import Rows, chunks


class Model(ABC):
    """A row's label is the best of its ``classes``, and its confidence that class's share of softmax(scores / T).

    T is the ``temperature``. The ``remarks`` of its method and the matches of its ``sources`` are not saved.
    """

    classes: np.ndarray
    temperature: float
    remarks: Sequence[str] = ()
    sources: Sequence[dict[str, Any]] = ()
    # Whether validation sets the temperature, and whether a row's score depends on the rows around it.
    is_calibrated, reads_neighbours = True, False

    @abstractmethod
    def scores(self, rows: Any, which: np.ndarray) -> np.ndarray:
        """Return a score for each class, for the ``rows`` with the numbers ``which``."""

    def own_scores(self, rows: Any, which: np.ndarray) -> np.ndarray:
        """Return the scores before neighbouring rows are joined into episodes."""
        return self.scores(rows, which)

    def predict(self, rows: Rows, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the labels and confidences. Only one part's scores are in memory at a time."""
        parts = (self.scores(rows, part) for part in ([which] if self.reads_neighbours else chunks(which)))
        decided = [(self.classes[each.argmax(axis=1)], top_share(each, self.temperature).round(4)) for each in parts]
        labels, confidence = map(np.concatenate, zip(*decided, strict=True))
        return labels, confidence


@dataclass(frozen=True)
class Predictor(Model):
    """A scaler and a head, to whose scores ``offsets`` are added. On a home, ``feature_set`` makes its features."""

    scaler: Scaler
    head: Head
    offsets: np.ndarray
    classes: np.ndarray
    temperature: float = 1.0
    feature_set: FeatureSet | None = None
    remarks: Sequence[str] = ()

    def scaled_scores(self, X: Matrix) -> np.ndarray:
        return self.head.scores(X) + self.offsets

    def scores(self, rows: Any, which: np.ndarray) -> np.ndarray:
        arguments = () if self.feature_set is None else (self.feature_set,)
        pieces = (self.scaler.transform(rows.features(chunk, *arguments)) for chunk in chunks(which))
        return np.concatenate([self.scaled_scores(piece) for piece in pieces])


def top_share(scores: np.ndarray, temperature: float) -> np.ndarray:
    return softmax(scores / temperature).max(axis=1)
