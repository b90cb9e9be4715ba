"""Which of a table's columns are numbers, categories or ids, and the features that they give."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from casas.fileio import DATE, FIRST_READING, find_names, fold_name, tidy_name
from hdatune.errors import InputError, excerpt, listing
from hdatune.methods.domain import Matrix
from hdatune.tasks import limits
from hdatune.tasks.tables.cell_values import plain_value
from hdatune.tasks.tables.numbers import Numbers, check_single_values
from hdatune.tasks.tables.serial_dates import are_dates, may_be_dates
from hdatune.tasks.tables.table import Table

# A column's commonest values need to occur only twice, and the others more often.
FEW_CATEGORIES, LEAST_REPEATS = 100, 3
ID_NAME = re.compile(r"#|no\.?|nr\.?|index|idx|row(?: ?(?:no|number|id))?|(?:.* )?id")
# Fewer numbers may count up by chance.
SHORTEST_COUNT = 10


@dataclass(frozen=True)
class Features:
    """A number is one feature, NaN if it is missing. A column of ``categories`` has a 0 or 1 for each, after those.

    Many categories make the matrix sparse. A fit can neither centre such a matrix nor fill its gaps, so its numbers
    are standardised here, by their ``moments``: a mean and a deviation for each. ``numbers`` has them as they were.
    """

    matrix: Matrix
    numbers: np.ndarray
    columns: list[str]
    categories: dict[str, list[str]]
    moments: list[list[float]] | None
    notes: list[str]
    shows_commas: bool = False


def find_features(
    table: Table, columns: list[str], named_categories: Sequence[str], decimal: str | None, reading: int
) -> Features:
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
            if reading > FIRST_READING and are_dates(name, values[name]):
                reason = "dates saved as numbers"
        else:
            texts[name] = _category_texts(table, name)
            categories[name] = _categories(texts[name], reading)
            reason = None if name in coded and categories[name] else _unfit_text(texts[name], categories[name])
        (left_out.setdefault(reason, []) if reason else kept).append(name)
    notes = [f"{table.name}: left out, as {reason}: {listing(names)}." for reason, names in left_out.items()]
    if not kept:
        raise InputError(f"{table.name} has no column to learn from. {' '.join(notes)} Add numbers or categories.")
    if keys := [name for name in kept if is_id_name(name) and fold_name(name) != "index"]:
        notes.append(f"{table.name}: used as features: {listing(keys)}. If they only name rows, give --id-column.")
    if doubtful := [name for name in kept if name in values and may_be_dates(name, values[name])]:
        notes.append(
            f"{table.name}: used as features, though they may be a spreadsheet's dates: {listing(doubtful)}. "
            "If they are, give --id-column."
        )
    categories = {name: categories[name] for name in kept if name in categories}
    notes += [f"{table.name}: read as categories: {listing(categories, 12)}."] * bool(categories)
    remedy = " If the column holds codes or ids, name it with --category or --id-column."
    numeric = [name for name in kept if name in values]
    matrix = numbers.matrix(numeric, remedy)
    notes += _missing_notes(table, matrix, numeric, {name: texts[name] for name in categories})
    moments = _moments(matrix) if any(len(known) > FEW_CATEGORIES for known in categories.values()) else None
    features, _ = _joined(table, matrix, categories, map(texts.get, categories), moments)
    return Features(features, matrix, kept, categories, moments, notes, numbers.shows_commas)


def read_features(
    table: Table,
    columns: list[str],
    categories: dict[str, list[str]],
    moments: list[list[float]] | None,
    decimal: str | None,
) -> Features:
    """Make the features of a model from a new table, whose columns have the model's names."""
    numeric = [name for name in columns if name not in categories]
    matrix = Numbers.read(table, numeric, decimal).matrix(numeric)
    texts = {name: _category_texts(table, name) for name in categories}
    features, unseen = _joined(table, matrix, categories, texts.values(), moments)
    notes = [f"{table.name}: the model does not know these categories: {listing(unseen)}."] * bool(unseen)
    empty = [name for name, is_empty in zip(numeric, np.isnan(matrix).all(axis=0), strict=True) if is_empty]
    empty += [name for name, own in texts.items() if own.isna().all()]
    gaps = _missing_notes(table, matrix, numeric, texts)
    # In a single row, an empty column is only a gap.
    if empty and len(matrix) > 1:
        gaps[-1] += f" These columns are empty in every row, so the predictions go without them: {listing(empty)}."
    return Features(features, matrix, columns, categories, moments, gaps + notes)


