"""Kernel ridge regression on one-hot labels."""

from typing import Any, ClassVar

import numpy as np
from scipy import linalg

from hdatune.methods.constraints import COUNT, POSITIVE, Constraint
from hdatune.methods.domain import Domain
from hdatune.methods.shared.kernel import KernelClassifier


class KernelRidge(KernelClassifier):
    """Least squares with a Gaussian kernel K on the labelled target rows. It ignores the source.

    This is a quick baseline whose boundaries between classes can be curved. The class with the largest score is
    predicted.

    With Y the one-hot labels, b their mean, and k(x) the kernel between a row x and the labelled rows, x scores

        k(x)ᵀ(K + αI)⁻¹(Y − b) + b.

    Parameters
    ----------
    alpha : float, default=0.03
        The ridge penalty α. A larger value gives a smoother model that fits the labelled rows less closely.
    bandwidth : float, default=2.0
        The width of the Gaussian kernel. A domain's kernel is exp(−‖x − x′‖² / w), where w is ``bandwidth`` times the
        mean squared distance between its rows. A larger value gives smoother boundaries between the classes.
    max_rows : int, default=2000
        The most labelled rows that are used. If there are more, a sample is drawn that cuts the largest classes first,
        and a `SubsampleWarning` is given.
    random_state : int, RandomState instance or None, default=0
        The seed for the sample of rows. The same integer gives the same model each time.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    centres_ : ndarray or sparse matrix
        The target rows with which a new row is compared.
    gamma_ : float
        The factor 1/w in the target's kernel.
    dual_coef_ : ndarray of shape (n_centres, n_classes)
        The weight of each centre's kernel value in each class's score.
    intercept_ : ndarray of shape (n_classes,)
        The constant that is added to each class's score.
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
