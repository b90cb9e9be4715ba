"""The similarity of the source's labels to the target's, worked out once, before the search."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from casas.fileio import find_names
from hdatune.config import SearchOptions
from hdatune.errors import InputError, listing
from hdatune.tasks.reading import existing_file, reading_files
from hdatune.tasks.tables.numbers import Numbers
from hdatune.tasks.tables.table import Table, read_cells
from hdatune.tasks.task import Task
from hdatune.webdistance.counting import Counter
from hdatune.webdistance.distance import CONVERSIONS, similarity
from hdatune.webdistance.encoder import Encoder
from hdatune.webdistance.labels import measure
from hdatune.webdistance.providers import make_provider
from hdatune.webdistance.words import label_words

# The least distance between two labels that one domain has as different classes.
TOLD_APART = 0.25


@dataclass(frozen=True)
class LabelSimilarity:
    """A matrix for each conversion, with a row for each source label. ``pairs`` holds the distances, if any."""

    matrices: dict[str, pd.DataFrame]
    origin: dict[str, Any]
    pairs: list[dict[str, Any]]
    notes: list[str]

    def describe(self) -> dict[str, Any]:
        matrices = {name: matrix.to_dict("split") for name, matrix in self.matrices.items()}
        return {**self.origin, "notes": self.notes, "matrices": matrices, "pairs": self.pairs}

    @classmethod
    def restore(cls, described: dict[str, Any]) -> "LabelSimilarity":
        origin = dict(described)
        matrices = {name: pd.DataFrame(**matrix) for name, matrix in origin.pop("matrices").items()}
        return cls(matrices, origin, origin.pop("pairs"), origin.pop("notes"))


class LabelComparer:
    """Compares labels by the user's matrix, or by the encoder, or else by counts. Making one checks its options."""

    def __init__(self, options: SearchOptions) -> None:
        provider = make_provider(options.provider, options.endpoint, options.contact)
        self.options, self.counter = options, Counter(provider, options.cache, options.offline, options.progress)
        self._encoder = None if options.encoder is None else Encoder(options.encoder, options.offline)
        if not isinstance(options.similarity, str | Path | pd.DataFrame | None):
            raise InputError(f"--similarity must be a path or a data frame, not {type(options.similarity).__name__}.")

    def compare(self, task: Task) -> LabelSimilarity | None:
        options, given = self.options, self.options.similarity
        if not all(_labels(task)):
            return None
        if given is not None:
            is_frame = isinstance(given, pd.DataFrame)
            with reading_files(self.options.encoding):
                return given_similarity(task, given if is_frame else existing_file(Path(given), "similarity"))
        if self._encoder is not None and options.provider is None and options.counting is None:
            return encoded_similarity(task, self._encoder)
        return measured_similarity(task, self.counter, options.counting)


def _labels(task: Task) -> tuple[list[str], list[str]]:
    """Only labels that some search is shown: a class that occurs in test rows alone is not looked up."""
    sources = {name for source in task.sources for name in source.classes}
    return sorted(sources), sorted({name for split in task.splits for name in split.problem.labels.classes})


def _told_apart(rows: list[str], columns: list[str]) -> np.ndarray:
    """Were R1_Sleep as near to R2_Sleep as to itself, no sharpness could keep the two classes apart."""
    shared = set(rows) & set(columns)
    return np.array([[a != b and (a in shared or b in shared) for b in columns] for a in rows])


def encoded_similarity(task: Task, encoder: Encoder) -> LabelSimilarity:
    rows, columns = _labels(task)
    values = encoder.similarity(*([" ".join(label_words(name)) or name for name in side] for side in (rows, columns)))
    values = np.where(_told_apart(rows, columns), values.clip(max=1 - TOLD_APART), values)
    matrices = dict.fromkeys(CONVERSIONS, pd.DataFrame(values, index=rows, columns=columns))
    return LabelSimilarity(matrices, {"provider": "encoder", "endpoint": encoder.name}, [], [])


def measured_similarity(task: Task, counter: Counter, counting: str | None) -> LabelSimilarity:
    rows, columns = _labels(task)
    measurement = measure(list(product(rows, columns)), counter, counting)
    distances = measurement.frame(rows, columns)
    distances = distances.mask(_told_apart(rows, columns) & (distances < TOLD_APART), TOLD_APART)
    matrices = {conversion: distances.map(similarity, conversion=conversion) for conversion in CONVERSIONS}
    unseen = listing(measurement.unseen)
    notes = [f"No document of {counter.source} has these words of the labels: {unseen}. They count as unrelated."]
    return LabelSimilarity(matrices, measurement.origin, measurement.described(), notes if measurement.unseen else [])


def given_similarity(task: Task, data: Path | pd.DataFrame) -> LabelSimilarity:
    """Read a matrix with the source's labels down its first column (or as its index) and the target's in its header."""
    rows, columns = _labels(task)
    if isinstance(data, Path):
        cells = read_cells(data, columns).frame
        # The source's labels stand in the one column whose heading is no label of the target.
        place = next((at for at, match in enumerate(find_names(cells.columns, columns)) if match is None), 0)
        name, others = str(data), np.arange(cells.shape[1]) != place
        cells = cells.iloc[:, others].set_axis(cells.iloc[:, place], axis=0)
    else:
        name, cells = "The similarity data frame", data
    for axis, side, domain, labels in ((0, "row", "source", rows), (1, "column", "target", columns)):
        # A run's own similarity.csv has an apostrophe before a label that looks like a formula.
        written = [
            text if (text := str(each).strip()) in labels else text.removeprefix("'") for each in cells.axes[axis]
        ]
        matches = find_names(written, [label for label in labels if label not in written])
        found = [match or text for text, match in zip(written, matches, strict=True)]
        if wrong := [label for label in labels if found.count(label) != 1]:
            raise InputError(
                f"{name} needs exactly one {side} for each label of the {domain}, and has not for: {listing(wrong)}. "
                "The source's labels go down the first column, and the target's in the header."
            )
        cells = cells.set_axis(found, axis=axis)
    values = Numbers.read(Table(name, cells.loc[rows], "row"), columns, None).matrix(columns)
    matrix = pd.DataFrame(values, index=rows, columns=columns)
    for (row, column), value in matrix.stack().items():
        if not 0 <= value <= 1:
            fault = "the value is missing" if np.isnan(value) else f"{value:g} is no similarity"
            raise InputError(f"{name}, row {row}, column '{column}': {fault}. Give one from 0 to 1.")
    origin = {"provider": "file", "endpoint": str(data)} if isinstance(data, Path) else {"provider": "data frame"}
    return LabelSimilarity(dict.fromkeys(CONVERSIONS, matrix), origin, [], [])
