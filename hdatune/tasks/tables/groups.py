"""Rows that belong together, such as one person's, and so must stay on one side of every split."""

import re

import numpy as np
import pandas as pd

from casas.fileio import fold_name, loose_name
from hdatune.errors import InputError, excerpt, listing
from hdatune.methods.domain import UNLABELLED
from hdatune.tasks.tables.cell_values import plain_value
from hdatune.tasks.tables.columns import is_id_name

# The list is model-labelled.
OWNER = re.compile(
    r"(?:patient|subject|participant|person|respondent|user|customer|client|student|speaker|household|device|machine"
    r"|animal|proband)(?: ?(?:id|no\.?|nr\.?|number|code|key|name))?|pid|uid|uuid|mrn|serial(?: ?(?:no\.?|number))?"
    r"|(?:full |last |family |sur)?name|e ?-?mail"
)
# With fewer values than this, a column such as "customer" answers a question, and names nobody.
FEWEST_OWNERS = 3
# Under any name, a text marks owners if so many of its values have several labelled rows, this share of those have
# one class each, and chance would do that so seldom.
FEWEST_UNNAMED_OWNERS, OF_ONE_CLASS, BY_CHANCE = 10, 0.95, 1e-3


def group_numbers(cells: pd.Series) -> np.ndarray:
    """Spellings that differ only in case or spacing are one group. A row without one has -1."""
    codes, distinct = pd.factorize(cells)
    names = [None if (value := plain_value(cell)) is None else loose_name(str(value)) for cell in distinct]
    return np.append(pd.factorize(np.array(names, dtype=object))[0], -1)[codes]


def read_groups(cells: pd.Series, where: str) -> tuple[np.ndarray, list[str]]:
    """Return each row's group, and notes. A row whose cell is empty is a group by itself."""
    groups, column = group_numbers(cells), excerpt(cells.name)
    if groups.max() < 1:
        raise InputError(
            f"{where} has {'only one' if groups.max() == 0 else 'no'} group in '{column}', so none can be held out. "
            "Add rows of other groups, or name another column with --group-column."
        )
    count = (groups < 0).sum()
    note = f"{where}: rows without a '{column}', each taken as a group by itself: {count:,}."
    return with_empty_cells_apart(groups), [note] * bool(count)


def with_empty_cells_apart(groups: np.ndarray) -> np.ndarray:
    return np.where(groups < 0, groups.max() + np.cumsum(groups < 0), groups)


def note_repeated_ids(cells: pd.DataFrame, ids: list[str], amounts: set[str], codes: np.ndarray) -> list[str]:
    """Look at the ``ids``, at the columns whose names say that they are ids, and at texts that settle the label."""
    repeated = []
    for name in cells:
        is_named = name in ids or (is_id_name(name) and fold_name(name) != "index") or OWNER.fullmatch(fold_name(name))
        if is_named or name not in amounts:
            groups = group_numbers(cells[name].astype("str"))
            repeats = (1 if name in ids else FEWEST_OWNERS) <= groups.max() + 1 < (groups >= 0).sum()
            if repeats and (is_named or _settle_the_label(groups, codes)):
                repeated.append(name)
    if not repeated:
        return []
    return [
        f"An id repeats in several rows of the target, in {listing(repeated)}. If those rows are of one person or "
        f"device, the scores will be too high: give --group-column '{excerpt(repeated[0])}' to keep them together."
    ]


def _settle_the_label(groups: np.ndarray, codes: np.ndarray) -> bool:
    """By chance, n rows have one class with the probability Σ pⁿ, over the classes' shares p."""
    known = (groups >= 0) & (codes != UNLABELLED)
    counts = pd.Series(codes[known]).groupby(groups[known]).agg(["size", "nunique"])
    repeated = counts[counts["size"] > 1]
    sizes = repeated["size"][repeated["nunique"] == 1].to_numpy()
    if len(sizes) < max(FEWEST_UNNAMED_OWNERS, OF_ONE_CLASS * len(repeated)):
        return False
    shares = np.bincount(codes[known]) / known.sum()
    return bool((shares[:, None] ** sizes).sum(axis=0).prod() < BY_CHANCE)


def with_their_groups(rows: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Return the ``rows`` with all others of their groups, labelled or not."""
    return rows if groups is None else np.flatnonzero(np.isin(groups, groups[rows]))


def deal_groups(
    codes: np.ndarray, groups: np.ndarray, n_splits: int, random: np.random.RandomState
) -> list[np.ndarray]:
    """Assign the labelled rows to at most ``n_splits`` parts, by whole groups, and as evenly by class as those allow.

    The largest group goes first, each to the part that has least of its classes. No part gets all rows of a class, so
    every training part has every class, and a group that alone has a class is in no part.
    """
    names, counts = _class_counts(codes, groups, random)
    totals, loads = counts.sum(axis=0), np.zeros((n_splits, counts.shape[1]))
    parts = np.full(len(names), -1)
    for group in np.argsort(-counts.sum(axis=1), kind="stable"):
        sizes = loads.sum(axis=1)
        # An empty part is filled first.
        best_first = np.lexsort((sizes, loads @ (counts[group] / totals**2), sizes > 0))
        if len(allowed := best_first[(loads[best_first] + counts[group] < totals).all(axis=1)]):
            parts[group] = allowed[0]
            loads[allowed[0]] += counts[group]
    return [_labelled_rows(codes, groups, names[parts == part]) for part in np.unique(parts[parts >= 0])]


def draw_groups(codes: np.ndarray, groups: np.ndarray, fraction: float, random: np.random.RandomState) -> np.ndarray:
    """Return the labelled rows of whole groups, near that share of each class, but never all of a class."""
    names, counts = _class_counts(codes, groups, random)
    totals, taken, chosen = counts.sum(axis=0), np.zeros(counts.shape[1]), list[int]()

    def miss(drawn: np.ndarray) -> float:
        return ((drawn / totals - fraction) ** 2).sum()

    for group, own in enumerate(counts):
        if (taken + own < totals).all() and miss(taken + own) < miss(taken):
            chosen.append(group)
            taken += own
    return _labelled_rows(codes, groups, names[chosen])


def _class_counts(
    codes: np.ndarray, groups: np.ndarray, random: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """Return the groups that have labels, shuffled, and how many rows of each class they have."""
    labelled = codes != UNLABELLED
    (names, rows), (classes, columns) = (np.unique(each[labelled], return_inverse=True) for each in (groups, codes))
    counts, order = np.zeros((len(names), len(classes))), random.permutation(len(names))
    np.add.at(counts, (rows, columns), 1)
    return names[order], counts[order]


def _labelled_rows(codes: np.ndarray, groups: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return np.flatnonzero((codes != UNLABELLED) & np.isin(groups, chosen))
