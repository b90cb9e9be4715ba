"""Scaling of features, fitted on training rows alone."""

from dataclasses import dataclass

import numpy as np

from hdatune.methods.matrices import Matrix, compressed, dense, is_sparse, unit_rows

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
        from sklearn.preprocessing import MaxAbsScaler, StandardScaler  # late, as a saved model only transforms

        width = X.shape[1]
        offset, divisor = np.zeros(width), np.ones(width)
        fill = None if is_sparse(X) else np.nansum(X, axis=0) / (~np.isnan(X)).sum(axis=0).clip(1)
        X = _filled(X, fill)
        if kind in ("standard", "scale"):
            moments = StandardScaler(with_mean=False).fit(X)
            divisor = moments.scale_
            # Centring would make a sparse matrix dense.
            if kind == "standard" and not is_sparse(X):
                offset = moments.mean_
        elif kind == "maxabs":
            divisor = MaxAbsScaler().fit(X).scale_
        # Standardised rows have a length near √d, so the same penalties suit these.
        return cls(offset, divisor, {"unit": width**0.5, "norm": 1.0}.get(kind, 0.0), fill)

    def transform(self, X: Matrix) -> Matrix:
        if is_sparse(X) and not self.offset.any():
            scaled = compressed(X, copy=True)
            scaled.data /= self.divisor[scaled.indices]
        else:
            scaled = (_filled(dense(X), self.fill) - self.offset) / self.divisor
        return unit_rows(scaled) * self.row_length if self.row_length else scaled


def _filled(X: Matrix, fill: np.ndarray | None) -> Matrix:
    if is_sparse(X) or not (is_missing := np.isnan(X)).any():
        return X
    return np.where(is_missing, 0 if fill is None else fill, X)
