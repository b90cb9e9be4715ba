"""The rows of one domain, some of them labelled. `predict` needs this module, so scikit-learn is imported late."""

from collections.abc import Callable, Hashable
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from hdatune.methods.matrices import Matrix as Matrix
from hdatune.methods.matrices import dense as dense
from hdatune.methods.matrices import is_sparse

UNLABELLED = -1
NO_LABEL = "y has no label: it is empty, or every value in it is None, NaN or an empty string. Label some rows."
# With more features than this, a square matrix of them is too dear.
WIDE = 2000

T = TypeVar("T")


def narrow_indices(X: Any) -> Any:
    """scikit-learn's trees and SVMs take 32-bit indices alone."""
    from scipy import sparse

    X = sparse.csr_array(X)
    X.indices, X.indptr = sparse.safely_cast_index_arrays(X, np.int32)
    return X


def narrow_if_sparse(X: Matrix) -> Matrix:
    return narrow_indices(X) if is_sparse(X) else X


def mark_missing(y: Any) -> Any:
    """Put -1 for a label that is None, NaN or empty, as pandas users leave it. Any other ``y`` stays as it is."""
    cells = np.asarray(y, dtype=object)
    is_missing = pd.Series(cells.ravel()).replace("", None).isna().to_numpy()
    # Empty strings and nothing else pass as one class, which a Domain may have. `fit` refuses it.
    if cells.ndim and is_missing.all() and (pd.isna(cells).any() or not cells.size):
        raise ValueError(NO_LABEL)
    if cells.ndim != 1 or is_missing.all() or not is_missing.any():
        return y
    is_text = isinstance(cells[~is_missing][0], str)
    return np.array(np.where(is_missing, "-1" if is_text else UNLABELLED, cells).tolist(), object if is_text else None)


def encode_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes and each row's index into them, which is -1 for an unlabelled row."""
    from sklearn.utils import column_or_1d
    from sklearn.utils.multiclass import check_classification_targets

    labels = column_or_1d(mark_missing(y), warn=True)
    # Among text labels, NumPy and pandas turn -1 into "-1".
    labelled = ~np.isin(labels.astype(str), ("-1", "-1.0")) if labels.dtype.kind in "OU" else labels != UNLABELLED
    known = labels[labelled]
    if len(known):
        check_classification_targets(known)
    codes = np.full(len(labels), UNLABELLED)
    classes, codes[labelled] = np.unique(known, return_inverse=True)
    return classes, codes


def _remembered(memo: dict[Hashable, Any], compute: Callable[..., T], data: Any, arguments: tuple[Hashable, ...]) -> T:
    if (compute, arguments) not in memo:
        memo[compute, arguments] = compute(data, *arguments)
    return memo[compute, arguments]


