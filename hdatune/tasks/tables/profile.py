"""What a model remembers of the target's rows: statistics of each column by itself, and never a row."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from hdatune.methods.matrices import Matrix, is_sparse
from hdatune.tasks.tables.named_columns import NamedColumns

MOST_SLICES, LEAST_IN_SLICE = 10, 3
# Columns beyond so many are pixels or the like, whose statistics would outweigh the model.
MOST_COLUMNS = 5000
# Rounding a narrower range would overflow.
LEAST_RANGE = 1e-200
# A cut lies this far from one slice's mean to the next: not halfway, where a value might be.
CUT_PLACE = 0.4871


@dataclass(frozen=True)
class Spread:
    """A column's ``count`` values lie from ``low`` to ``high``, which are rounded outwards.

    Sorted and cut into equal slices, they have these ``means``. The shares ``below`` lie under each of the `cuts`.
    """

    count: int
    low: float
    high: float
    means: list[float]
    below: list[float]

    @classmethod
    def of(cls, column: np.ndarray) -> "Spread | None":
        """A column that never varies has taught the model nothing."""
        values = np.sort(column[~np.isnan(column)])
        if len(values) < 2 * LEAST_IN_SLICE or values[-1] - values[0] < LEAST_RANGE:
            return None
        digits = 1 - int(np.floor(np.log10(values[-1] - values[0])))
        ends = (values[[0, -1]] * 10.0**digits).round(6)
        low, high = (round(float(end / 10.0**digits), digits) for end in (np.floor(ends[0]), np.ceil(ends[1])))
        edges = np.linspace(0, len(values), min(MOST_SLICES, len(values) // LEAST_IN_SLICE) + 1).round().astype(int)
        means = [round(mean, digits + 4) for mean in (np.add.reduceat(values, edges[:-1]) / np.diff(edges)).tolist()]
        below = values.searchsorted(_cuts(means)) / len(values)
        return cls(len(values), low, high, means, below.round(4).tolist())

    @property
    def cuts(self) -> list[float]:
        return _cuts(self.means)

    @property
    def middle(self) -> float:
        return float(np.median(self.means))

    def typical(self, count: int) -> np.ndarray:
        """Return so many values that stand for equal shares of the column."""
        return np.array(self.means)[((np.arange(count) + 0.5) / count * len(self.means)).astype(int)]


def _cuts(means: list[float]) -> list[float]:
    return [lower + CUT_PLACE * (upper - lower) for lower, upper in pairwise(means) if upper > lower]


@dataclass(frozen=True)
class Profile:
    """Of so many ``rows``: the spread of each column of ``numbers``, and the shares of each column's ``categories``.

    Words and the like have neither. ``expected`` counts the rows of each of the model's classes, by its predictions,
    or by the labels if it predicts nearly one class alone.
    """

    rows: int
    numbers: list[Spread | None]
    categories: list[list[float]]
    expected: list[int]

    @classmethod
    def of(
        cls,
        X: Matrix,
        columns: NamedColumns,
        expected: list[int],
        spread_of: Callable[[np.ndarray], Spread | None] = Spread.of,
    ) -> "Profile":
        is_described = columns.n_numbers <= MOST_COLUMNS and (columns.moments is not None or not is_sparse(X))
        numbers = [*map(spread_of, columns.numbers(X).T)] if is_described else []
        shares = [each.round(4).tolist() for each in category_shares(X, columns)]
        return cls(X.shape[0], numbers, shares, expected)

    def describe(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restore(cls, described: dict[str, Any]) -> "Profile":
        numbers = [each and Spread(**each) for each in described["numbers"]]
        return cls(described["rows"], numbers, described["categories"], described["expected"])


def category_shares(X: Matrix, columns: NamedColumns) -> list[np.ndarray]:
    pairs = zip(columns.codes(X).T, columns.categories, strict=True)
    return [np.bincount(codes + 1, minlength=len(known) + 1)[1:] / len(codes) for codes, known in pairs]
