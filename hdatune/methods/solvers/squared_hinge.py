"""A kernel SVM with squared slacks and no free intercept, by Newton's method and conjugate gradients."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

MAX_NEWTON_STEPS = 50
STEP_LENGTHS = 0.5 ** np.arange(20)
# Of the margins, as a root mean square.
TOLERANCE = 1e-3


@dataclass(frozen=True)
class SquaredHinge:
    """Maximise Σa − ½ aᵀ(G + D) a over a ≥ 0, with G = B + UUᵀ and D = diag(``ridge``).

    ``times`` multiplies by B, whose diagonal entries all equal ``diagonal``, and U is ``low_rank``. The primal form,
    ½ aᵀGa + ½ Σ max(0, 1 − Ga)² / D, has the same solution and value and no constraint. Its Newton step solves
    (G + D) a = 1 on the rows whose margin Ga is below 1, and sets the others to 0.
    """

    times: Callable[[np.ndarray], np.ndarray]
    diagonal: float
    low_rank: np.ndarray
    ridge: np.ndarray

    def solve(self, start: np.ndarray) -> tuple[np.ndarray, float]:
        """Return a and the maximum. The positive entries of ``start`` are the first guess at the support."""
        a = self._newton_point(start, start > 0)
        margins = self._margins(a)
        value = self._primal(a, margins)
        for _ in range(MAX_NEWTON_STEPS):
            if np.mean((self.ridge * a - (1 - margins).clip(0)) ** 2) <= TOLERANCE**2:
                break
            step = self._newton_point(a, margins < 1) - a
            change = self._margins(step)
            for length in STEP_LENGTHS:
                if (lower := self._primal(a + length * step, margins + length * change)) < value:
                    break
            else:
                break
            a, margins, value = a + length * step, margins + length * change, lower
        return a, value

    def _margins(self, a: np.ndarray) -> np.ndarray:
        return self.times(a) + self.low_rank @ (a @ self.low_rank)

    def _primal(self, a: np.ndarray, margins: np.ndarray) -> float:
        return float(a @ margins + ((1 - margins).clip(0) ** 2 / self.ridge).sum()) / 2

    def _newton_point(self, start: np.ndarray, support: np.ndarray) -> np.ndarray:
        """The preconditioner keeps only the diagonal of B, and is inverted by Woodbury's identity."""
        inverse = support / (self.diagonal + self.ridge)
        scaled = self.low_rank * inverse[:, None]
        core = np.linalg.inv(np.eye(scaled.shape[1]) + self.low_rank.T @ scaled)
        shape = (len(start), len(start))
        system = LinearOperator(shape, lambda a: support * (self._margins(a) + self.ridge * a), dtype=float)
        preconditioner = LinearOperator(shape, lambda r: inverse * r - scaled @ (core @ (r @ scaled)), dtype=float)
        return cg(system, support * 1.0, start * support, rtol=TOLERANCE / 2, maxiter=len(start), M=preconditioner)[0]
