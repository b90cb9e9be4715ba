"""A task from the logs of homes: which minutes train, choose and judge.

Neighbouring minutes have nearly the same features, so splits and folds follow time, and no seed changes them.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from casas.fileio import File
from hdatune.config import SearchOptions
from hdatune.errors import InputError
from hdatune.tasks.homes.answers import answered, read_answers
from hdatune.tasks.homes.logs import Log, SourceHome, read_homes
from hdatune.tasks.homes.minutes import DAY_MINUTES
from hdatune.tasks.homes.simulation import Names, Simulation, habits_of
from hdatune.tasks.task import Fold, HeldOut, Labels, Problem, Split, Task

TEST_FOLDS = 4
FOLDS = 3
UNLABELLED_DAYS = 14
VALIDATION_DAYS = 7
# With fewer days than this, whole days are too few units for a comparison to tell anything.
DAYS_AS_UNITS = 16
# With fewer labelled days than this, validation is mostly noise, and is not worth a full search.
AMPLE_DAYS = 12
# By how much another candidate must beat the home model's defaults on one labelled day. It falls as 1/√days.
MARGIN = 0.15
NO_ROWS = np.empty(0, dtype=int)


class Part(NamedTuple):
    """The minutes whose labels a split is shown, those that it is tested on, and whether it has folds."""

    labelled: np.ndarray
    test: np.ndarray | None = None
    tuned: bool = True


def benchmark_task(name: str, source: File, target: File, options: SearchOptions) -> Task:
    """Cut the annotated days into four test runs. Each is predicted from the labels of the days just before it."""
    sources, log, notes = read_homes([source], target, options)
    annotated, labelled_days = log.annotated, options.labelled_days or 1
    days = np.unique(log.days[annotated])
    if len(days) < TEST_FOLDS:
        raise InputError(
            f"{log.path} has {len(days)} annotated days, and four test folds need at least four. "
            "Pass the logs as --source and --target to train on what there is."
        )
    parts = []
    for test_days in np.array_split(days, TEST_FOLDS):
        latest_first = np.concatenate([days[days > test_days[-1]], days[days < test_days[0]]])[::-1]
        if labelled_days > len(latest_first):
            raise InputError(
                f"--labelled-days {labelled_days} is too many: {log.path} has {len(days)} annotated days, of which "
                f"a test fold takes {len(test_days)}. Use at most {len(latest_first)}."
            )
        test = annotated[np.isin(log.days[annotated], test_days)]
        parts.append(Part(_labelled_rows(log, latest_first, labelled_days), test))
    for home, minutes in ((sources[0].name, sources[0].minutes), (log.name, log.minutes)):
        if home.startswith("hh") and not any(map(str.isdigit, "".join(minutes.sensors))):
            notes.append(
                f"{home} names {len(minutes.sensors)} places, not sensor ids, so its features are for each place. "
                "A feature for each sensor needs the form with ids: UCI data set 506, such as csh102/csh102.ann.txt."
            )
    notes.append(
        "The figures of the LSDHTL-WIA paper are not comparable with these: it does not state its features, "
        "classes, labelled share or classifier."
    )
    return _task(name, sources, log, parts, "test", notes)


def _labelled_rows(log: Log, latest_first: np.ndarray, count: int) -> np.ndarray:
    """Return the minutes of the first ``count`` days that show two activities; a day with one teaches nothing."""
    chosen: list[np.ndarray] = []
    for day in latest_first:
        rows = np.flatnonzero(log.days == day)
        if _has_two_classes(log, rows):
            chosen.append(rows)
        if len(chosen) == count:
            return np.sort(np.concatenate(chosen))
    raise InputError(
        f"Outside a test fold, {log.path} has only {len(chosen)} days with two activities; {count} needed."
    )


def home_task(name: str, source_files: Sequence[File], target: File, options: SearchOptions) -> Task:
    """Test on the last annotated minutes if asked to. Otherwise train on every label, and judge by outer folds."""
    sources, log, notes = read_homes(source_files, target, options)
    annotated, test_fraction, has_days = log.annotated, options.test_fraction, len(log.labels.classes) > 1
    known = [*log.labels.classes, *(each.name for each in habits_of(options).activities.values() if not has_days)]
    answers = answered(read_answers(options.answers, log.minutes, options, known), log.minutes)
    simulation = None
    if options.recognise or not options.no_simulation:
        names = Names.of(log, sources, set(answers) - {None}, options)
        sources = [names.renamed(source) for source in sources]
        simulation = (
            None if options.no_simulation else Simulation(log.minutes, log.roles, names, options.people, options.seed)
        )
    log = replace(log, labels=Labels.of(np.where(pd.isna(answers), log.labels.names(np.arange(len(answers))), answers)))
    if not has_days and (test_fraction is not None or not (sources or simulation or len(log.labels.classes) > 1)):
        found = "only one activity" if len(annotated) else "no labels"
        other_way = "leave out --test-fraction" if test_fraction else "leave out --no-simulation"
        raise InputError(f"{log.path} has {found}. Label a day of it (see --activities), or {other_way}.")
    make = partial(
        _task, name, sources, log, notes=notes, answered=np.setdiff1d(log.annotated, annotated), simulation=simulation
    )
    if test_fraction is not None:
        labelled, test = np.split(annotated, [min(round((1 - test_fraction) * len(annotated)), len(annotated) - 1)])
        labelled = clear_of(labelled, test)
        log.labels.only(labelled).check(f"The part of {log.path} before its test part")
        return make([Part(labelled, test)], "test")
    tuned = len(annotated) >= AMPLE_DAYS * DAY_MINUTES
    outer = [Part(fold.training, fold.validation, tuned) for fold in _folds(log, annotated)]
    return make([*outer, Part(annotated)], "outer_split" if outer else "none")


def _has_two_classes(log: Log, rows: np.ndarray) -> bool:
    return len(np.unique(log.labels.codes[rows])) > 1


def _folds(log: Log, labelled: np.ndarray) -> list[Fold]:
    return [fold for fold in time_folds(labelled, log.days, FOLDS) if _has_two_classes(log, fold.training)]


def _task(
    name: str,
    sources: list[SourceHome],
    log: Log,
    parts: list[Part],
    basis: str,
    notes: list[str],
    answered: np.ndarray = NO_ROWS,
    simulation: Simulation | None = None,
) -> Task:
    tested_days = {day for part in parts if part.test is not None for day in np.unique(log.days[part.test])}
    splits = [split_of(log, part, len(tested_days) >= DAYS_AS_UNITS, answered) for part in parts]
    days = max(len(parts[-1].labelled) / DAY_MINUTES, 1)
    task = Task(name, "macro_f1", basis, sources, splits, log.minutes, log.schema, notes, simulation=simulation)
    return replace(task, margin=MARGIN / days**0.5, effort=min(max(days / AMPLE_DAYS, 0.2), 1))


def split_of(log: Log, part: Part, by_day: bool = False, answered: np.ndarray = NO_ROWS) -> Split:
    """The ``answered`` minutes always train and are never scored: they were chosen for being in doubt."""
    labelled, test = part.labelled, part.test
    answered = answered if test is None else clear_of(answered, test)
    others = np.flatnonzero(~np.isin(log.days, np.unique(log.days[labelled])))
    unlabelled = some_days(others if test is None else clear_of(others, test), log.days, UNLABELLED_DAYS)
    folds = [
        Fold(
            np.union1d(fold.training, np.union1d(unlabelled, answered)),
            some_days(fold.validation, log.days, VALIDATION_DAYS),
        )
        for fold in (_folds(log, labelled) if part.tuned else [])
    ]
    shown = np.union1d(labelled, answered)
    problem = Problem(log.minutes, log.labels.only(shown), np.union1d(shown, unlabelled), folds, answered)
    if test is None:
        return Split(problem)
    units = log.days[test].astype(int) if by_day else blocks(test)
    details = {"labelled_days": _dates(log.days[labelled]), "test_days": _dates(log.days[test])}
    return Split(problem, HeldOut(test, log.labels.names(test), units), details)


def _dates(days: np.ndarray) -> list[str]:
    return np.unique(days).astype(str).tolist()


def some_days(rows: np.ndarray, days: np.ndarray, most: int) -> np.ndarray:
    """Keep the rows of at most ``most`` days, evenly spread."""
    distinct = np.unique(days[rows])
    if len(distinct) <= most:
        return rows
    return rows[np.isin(days[rows], distinct[np.linspace(0, len(distinct) - 1, most).round().astype(int)])]


BLOCK_MINUTES = 120
MARGIN_MINUTES = 10


def time_folds(rows: np.ndarray, days: np.ndarray, count: int) -> list[Fold]:
    """Split ``rows`` (ascending minutes) into ``count`` folds. ``days`` gives every minute's day.

    With enough days, each fold validates on a run of whole days. Otherwise blocks of two hours are dealt out in
    turn, so that each fold has some of every time of day, and training keeps ten minutes from what is scored.
    """
    distinct = np.unique(days[rows])
    if len(distinct) >= count:
        scored = [np.isin(days[rows], run) for run in np.array_split(distinct, count)]
        return [Fold(rows[~part], rows[part]) for part in scored]
    # A second day starts one turn on, so that no hour is held out on both.
    turns = (blocks(rows) + distinct.searchsorted(days[rows])) % count
    parts = [rows[turns == turn] for turn in range(count)]
    return [Fold(clear_of(rows, part), part) for part in parts if len(part)]


def blocks(rows: np.ndarray) -> np.ndarray:
    return np.arange(len(rows)) // BLOCK_MINUTES


def clear_of(rows: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """Keep the rows that are more than the margin away from every ``scored`` row."""
    return rows[scored.searchsorted(rows - MARGIN_MINUTES) == scored.searchsorted(rows + MARGIN_MINUTES, side="right")]
