"""A task from the user's own tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from hdatune.errors import InputError, listing, unknown
from hdatune.methods.domain import UNLABELLED, Domain, Matrix
from hdatune.methods.folds import deal
from hdatune.tasks.array_file import LABEL_NAMES, ArrayFile, is_array_file, open_arrays
from hdatune.tasks.svmlight import is_svmlight, read_svmlight
from hdatune.tasks.table_file import Table, fold_name, open_table
from hdatune.tasks.table_rows import TableRows, TableSchema
from hdatune.tasks.task import Fold, HeldOut, Labels, Problem, Split, Task

TableInput: TypeAlias = Path | pd.DataFrame | Domain

INNER_FOLDS = 5
OUTER_FOLDS = 4
LOOK_UNLABELLED = ("-1", "nan", "na", "null", "?")
ROW_NAMES = ("id", "index", "row")
MINUS_ONE_REMEDY = "If -1 is a class, give it another number, or mark the unlabelled rows with NaN."


@dataclass(frozen=True)
class LabelledTable:
    features: Matrix
    labels: Labels
    schema: TableSchema
    notes: list[str]
    minus_one_is_unlabelled: bool = False

    def domain(self) -> Domain:
        return Domain.from_codes(self.features, self.labels.classes, self.labels.codes)


def read_labelled(data: TableInput, role: str, label_column: str) -> LabelledTable:
    if isinstance(data, Domain):
        written = [*data.classes.tolist(), None]
        return _labelled(f"The {role}", data.X, [written[code] for code in data.codes], data.columns)
    if isinstance(data, Path) and is_array_file(data):
        return _from_arrays(open_arrays(data), label_column)
    if isinstance(data, Path) and is_svmlight(data):
        file = read_svmlight(data)
        table = _labelled_array(str(data), file.features(), file.labels)
        return replace(table, schema=replace(table.schema, first_index=file.first_index))
    return _from_columns(open_table(data, role, [label_column]), label_column)


def _from_columns(table: Table, label_column: str) -> LabelledTable:
    (label,) = table.find([label_column])
    if label is None:
        error = unknown("label column", label_column, table.cells.columns, f" in {table.name}")
        raise InputError(f"{error} Name it with --label-column.")
    columns = [column for column in table.cells.columns if column != label]
    if not columns:
        raise InputError(f"{table.name} has no column but '{label}'. Add the features.")
    written = table.cells[label].tolist()
    if table.cells[label].dtype == object and any(map(pd.api.types.is_list_like, written)):
        raise InputError(f"{table.name} has lists in the column '{label}'. Give each row one label.")
    return _labelled(table.name, table.numbers(columns), written, columns)


def _from_arrays(file: ArrayFile, label_column: str) -> LabelledTable:
    features, label = file.features(), file.find(label_column, *LABEL_NAMES)
    if label is None:
        raise InputError(
            f"{file.path} has no labels called {listing(dict.fromkeys([label_column, *LABEL_NAMES]))}. "
            f"It has: {file.contents()}. Name them with --label-column."
        )
    table = _labelled_array(str(file.path), features, file.labels(label, features.shape))
    if label_column not in LABEL_NAMES and not file.find(label_column):
        table.notes.append(f"{file.path} has no '{label_column}', so its labels are taken from '{label}'.")
    return table


def _labelled_array(name: str, features: Matrix, written: list[Any]) -> LabelledTable:
    """-1 marks an unlabelled row, as in a Domain, unless other rows have no label or the labels are just ±1."""
    values = [_plain(label) for label in written]
    distinct = set(map(str, values))
    if "-1" not in distinct or None in values or distinct == {"-1", "1"}:
        return _labelled(name, features, values, None, suspects=())
    values = [None if str(value) == "-1" else value for value in values]
    table = _labelled(name, features, values, None)
    note = f"{name}: the {values.count(None):,} rows with the label -1 are taken as unlabelled. {MINUS_ONE_REMEDY}"
    return replace(table, notes=[*table.notes, note], minus_one_is_unlabelled=True)


def _labelled(
    name: str,
    features: Matrix,
    written: list[Any],
    columns: list[str] | None,
    suspects: Sequence[str] = LOOK_UNLABELLED,
) -> LabelledTable:
    values = [_plain(label) for label in written]
    labels = Labels.of([None if value is None else str(value) for value in values])
    labels.check(name)

    notes = [
        f"{name}: the column '{column}' is used as a feature. Remove it if it only names the rows."
        for column in columns or []
        if fold_name(column) in ROW_NAMES
    ]
    if odd := [label for label in labels.classes if label.lower() in suspects]:
        notes.append(f"{name}: {listing(odd)} is taken as a class. In a table, an empty label marks an unlabelled row.")
    label_values = {str(value): value for value in dict.fromkeys(values) if not isinstance(value, str | None)}
    return LabelledTable(features, labels, TableSchema(features.shape[1], columns, label_values), notes)


def _plain(label: Any) -> str | int | float | None:
    """Return a label as a value that JSON keeps, or None if it is empty."""
    label = label.item() if isinstance(label, np.generic) else label
    if pd.isna(label):
        return None
    if isinstance(label, bytes):
        return _plain(label.decode(errors="backslashreplace"))
    if isinstance(label, int | float) and abs(label) != np.inf:
        # One missing label makes pandas turn a column of whole numbers into floats.
        return int(label) if isinstance(label, float) and label.is_integer() else label
    return str(label).strip() or None


def table_split(table: LabelledTable, training: np.ndarray, test: np.ndarray | None, seed: int) -> Split:
    return matrix_split(table.features, table.labels, training, test, seed)


def matrix_split(features: Matrix, labels: Labels, training: np.ndarray, test: np.ndarray | None, seed: int) -> Split:
    """Search on the ``training`` rows, by stratified folds of those that are labelled, and hold out ``test``."""
    shown = labels.only(training)
    parts = deal(shown.codes, INNER_FOLDS, np.random.RandomState(seed))
    problem = Problem(features, shown, training, [Fold(np.setdiff1d(training, part), part) for part in parts])
    return Split(problem, None if test is None else HeldOut(test, labels.names(test), units=test))


def table_task(
    name: str, sources: list[LabelledTable], target: LabelledTable, test_fraction: float | None, seed: int
) -> Task:
    """Hold out a test part if one is asked for. Otherwise train on every label, and judge by outer folds."""
    tables = [*sources, target]
    if any(each.minus_one_is_unlabelled for each in tables) and any("-1" in each.labels.classes for each in tables):
        raise InputError(
            f"The label -1 is a class in one file, and marks unlabelled rows in another. {MINUS_ONE_REMEDY}"
        )
    everything = np.arange(target.features.shape[0])
    random = np.random.RandomState(seed)
    if test_fraction is None:
        tests = deal(target.labels.codes, OUTER_FOLDS, random)
        basis, final = "outer_split" if tests else "none", [table_split(target, everything, None, seed)]
    else:
        tests, basis, final = [_test_rows(target.labels, test_fraction, random)], "test", []
    splits = [table_split(target, np.setdiff1d(everything, test), test, seed) for test in tests] + final
    sources = [_spelt_like(source, target) for source in sources]
    notes = [note for table in [*sources, target] for note in table.notes]
    scored = {name for test in tests for name in target.labels.names(test)}
    if tests and (unscored := [name for name in target.labels.classes if name not in scored]):
        notes.append(
            f"These classes have too few labelled rows to hold one out, so no score covers them: {listing(unscored)}."
        )
    rows = TableRows(target.features, target.schema.label_values)
    return Task(name, "accuracy", basis, [source.domain() for source in sources], splits, rows, target.schema, notes)


def _spelt_like(source: LabelledTable, target: LabelledTable) -> LabelledTable:
    """Give a source class the target's name for it, where they differ only in case, spacing or a final ".0".

    pandas writes the labels 1 and 2 as 1.0 and 2.0 once a row is unlabelled.
    """

    def unmatched(ours: Labels, theirs: Labels) -> dict[str, str]:
        """The classes that the other side lacks, by a loose key that no other class of ours has."""
        keys = pd.Series({name: re.sub(r"^(-?\d+)\.0$", r"\1", fold_name(name)) for name in ours.classes})
        return {key: name for name, key in keys.drop_duplicates(keep=False).items() if name not in theirs.classes}

    ours, theirs = unmatched(source.labels, target.labels), unmatched(target.labels, source.labels)
    renamed = {name: theirs[key] for key, name in ours.items() if key in theirs}
    if not renamed:
        return source
    labels = Labels.of([renamed.get(name, name) for name in source.labels.names(np.arange(len(source.labels.codes)))])
    note = f"Source labels are taken to be the target's: {listing(f'{old} as {new}' for old, new in renamed.items())}."
    return replace(source, labels=labels, notes=[*source.notes, note])


def _test_rows(labels: Labels, fraction: float, random: np.random.RandomState) -> np.ndarray:
    """Take that share of each class, but never its last row."""
    by_class = [np.flatnonzero(labels.codes == code) for code in range(len(labels.classes))]
    picks = [random.permutation(rows)[: min(round(fraction * len(rows)), len(rows) - 1)] for rows in by_class]
    test = np.sort(np.concatenate(picks))
    if not len(test):
        labelled = (labels.codes != UNLABELLED).sum()
        raise InputError(
            f"--test-fraction {fraction} leaves no test row among {labelled} labelled ones "
            f"(classes {listing(labels.classes)}). Raise it, or leave it out."
        )
    return test
