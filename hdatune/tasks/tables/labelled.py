"""A table in any form, as features and labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from casas.fileio import find_names, loose_name
from hdatune.config import FileOptions
from hdatune.errors import InputError, excerpt, listing
from hdatune.methods.domain import Domain, Matrix
from hdatune.tasks import limits
from hdatune.tasks.tables.arrays import LABEL_NAMES, ArrayFile, is_array_file, open_arrays
from hdatune.tasks.tables.cell_values import one_spelling, plain_value
from hdatune.tasks.tables.columns import find_features
from hdatune.tasks.tables.groups import read_groups
from hdatune.tasks.tables.numbers import check_single_values
from hdatune.tasks.tables.opening import open_table
from hdatune.tasks.tables.schema import TableRows, TableSchema, carried, index_ids
from hdatune.tasks.tables.stored import is_stored_table, read_stored, write_stored
from hdatune.tasks.tables.svmlight import is_svmlight, read_svmlight
from hdatune.tasks.tables.table import Table
from hdatune.tasks.task import Labels
from hdatune.utils.options import as_list

TableInput: TypeAlias = Path | pd.DataFrame | Domain

LOOK_UNLABELLED = ("-1", "nan", "na", "n/a", "#n/a", "null", "?", "-")
MINUS_ONE_REMEDY = "If -1 is a class, name the label of the unlabelled rows with --unlabelled, or mark them with NaN."
ZERO_REMEDY = "If -1 is a class and 0 marks the unlabelled rows, as in SVMlight, give --unlabelled 0."


@dataclass(frozen=True)
class LabelledTable:
    """``numbers`` has a table's columns of numbers as they were written. ``n_marked`` rows had --unlabelled's label.

    ``cells`` has the columns of the target as the user wrote them, and of a source its ids. An array has none.
    ``groups`` numbers each row's group. The ``complaint`` of a table with fewer than two classes says what it lacks.
    """

    features: Matrix
    labels: Labels
    schema: TableSchema
    notes: list[str]
    minus_one_is_unlabelled: bool = False
    ids: dict[str, Any] = field(default_factory=dict)
    numbers: np.ndarray | None = None
    n_marked: int = 0
    cells: pd.DataFrame | None = None
    label_column: str = "label"
    groups: np.ndarray | None = None
    complaint: str = ""

    def save(self, folder: Path) -> None:
        write_stored(folder, vars(self))

    def rows(self) -> TableRows:
        return TableRows(self.features, self.schema.label_values, ids=self.ids)

    def domain(self) -> Domain:
        return Domain.from_codes(self.features, self.labels.classes, self.labels.codes)


def read_labelled(
    data: TableInput,
    role: str,
    options: FileOptions | None = None,
    group_column: str | None = None,
    needs_labels: bool = True,
    needs_column: bool = True,
) -> LabelledTable:
    """A table that ``needs_labels`` must have two classes, and one that ``needs_column`` a column for its labels."""
    options = options or FileOptions()
    table = _read(data, role, options, group_column, needs_labels or needs_column)
    if needs_labels and table.complaint:
        raise InputError(table.complaint)
    if role != "target" and table.cells is not None:
        table = replace(table, cells=table.cells[list(table.ids)] if table.ids else None)
    return replace(table, schema=replace(table.schema, encoding=options.encoding, reading=options.reading))


def _read(data: TableInput, role: str, options: FileOptions, group: str | None, needs_column: bool) -> LabelledTable:
    (label_column,), mark = as_list(options.label_column), options.unlabelled
    if isinstance(data, Path) and is_stored_table(data):
        return LabelledTable(**read_stored(data))
    if isinstance(data, Domain):
        written = [*data.classes.tolist(), None]
        return _labelled(f"The {role}", data.X, [written[code] for code in data.codes], data.columns, mark)
    if isinstance(data, Path) and is_array_file(data):
        return _from_arrays(open_arrays(data), label_column, mark)
    if isinstance(data, Path) and is_svmlight(data):
        file = read_svmlight(data)
        table = _labelled_array(str(data), file.features(), file.labels, mark)
        return replace(table, schema=replace(table.schema, first_index=file.first_index))
    opened = open_table(data, role, [label_column], options.decimal, options.reading)
    if needs_column or opened.find([label_column])[0]:
        return _grouped(opened, role, opened.column(label_column, "label-column"), group, options)
    blank = replace(opened, cells=opened.cells.copy(deep=False))
    blank.cells[label_column] = None
    table = _grouped(blank, role, label_column, group, options)
    notes = [*table.notes, f"{opened.name} has no column '{excerpt(label_column)}', so all its rows are unlabelled."]
    return replace(table, notes=notes, cells=opened.cells, complaint=str(opened.lacks(label_column, "label-column")))


def _grouped(table: Table, role: str, label: str, group_column: str | None, options: FileOptions) -> LabelledTable:
    """The column of groups is no feature in any table, but only the target must have it."""
    if group_column is None or role != "target":
        return _from_columns(table, label, options, table.find(as_list(group_column)))
    if (group := table.column(group_column, "group-column")) == label:
        raise InputError(f"--group-column {excerpt(group)} is the column of labels. Name whose the rows are instead.")
    check_single_values(table, group)
    groups, notes = read_groups(table.cells[group], table.name)
    labelled = _from_columns(table, label, options, [group])
    return replace(labelled, groups=groups, notes=labelled.notes + notes)


def _from_columns(table: Table, label: str, options: FileOptions, left_out: list[str | None]) -> LabelledTable:
    """The options name columns of all the tables, of which each may have only some."""
    coded, named = (list(filter(None, table.find(as_list(names)))) for names in (options.category, options.id_column))
    index = [name for name in index_ids(table) if name not in (label, *coded, *named)]
    ids = carried(table, [name for name in named + index if name != label])
    unused = {label, *ids, *table.index_columns} - (set(coded) - {label, *ids})
    columns = [column for column in table.cells.columns if column not in unused and column not in left_out]
    if not columns:
        raise InputError(f"{table.name} has no column but '{excerpt(label)}'. Add the features.")
    check_single_values(table, label)
    found = find_features(table, columns, coded, options.decimal, options.reading)
    labelled = _labelled(table.name, found.matrix, table.cells[label].tolist(), found.columns, options.unlabelled)
    decimal = "comma" if found.shows_commas else options.decimal
    schema = replace(
        labelled.schema, categories=found.categories, id_columns=list(ids), decimal=decimal, moments=found.moments
    )
    notes = [f"{table.name}: the index is copied to the predictions, and is no feature: {listing(index)}."] * bool(
        index
    )
    notes = table.notes + notes + found.notes + labelled.notes
    numbers = found.numbers if found.moments else None
    return replace(
        labelled, schema=schema, notes=notes, ids=ids, numbers=numbers, cells=table.cells, label_column=label
    )


def _from_arrays(file: ArrayFile, label_column: str, mark: int | str | None) -> LabelledTable:
    features, label = file.features(), file.find(label_column, *LABEL_NAMES)
    if label is None:
        raise InputError(
            f"{file.path} has no labels called {listing(dict.fromkeys([label_column, *LABEL_NAMES]))}. "
            f"It has: {file.contents()}. Name them with --label-column."
        )
    table = _labelled_array(str(file.path), features, file.labels(label, features.shape), mark)
    if label_column not in LABEL_NAMES and not file.find(label_column):
        table.notes.append(f"{file.path} has no '{label_column}', so its labels are taken from '{label}'.")
    return table


def _labelled_array(name: str, features: Matrix, written: list[Any], mark: int | str | None) -> LabelledTable:
    """-1 marks an unlabelled row, as in a Domain, unless there is another mark or the labels are just ±1."""
    values = [plain_value(label) for label in written]
    distinct = set(map(str, values))
    if mark is not None or "-1" not in distinct or None in values or distinct == {"-1", "1"}:
        return _labelled(name, features, values, None, mark, suspects=())
    values = [None if str(value) == "-1" else value for value in values]
    table = _labelled(name, features, values, None, None)
    remedy = ZERO_REMEDY if distinct == {"-1", "0", "1"} else MINUS_ONE_REMEDY
    note = f"{name}: the {values.count(None):,} rows with the label -1 are taken as unlabelled. {remedy}"
    return replace(table, notes=[*table.notes, note], minus_one_is_unlabelled=True)


def _labelled(
    name: str,
    features: Matrix,
    written: list[Any],
    columns: list[str] | None,
    mark: int | str | None,
    suspects: Sequence[str] = LOOK_UNLABELLED,
) -> LabelledTable:
    """A row is unlabelled if its label is empty or is the ``mark``."""
    limits.check_shape(name, features.shape, is_sparse=sparse.issparse(features))
    values = [plain_value(label) for label in written]
    names = one_spelling([None if value is None else str(value) for value in values])
    (marked,) = [None] if mark is None else find_names([str(mark)], list(filter(None, names)))
    n_marked = names.count(marked) if marked else 0
    labels = Labels.of([None if each == marked else each for each in names])
    labels.check_limit(name)
    keys = pd.Series({label: loose_name(label) for label in labels.classes})
    alike = keys[keys.duplicated(keep=False)].sort_values(kind="stable").index
    notes = [f"{name}: these labels look alike, but are kept apart: {listing(map(repr, alike))}."] * bool(len(alike))
    if n_marked:
        notes.append(f"{name}: the {n_marked:,} rows with the label {excerpt(marked)} are taken as unlabelled.")
    if mark is None and (odd := [label for label in labels.classes if label.lower() in suspects]):
        notes.append(f"{name}: {listing(odd)} is taken as a class. If it marks unlabelled rows, give --unlabelled.")
    label_values = {str(value): value for value in dict.fromkeys(values) if not isinstance(value, str | None)}
    label_values.pop(marked or "", None)
    schema = TableSchema(features.shape[1], columns, label_values)
    return LabelledTable(features, labels, schema, notes, n_marked=n_marked, complaint=labels.complaint(name))
