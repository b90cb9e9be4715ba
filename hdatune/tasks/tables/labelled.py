"""A table in any form, as features and labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from scipy import sparse

from casas.fileio import loose_name
from hdatune.config import FileOptions
from hdatune.errors import InputError, listing
from hdatune.methods.domain import Domain, Matrix
from hdatune.tasks import limits
from hdatune.tasks.tables.arrays import LABEL_NAMES, ArrayFile, is_array_file, open_arrays
from hdatune.tasks.tables.cell_values import one_spelling, plain_value
from hdatune.tasks.tables.columns import find_features
from hdatune.tasks.tables.numbers import check_single_values
from hdatune.tasks.tables.schema import TableRows, TableSchema, carried
from hdatune.tasks.tables.svmlight import is_svmlight, read_svmlight
from hdatune.tasks.tables.table import Table, open_table
from hdatune.tasks.task import Labels
from hdatune.utils.options import as_list

TableInput: TypeAlias = Path | pd.DataFrame | Domain

LOOK_UNLABELLED = ("-1", "nan", "na", "n/a", "#n/a", "null", "?", "-")
MINUS_ONE_REMEDY = "If -1 is a class, give it another number, or mark the unlabelled rows with NaN."


@dataclass(frozen=True)
class LabelledTable:
    features: Matrix
    labels: Labels
    schema: TableSchema
    notes: list[str]
    minus_one_is_unlabelled: bool = False
    ids: dict[str, Any] = field(default_factory=dict)

    def rows(self) -> TableRows:
        return TableRows(self.features, self.schema.label_values, ids=self.ids)

    def domain(self) -> Domain:
        return Domain.from_codes(self.features, self.labels.classes, self.labels.codes)


def read_labelled(data: TableInput, role: str, options: FileOptions | None = None) -> LabelledTable:
    options = options or FileOptions()
    (label_column,) = as_list(options.label_column)
    if isinstance(data, Domain):
        written = [*data.classes.tolist(), None]
        return _labelled(f"The {role}", data.X, [written[code] for code in data.codes], data.columns)
    if isinstance(data, Path) and is_array_file(data):
        return _from_arrays(open_arrays(data), label_column)
    if isinstance(data, Path) and is_svmlight(data):
        file = read_svmlight(data)
        table = _labelled_array(str(data), file.features(), file.labels)
        return replace(table, schema=replace(table.schema, first_index=file.first_index))
    return _from_columns(open_table(data, role, [label_column]), label_column, options)


def _from_columns(table: Table, label_column: str, options: FileOptions) -> LabelledTable:
    """The options name columns of all the tables, of which each may have only some."""
    label = table.column(label_column, "label-column")
    ids = carried(table, [name for name in table.find(as_list(options.id_column)) if name and name != label])
    columns = [column for column in table.cells.columns if column != label and column not in ids]
    if not columns:
        raise InputError(f"{table.name} has no column but '{label}'. Add the features.")
    check_single_values(table, label)
    coded = list(filter(None, table.find(as_list(options.category))))
    found = find_features(table, columns, coded, options.decimal)
    labelled = _labelled(table.name, found.matrix, table.cells[label].tolist(), found.columns)
    decimal = "comma" if found.shows_commas else options.decimal
    schema = replace(labelled.schema, categories=found.categories, id_columns=list(ids), decimal=decimal)
    return replace(labelled, schema=schema, notes=table.notes + found.notes + labelled.notes, ids=ids)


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
    values = [plain_value(label) for label in written]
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
    limits.check_shape(name, features.shape, is_sparse=sparse.issparse(features))
    values = [plain_value(label) for label in written]
    labels = Labels.of(one_spelling([None if value is None else str(value) for value in values]))
    labels.check(name)
    keys = pd.Series({label: loose_name(label) for label in labels.classes})
    alike = keys[keys.duplicated(keep=False)].sort_values(kind="stable").index
    notes = [f"{name}: these labels look alike, but are kept apart: {listing(map(repr, alike))}."] * bool(len(alike))
    if odd := [label for label in labels.classes if label.lower() in suspects]:
        notes.append(f"{name}: {listing(odd)} is taken as a class. In a table, an empty label marks an unlabelled row.")
    label_values = {str(value): value for value in dict.fromkeys(values) if not isinstance(value, str | None)}
    return LabelledTable(features, labels, TableSchema(features.shape[1], columns, label_values), notes)
