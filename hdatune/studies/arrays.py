"""A task's split as plain arrays, for code that stands outside a search."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from hdatune.methods.domain import UNLABELLED, Domain, Matrix
from hdatune.models.fitters.tables import with_aligned
from hdatune.models.own.method import numbered_like
from hdatune.models.scaling import Scaler
from hdatune.tasks.task import Split, Task


@dataclass(frozen=True, repr=False)
class TaskSplit:
    """One division of a task into what may be learnt from and what is tested on, as `load_splits` returns it.

    It has the form that a search gives to a method of your own: ``method.fit(split.X, split.y, source=split.source)``.
    A home's rows are its minutes, with the default features, and its sources keep their own sensors and labels.

    Attributes
    ----------
    X : ndarray or sparse array of shape (n_samples, n_features)
        The target's training rows, labelled or not.
    y : ndarray of shape (n_samples,)
        Their labels as numbers from 0, with -1 for an unlabelled row.
    folds : list of (ndarray, ndarray)
        The training and validation rows of each fold, as indices into ``X``. The training rows include the unlabelled
        ones, so as scikit-learn's ``cv`` they suit a transfer method. An ordinary classifier needs `labelled_folds`.
    X_test : ndarray or sparse array of shape (n_held_out, n_features)
        The held-out rows, scaled as the training rows are. It is empty if the labels are too few to hold any out.
    y_test : ndarray of shape (n_held_out,)
        Their labels.
    label_names : list
        The name that each number of ``y`` and ``y_test`` stands for.
    sources : list of Domain
        The sources. A label that one shares with the target has the target's number.
    """

    X: Matrix
    y: np.ndarray
    folds: list[tuple[np.ndarray, np.ndarray]]
    X_test: Matrix
    y_test: np.ndarray
    label_names: list[Any]
    sources: list[Domain]

    @property
    def source(self) -> Domain | None:
        """The first source, or None if there is none."""
        return next(iter(self.sources), None)

    @property
    def labelled_folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The folds without their unlabelled rows, for a classifier that would take -1 for a class."""
        return [(training[self.y[training] != UNLABELLED], validation) for training, validation in self.folds]

    def __repr__(self) -> str:
        rows = f"{len(self.y)} rows, {np.sum(self.y != UNLABELLED)} labelled, {len(self.y_test)} held out"
        return f"TaskSplit({rows}, {len(self.folds)} folds, sources={self.sources})"


def as_arrays(task: Task, split: Split, scaling: str) -> TaskSplit:
    problem, held_out = split.problem, split.held_out
    rows = np.unique(np.concatenate([problem.training, *(fold.validation for fold in problem.folds)]))
    scaler = Scaler.fit(scaling, features := task.rows.features(rows))
    X, tested = scaler.transform(features), [] if held_out is None else held_out.labels.tolist()
    names = list(dict.fromkeys([*problem.labels.classes.tolist(), *sorted(tested)]))
    pairs = zip_longest(task.sources, task.shared)
    sources = [with_aligned(_scaled(source, scaling), shared, scaler) for source, shared in pairs]
    return TaskSplit(
        X,
        problem.labels.codes[rows],
        [(rows.searchsorted(fold.training), rows.searchsorted(fold.validation)) for fold in problem.folds],
        X[:0] if held_out is None else scaler.transform(task.rows.features(held_out.rows)),
        np.array([*map(names.index, tested)], dtype=int),
        names,
        [numbered_like(source, np.array(names, dtype=object)) for source in sources],
    )


def _scaled(source: Any, scaling: str) -> Domain:
    if isinstance(source, Domain):
        X, classes, codes = source.X, source.classes, source.codes
    else:
        rows = np.flatnonzero(source.labels.codes != UNLABELLED)
        X, classes, codes = source.minutes.features(rows), source.labels.classes, source.labels.codes[rows]
    return Domain.from_codes(Scaler.fit(scaling, X).transform(X), classes, codes)
