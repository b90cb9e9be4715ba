"""Label space driven heterogeneous transfer learning with web induced alignment (LSDHTL-WIA)."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.metaestimators import available_if

from hdatune.methods.base import TransferClassifier
from hdatune.methods.baselines.lda import ShrinkageLDA
from hdatune.methods.constraints import COUNT, FLAG, NON_NEGATIVE, POSITIVE, STOPPING, Constraint
from hdatune.methods.domain import UNLABELLED, WIDE, Domain, dense
from hdatune.methods.matrices import Matrix, probabilities_from
from hdatune.methods.shared.coordinates import coordinates
from hdatune.methods.shared.similarity import same_class, similarity_matrix
from hdatune.methods.solvers.lsdhtl import ClassFactors, Pull, compress, minimise, project
from hdatune.methods.temperature import platt_temperature, sample_by_class


@dataclass(frozen=True)
class Reduced:
    """A domain's labelled rows in an orthonormal ``basis`` of their span, or of its leading part."""

    basis: np.ndarray
    rows: np.ndarray
    codes: np.ndarray
    factors: ClassFactors


def reduce(domain: Domain, max_rank: int) -> Reduced:
    """From P = 0 no update leaves the span of the labelled rows, so this is exact up to ``max_rank`` dimensions."""
    X, codes = domain.X[domain.labelled], domain.codes[domain.labelled]
    if X.shape[1] > WIDE and X.shape[0] > max_rank:
        # Some directions must go, and all rows know better than the labelled ones which.
        leading = domain.shared(coordinates, max_rank)
        basis = normalize(leading.lift(np.eye(leading.domain.X.shape[1])), axis=0)
    elif X.shape[1] > WIDE:
        basis = randomized_svd(X, min(max_rank, *X.shape), random_state=0)[2].T
    else:
        basis = np.linalg.svd(np.linalg.qr(dense(X), mode="r"), full_matrices=False)[2][:max_rank].T
    rows = X @ basis
    return Reduced(basis, rows, codes, compress(rows, codes))


