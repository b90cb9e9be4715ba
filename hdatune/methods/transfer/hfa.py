"""Heterogeneous feature augmentation (HFA)."""

from typing import Any

import numpy as np
from scipy.linalg import block_diag
from sklearn.svm import SVC

from hdatune.methods.domain import Domain
from hdatune.methods.shared.kernel import KernelClassifier


class HFA(KernelClassifier):
    """One SVM for both domains, on rows that keep their own features and gain a learnt common projection.

    Let K = blockdiag(K_t, K_s) hold the kernels of the labelled rows, R = K^½, and β = α ∘ y for the labels
    y = ±1 of one class against the rest. The projections enter through their Gram matrix H alone:

        min over H ⪰ 0, tr H ≤ λ   of   max over 0 ≤ α ≤ C, yᵀα = 0   of   Σα − ½ βᵀR (H + I) Rβ.

    This is linear in H and concave in α, so the two may be swapped. For a given α the best H is λhhᵀ, with h the
    direction of Rβ, and what remains is Σα − ½ (1 + λ) βᵀKβ: an ordinary SVM with the kernel (1 + λ) K. That SVM is
    solved here, in place of the authors' iteration towards it. A row x scores (1 + λ) β_tᵀk_t(x) + b.

    So the source reaches the target only through the intercept b, and C and λ act only through (1 + λ) C.
    Classes are matched by name. Unlabelled rows are not used, and input is not scaled.

    Parameters
    ----------
    C, lambda_ : float
        C and λ above. The defaults are the authors' for images.
    bandwidth : float
        A domain's kernel is exp(−‖x − x′‖² / w), where w is ``bandwidth`` times the mean of ‖x − x′‖² over its rows.
    max_rows : int
        A domain with more labelled rows is sampled, largest classes first, with a SubsampleWarning.
    random_state
        Seeds that sample.

    Attributes
    ----------
    centres_, gamma_, dual_coef_, intercept_ : the target's support vectors, its 1/w, and (1 + λ) β_t and b by class.

    References
    ----------
    W. Li, L. Duan, D. Xu and I. W. Tsang, "Learning with Augmented Features for Supervised and Semi-supervised
    Heterogeneous Domain Adaptation", 2014.

    Examples
    --------
    >>> source = Domain([[0, 1], [1, 0], [7, 8], [8, 7]], ["low", "low", "high", "high"])
    >>> HFA().fit([[2], [6]], ["low", "high"], source=source).predict([[3], [5]]).tolist()
    ['low', 'high']
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        lambda_: float = 100.0,
        bandwidth: float = 1.0,
        max_rows: int = 2000,
        random_state: Any = 0,
    ) -> None:
        self.C = C
        self.lambda_ = lambda_
        self.bandwidth = bandwidth
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, target: Domain, source: Domain | None) -> None:
        grams = [self._gram(target, "target")] + ([] if source is None else [self._gram(source, "source")])
        kernel = block_diag(*(gram.matrix for gram in grams))
        weights, intercepts = np.zeros((len(kernel), len(target.classes))), np.zeros(len(target.classes))
        for code, name in enumerate(target.classes.tolist()):
            signs = np.concatenate([gram.signs(name) for gram in grams])
            # With the factor 1 + λ moved from the kernel to C, the dual coefficients are (1 + λ) β.
            svm = SVC(C=(1 + self.lambda_) * self.C, kernel="precomputed").fit(kernel, signs)
            weights[svm.support_, code], intercepts[code] = svm.dual_coef_[0], svm.intercept_[0]
        self._store_expansion(grams[0], weights[: len(grams[0].rows)], intercepts)
