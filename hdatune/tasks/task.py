"""What a search works on. Test labels stand apart from everything that is fitted or chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pandas as pd

from hdatune.config import FileOptions
from hdatune.errors import InputError, listing
from hdatune.methods.domain import UNLABELLED, Matrix
from hdatune.tasks import limits

CHUNK_ROWS, SAMPLE_ROWS = 20_000, 200


class Rows(Protocol):
    """Things to classify: a table's rows, or a home's minutes."""

    def __len__(self) -> int: ...

    def features(self, rows: np.ndarray) -> Matrix: ...

    def identify(self, rows: np.ndarray) -> pd.DataFrame:
        """Return the columns by which a person finds these rows in the input."""

    def present(self, predictions: np.ndarray, confidence: np.ndarray) -> pd.DataFrame:
        """Turn a prediction for every row into what `predict` writes."""


class Schema(Protocol):
    """How new input becomes the features that a model was fitted on. A dataclass, saved with the model."""

    def read(self, data: Any, options: FileOptions) -> Rows: ...


def chunks(rows: np.ndarray) -> Iterator[np.ndarray]:
    """Cut rows into pieces whose features fit in memory."""
    return (rows[start : start + CHUNK_ROWS] for start in range(0, len(rows), CHUNK_ROWS))


def spread_sample(n_rows: int) -> np.ndarray:
    """Number enough rows, from all parts of the data, to compare two models on."""
    return np.arange(0, n_rows, 1 + n_rows // SAMPLE_ROWS)


@dataclass(frozen=True)
class Labels:
    """Sorted class names, and each row's index into them, which is -1 for an unlabelled row."""

    classes: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, names: Any) -> "Labels":
        """Encode text labels, of which the missing ones are unlabelled."""
        codes, classes = pd.factorize(np.asarray(names, dtype=object), sort=True)
        return cls(np.asarray(classes, dtype=object), codes)

    def names(self, rows: np.ndarray) -> np.ndarray:
        return np.array([*self.classes, None], dtype=object)[self.codes[rows]]

    def only(self, shown: np.ndarray) -> "Labels":
        """Forget every label but those of ``shown``, leaving no trace of the classes that the others had."""
        kept = Labels.of(self.names(shown))
        codes = np.full(len(self.codes), UNLABELLED)
        codes[shown] = kept.codes
        return Labels(kept.classes, codes)

    def renamed(self, names: Sequence[str | None]) -> "Labels":
        """Give each class a new name. Classes of one name merge, and those of None become unlabelled."""
        new = Labels.of(names)
        return Labels(new.classes, np.append(new.codes, UNLABELLED)[self.codes])

    def complaint(self, where: str) -> str:
        """Say why there are too few classes to learn from, if there are."""
        found = f"only one class, '{listing(self.classes)}'" if len(self.classes) else "no labelled row"
        return f"{where} has {found}. Label rows of at least two classes." * (len(self.classes) < 2)

    def check(self, where: str) -> None:
        if complaint := self.complaint(where):
            raise InputError(complaint)
        self.check_limit(where)

    def check_limit(self, where: str) -> None:
        if len(self.classes) > limits.CLASSES:
            raise InputError(
                f"{where} has {len(self.classes):,} different labels ({listing(self.classes, 3)}), and the limit is "
                f"{limits.CLASSES:,}. Is the label column the right one?"
            )


@dataclass(frozen=True)
class SharedSource:
    """A source table's rows in the target's feature space, with ``labels`` under the target's names.

    ``X`` is dense, and has the target's features in the target's units. A missing cell is NaN, in all of its features
    if it is a category, and so is every feature but the ``shared`` ones. Each of ``categorical`` numbers the features
    that one of the target's columns of categories gives, shared or not. ``matching`` says how all that came about.
    """

    X: np.ndarray
    labels: Labels
    shared: np.ndarray
    categorical: list[np.ndarray]
    matching: Any = None


@dataclass(frozen=True)
class Fold:
    training: np.ndarray
    validation: np.ndarray


@dataclass(frozen=True)
class Problem:
    """All that one search may see of the target. Rows index ``features``: a matrix, or a home's Minutes.

    The ``answered`` minutes of a home have labels, but lie outside its labelled days. ``shared`` has an entry for
    each source of a table, which is None if they have no column in common. It is the same in every split.
    """

    features: Any
    labels: Labels
    training: np.ndarray
    folds: list[Fold]
    answered: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    shared: Sequence[SharedSource | None] = ()

    def training_rows(self, fold: int | None) -> np.ndarray:
        """Return those of a fold, or all of them for None."""
        return self.training if fold is None else self.folds[fold].training


@dataclass(frozen=True)
class HeldOut:
    """Rows that are scored once the search is over. Rows of one ``unit`` are not independent of one another."""

    rows: np.ndarray
    labels: np.ndarray
    units: np.ndarray


@dataclass(frozen=True)
class Split:
    problem: Problem
    held_out: HeldOut | None = None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    """Each split gets a search of its own. The last one's supplies the model that is saved.

    ``basis`` says what the held-out rows are: ``test`` if they are a test part, ``outer_split`` if the last split
    trains on them too, ``none`` if there are none. They index ``rows``. ``sources`` are Domains or SourceHomes.
    A home may also have a ``simulation``, which serves the method home as one more source.

    Where validation is mostly noise, a candidate must lead by a ``margin`` to displace a proven default, and a
    search spends only the share ``effort`` of its usual budget.
    """

    name: str
    metric: str
    basis: str
    sources: list[Any]
    splits: list[Split]
    rows: Rows
    schema: Schema
    notes: list[str]
    margin: float = 0.0
    effort: float = 1.0
    simulation: Any = None

    @property
    def shared(self) -> Sequence[SharedSource | None]:
        """Each source in the target's terms, or None. It is empty for homes, the digits and the reviews."""
        return self.splits[-1].problem.shared

    @property
    def is_labelled(self) -> bool:
        """Whether the target has shown two classes, without which a model can learn only from a source."""
        return len(self.splits[-1].problem.labels.classes) > 1

    @property
    def is_validated(self) -> bool:
        """Whether any split has labels enough for a fold."""
        return any(split.problem.folds for split in self.splits)
