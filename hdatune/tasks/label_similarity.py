"""The similarity of the source's labels to the target's, worked out once, before the search."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdatune.errors import InputError, listing
from hdatune.tasks.table_file import Table, fold_name, read_cells
from hdatune.tasks.task import Task
from hdatune.webdistance.counting import Counter
from hdatune.webdistance.distance import CONVERSIONS, similarity
from hdatune.webdistance.labels import measure

# The least distance between two labels that one domain has as different classes.
TOLD_APART = 0.25


@dataclass(frozen=True)
class LabelSimilarity:
    """A matrix for each conversion, with a row for each source label. ``pairs`` holds the distances, if any."""

    matrices: dict[str, pd.DataFrame]
    origin: dict[str, Any]
    pairs: list[dict[str, Any]]
    notes: list[str]


def _labels(task: Task) -> tuple[list[str], list[str]]:
    """Only labels that some search is shown: a class that occurs in test rows alone is not looked up."""
    sources = {name for source in task.sources for name in source.classes}
    return sorted(sources), sorted({name for split in task.splits for name in split.problem.labels.classes})


def measured_similarity(task: Task, counter: Counter, counting: str | None) -> LabelSimilarity:
    rows, columns = _labels(task)
    measurement = measure(list(product(rows, columns)), counter, counting)
    distances = measurement.frame(rows, columns)
    # Were R1_Sleep as near to R2_Sleep as to itself, no sharpness could keep the two classes apart.
    shared = set(rows) & set(columns)
    told_apart = np.array([[a != b and (a in shared or b in shared) for b in columns] for a in rows])
    distances = distances.mask(told_apart & (distances < TOLD_APART), TOLD_APART)
    matrices = {conversion: distances.map(similarity, conversion=conversion) for conversion in CONVERSIONS}
    notes = [f"No document of {counter.source} has these words of the labels: {listing(measurement.unseen)}."]
    return LabelSimilarity(matrices, measurement.origin, measurement.described(), notes if measurement.unseen else [])


def given_similarity(task: Task, data: Path | pd.DataFrame) -> LabelSimilarity:
    """Read a matrix with the source's labels down its first column (or as its index) and the target's in its header."""
    rows, columns = _labels(task)
    if isinstance(data, Path):
        cells = read_cells(data, columns)
        name, cells = str(data), cells.iloc[:, 1:].set_axis(cells.iloc[:, 0], axis=0)
    else:
        name, cells = "The similarity data frame", data
    for axis, side, domain, labels in ((0, "row", "source", rows), (1, "column", "target", columns)):
        # A run's own similarity.csv has an apostrophe before a label that looks like a formula.
        written = [str(each).strip() for each in cells.axes[axis]]
        loose = {fold_name(label): label for label in labels if label not in written}
        found = [each if each in labels else loose.get(fold_name(each.removeprefix("'")), each) for each in written]
        if wrong := [label for label in labels if found.count(label) != 1]:
            raise InputError(
                f"{name} needs exactly one {side} for each label of the {domain}, and has not for: {listing(wrong)}. "
                "The source's labels go down the first column, and the target's in the header."
            )
        cells = cells.set_axis(found, axis=axis)
    matrix = pd.DataFrame(Table(name, cells.loc[rows], "row").numbers(columns), index=rows, columns=columns)
    for (row, column), value in matrix.stack().items():
        if not 0 <= value <= 1:
            raise InputError(f"{name}, row {row}, column '{column}': {value:g} is no similarity. Give one from 0 to 1.")
    origin = {"provider": "file", "endpoint": str(data)} if isinstance(data, Path) else {"provider": "data frame"}
    return LabelSimilarity(dict.fromkeys(CONVERSIONS, matrix), origin, [], [])
