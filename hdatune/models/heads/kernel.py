"""A fitted kernel expansion as plain arrays."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from hdatune.methods.matrices import Matrix, compressed, expand, is_sparse

if TYPE_CHECKING:
    from hdatune.methods.shared.kernel import KernelClassifier


@dataclass(frozen=True)
class KernelExpansion:
    """A row x scores Σⱼ exp(−``gamma`` ‖x − centreⱼ‖²) ``weights``ⱼ + ``intercept``.

    If the centres are sparse, ``centres`` has their stored values, and ``positions`` the row and column of each.
    """

    centres: np.ndarray
    gamma: np.ndarray
    weights: np.ndarray
    intercept: np.ndarray
    positions: np.ndarray | None = None

    @classmethod
    def of(cls, estimator: "KernelClassifier") -> Self:
        common = (np.array(estimator.gamma_), estimator.dual_coef_, estimator.intercept_)
        if not is_sparse(estimator.centres_):
            return cls(estimator.centres_, *common)
        stored = compressed(estimator.centres_).tocoo()
        return cls(stored.data, *common, np.array(stored.coords))

    def scores(self, X: Matrix) -> np.ndarray:
        centres = self.centres
        if self.positions is not None:
            # Unlike compressed indices, coordinates are checked against the shape, so a damaged file cannot crash it.
            centres = compressed((centres, tuple(self.positions)), shape=(len(self.weights), X.shape[1]))
        return expand(X, centres, float(self.gamma), self.weights) + self.intercept
