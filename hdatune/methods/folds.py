"""Cross-validation for partly labelled data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_random_state

from hdatune.methods.constraints import COUNT
from hdatune.methods.domain import UNLABELLED, encode_labels


def deal(codes: np.ndarray, n_splits: int, random: np.random.RandomState | None) -> list[np.ndarray]:
    """Assign the labelled rows to at most ``n_splits`` stratified validation parts, class by class and in turn.

    A class's only row is in no part, so every training part has every class. No part is possible
    when every class has one row.
    """
    by_class = [np.flatnonzero(codes == code) for code in np.unique(codes[codes != UNLABELLED])]
    groups = [rows if random is None else random.permutation(rows) for rows in by_class if len(rows) > 1]
    if not groups:
        return []
    ordered = np.concatenate(groups)
    count = min(n_splits, max(map(len, groups)))
    return [np.sort(ordered[part::count]) for part in range(count)]


class LabelledKFold(BaseCrossValidator):
    """Stratified folds that keep unlabelled rows (-1) in every training part and out of every score.

    There are fewer than ``n_splits`` folds when no class has that many labelled rows. A class with
    one labelled row is always trained on and never scored.
    """

    def __init__(self, n_splits: int = 5, *, shuffle: bool = False, random_state: Any = None) -> None:
        if not COUNT.allows(n_splits) or n_splits < 2:
            raise ValueError(f"n_splits must be a whole number of at least 2, not {n_splits!r}.")
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits if y is None else len(deal(encode_labels(y)[1], self.n_splits, None))

    def _iter_test_indices(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[np.ndarray]:
        if y is None:
            raise ValueError("LabelledKFold needs y, to tell labelled rows from unlabelled ones.")
        random = check_random_state(self.random_state) if self.shuffle else None
        parts = deal(encode_labels(y)[1], self.n_splits, random)
        if not parts:
            raise ValueError("No fold is possible: no class has two labelled rows.")
        return iter(parts)
