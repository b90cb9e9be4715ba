"""Which of a table's columns are numbers, categories or ids, and the features that they give."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from casas.fileio import DATE, find_names, fold_name, tidy_name
from hdatune.errors import InputError, listing
from hdatune.tasks import limits
from hdatune.tasks.tables.cell_values import plain_value
from hdatune.tasks.tables.numbers import Numbers, check_single_values
from hdatune.tasks.tables.table import Table

MOST_CATEGORIES = 100
ID_NAME = re.compile(r"#|no\.?|nr\.?|index|idx|row(?: ?(?:no|number|id))?|(?:.* )?id")
# Fewer numbers may count up by chance.
SHORTEST_COUNT = 10


@dataclass(frozen=True)
class Features:
    """A number is one feature, NaN if it is missing. A column of ``categories`` has a 0 or 1 for each, after those."""

    matrix: np.ndarray
    columns: list[str]
    categories: dict[str, list[str]]
    notes: list[str]
    shows_commas: bool = False


def find_features(table: Table, columns: list[str], named_categories: Sequence[str], decimal: str | None) -> Features:
    """A column holds numbers if at least half of its cells do. What could teach nothing is left out, with a note."""
    dtypes = table.cells.dtypes
    coded = {name for name in columns if name in named_categories or isinstance(dtypes[name], pd.CategoricalDtype)}
    numbers = Numbers.read(table, [name for name in columns if name not in coded], decimal)
    counts = zip(numbers.columns, numbers.values, numbers.is_text.sum(axis=1), strict=True)
    values = {name: own for name, own, n_texts in counts if n_texts <= (~np.isnan(own)).sum()}
    kept, texts, categories, left_out = list[str](), {}, {}, dict[str, list[str]]()
    for name in columns:
        if name in values:
            reason = _unfit_numbers(name, values[name], is_first=name == columns[0], is_alone=len(columns) == 1)
        else:
            texts[name] = _category_texts(table, name)
            categories[name] = _categories(texts[name])
            reason = None if name in coded and categories[name] else _unfit_text(texts[name], categories[name])
        (left_out.setdefault(reason, []) if reason else kept).append(name)
    notes = [f"{table.name}: left out, as {reason}: {listing(names)}." for reason, names in left_out.items()]
    if not kept:
        raise InputError(f"{table.name} has no column to learn from. {' '.join(notes)} Add numbers or categories.")
    if keys := [name for name in kept if _is_id_name(name) and fold_name(name) != "index"]:
        notes.append(f"{table.name}: used as features: {listing(keys)}. If they only name rows, give --id-column.")
    categories = {name: categories[name] for name in kept if name in categories}
    notes += [f"{table.name}: read as categories: {listing(categories, 12)}."] * bool(categories)
    remedy = " If the column holds codes or ids, name it with --category or --id-column."
    matrix = numbers.matrix([name for name in kept if name in values], remedy)
    notes += _missing_note(table, matrix)
    features, _ = _joined(table, matrix, categories, map(texts.get, categories))
    return Features(features, kept, categories, notes, numbers.shows_commas)


def read_features(table: Table, columns: list[str], categories: dict[str, list[str]], decimal: str | None) -> Features:
    """Make the features of a model from a new table, whose columns have the model's names."""
    numeric = [name for name in columns if name not in categories]
    matrix = Numbers.read(table, numeric, decimal).matrix(numeric)
    features, unseen = _joined(table, matrix, categories, (_category_texts(table, name) for name in categories))
    notes = [f"{table.name}: the model does not know these categories: {listing(unseen)}."] * bool(unseen)
    return Features(features, columns, categories, _missing_note(table, matrix) + notes)


def _missing_note(table: Table, matrix: np.ndarray) -> list[str]:
    count = np.isnan(matrix).sum()
    return [f"{table.name}: missing numbers, each taken as its column's mean: {count:,}."] if count else []


def _is_id_name(name: str) -> bool:
    return bool(ID_NAME.fullmatch(fold_name(re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", name))))


def _unfit_numbers(name: str, values: np.ndarray, is_first: bool, is_alone: bool) -> str | None:
    if np.isnan(values).all():
        return "empty"
    counts_up = is_first and len(values) >= SHORTEST_COUNT and values[0] in (0, 1) and (np.diff(values) == 1).all()
    is_key = _is_id_name(name) and (values == values.round()).all() and len(np.unique(values)) == len(values)
    return "ids (--id-column carries one into the predictions)" if (counts_up or is_key) and not is_alone else None


def _unfit_text(texts: pd.Series, categories: list[str]) -> str | None:
    if texts.isna().all():
        return "empty"
    if texts.dropna().str.fullmatch(f"{DATE}(?:[ T,].*)?", case=False).mean() > 0.5:
        return "dates"
    if texts.nunique(dropna=False) == 1:
        return "the same in every row"
    if 2 * texts.isin(categories).sum() < texts.notna().sum():
        return "ids or free text (--id-column carries one into the predictions)"
    return None


def _category_texts(table: Table, column: str) -> pd.Series:
    check_single_values(table, column)
    codes, cells = pd.factorize(table.cells[column])
    texts = [None if (value := plain_value(cell)) is None else tidy_name(str(value)) for cell in cells]
    return pd.Series(np.array([*texts, None], dtype=object)[codes], dtype="str")


def _categories(texts: pd.Series) -> list[str]:
    """Of a value that only one row has, nothing can be learnt for another."""
    counts = texts.value_counts().sort_index()
    return sorted(counts[counts > 1].nlargest(MOST_CATEGORIES).index)


def _joined(
    table: Table, numbers: np.ndarray, categories: dict[str, list[str]], columns: Iterable[pd.Series]
) -> tuple[np.ndarray, list[str]]:
    """Return all the features, and the values that are no known category. ``columns`` has the categories' texts."""
    limits.check_shape(table.name, (len(numbers), numbers.shape[1] + sum(map(len, categories.values()))))
    blocks, unseen = [numbers], []
    for (column, known), cells in zip(categories.items(), columns, strict=True):
        codes, texts = pd.factorize(cells)
        found = find_names(texts, known)
        unseen += [f"{text[:30]!r} in {column}" for text, match in zip(texts, found, strict=True) if match is None]
        blocks.append(pd.Index(known).get_indexer([*found, None])[codes][:, None] == np.arange(len(known)))
    return np.hstack(blocks, dtype=float) if categories else numbers, unseen
