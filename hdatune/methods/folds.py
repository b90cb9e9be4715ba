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
    """Stratified cross-validation for data in which some rows have no label.

    Pass it as ``cv`` to ``GridSearchCV`` or ``cross_validate``. Unlabelled rows (-1 or a missing value in ``y``) are in
    every training part and in no validation part, so a method can learn from them and is never scored on them. A class
    with one labelled row is also always trained on and never scored.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds, at least 2. There are fewer when no class has that many labelled rows.
    shuffle : bool, default=False
        Whether to shuffle the rows of each class before they are assigned to the folds in turn.
    random_state : int, RandomState instance or None, default=None
        The seed for the shuffling. The same integer gives the same folds each time. It has no effect without
        ``shuffle``.

    Examples
    --------
    >>> X, y = [[0], [1], [8], [9], [5]], ["a", "a", "b", "b", -1]
    >>> [(train.tolist(), test.tolist()) for train, test in LabelledKFold(2).split(X, y)]
    [([1, 3, 4], [0, 2]), ([0, 2, 4], [1, 3])]
    """

    def __init__(self, n_splits: int = 5, *, shuffle: bool = False, random_state: Any = None) -> None:
        if not COUNT.allows(n_splits) or n_splits < 2:
            raise ValueError(f"n_splits must be a whole number of at least 2, not {n_splits!r}.")
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds that `split` gives for these labels.

        Parameters
        ----------
        X : object, optional
            It is ignored, and is there because scikit-learn passes it.
        y : array-like of shape (n_samples,), optional
            The label of each row. Without it, the answer is ``n_splits``.
        groups : object, optional
            It is ignored, and is there because scikit-learn passes it.

        Returns
        -------
        int
            The number of folds, which is at most ``n_splits``, and 0 if no class has two labelled rows.
        """
        return self.n_splits if y is None else len(deal(encode_labels(y)[1], self.n_splits, None))

    def _iter_test_indices(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[np.ndarray]:
        if y is None:
            raise ValueError("LabelledKFold needs y, to tell labelled rows from unlabelled ones.")
        random = check_random_state(self.random_state) if self.shuffle else None
        parts = deal(encode_labels(y)[1], self.n_splits, random)
        if not parts:
            raise ValueError("No fold is possible: no class has two labelled rows.")
        return iter(parts)
