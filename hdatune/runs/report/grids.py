"""The confusion matrix and the labels' similarity, as heat maps."""

from collections import Counter
from typing import Any, NamedTuple

import pandas as pd

MOST_LABELS = 50
SHADES = 9


class Cell(NamedTuple):
    text: str
    shade: int


class Grid(NamedTuple):
    """``cut`` says that there were too many labels to show all."""

    columns: list[str]
    rows: dict[str, list[Cell]]
    cut: bool


def confusion(counts: list[tuple[str, str, int]]) -> Grid | None:
    """A cell's shade is its share of its row. Of too many classes, those in most errors are shown."""
    totals, errors = Counter[str](), Counter[str]()
    for truth, guess, count in counts:
        totals[truth] += count
        errors.update(dict.fromkeys((truth, guess), count * (truth != guess)))
    names = sorted(name for name, _ in errors.most_common(MOST_LABELS))
    cells = {(truth, guess): Cell(f"{n:,}", max(1, round(SHADES * n / totals[truth]))) for truth, guess, n in counts}
    rows = {truth: [cells.get((truth, guess), Cell("", 0)) for guess in names] for truth in names if truth in totals}
    return Grid(names, rows, len(errors) > len(names)) if rows else None


def similarity(described: dict[str, Any]) -> Grid:
    """Of too many labels, the source's with the nearest counterparts are shown, and those counterparts."""
    whole = pd.DataFrame(**described).astype(float)
    matrix = whole.loc[whole.max(axis=1).nlargest(MOST_LABELS).index].sort_index()
    matrix = matrix[matrix.max().nlargest(MOST_LABELS).index].sort_index(axis=1)
    rows = {
        str(name): [Cell(f"{value:.2f}".lstrip("0"), round(SHADES * value)) for value in row]
        for name, row in matrix.iterrows()
    }
    return Grid(matrix.columns.tolist(), rows, matrix.shape != whole.shape)
