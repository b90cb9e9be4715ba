"""Scaling of features, fitted on training rows alone."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import MaxAbsScaler, StandardScaler, normalize

from hdatune.methods.domain import Matrix, dense

SCALINGS = ("standard", "scale", "maxabs", "unit", "norm", "none")
DEFAULT_SCALING = "standard"


@dataclass(frozen=True)
class Scaler:
    """x → (x − offset) / divisor, then stretched to ``row_length`` unless that is 0.

    A missing value is first given its column's mean, which is in ``fill``. Sparse data has neither.
    """

    offset: np.ndarray
    divisor: np.ndarray
    row_length: float
    fill: np.ndarray | None = None

    @classmethod
    def fit(cls, kind: str, X: Matrix) -> "Scaler":
        width = X.shape[1]
        offset, divisor = np.zeros(width), np.ones(width)
        fill = None if sparse.issparse(X) else np.nansum(X, axis=0) / (~np.isnan(X)).sum(axis=0).clip(1)
        X = _filled(X, fill)
        if kind in ("standard", "scale"):
            moments = StandardScaler(with_mean=False).fit(X)
            divisor = moments.scale_
            # Centring would make a sparse matrix dense.
            if kind == "standard" and not sparse.issparse(X):
                offset = moments.mean_
        elif kind == "maxabs":
            divisor = MaxAbsScaler().fit(X).scale_
        # Standardised rows have a length near √d, so the same penalties suit these.
        return cls(offset, divisor, {"unit": width**0.5, "norm": 1.0}.get(kind, 0.0), fill)

    def transform(self, X: Matrix) -> Matrix:
        if sparse.issparse(X) and not self.offset.any():
            scaled = sparse.csr_array(X, copy=True)
            scaled.data /= self.divisor[scaled.indices]
        else:
            scaled = (_filled(dense(X), self.fill) - self.offset) / self.divisor
        return normalize(scaled) * self.row_length if self.row_length else scaled


def _filled(X: Matrix, fill: np.ndarray | None) -> Matrix:
    if sparse.issparse(X) or not (is_missing := np.isnan(X)).any():
        return X
    return np.where(is_missing, 0 if fill is None else fill, X)
