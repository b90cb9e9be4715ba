"""Rows of new data whose person or device, or whose id, a model of a table has learnt from."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hdatune.errors import InputError, excerpt
from hdatune.evaluation.learnt import was_learnt
from hdatune.runs.kept import Contents
from hdatune.tasks.tables.answers import lasting_keys
from hdatune.tasks.tables.groups import group_numbers, with_empty_cells_apart
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tasks.tables.table import Table


class Strangers(NamedTuple):
    """The ``truth`` has no label for further rows of a learnt group. ``groups`` numbers each row's, if it is known."""

    truth: np.ndarray
    groups: np.ndarray | None
    notes: list[str]


def without_known_people(
    run: Path, group_column: str | None, learnt: dict[str, Any], table: Table, truth: np.ndarray, is_learnt: np.ndarray
) -> Strangers:
    """``is_learnt`` marks the rows of the ``table`` that the model had with these very values.

    The names come from the data that the run keeps, since even their hashes would give them away in a shared run.
    """
    (known, ids), notes = _learnt_cells(run, learnt), list[str]()
    is_new, groups = ~is_learnt, None
    if group_column:
        (column,) = table.find([group_column])
        if column:
            groups = with_empty_cells_apart(group_numbers(table.cells[column]))
        if column and known:
            learnt_groups = known.cells[known.column(group_column, "group-column")]
            is_further = is_new & _are_among(table.cells[column], learnt_groups)
            is_new &= ~is_further
            notes += _notes_on_groups(group_column, is_further[pd.notna(truth)], is_new[pd.notna(truth)])
            truth = np.where(is_further, np.array(None), truth)
        else:
            lack = "The run no longer keeps its data" if column else f"The input has no '{excerpt(group_column)}'"
            notes.append(f"{lack}, so rows of the groups that the model learnt from may raise these scores.")
    notes += _notes_on_ids(table, known.cells[ids], is_new) if known else []
    return Strangers(truth, groups, notes)


def _notes_on_groups(column: str, is_further: np.ndarray, is_new: np.ndarray) -> list[str]:
    """Both masks are of the labelled rows. Refuse an input of which nothing new would be left."""
    if not is_further.any():
        return []
    known = f"are of a '{excerpt(column)}' that the model learnt from"
    if not is_new.any():
        raise InputError(
            f"All the new labelled rows {known}, so their score would not hold for anyone new. Give rows of others, "
            "or remove that column to score these all the same."
        )
    return [f"{is_further.sum():,} further rows {known}, so those are left out."]


def _notes_on_ids(table: Table, ids: pd.DataFrame, is_scored: np.ndarray) -> Iterator[str]:
    """An id may be a mere count, which another file begins anew, so its rows stay in."""
    for name, column in zip(ids, table.find(list(ids)), strict=True):
        if column and (count := (_are_among(table.cells[column], ids[name]) & is_scored).sum()):
            yield (
                f"The model learnt from rows with the '{excerpt(name)}' of {count:,} of these, but with other values. "
                "If they are the same people or things, the scores are too high."
            )


def _learnt_cells(run: Path, learnt: dict[str, Any]) -> tuple[Table | None, list[str]]:
    """Return the target's rows that the model learnt from, and the names of its id columns."""
    if (contents := Contents.of(run)) is None:
        return None, []
    target = read_labelled(contents.latest(run)["target"], "target", needs_labels=False)
    if target.cells is None:
        return None, []
    return Table("The target", target.cells[was_learnt(learnt, target.rows())], "row"), list(target.ids)


def _are_among(cells: pd.Series, known: pd.Series) -> np.ndarray:
    return pd.Index(lasting_keys(cells)).isin({*lasting_keys(known)} - {""})
