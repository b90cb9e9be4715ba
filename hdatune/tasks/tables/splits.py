"""A task from the user's own tables: which rows train, choose and judge."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from casas.fileio import find_names
from hdatune.config import SearchOptions
from hdatune.errors import InputError, excerpt, listing
from hdatune.methods.domain import UNLABELLED, Matrix
from hdatune.methods.folds import deal
from hdatune.tasks.tables.answers import with_answers
from hdatune.tasks.tables.identity import check_tables_apart
from hdatune.tasks.tables.labelled import MINUS_ONE_REMEDY, LabelledTable, TableInput, read_labelled
from hdatune.tasks.tables.matching.sharing import share
from hdatune.tasks.task import Fold, HeldOut, Labels, Problem, Split, Task
from hdatune.utils.options import as_list

INNER_FOLDS = 5
OUTER_FOLDS = 4


def table_split(features: Matrix, labels: Labels, training: np.ndarray, test: np.ndarray | None, seed: int) -> Split:
    """Search on the ``training`` rows, by stratified folds of those that are labelled, and hold out ``test``."""
    shown = labels.only(training)
    parts = deal(shown.codes, INNER_FOLDS, np.random.RandomState(seed))
    problem = Problem(features, shown, training, [Fold(np.setdiff1d(training, part), part) for part in parts])
    return Split(problem, None if test is None else HeldOut(test, labels.names(test), units=test))


def table_task(
    name: str, tables: Sequence[LabelledTable], answers: pd.DataFrame | None, options: SearchOptions
) -> Task:
    """Hold out a test part if one is asked for. Otherwise train on every label, and judge by outer folds.

    The last of the ``tables`` is the target. A test part is drawn from its own labels, so ``answers`` never move it.
    """
    *sources, target = tables
    test_fraction, seed = options.test_fraction, options.seed
    if any(each.minus_one_is_unlabelled for each in tables) and any("-1" in each.labels.classes for each in tables):
        raise InputError(
            f"The label -1 is a class in one file, and marks unlabelled rows in another. {MINUS_ONE_REMEDY}"
        )
    everything = np.arange(target.features.shape[0])
    random = np.random.RandomState(seed)
    test_part = np.empty(0, dtype=int) if test_fraction is None else _test_rows(target.labels, test_fraction, random)
    target = target if answers is None else with_answers(target, answers, test_part)
    if test_fraction is None:
        tests = deal(target.labels.codes, OUTER_FOLDS, random)
        basis = "outer_split" if tests else "none"
        final = [table_split(target.features, target.labels, everything, None, seed)]
    else:
        tests, basis, final = [test_part], "test", []
    splits = [
        table_split(target.features, target.labels, np.setdiff1d(everything, test), test, seed) for test in tests
    ] + final
    sources = [_spelt_like(source, target) for source in sources]
    notes = [note for table in [*sources, target] for note in table.notes]
    notes += [note for source in sources for note in check_tables_apart(source, target)]
    if options.unlabelled is not None and not any(table.n_marked for table in tables):
        notes.append(f"No row has the label '{excerpt(options.unlabelled)}', which --unlabelled names.")
    scored = {name for test in tests for name in target.labels.names(test)}
    if tests and (unscored := [name for name in target.labels.classes if name not in scored]):
        notes.append(
            f"These classes have too few labelled rows to hold one out, so no score covers them: {listing(unscored)}."
        )
    domains = [source.domain() for source in sources]
    shared = [share(source, target) if options.reading > 1 else None for source in sources]
    splits = [replace(split, problem=replace(split.problem, shared=shared)) for split in splits]
    return Task(name, "accuracy", basis, domains, splits, target.rows(), target.schema, notes)


def read_tables(inputs: Sequence[TableInput], options: SearchOptions) -> list[LabelledTable]:
    roles = ["source"] * (len(inputs) - 1) + ["target"]
    tables = [
        read_labelled(data, role, options.model_copy(update={"label_column": column}))
        for data, role, column in zip(inputs, roles, options.label_columns(len(inputs)), strict=True)
    ]
    for flag, wanted, found in (
        ("--id-column", as_list(options.id_column), [name for table in tables for name in table.ids]),
        ("--category", as_list(options.category), [name for table in tables for name in table.schema.categories]),
    ):
        for name in (name for name, match in zip(wanted, find_names(wanted, found), strict=True) if match is None):
            raise InputError(f"{flag} {name} is no column that can serve as one, in any table. Check its spelling.")
    return tables


def _spelt_like(source: LabelledTable, target: LabelledTable) -> LabelledTable:
    """Give a source class the target's name for it, where they differ only in case, spacing or a final ".0"."""
    ours, theirs = source.labels.classes.tolist(), target.labels.classes.tolist()
    # Spellings that either table keeps apart are different classes, so such a name matches only itself.
    forth, back = (dict(zip(a, find_names(a, b), strict=True)) for a, b in ((ours, theirs), (theirs, ours)))
    renamed = {old: new for old, new in forth.items() if new and new != old and back[new] == old}
    if not renamed:
        return source
    labels = source.labels.renamed([renamed.get(name, name) for name in source.labels.classes])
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