def _missing_notes(table: Table, numbers: np.ndarray, names: list[str], texts: dict[str, pd.Series]) -> list[str]:
    gaps = {
        "numbers, each taken as its column's mean": dict(zip(names, np.isnan(numbers).sum(axis=0), strict=True)),
        "categories, each taken as none of its column's": {name: own.isna().sum() for name, own in texts.items()},
    }
    notes = []
    for what, counts in gaps.items():
        if most_first := [f"{count:,} in {name}" for name, count in Counter(counts).most_common() if count]:
            notes.append(f"{table.name}: missing {what}: {listing(most_first)}.")
    return notes


def is_id_name(name: str) -> bool:
    return bool(ID_NAME.fullmatch(fold_name(re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", name))))


def _unfit_numbers(name: str, values: np.ndarray, is_first: bool, is_alone: bool) -> str | None:
    if np.isnan(values).all():
        return "empty"
    counts_up = is_first and len(values) >= SHORTEST_COUNT and values[0] in (0, 1) and (np.diff(values) == 1).all()
    is_key = is_id_name(name) and (values == values.round()).all() and len(np.unique(values)) == len(values)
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


def _categories(texts: pd.Series, reading: int) -> list[str]:
    """Of a value that only one row has, nothing can be learnt for another."""
    counts = texts.value_counts().sort_index()
    commonest = counts[counts > 1].nlargest(FEW_CATEGORIES).index
    repeated = counts[counts >= LEAST_REPEATS].nlargest(limits.COLUMNS).index
    return sorted(commonest if reading == FIRST_READING else commonest.union(repeated))


def _moments(numbers: np.ndarray) -> list[list[float]]:
    """They are rounded, so that the last bits of a sum cannot make a resumed search think that its data has changed."""
    pairs = zip(np.nanmean(numbers, axis=0), np.nanstd(numbers, axis=0), np.nanmax(numbers, axis=0), strict=True)
    return [[float(f"{mean:.12g}"), float(f"{std:.6g}") if std > 1e-12 * abs(top) else 1.0] for mean, std, top in pairs]


def _joined(
    table: Table,
    numbers: np.ndarray,
    categories: dict[str, list[str]],
    columns: Iterable[pd.Series],
    moments: list[list[float]] | None,
) -> tuple[Matrix, list[str]]:
    """Return all the features, and the values that are no known category. ``columns`` has the categories' texts."""
    sizes, places, unseen = [len(known) for known in categories.values()], [], []
    limits.check_shape(table.name, (len(numbers), numbers.shape[1] + sum(sizes)), is_sparse=moments is not None)
    for (column, known), cells in zip(categories.items(), columns, strict=True):
        codes, texts = pd.factorize(cells)
        found = find_names(texts, known)
        unseen += [f"{excerpt(text, 30)!r} in {column}" for text, match in zip(texts, found, strict=True) if not match]
        places.append(pd.Index(known).get_indexer([*found, None])[codes])
    if moments is not None:
        return _sparse(numbers, moments, places, sizes), unseen
    blocks = [own[:, None] == np.arange(size) for own, size in zip(places, sizes, strict=True)]
    return np.hstack([numbers, *blocks], dtype=float) if categories else numbers, unseen


def _sparse(numbers: np.ndarray, moments: list[list[float]], places: list[np.ndarray], sizes: list[int]) -> Matrix:
    from scipy import sparse

    means, deviations = np.reshape(moments, (-1, 2)).T
    blocks = [sparse.csr_array(np.nan_to_num((numbers - means) / deviations))]
    for own, size in zip(places, sizes, strict=True):
        rows = np.flatnonzero(own >= 0)
        blocks.append(sparse.csr_array((np.ones(len(rows)), (rows, own[rows])), (len(own), size)))
    return sparse.hstack(blocks, format="csr")
