"""The target baseline (TB) of the SCP paper."""

from typing import Any, ClassVar

from sklearn.svm import LinearSVC

from hdatune.methods.base import LinearTransferClassifier, linear_by_class
from hdatune.methods.constraints import POSITIVE, Constraint
from hdatune.methods.domain import Domain


class TB(LinearTransferClassifier):
    """A one-vs-all linear SVM on the labelled target rows. It ignores the source and the unlabelled rows.

    TB stands for target baseline. It trains one support vector machine (SVM) for each class, and shows what the
    target's own labels achieve without any transfer.

    For each class, with y_i = 1 on its rows and −1 on the others, minimise

        ½ (‖w‖² + b²) + C Σ_i max(0, 1 − y_i (w·x_i + b))².

    The paper of `SCP` does not say which classifier its baseline is, so the SVM is an interpretation.
    Input is not scaled.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a training error. A larger value fits the labelled rows more closely, and a smaller one regularises
        more.
    random_state : int, RandomState instance or None, default=0
        The seed for the order in which the solver visits the rows. The same integer gives the same model each time.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    coef_ : ndarray of shape (n_classes, n_features)
        The weights w of each class. Two classes have one SVM between them, and take −½ and ½ of it.
    intercept_ : ndarray of shape (n_classes,)
        The constant that is added to each class's score.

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
