"""A task from the logs of homes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from casas.lines import File
from hdatune.errors import InputError
from hdatune.methods.domain import UNLABELLED, Domain
from hdatune.tasks.event_rows import EventRows, HomeSchema, open_home
from hdatune.tasks.task import Fold, HeldOut, Labels, Problem, Split, Task
from hdatune.tasks.time_folds import clear_of, time_folds

WINDOW = 30
TEST_FOLDS = 4
INNER_FOLDS = 3
ROWS_PER_CLASS = 200
UNLABELLED_ROWS = 2000
VALIDATION_ROWS = 5000
# With fewer days than this, whole days are too few units for a comparison to tell anything.
DAYS_AS_UNITS = 16


@dataclass(frozen=True)
class Log:
    name: str
    schema: HomeSchema
    rows: EventRows
    labels: Labels
    hours: np.ndarray
    days: np.ndarray
    notes: list[str]

    @property
    def annotated(self) -> np.ndarray:
        return np.flatnonzero(self.labels.codes != UNLABELLED)


def read_log(file: File) -> Log:
    home = open_home(file)
    schema = HomeSchema(home.switches(), WINDOW)
    if not schema.rooms:
        raise InputError(f"{file} has only numeric readings. Features need sensors with states, such as ON and OFF.")
    rows = schema.rows(home)
    events = rows.windows.events
    labels = Labels.of(events["activity"])
    labels.check(str(file))
    notes = [f"{file.name}: {fault}." for fault in home.faults]
    if not any(character.isdigit() for sensor in schema.rooms for character in sensor):
        notes.append(
            f"{file.name} names {len(schema.rooms)} places, not sensor ids, so its features are for each place. "
            "A feature for each sensor needs the form with ids: UCI data set 506, such as csh102/csh102.ann.txt."
        )
    hours = events["timestamp"].to_numpy().astype("datetime64[h]")
    return Log(str(file), schema, rows, labels, hours, hours.astype("datetime64[D]"), notes)


def benchmark_task(name: str, sources: Sequence[File], target: File, labelled_days: int, seed: int) -> Task:
    """Cut the annotated days into four test runs. Each is predicted from the labels of the days just before it."""
    log = read_log(target)
    annotated = log.annotated
    days = np.unique(log.days[annotated])
    if len(days) < TEST_FOLDS:
        raise InputError(
            f"{log.name} has {len(days)} annotated days, and four test folds need at least four. "
            "Pass the logs as --source and --target to train on what there is."
        )
    plans = []
    for test_days in np.array_split(days, TEST_FOLDS):
        latest_first = np.concatenate([days[days > test_days[-1]], days[days < test_days[0]]])[::-1]
        if labelled_days > len(latest_first):
            raise InputError(
                f"--labelled-days {labelled_days} is too many: {log.name} has {len(days)} annotated days, of which "
                f"a test fold takes {len(test_days)}. Use at most {len(latest_first)}."
            )
        test = annotated[np.isin(log.days[annotated], test_days)]
        plans.append((_labelled_rows(log, latest_first, labelled_days), test))
    task = _task(name, sources, log, plans, "test", seed)
    note = (
        "The figures of the LSDHTL-WIA paper are not comparable with these: it does not state its features, "
        "classes, labelled share or classifier."
    )
    return replace(task, notes=[*task.notes, note])


def _labelled_rows(log: Log, latest_first: np.ndarray, count: int) -> np.ndarray:
    """Return the events of the first ``count`` days that show two activities; a day with one teaches nothing."""
    chosen: list[np.ndarray] = []
    for day in latest_first:
        rows = np.arange(log.days.searchsorted(day), log.days.searchsorted(day, side="right"))
        if len(np.unique(log.labels.codes[rows])) > 1:
            chosen.append(rows)
        if len(chosen) == count:
            return np.sort(np.concatenate(chosen))
    raise InputError(
        f"Outside a test fold, {log.name} has only {len(chosen)} days with two activities; {count} needed."
    )


def own_homes_task(name: str, sources: Sequence[File], target: File, test_fraction: float | None, seed: int) -> Task:
    """Test on the last annotated events if asked to. Otherwise train on every label, and judge by outer folds."""
    log = read_log(target)
    annotated = log.annotated
    if test_fraction is not None:
        labelled, test = np.split(annotated, [min(round((1 - test_fraction) * len(annotated)), len(annotated) - 1)])
        return _task(name, sources, log, [(clear_of(labelled, test, WINDOW), test)], "test", seed)
    outer = _usable(log, time_folds(annotated, log.days, TEST_FOLDS, WINDOW))
    plans = [*((fold.training, fold.validation) for fold in outer), (annotated, None)]
    return _task(name, sources, log, plans, "outer_split" if outer else "none", seed)


def _usable(log: Log, folds: list[Fold]) -> list[Fold]:
    return [fold for fold in folds if len(np.unique(log.labels.codes[fold.training])) > 1]


def _task(
    name: str,
    source_files: Sequence[File],
    log: Log,
    plans: Sequence[tuple[np.ndarray, np.ndarray | None]],
    basis: str,
    seed: int,
) -> Task:
    sources, notes = [], []
    for file in source_files:
        source = read_log(file)
        sources.append(_source_domain(source, np.random.default_rng(seed)))
        notes += source.notes
    tested = np.concatenate([test for _, test in plans if test is not None] or [np.array([], dtype=int)])
    units = log.days if len(np.unique(log.days[tested])) >= DAYS_AS_UNITS else log.hours.astype(int) // 4
    splits = [_split(log, labelled, test, units, np.random.default_rng(seed)) for labelled, test in plans]
    return Task(name, "macro_f1", basis, sources, splits, log.rows, log.schema, notes + log.notes)


def _source_domain(log: Log, random: np.random.Generator) -> Domain:
    labelled = _capped(log.annotated, log.labels, random)
    rows = np.union1d(labelled, _sample(np.arange(len(log.rows)), UNLABELLED_ROWS, random))
    labels = log.labels.only(labelled)
    return Domain.from_codes(log.rows.features(rows), labels.classes, labels.codes[rows])


def _split(
    log: Log, labelled: np.ndarray, test: np.ndarray | None, units: np.ndarray, random: np.random.Generator
) -> Split:
    others = clear_of(np.arange(len(log.rows)), labelled, WINDOW)
    if test is not None:
        others = clear_of(others, test, WINDOW)
    labels = log.labels.only(labelled)
    labels.check(f"The labelled part of {log.name}")
    unlabelled = _sample(others, UNLABELLED_ROWS, random)

    def training_rows(rows: np.ndarray) -> np.ndarray:
        return np.union1d(_capped(rows, labels, random), unlabelled)

    training = training_rows(labelled)
    folds = [
        Fold(training_rows(fold.training), _sample(fold.validation, VALIDATION_ROWS, random))
        for fold in _usable(log, time_folds(labelled, log.days, INNER_FOLDS, WINDOW))
    ]
    # Of millions of events, only those that the search uses are turned into features.
    used = np.unique(np.concatenate([training, *(rows for fold in folds for rows in (fold.training, fold.validation))]))
    problem = Problem(
        log.rows.features(used),
        Labels(labels.classes, labels.codes[used]),
        used.searchsorted(training),
        [Fold(used.searchsorted(fold.training), used.searchsorted(fold.validation)) for fold in folds],
    )
    if test is None:
        return Split(problem)
    details = {"labelled_days": _dates(log.days[labelled]), "test_days": _dates(log.days[test])}
    return Split(problem, HeldOut(test, log.labels.names(test), units[test].astype(int)), details)


def _dates(days: np.ndarray) -> list[str]:
    return np.unique(days).astype(str).tolist()


def _sample(rows: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    return rows if len(rows) <= most else np.sort(random.choice(rows, most, replace=False))


def _capped(rows: np.ndarray, labels: Labels, random: np.random.Generator) -> np.ndarray:
    codes = labels.codes[rows]
    return np.sort(np.concatenate([_sample(rows[codes == code], ROWS_PER_CLASS, random) for code in np.unique(codes)]))
