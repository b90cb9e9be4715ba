"""A table's answers: rows of the target that were written out without a label, and come back with one."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from casas.fileio import FIRST_READING, find_names, loose_name
from hdatune.config import FileOptions
from hdatune.errors import InputError, excerpt, listing
from hdatune.methods.domain import UNLABELLED, dense
from hdatune.tasks.answers import GUARD, answers_input, filled, joined_answers, spelt_as
from hdatune.tasks.reading import reading_files
from hdatune.tasks.tables.cell_values import plain_value
from hdatune.tasks.tables.labelled import LabelledTable
from hdatune.tasks.tables.numbers import Numbers, check_single_values
from hdatune.tasks.tables.opening import open_table
from hdatune.tasks.tables.table import Table
from hdatune.tasks.task import Labels

# A spreadsheet shows a large number with three digits, as in 1.23E+11.
RELATIVE_ROUNDING, MOST_DECIMALS = 0.005, 15


def row_column(target: LabelledTable) -> str:
    """Name the column that counts the target's rows of data from 1."""
    own = [target.label_column] if target.cells is None else target.cells.columns
    return "row (hdatune)" if "row" in map(loose_name, own) else "row"


def blank_rows(target: LabelledTable, rows: np.ndarray) -> pd.DataFrame:
    """Return these rows as the user wrote them, with their numbers and an empty label. An array's have no columns."""
    cells = pd.DataFrame(index=rows) if target.cells is None else target.cells.iloc[rows]
    blank = cells.reset_index(drop=True).drop(columns=target.label_column, errors="ignore")
    numbers = pd.DataFrame({row_column(target): rows + 1})
    return pd.concat([numbers, blank, pd.Series("", blank.index, name=target.label_column, dtype=object)], axis=1)


def read_answers(data: Any, target: LabelledTable, options: FileOptions, known: Iterable[str] = ()) -> pd.DataFrame:
    """Return each answer's row number and label. An empty one, or a "?" that is no class, means "I don't know"."""
    number, given = row_column(target), answers_input(data)
    if isinstance(given, pd.DataFrame):
        if given.empty and {number, target.label_column} <= set(given):
            return pd.DataFrame({number: np.empty(0, dtype=int), target.label_column: pd.array([], dtype="str")})
        given = given.reset_index([level for level in given.index.names if level and level not in given])
    with reading_files(options.encoding):
        # By the first rules, which take no row for a summary of the others.
        table = open_table(given, "answers", [target.label_column], None, FIRST_READING)
    if (column := table.find([target.label_column])[0]) is None:
        raise InputError(f"{table.name} has no column '{target.label_column}'. Put the answers in one of that name.")
    check_single_values(table, column)
    written = [plain_value(cell) for cell in table.cells[column]]
    labels = ["" if each is None else str(each) for each in written]
    known = [*target.labels.classes, *known]
    labels = [label if label.strip("?") or label in known else "" for label in labels]
    if options.unlabelled is not None:
        marks = find_names(labels, [str(options.unlabelled)])
        labels = ["" if mark else label for label, mark in zip(labels, marks, strict=True)]
    names = spelt_as(labels, known)
    if not table.find([number])[0]:
        table, names = replace(table, cells=table.cells[names != ""]), names[names != ""]
    rows = _find_rows(table, target, options.decimal or target.schema.decimal)
    return joined_answers(pd.DataFrame({number: rows + 1, target.label_column: names}))


def _find_rows(table: Table, target: LabelledTable, decimal: str | None) -> np.ndarray:
    """A row is known by its number, which its values must bear out, or else by its ids and values."""
    (number,), n_rows = table.find([row_column(target)]), len(target.labels.codes)
    values = Comparison(table, target, decimal, with_ids=number is None)
    if number is not None:
        numbers = Numbers.read(table, [number], decimal).matrix([number])[:, 0]
        for place, each in enumerate(numbers):
            if not (
                1 <= each <= n_rows and each.is_integer() and values.agreeing(place, np.array([int(each) - 1])).size
            ):
                raise InputError(
                    f"{table.place(place, number)}: the target has no such row with these values. Fill in only the "
                    f"labels, or remove the column '{number}', so that rows are found by their values."
                )
        return numbers.astype(int) - 1
    if not values.columns:
        raise InputError(f"{table.name} has no column '{row_column(target)}'. Start from the file of `hdatune ask`.")
    found, is_open = np.empty(len(table.cells), dtype=int), target.labels.codes == UNLABELLED
    for place in range(len(found)):
        rows = values.agreeing(place, np.arange(n_rows))
        if not len(rows) or not values.are_alike(rows):
            which = f"several rows of the target ({listing(rows + 1)})" if len(rows) else "no row of the target"
            raise InputError(
                f"{table.name}, {table.row_word} {excerpt(table.cells.index[place])}, has the values of {which}. "
                f"Answers label the target's own rows: keep the column '{row_column(target)}' of `hdatune ask`."
            )
        # Of equal rows, one that still lacks a label.
        found[place] = rows[is_open[rows].argmax()]
        is_open[found[place]] = False
    return found


