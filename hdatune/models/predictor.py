"""A fitted model: features in, a label and a confidence out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdatune.methods.matrices import Matrix, probabilities_from, softmax
from hdatune.methods.overlap.blend import Blend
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

    @property
    def gives_logits(self) -> bool:
        """Whether its method means the scores as logarithms of probabilities, which a temperature of 1 then suits."""
        return False

    @abstractmethod
    def scores(self, rows: Any, which: np.ndarray) -> np.ndarray:
        """Return a score for each class, for the ``rows`` with the numbers ``which``."""

    def own_scores(self, rows: Any, which: np.ndarray) -> np.ndarray:
        """Return the scores before neighbouring rows are joined into episodes."""
        return self.scores(rows, which)

    def predict(self, rows: Rows, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the labels and confidences. Only one part's scores are in memory at a time."""
        labels, confidence = map(np.concatenate, zip(*map(self._decide, self._parts(rows, which)), strict=True))
        return labels, confidence

    def predict_with_probabilities(self, rows: Rows, which: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return what `predict` does, and each class's probability. They are not rounded, as that would make ties."""
        probabilities, decided, done = np.empty((len(which), len(self.classes))), [], 0
        for scores in self._parts(rows, which):
            probabilities[done : done + len(scores)] = probabilities_from(scores, self.temperature)
            decided.append(self._decide(scores))
            done += len(scores)
        labels, confidence = map(np.concatenate, zip(*decided, strict=True))
        return labels, confidence, probabilities

    def _parts(self, rows: Rows, which: np.ndarray) -> Iterator[np.ndarray]:
        return (self.scores(rows, part) for part in ([which] if self.reads_neighbours else chunks(which)))

    def _decide(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.classes[scores.argmax(axis=1)], top_share(scores, self.temperature).round(4)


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

    @property
    def gives_logits(self) -> bool:
        return isinstance(self.head, Blend)

    def scaled_scores(self, X: Matrix) -> np.ndarray:
        return self.head.scores(X) + self.offsets

    def scores(self, rows: Any, which: np.ndarray) -> np.ndarray:
        arguments = () if self.feature_set is None else (self.feature_set,)
        pieces = (self.scaler.transform(rows.features(chunk, *arguments)) for chunk in chunks(which))
        return np.concatenate([self.scaled_scores(piece) for piece in pieces])


def top_share(scores: np.ndarray, temperature: float) -> np.ndarray:
    return softmax(scores / temperature).max(axis=1)
