"""A model's features as the user's columns, in which a column of categories is one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdatune.methods.matrices import Matrix, dense
from hdatune.tasks.tables.schema import TableSchema

MISSING, NO_CATEGORY = "(missing)", "(missing or unknown)"


@dataclass(frozen=True)
class NamedColumns:
    """The first ``n_numbers`` columns are a feature each. The others have a feature for each of their ``categories``.

    An array has no ``names``, and its columns go by their numbers, from ``first_number``.
    """

    n_numbers: int
    names: list[str] | None
    categories: list[list[str]]
    moments: list[list[float]] | None = None
    first_number: int = 0

    @classmethod
    def of(cls, schema: Any) -> "NamedColumns":
        """The columns of reviews are their tokens."""
        if not isinstance(schema, TableSchema):
            return cls(len(schema.tokens), schema.tokens, [])
        if schema.columns is None:
            return cls(schema.width, None, [], first_number=schema.first_index or 0)
        numeric = [name for name in schema.columns if name not in schema.categories]
        return cls(len(numeric), [*numeric, *schema.categories], list(schema.categories.values()), schema.moments)

    def __len__(self) -> int:
        return self.n_numbers + len(self.categories)

    def name(self, column: int) -> str:
        return f"column {self.first_number + column}" if self.names is None else self.names[column]

    @property
    def edges(self) -> np.ndarray:
        """Each column's first feature, and then the number of features."""
        return np.append(np.arange(self.n_numbers), np.cumsum([self.n_numbers, *map(len, self.categories)]))

    def summed(self, by_feature: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_feature, self.edges[:-1], axis=1) if self.categories else by_feature

    def numbers(self, X: Matrix) -> np.ndarray:
        """Return the columns of numbers as they were written. Where they were standardised, a missing one became 0."""
        values = dense(X[:, : self.n_numbers])
        if self.moments is None:
            return values
        means, deviations = np.reshape(self.moments, (-1, 2)).T
        return np.where(values == 0, np.nan, values * deviations + means)

    def codes(self, X: Matrix) -> np.ndarray:
        """Return each row's index into each list of categories, which is -1 if it has none of them."""
        codes, edges = np.empty((X.shape[0], len(self.categories)), dtype=int), self.edges[self.n_numbers :]
        for at, known in enumerate(self.categories):
            codes[:, at] = X[:, edges[at] : edges[at + 1]] @ np.arange(1, len(known) + 1) - 1
        return codes

    def cells(self, X: Matrix, columns: np.ndarray) -> np.ndarray:
        """Return what each row has in its own few ``columns``, as a person would read it."""
        cells, rows = np.empty(columns.shape, dtype=object), np.indices(columns.shape)[0]
        is_number = columns < self.n_numbers
        distinct, places = np.unique(self.numbers(X)[rows[is_number], columns[is_number]], return_inverse=True)
        cells[is_number] = np.array([*map(_readable, distinct.tolist())], dtype=object)[places]
        for at, (known, codes) in enumerate(zip(self.categories, self.codes(X).T, strict=True), self.n_numbers):
            cells[columns == at] = np.array([*known, NO_CATEGORY], dtype=object)[codes[rows[columns == at]]]
        return cells


def _readable(value: float) -> float | str:
    """Rounding undoes what standardising did to the last bits."""
    if value != value:
        return MISSING
    rounded = float(f"{value:.12g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded
