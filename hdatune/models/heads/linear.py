"""The saved forms of linear classifiers: one for each class, or one for each column of an output code."""

from dataclasses import dataclass

import numpy as np

from hdatune.methods.matrices import Matrix
from hdatune.methods.shared.output_codes import hinge_scores


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    intercept: np.ndarray

    def scores(self, X: Matrix) -> np.ndarray:
        return X @ self.weights + self.intercept


@dataclass(frozen=True)
class HingeCode:
    """``weights`` and ``code`` have a column for each binary task, and ``code`` a row for each class."""

    weights: np.ndarray
    intercept: np.ndarray
    code: np.ndarray

    def scores(self, X: Matrix) -> np.ndarray:
        return hinge_scores(X @ self.weights + self.intercept, self.code)