class LSDHTLWIA(TransferClassifier):
    """Map each domain into the other's features, drawing rows with similar labels together.

    Label space driven heterogeneous transfer learning with web induced alignment (LSDHTL-WIA) can use a source whose
    labels differ from the target's, such as "nap" and "sleep". It needs to know how similar the labels are, which
    `label_similarity` can measure. Below, S is the source and T the target, each with n rows and d features.

    With labelled rows S and T, and W_ij the similarity of the labels of s_i and t_j, minimise over
    P (d_S × d_T), B_S (n_S × d_T) and B_T (n_T × d_S)

        ‖S − B_S Pᵀ‖² + ‖T − B_T P‖² + β Σ_ij W_ij (‖s_i − B_T,j‖² + ‖B_S,i − t_j‖²) + λ (‖B_S‖² + ‖B_T‖² + ‖P‖²).

    Then train a classifier on T and on B_S, the source in the target's features. Each source class takes the
    target label that is most similar to it, and is left out if none is. Unlabelled rows serve only the SVD of
    wide data, and input is not scaled. Without a source, the classifier is trained on T alone.

    The objective is not convex. The sweeps start from P = 0, and end near a stationary point at best.

    Parameters
    ----------
    beta : float, default=1.0
        The weight β with which rows with similar labels are drawn together, relative to rebuilding each domain's own
        rows.
    lambda_ : float, default=1.0
        The ridge penalty λ on the map and on the mapped rows. A larger value regularises more.
    similarity : DataFrame, array-like or callable, optional
        How alike each source label is to each target label, from 0 to 1. A data frame has a row for each source label
        and a column for each target label, and an array has them in sorted order. A function takes a source label and a
        target label. By default equal labels have the similarity 1 and all others 0.
    sharpness : float, default=1.0
        The power to which similarities are raised. A larger value stops unrelated labels from pulling every row to the
        middle.
    min_similarity : float, default=0.0
        A source class whose best similarity, before sharpening, is below this is left out when the classifier is
        trained.
    beta_per_row : bool, default=False
        Whether to choose β so that a source row's total weight, β Σ_j W_ij, is ``beta`` on average over the classes
        that have any. One value of ``beta`` then suits any number of labelled rows and any sharpness.
    classifier : scikit-learn classifier, optional
        The classifier of which a copy is trained on the target's rows and the mapped source rows. The paper names none.
        The default is linear discriminant analysis with shrinkage.
    max_rank : int, default=256
        The most dimensions that a domain keeps. One of higher rank is first cut to this many by a truncated singular
        value decomposition (SVD), which saves time on wide data.
    max_iter : int, default=30
        The most sweeps of the solver. A sweep updates each unknown matrix once.
    tol : float, default=1e-6
        The solver stops early when a sweep lowers the objective by less than this share of it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    objective_ : float
        The objective at the end of the fit, or None without a source.
    objective_history_ : ndarray
        The objective at P = 0 and after each sweep.
    n_iter_ : int
        The number of sweeps that were made.
    mapping_ : ndarray of shape (n_source_features, n_features) or None
        The map P, or None without a source.
    classifier_ : scikit-learn classifier
        The fitted classifier. Its labels are indices into ``classes_``.
    projection_ : ndarray or None
        The basis in which the classifier sees a target of more than 2,000 features. It is None for a narrower one.

    References
    ----------
    S. Sukhija, "Label Space Driven Heterogeneous Transfer Learning with Web Induced Alignment", equation 1.

    Examples
    --------
    >>> source = Domain([[0, 0, 1], [0, 1, 1], [5, 5, 0], [5, 6, 0]], ["nap", "nap", "run", "run"])
    >>> model = LSDHTLWIA(similarity=[[0.1, 0.9], [0.8, 0.0]])  # nap and run, against jog and sleep
    >>> model.fit([[1], [2], [8], [9]], ["sleep", "sleep", "jog", "jog"], source=source).predict([[0], [10]]).tolist()
    ['sleep', 'jog']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "beta": NON_NEGATIVE,
        "lambda_": POSITIVE,
        "sharpness": POSITIVE,
        "min_similarity": NON_NEGATIVE,
        "beta_per_row": FLAG,
        "max_rank": COUNT,
        **STOPPING,
    }

    def __init__(
        self,
        *,
        beta: float = 1.0,
        lambda_: float = 1.0,
        similarity: Any = None,
        sharpness: float = 1.0,
        min_similarity: float = 0.0,
        beta_per_row: bool = False,
        classifier: Any = None,
        max_rank: int = 256,
        max_iter: int = 30,
        tol: float = 1e-6,
    ) -> None:
        self.beta = beta
        self.lambda_ = lambda_
        self.similarity = similarity
        self.sharpness = sharpness
        self.min_similarity = min_similarity
        self.beta_per_row = beta_per_row
        self.classifier = classifier
        self.max_rank = max_rank
        self.max_iter = max_iter
        self.tol = tol

    def _source_warning(self, source: Domain) -> str | None:
        is_used = similarity_matrix(self.similarity, source.classes, self.classes_).any()
        return None if is_used else "No source label is similar to a target label, so the source has no effect."

    def _fit(self, target: Domain, source: Domain | None) -> None:
        T = target.shared(reduce, self.max_rank)
        wide = target.X.shape[1] > WIDE
        self.projection_ = T.basis if wide else None
        rows, codes = T.rows if wide else dense(target.X[target.labelled]), T.codes
        self._mapping_factors: tuple[np.ndarray, ...] | None = None
        self.objective_history_, self.n_iter_ = np.empty(0), 0
        self.objective_: float | None = None
        if source is not None:
            moved, moved_codes = self._move_source(target, source)
            rows = np.vstack([rows, moved if wide else moved @ T.basis.T])
            codes = np.concatenate([codes, moved_codes])
        self.classifier_ = (ShrinkageLDA() if self.classifier is None else clone(self.classifier)).fit(rows, codes)

    def _calibrate(self, target: Domain) -> None:
        """The moved source rows lie so close together that the default classifier is far too sure of itself."""
        self._calibration = None
        if self.classifier is None:
            rows = sample_by_class(target.labelled, target.codes)
            self._calibration = self.classifier_._scores(self._projected(target.X[rows])), target.codes[rows]

    def _move_source(self, target: Domain, source: Domain) -> tuple[np.ndarray, np.ndarray]:
        """Solve for P; return the rows of B_S that have a target label, in the target's basis, and those labels."""
        S, T = source.shared(reduce, self.max_rank), target.shared(reduce, self.max_rank)
        similarity = similarity_matrix(self.similarity, source.classes, target.classes)
        weighted = self.beta * similarity**self.sharpness
        if self.beta_per_row and weighted.any():
            pull = weighted @ T.factors.counts
            weighted *= self.beta / pull[pull > 0].mean()
        pulls = (
            Pull.towards(T.factors, S.factors.counts, weighted),
            Pull.towards(S.factors, T.factors.counts, weighted.T),
        )
        P, history = minimise(S.factors, T.factors, pulls, self.lambda_, self.max_iter, self.tol)
        self._mapping_factors = (S.basis, P, T.basis)
        self.objective_history_, self.objective_, self.n_iter_ = np.array(history), history[-1], len(history) - 1

        # Among equally similar target labels, a source class keeps its own name.
        same_name = same_class(source, target)
        best = similarity.max(axis=1)
        nearest = ((similarity == best[:, None]) * (1 + same_name)).argmax(axis=1)
        translated = np.where((best > 0) & (best >= self.min_similarity), nearest, UNLABELLED)[S.codes]
        kept = translated != UNLABELLED
        return project(S.rows[kept], np.ones(kept.sum()), S.codes[kept], P, pulls[0], self.lambda_), translated[kept]

    @property
    def mapping_(self) -> np.ndarray | None:
        """The map P between the two domains' features, or None without a source."""
        # Multiplied out on demand: between two vocabularies, P has billions of entries.
        if self._mapping_factors is None:
            return None
        source_basis, P, target_basis = self._mapping_factors
        return source_basis @ P @ target_basis.T

    def _projected(self, X: Matrix) -> np.ndarray:
        return dense(X) if self.projection_ is None else X @ self.projection_

    def predict(self, X: Any) -> np.ndarray:
        """Predict the class of each row with the fitted classifier.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows with the target's features, in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (n_samples,)
            One of ``classes_`` for each row.
        """
        rows = self._projected(self._validate_X(X))
        return self.classes_[self.classifier_.predict(rows)]

    @available_if(lambda self: self.classifier is None or hasattr(self.classifier, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate each class's probability. This method exists only if ``classifier`` has it too.

        Those of the default classifier are softmax(scores / T), where the temperature T has the least log loss on the
        labelled target rows, with softened labels. Any other classifier gives its own.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows with the target's features, in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The probabilities, with a column for each of ``classes_``.
        """
        rows = self._projected(self._validate_X(X))
        if self._calibration is None:
            return self.classifier_.predict_proba(rows)
        return probabilities_from(self.classifier_._scores(rows), platt_temperature(*self._calibration))
