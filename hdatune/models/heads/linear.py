"""The saved form of a linear classifier."""

from dataclasses import dataclass

import numpy as np

from hdatune.methods.domain import Matrix


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    intercept: np.ndarray

    def scores(self, X: Matrix) -> np.ndarray:
        return X @ self.weights + self.intercept
