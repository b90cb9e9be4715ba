"""Kernel ridge regression on one-hot labels."""

from typing import Any, ClassVar

import numpy as np
from scipy import linalg

from hdatune.methods.constraints import COUNT, POSITIVE, Constraint
from hdatune.methods.domain import Domain
from hdatune.methods.shared.kernel import KernelClassifier


class KernelRidge(KernelClassifier):
    """Least squares with a Gaussian kernel K on the labelled target rows. It ignores the source.

    With Y the one-hot labels and b their mean, a row x scores k(x)ᵀ(K + αI)⁻¹(Y − b) + b.

    Parameters
    ----------
    alpha : float
        The weight above.
    bandwidth, max_rows, random_state
        As in `HFA`.
    """

    constraints: ClassVar[dict[str, Constraint]] = {"alpha": POSITIVE, "bandwidth": POSITIVE, "max_rows": COUNT}

    def __init__(
        self, *, alpha: float = 0.03, bandwidth: float = 2.0, max_rows: int = 2000, random_state: Any = 0
    ) -> None:
        self.alpha = alpha
        self.bandwidth = bandwidth
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, target: Domain, source: Domain | None) -> None:
        gram = self._gram(target, "target")
        labels = np.eye(len(target.classes))[target.codes[gram.rows]]
        shares = labels.mean(axis=0)
        factor = linalg.cho_factor(gram.matrix + self.alpha * np.eye(len(labels)), check_finite=False)
        self._store_expansion(gram, linalg.cho_solve(factor, labels - shares), shares)
