"""A table's columns as the user sees them, taken back out of its features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hdatune.tasks.tables.labelled import LabelledTable

# Distributions are compared on so many rows at most.
SAMPLE_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Column:
    """One of a ``table``'s columns. ``features`` numbers those that it gives, and only its ``rows`` are judged."""

    table: LabelledTable
    name: str
    features: np.ndarray
    rows: np.ndarray

    @property
    def categories(self) -> list[str] | None:
        return self.table.schema.categories.get(self.name)

    def values(self, rows: np.ndarray) -> np.ndarray:
        """Return the numbers as they were written, or each row's index into the categories. A gap is NaN."""
        table, first = self.table, self.features[0]
        if self.categories is not None:
            codes = table.features[:, first : first + len(self.features)] @ np.arange(1.0, len(self.features) + 1) - 1
            return np.where(codes < 0, np.nan, codes)[rows]
        numbers = table.features if table.numbers is None else table.numbers
        return numbers[:, [first]].toarray()[rows, 0] if sparse.issparse(numbers) else numbers[rows, first]

    @cached_property
    def sample(self) -> np.ndarray:
        """The values of the rows that are judged, sorted, without the gaps."""
        values = self.values(self.rows)
        return np.sort(values[~np.isnan(values)])


def columns_of(table: LabelledTable, rows: np.ndarray | None = None) -> list[Column]:
    """Return them in the table's order. An array's have no names, so it has none."""
    schema, rows = table.schema, np.arange(len(table.labels.codes)) if rows is None else rows
    if len(rows) > SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, SAMPLE_ROWS, replace=False))
    sizes = {name: 1 for name in schema.columns or [] if name not in schema.categories}
    sizes |= {name: len(values) for name, values in schema.categories.items()}
    ends = dict(zip(sizes, np.cumsum(list(sizes.values()), dtype=int), strict=True))
    return [Column(table, name, np.arange(ends[name] - sizes[name], ends[name]), rows) for name in schema.columns or []]
