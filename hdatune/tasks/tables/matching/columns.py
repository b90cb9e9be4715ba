"""A table's columns as the user sees them, taken back out of its features."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hdatune.tasks.tables.cell_values import plain_value
from hdatune.tasks.tables.labelled import LabelledTable
from hdatune.tasks.tables.matching.names import Name

# Columns are compared on so many rows at most.
SAMPLE_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Column:
    """It gives the ``features`` of these numbers, which ``matrix`` holds. Only its ``rows`` are compared."""

    header: str
    categories: list[str] | None
    matrix: Any
    features: np.ndarray
    rows: np.ndarray

    @cached_property
    def name(self) -> Name:
        return Name.of_column(self.header)

    def values(self, rows: np.ndarray) -> np.ndarray:
        """Return the numbers as they were written, or each row's index into the categories. A gap is NaN."""
        block = self.matrix[:, self.features[0] : self.features[-1] + 1]
        if self.categories is None:
            return (block.toarray() if sparse.issparse(block) else block)[rows, 0]
        codes = block[rows] @ np.arange(1.0, len(self.features) + 1) - 1
        return np.where(codes < 0, np.nan, codes)

    @cached_property
    def cells(self) -> np.ndarray:
        """The values of the rows that are compared."""
        return self.values(self.rows)

    @cached_property
    def sample(self) -> np.ndarray:
        """Those values in order, without the gaps."""
        return np.sort(self.cells[~np.isnan(self.cells)])

    @cached_property
    def n_distinct(self) -> int:
        return int(np.count_nonzero(np.diff(self.sample))) + bool(len(self.sample))

    @cached_property
    def shares(self) -> dict[str, float]:
        """The share of each category, or of each number under its text."""
        total = max(len(self.sample), 1)
        if self.categories is not None:
            counts = np.bincount(self.sample.astype(int), minlength=len(self.categories))
            return dict(zip(self.categories, (counts / total).tolist(), strict=True))
        values, counts = np.unique(self.sample, return_counts=True)
        return {str(plain_value(value)): count / total for value, count in zip(values, counts.tolist(), strict=True)}

    def value_of(self, text: str) -> float:
        """Return what `values` has for a category, or for a number's text."""
        return float(text) if self.categories is None else self._places[text]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {category: place for place, category in enumerate(self.categories or [])}


def columns_of(table: LabelledTable, rows: np.ndarray | None = None) -> dict[str, Column]:
    """Return them by header, in the table's order. An array's have no headers, so it has none."""
    schema, rows = table.schema, np.arange(len(table.labels.codes)) if rows is None else rows
    if schema.columns is None:
        return {}
    if len(rows) > SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, SAMPLE_ROWS, replace=False))
    features = sparse.csc_array(table.features) if sparse.issparse(table.features) else table.features
    numbers, columns, start = features if table.numbers is None else table.numbers, {}, 0
    for header in [*(name for name in schema.columns if name not in schema.categories), *schema.categories]:
        categories = schema.categories.get(header)
        matrix, width = (numbers, 1) if categories is None else (features, len(categories))
        columns[header] = Column(header, categories, matrix, np.arange(start, start + width), rows)
        start += width
    return {header: columns[header] for header in schema.columns if len(columns[header].features)}
