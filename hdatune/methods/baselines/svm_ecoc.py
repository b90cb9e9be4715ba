"""Linear SVMs with an error-correcting output code (SVM-ECOC)."""

from typing import Any, ClassVar

import numpy as np
from sklearn.svm import LinearSVC

from hdatune.methods.base import ScoringClassifier, draw_seed
from hdatune.methods.constraints import COUNT, POSITIVE, Constraint, one_of, optional
from hdatune.methods.domain import Domain, Matrix
from hdatune.methods.shared.output_codes import CODES, code_matrix, hinge_scores


def column_svms(X: Matrix, codewords: np.ndarray, C: float, seed: int) -> np.ndarray:
    """Train an SVM on each column of the rows' ``codewords``. Return a row (w, b) for each."""
    svms = (LinearSVC(C=C, random_state=seed).fit(X, signs) for signs in codewords.T)
    return np.array([np.append(svm.coef_, svm.intercept_) for svm in svms])


class SVMECOC(ScoringClassifier):
    """Linear support vector machines (SVMs) with an output code, on the labelled target rows. It ignores the source.

    An error-correcting output code (ECOC) turns a problem with many classes into several with two. The code is a matrix
    M of signs with a row for each class, and each of its columns splits the classes into two groups.

    Column k gives a row of class c the sign y = M_ck, and its SVM f_k(x) = w·x + b minimises

        ½ (‖w‖² + b²) + C Σ_i max(0, 1 − y_i f_k(x_i))².

    A row x gets the class with the least hinge loss

        Σ_k max(0, 1 − M_ck f_k(x)).

    The paper of `LSDHTLWIA` gives no settings for this baseline. The linear kernel and the decoding are an
    interpretation: they are those of `SHFRECOC`, so that the two differ by the transfer alone. Input is not scaled.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a training error. A larger value fits the labelled rows more closely, and a smaller one regularises
        more.
    code : {"random", "exhaustive", "ova"}, default="random"
        How the classes are split in two for each SVM. "random" draws the splits, "exhaustive" takes every possible
        split and allows at most 12 classes, and "ova" sets each class against all the others.
    code_length : int, optional
        The number of splits that a random code draws, of which repeats are dropped. The default is ⌈10 log₂ L⌉ for L
        classes. The other codes ignore it.
    random_state : int, RandomState instance or None, default=0
        The seed for a random code and for the SVM solver. The same integer gives the same model each time.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    code_matrix_ : ndarray of shape (n_classes, n_columns)
        The code M, whose entries are +1 and −1.
    column_coef_ : ndarray of shape (n_columns, n_features)
        The weights of each column's linear function f_k.
    column_intercept_ : ndarray of shape (n_columns,)
        The intercept of each column's linear function f_k.

    References
    ----------
    E. Allwein, R. Schapire and Y. Singer, "Reducing Multiclass to Binary", 2000.

    Examples
    --------
    >>> model = SVMECOC().fit([[0, 0], [5, 0], [0, 5], [4, 1]], ["home", "east", "north", -1])
    >>> model.predict([[6, 1], [1, 6]]).tolist()
    ['east', 'north']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "C": POSITIVE,
        "code": one_of(*CODES),
        "code_length": optional(COUNT),
    }

    def __init__(
        self, *, C: float = 1.0, code: str = "random", code_length: int | None = None, random_state: Any = 0
    ) -> None:
        self.C = C
        self.code = code
        self.code_length = code_length
        self.random_state = random_state

    def _fit(self, target: Domain, source: Domain | None) -> None:
        seed = draw_seed(self.random_state)
        self.code_matrix_ = code_matrix(self.code, len(target.classes), self.code_length, seed)
        weights = self._column_weights(target, source, seed)
        self.column_coef_, self.column_intercept_ = weights[:, :-1], weights[:, -1]

    def _column_weights(self, target: Domain, source: Domain | None, seed: int) -> np.ndarray:
        return column_svms(target.X[target.labelled], self.code_matrix_[target.codes[target.labelled]], self.C, seed)

    def _scores(self, X: Matrix) -> np.ndarray:
        return hinge_scores(X @ self.column_coef_.T + self.column_intercept_, self.code_matrix_)