class Domain:
    """The rows of one data set with their labels, some of which may be missing.

    Wrap the source in a Domain to pass it to an estimator, as in ``fit(X, y, source=Domain(X_source, y_source))``. A
    Domain has no length or shape, so that ``GridSearchCV`` and ``cross_validate`` hand it to ``fit`` whole, and do not
    split it into folds. It remembers the factorisations that fits on it have in common, so using one Domain for many
    fits saves time.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The rows, which must hold finite numbers. They are copied.
    y : array-like of shape (n_samples,)
        The label of each row, where -1, None, NaN or an empty string marks an unlabelled row. If no row has a label,
        use -1 for all.

    Attributes
    ----------
    X : ndarray or sparse array of shape (n_samples, n_features)
        The rows, as 64-bit floats.
    classes : ndarray of shape (n_classes,)
        The distinct labels, sorted.
    codes : ndarray of shape (n_samples,)
        Each row's index into ``classes``, or -1 for an unlabelled row.
    labelled : ndarray
        The indices of the labelled rows.
    columns : list of str or None
        The names of the features, if ``X`` was a data frame whose columns have distinct strings as names.
    label_names : list or None
        In the source that a search gives to your own method, the name that each label's number stands for.
    aligned : Domain or None
        In such a source, if it shares columns with the target: its rows in the target's columns, units and scaling.
    shared_columns : ndarray or None
        The indices of those columns of the target that the source has. The others of ``aligned`` have their mean.

    Examples
    --------
    >>> Domain([[0, 1], [2, 3], [4, 5]], ["sleep", "cook", None])
    Domain(3 rows, 2 labelled, 2 features, 2 classes)
    """

    columns: list[str] | None = None
    label_names: list[Any] | None = None
    aligned: "Domain | None" = None
    shared_columns: np.ndarray | None = None

    def __init__(self, X: Any, y: Any) -> None:
        from sklearn.utils import check_array, check_consistent_length

        features = check_array(X, accept_sparse="csr", dtype=np.float64, copy=True, input_name="X")
        classes, codes = encode_labels(y)
        check_consistent_length(features, codes)
        self._fill(features, classes, codes)
        names = list(getattr(X, "columns", []))
        if names and all(isinstance(name, str) for name in names) and len(set(names)) == len(names):
            self.columns = names

    @classmethod
    def from_codes(cls, X: Matrix, classes: np.ndarray, codes: np.ndarray) -> Self:
        """Make a Domain from arrays that are already checked, without copying them.

        Parameters
        ----------
        X : ndarray or sparse array of shape (n_samples, n_features)
            The rows, as 64-bit floats.
        classes : ndarray of shape (n_classes,)
            The distinct labels, sorted. Those that no row has are dropped.
        codes : ndarray of shape (n_samples,)
            Each row's index into ``classes``, or -1 for an unlabelled row.

        Returns
        -------
        Domain
            A domain that holds ``X`` itself.
        """
        present = np.unique(codes[codes != UNLABELLED])
        domain = cls.__new__(cls)
        domain._fill(X, classes[present], np.where(codes == UNLABELLED, UNLABELLED, present.searchsorted(codes)))
        return domain

    def _fill(self, X: Matrix, classes: np.ndarray, codes: np.ndarray) -> None:
        self.X = narrow_if_sparse(X)
        self.classes = classes
        self.codes = codes
        self.labelled = np.flatnonzero(codes != UNLABELLED)
        self._memo: dict[Hashable, Any] = {}
        self._rows_memo: dict[Hashable, Any] = {}

    @property
    def y(self) -> np.ndarray:
        """Each row's label, or -1 for an unlabelled row."""
        classes = self.classes.astype(int) if self.classes.dtype.kind in "ub" else self.classes
        return np.append(classes if classes.dtype.kind in "if" else classes.astype(object), UNLABELLED)[self.codes]

    def relabelled(self, codes: np.ndarray) -> Self:
        """Return the same rows with other labels.

        Parameters
        ----------
        codes : ndarray of shape (n_samples,)
            Each row's index into ``classes``, or -1 for an unlabelled row.

        Returns
        -------
        Domain
            A new domain, which keeps the results that `shared_by_rows` has computed.
        """
        domain = self.from_codes(self.X, self.classes, codes)
        domain._rows_memo = self._rows_memo
        return domain

    def shared(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """Compute something of this domain once, and keep it for later fits.

        Parameters
        ----------
        compute : callable
            The function to call, as ``compute(domain, *arguments)``.
        *arguments : hashable
            Further arguments of ``compute``. Each combination is computed and kept separately.

        Returns
        -------
        object
            What ``compute`` returned. Later callers get the same object, so do not change it.
        """
        return _remembered(self._memo, compute, self, arguments)

    def shared_by_rows(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """Compute something of the rows once, and keep it for later fits, whatever their labels.

        Parameters
        ----------
        compute : callable
            The function to call, as ``compute(X, *arguments)``.
        *arguments : hashable
            Further arguments of ``compute``. Each combination is computed and kept separately.

        Returns
        -------
        object
            What ``compute`` returned. Later callers get the same object, so do not change it.
        """
        return _remembered(self._rows_memo, compute, self.X, arguments)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_memo": {}, "_rows_memo": {}}

    def __repr__(self) -> str:
        rows, columns = self.X.shape
        return f"Domain({rows} rows, {len(self.labelled)} labelled, {columns} features, {len(self.classes)} classes)"
