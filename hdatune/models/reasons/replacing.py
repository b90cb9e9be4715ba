"""The effects of columns on a model whose inside is not known, found by giving it other values."""

from collections.abc import Callable

import numpy as np

from hdatune.models.reasons.heads import Tracer
from hdatune.tasks.tables.named_columns import NamedColumns

DONORS = 4
# So many columns are each tried. Among more, a row's strongest are searched for.
MOST_TRIED = 32
FOLLOWED_BLOCKS = 6


def by_replacing(
    scores: Callable[[np.ndarray], np.ndarray], columns: NamedColumns, typical: Callable[[int], np.ndarray]
) -> Tracer:
    """A column's effect is the mean fall in scores · direction when it is taken from each of a few ``typical`` rows.

    In a wide table, blocks of columns are replaced. Each row's strongest blocks are halved until they are columns,
    so the work grows with the logarithm of the width. The columns that are not reached get no effect.
    """
    donors, owners = typical(DONORS), np.repeat(np.arange(len(columns)), np.diff(columns.edges))

    def trace(X: np.ndarray, directions: np.ndarray) -> np.ndarray:
        own = scores(X)

        def fall(starts: np.ndarray, size: int) -> np.ndarray:
            is_replaced = (starts[:, None] <= owners) & (owners < starts[:, None] + size)
            others = np.mean([scores(np.where(is_replaced, donor, X)) for donor in donors], axis=0)
            return ((own - others) * directions).sum(axis=1)

        size = 2 ** max(int(np.ceil(np.log2(len(columns) / MOST_TRIED))), 0)
        starts = np.tile(np.arange(0, len(columns), size), (len(X), 1))
        while True:
            falls = np.column_stack([fall(each, size) for each in starts.T])
            if size == 1:
                break
            strongest = np.argsort(-np.abs(falls), axis=1, kind="stable")[:, :FOLLOWED_BLOCKS]
            starts, size = np.take_along_axis(starts, strongest, axis=1), size // 2
            starts = np.hstack([starts, starts + size])
        effects = np.zeros((len(X), len(columns) + 1))
        np.put_along_axis(effects, starts.clip(max=len(columns)), falls, axis=1)
        return effects[:, :-1]

    return trace
