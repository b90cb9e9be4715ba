"""A task from the user's own tables: which rows train, choose and judge."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from casas.fileio import FIRST_READING, find_names
from hdatune.config import SearchOptions
from hdatune.errors import InputError, excerpt, listing
from hdatune.methods.domain import UNLABELLED, Matrix
from hdatune.methods.folds import deal
from hdatune.tasks.tables.answers import with_answers
from hdatune.tasks.tables.groups import deal_groups, draw_groups, note_repeated_ids, with_their_groups
from hdatune.tasks.tables.labelled import MINUS_ONE_REMEDY, LabelledTable, TableInput, read_labelled
from hdatune.tasks.tables.matching.wording import source_roles
from hdatune.tasks.tables.sources import tie_sources
from hdatune.tasks.tables.unlabelled import without_labels
from hdatune.tasks.task import Fold, HeldOut, Labels, Problem, SharedSource, Split, Task
from hdatune.utils.options import as_list

INNER_FOLDS = 5
OUTER_FOLDS = 4
# Scores that rest on fewer groups than this get a note.
FEW_GROUPS = 10


def table_split(
    features: Matrix,
    labels: Labels,
    training: np.ndarray,
    test: np.ndarray | None,
    seed: int,
    groups: np.ndarray | None = None,
    shared: Sequence[SharedSource | None] = (),
) -> Split:
    """Search on the ``training`` rows, by stratified folds of those that are labelled, and hold out ``test``."""
    shown = labels.only(training)
    parts = _parts(shown, groups, INNER_FOLDS, np.random.RandomState(seed))
    folds = [Fold(np.setdiff1d(training, with_their_groups(part, groups)), part) for part in parts]
    problem = Problem(features, shown, training, folds, shared=shared)
    if test is None:
        return Split(problem)
    return Split(problem, HeldOut(test, labels.names(test), units=test if groups is None else groups[test]))


def _parts(labels: Labels, groups: np.ndarray | None, count: int, random: np.random.RandomState) -> list[np.ndarray]:
    if len(labels.classes) < 2:
        return []
    return deal(labels.codes, count, random) if groups is None else deal_groups(labels.codes, groups, count, random)


def table_task(
    names: Sequence[str], tables: Sequence[LabelledTable], answers: pd.DataFrame | None, options: SearchOptions
) -> Task:
    """Hold out a test part if one is asked for. Otherwise train on every label, and judge by outer folds.

    The last of the ``tables`` is the target. A test part is drawn from its own labels, so ``answers`` never move it.
    """
    *sources, target = tables
    if any(each.minus_one_is_unlabelled for each in tables) and any("-1" in each.labels.classes for each in tables):
        raise InputError(
            f"The label -1 is a class in one file, and marks unlabelled rows in another. {MINUS_ONE_REMEDY}"
        )
    everything, groups, fraction = np.arange(target.features.shape[0]), target.groups, options.test_fraction
    random = np.random.RandomState(options.seed)
    test_part = np.empty(0, dtype=int) if fraction is None else _test_rows(target, fraction, random)
    closed = with_their_groups(test_part, groups)
    target = target if answers is None else with_answers(target, answers, closed)
    tied = tie_sources(names[:-1], [*sources, target], np.setdiff1d(everything, closed), options)
    if len(target.labels.classes) < 2 or target.complaint:
        target = without_labels(target, tied)

    def split(test: np.ndarray | None) -> Split:
        training = everything if test is None else np.setdiff1d(everything, with_their_groups(test, groups))
        shared = [source.shared for source in tied]
        return table_split(target.features, target.labels, training, test, options.seed, groups, shared)

    if fraction is None:
        tests = _parts(target.labels, groups, OUTER_FOLDS, random)
        basis, splits = "outer_split" if tests else "none", [*map(split, tests), split(None)]
    else:
        tests, basis, splits = [test_part], "test", [split(test_part)]
    notes = [note for table in [*(source.table for source in tied), target] for note in table.notes]
    notes += [note for source in tied for note in source.notes]
    if options.unlabelled is not None and not any(table.n_marked for table in tables):
        notes.append(f"No row has the label '{excerpt(options.unlabelled)}', which --unlabelled names.")
    notes += _split_notes(target, tests)
    domains = [source.table.domain() for source in tied]
    return Task("-".join(names), "accuracy", basis, domains, splits, target.rows(), target.schema, notes)


def _split_notes(target: LabelledTable, tests: list[np.ndarray]) -> list[str]:
    notes, labels, groups = [], target.labels, target.groups
    scored = {name for test in tests for name in labels.names(test)}
    if tests and (unscored := [name for name in labels.classes if name not in scored]):
        few = "labelled rows" if groups is None else "groups"
        notes.append(f"These classes have too few {few} to hold one out, so no score covers them: {listing(unscored)}.")
    if groups is None:
        if target.cells is None:
            return notes
        amounts = set(target.schema.columns or []) - target.schema.categories.keys()
        cells = target.cells.drop(columns=target.label_column, errors="ignore")
        return notes + note_repeated_ids(cells, list(target.ids), amounts, labels.codes)
    count = len(np.unique(groups[labels.codes != UNLABELLED]))
    if len(labels.classes) > 1 and not tests:
        notes.append(
            f"Too few groups have labels to hold one out ({count:,}), so nothing is scored. "
            "Label each class in at least two groups."
        )
    elif tests and (held := len(np.unique(groups[np.concatenate(tests)]))) < FEW_GROUPS:
        notes.append(f"The scores rest on few groups ({held}), so they are rough. Label rows of more groups.")
    return notes


def read_tables(inputs: Sequence[TableInput], options: SearchOptions) -> list[LabelledTable]:
    """With a source, the target may lack labels, unless the user has named a column for its own."""
    roles, columns = [*source_roles(len(inputs) - 1), "target"], options.label_columns(len(inputs))
    tables = [
        read_labelled(
            data,
            role,
            options.model_copy(update={"label_column": column}),
            options.group_column,
            needs_labels=role != "target" or len(inputs) == 1 or options.reading == FIRST_READING,
            needs_column=column not in columns[:-1],
        )
        for data, role, column in zip(inputs, roles, columns, strict=True)
    ]
    for flag, wanted, found in (
        ("--id-column", as_list(options.id_column), [name for table in tables for name in table.ids]),
        ("--category", as_list(options.category), [name for table in tables for name in table.schema.categories]),
    ):
        for name in (name for name, match in zip(wanted, find_names(wanted, found), strict=True) if match is None):
            raise InputError(f"{flag} {name} is no column that can serve as one, in any table. Check its spelling.")
    if options.group_column and tables[-1].groups is None:
        raise InputError("--group-column needs a target with column names. Give a table or a data frame.")
    return tables


def _test_rows(target: LabelledTable, fraction: float, random: np.random.RandomState) -> np.ndarray:
    """Take that share of each class, but never its last row."""
    labels, groups = target.labels, target.groups
    if len(labels.classes) < 2:
        raise InputError(f"{target.complaint or 'The target has too few labels.'} --test-fraction needs them.")
    if groups is not None:
        if not len(test := draw_groups(labels.codes, groups, fraction, random)):
            raise InputError(
                f"--test-fraction {fraction} leaves no whole group to test on: too few groups have labels "
                f"({len(np.unique(groups[labels.codes != UNLABELLED])):,}). Label more, raise it, or leave it out."
            )
        return test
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
