"""Heterogeneous feature augmentation (HFA)."""

from typing import Any

import numpy as np
from scipy.linalg import block_diag
from sklearn.svm import SVC

from hdatune.methods.domain import Domain
from hdatune.methods.shared.kernel import KernelClassifier


class HFA(KernelClassifier):
    """One SVM for both domains, on rows that keep their own features and gain a learnt common projection.

    Heterogeneous feature augmentation (HFA) trains a support vector machine (SVM) with a Gaussian kernel for each
    class. The subscripts s and t stand for the source and the target.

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
    C : float, default=1.0
        The cost of a training error. A larger value fits the labelled rows more closely, and a smaller one regularises
        more. The defaults of ``C`` and ``lambda_`` are the authors' for images.
    lambda_ : float, default=100.0
        The limit λ on the size of the common projection. Raising it has the same effect as raising ``C``.
    bandwidth : float, default=1.0
        The width of the Gaussian kernel. A domain's kernel is exp(−‖x − x′‖² / w), where w is ``bandwidth`` times the
        mean squared distance between its rows. A larger value gives smoother boundaries between the classes.
    max_rows : int, default=2000
        The most labelled rows that are used of each domain. If there are more, a sample is drawn that cuts the largest
        classes first, and a `SubsampleWarning` is given.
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
        The weights (1 + λ) β_t of the centres, which are the target's support vectors, for each class.
    intercept_ : ndarray of shape (n_classes,)
        The constant that is added to each class's score.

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
