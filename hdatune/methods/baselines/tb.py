"""The target baseline (TB) of the SCP paper."""

from typing import Any, ClassVar

from sklearn.svm import LinearSVC

from hdatune.methods.base import LinearTransferClassifier, linear_by_class
from hdatune.methods.constraints import POSITIVE, Constraint
from hdatune.methods.domain import Domain


class TB(LinearTransferClassifier):
    """A one-vs-all linear SVM on the labelled target rows. It ignores the source and the unlabelled rows.

    For each class, with y_i = 1 on its rows and −1 on the others, minimise

        ½ (‖w‖² + b²) + C Σ_i max(0, 1 − y_i (w·x_i + b))².

    The paper does not say which classifier its baseline is, so the SVM is an interpretation. Input is not scaled.

    Parameters
    ----------
    C : float
        The weight above.
    random_state
        Seeds the order in which the solver visits the rows.

    Attributes
    ----------
    coef_, intercept_ : w and b for each of ``classes_``. Two classes have one SVM, and take −½ and ½ of it.

    References
    ----------
    M. Xiao and Y. Guo, "Semi-supervised Subspace Co-Projection for Multi-class Heterogeneous Domain
    Adaptation", section 5.

    Examples
    --------
    >>> TB().fit([[1], [9], [8]], ["near", "far", -1]).predict([[0], [10]]).tolist()
    ['near', 'far']
    """

    constraints: ClassVar[dict[str, Constraint]] = {"C": POSITIVE}

    def __init__(self, *, C: float = 1.0, random_state: Any = 0) -> None:
        self.C = C
        self.random_state = random_state

    def _fit(self, target: Domain, source: Domain | None) -> None:
        svm = LinearSVC(C=self.C, random_state=self.random_state)
        svm.fit(target.X[target.labelled], target.codes[target.labelled])
        self.coef_, self.intercept_ = linear_by_class(svm)
