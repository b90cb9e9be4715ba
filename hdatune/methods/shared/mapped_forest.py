"""What SHDA-RF and SHFR-RF share: a forest on the target's rows and on source rows mapped into its features."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from scipy import sparse

from hdatune.methods.baselines.brf import BRF, ForestSettings
from hdatune.methods.constraints import FLAG, SHARE, Constraint
from hdatune.methods.domain import Domain, Matrix, dense
from hdatune.methods.shared.common_classes import Classes, common_classes, rows_of
from hdatune.methods.shared.sparse_map import MappingClassifier, sparse_map


class MappedForest(MappingClassifier, BRF, ABC):
    """A subclass says what the pivots are. `sparse_map` fits P to them, and the forest grows on [X_t; X_s P]."""

    constraints: ClassVar[dict[str, Constraint]] = {**BRF.constraints, "lambda_": SHARE, "match_scale": FLAG}
    lambda_: float
    match_scale: bool

    @abstractmethod
    def _pivots(
        self, target: Domain, source: Domain, classes: Classes, settings: ForestSettings
    ) -> tuple[Matrix, Matrix]:
        """Return W_s and W_t, from the rows of the ``classes`` that both domains have."""

    def _training_rows(
        self, target: Domain, source: Domain | None, settings: ForestSettings
    ) -> tuple[Matrix, np.ndarray]:
        X, codes = super()._training_rows(target, None, settings)
        self.mapping_ = None
        if source is None or len(common := common_classes(target, source)) < 2:
            return X, codes
        self.mapping_ = sparse_map(*self._pivots(target, source, tuple(common), settings), self.lambda_)
        if self.mapping_ is None:
            return X, codes
        source_rows, source_codes = rows_of(source, tuple(target.classes.tolist()))
        # Sparse even from a dense source, since the target may be wide.
        moved = sparse.csr_array(source_rows) @ self.mapping_
        if self.match_scale:
            sizes = _root_mean_squares(moved)
            moved = moved @ sparse.diags_array(_root_mean_squares(X) / np.where(sizes > 0, sizes, 1))
        rows = sparse.vstack([X, moved], format="csr") if sparse.issparse(X) else np.vstack([X, dense(moved)])
        return rows, np.concatenate([codes, source_codes])


def _root_mean_squares(X: Matrix) -> np.ndarray:
    return np.sqrt((X**2).mean(axis=0))
