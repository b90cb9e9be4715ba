"""Rows of new data whose person or device, or whose id, a model of a table has learnt from."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hdatune.errors import excerpt
from hdatune.evaluation.learnt import was_learnt
from hdatune.runs.kept import Contents
from hdatune.tasks.tables.answers import lasting_keys
from hdatune.tasks.tables.groups import group_numbers, with_empty_cells_apart
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tasks.tables.table import Table


class Acquaintance(NamedTuple):
    """For each row: whether it is ``of_learnt_group``, and the number of its group, if there are ``groups``."""

    of_learnt_group: np.ndarray
    groups: np.ndarray | None
    notes: list[str]


def acquaintance(
    run: Path, group_column: str | None, learnt: dict[str, Any], table: Table, is_learnt: np.ndarray
) -> Acquaintance:
    """``is_learnt`` marks the rows of the ``table`` that the model had with these very values.

    The names come from the data that the run keeps, since even their hashes would give them away in a shared run.
    """
    known, notes = _learnt_cells(run, learnt), list[str]()
    of_learnt_group, groups = np.zeros(len(table.cells), dtype=bool), None
    if group_column:
        (column,) = table.find([group_column])
        if column:
            groups = with_empty_cells_apart(group_numbers(table.cells[column]))
        if column and known:
            of_learnt_group = _are_among(table.cells[column], known.cells[known.column(group_column, "group-column")])
        else:
            lack = "The run no longer keeps its data" if column else f"The input has no '{excerpt(group_column)}'"
            notes.append(f"{lack}, so rows of the groups that the model learnt from may raise these scores.")
    notes += _notes_on_ids(table, known, ~is_learnt & ~of_learnt_group) if known else []
    return Acquaintance(of_learnt_group, groups, notes)


def _notes_on_ids(table: Table, known: Table, is_scored: np.ndarray) -> Iterator[str]:
    """An id may be a mere count, which another file begins anew, so its rows stay in."""
    for name, column in zip(known.index_columns, table.find(known.index_columns), strict=True):
        if column and (count := (_are_among(table.cells[column], known.cells[name]) & is_scored).sum()):
            yield (
                f"The model learnt from rows with the '{excerpt(name)}' of {count:,} of these, but with other values. "
                "If they are the same people or things, the scores are too high."
            )


def _learnt_cells(run: Path, learnt: dict[str, Any]) -> Table | None:
    """Return the target's rows that the model learnt from, with its ids as the ``index_columns``."""
    if (contents := Contents.of(run)) is None:
        return None
    target = read_labelled(contents.latest(run)["target"], "target", needs_labels=False)
    if target.cells is None:
        return None
    return Table("The target", target.cells[was_learnt(learnt, target.rows())], "row", index_columns=list(target.ids))


def _are_among(cells: pd.Series, known: pd.Series) -> np.ndarray:
    return pd.Index(lasting_keys(cells)).isin({*lasting_keys(known)} - {""})