class Comparison:
    """The answers' values beside the target's, in the columns that both have."""

    def __init__(self, table: Table, target: LabelledTable, decimal: str | None, with_ids: bool) -> None:
        schema, cells = target.schema, target.cells
        numeric = [name for name in schema.columns or [] if name not in schema.categories and cells is not None]
        worded = [*schema.categories, *(schema.id_columns if with_ids else [])]
        self.columns = {
            name: own for name, own in zip(numeric + worded, table.find(numeric + worded), strict=True) if own
        }
        self.features: Any = target.features if target.numbers is None else target.numbers
        self.places = [place for place, name in enumerate(numeric) if name in self.columns]
        self.given = Numbers.read(table, [self.columns[numeric[place]] for place in self.places], decimal).values.T
        self.texts = [
            (lasting_keys(table.cells[self.columns[name]]), lasting_keys(cells[name]))
            for name in worded
            if name in self.columns and cells is not None
        ]

    def agreeing(self, answer: int, rows: np.ndarray) -> np.ndarray:
        """Keep the ``rows`` of which the answer may be a rounded copy, or if there are any, an exact one."""
        for given, own in self.texts:
            rows = rows[own[rows] == given[answer]]
        is_exact = np.ones(len(rows), dtype=bool)
        for place, given in zip(self.places, self.given[answer].tolist(), strict=True):
            if not np.isnan(given):
                decimals = next((n for n in range(MOST_DECIMALS) if round(given, n) == given), MOST_DECIMALS)
                errors = np.abs(self.features[rows, place] - given)
                is_near = errors <= max(0.501 * 10.0**-decimals, RELATIVE_ROUNDING * abs(given))
                rows, is_exact = rows[is_near], (is_exact & (errors <= 1e-12 * abs(given)))[is_near]
        return rows[is_exact] if is_exact.any() else rows

    def are_alike(self, rows: np.ndarray) -> bool:
        return len(pd.DataFrame(dense(self.features[rows])).drop_duplicates()) == 1


def lasting_keys(cells: pd.Series) -> np.ndarray:
    """A spreadsheet drops a code's leading zeros, and rewrites a number's last ones."""

    def key(cell: Any) -> str:
        text = loose_name(GUARD.sub("", str("" if (value := plain_value(cell)) is None else value)))
        with suppress(ValueError):
            return str(int(text)) if text.isdecimal() else str(plain_value(float(text.replace(",", "."))))
        return text

    codes, distinct = pd.factorize(cells)
    return np.array([*map(key, distinct), ""], dtype=object)[codes]


def with_answers(target: LabelledTable, answers: pd.DataFrame, test: np.ndarray) -> LabelledTable:
    """Label the answered rows, but none of the ``test`` part, which must teach nothing."""
    names, notes = target.labels.names(np.arange(len(target.labels.codes))), list(target.notes)
    given = {number - 1: label for number, label in filled(answers).itertuples(index=False)}
    if tested := sorted(given.keys() & set(test.tolist())):
        notes.append(f"Answers for rows of the test part are not used: {listing(row + 1 for row in tested)}.")
    for row in given.keys() - set(tested):
        names[row] = given[row]
    labels, values = Labels.of(names), dict(target.schema.label_values)
    # Answers may bring a target that had no labels just one class, but must not leave it fewer than it had.
    (labels.check if len(target.labels.classes) > 1 else labels.check_limit)("The target with its answers")
    # Where the labels are numbers, so is a new one.
    for name in set(labels.classes) - values.keys() if values and values.keys() >= set(target.labels.classes) else ():
        with suppress(ValueError):
            values |= {name: value} if isinstance(value := plain_value(json.loads(name)), int | float) else {}
    return replace(target, labels=labels, notes=notes, schema=replace(target.schema, label_values=values))
