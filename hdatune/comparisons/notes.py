"""What a reader must know so as not to misread a comparison."""

from collections.abc import Iterator

import pandas as pd

from hdatune.comparisons.statistics import FEWEST_SPLITS, FEWEST_TARGETS, LEVEL
from hdatune.comparisons.summary import ALL_TASKS, CELL, RUN, tasks_lacking_a_method
from hdatune.errors import listing

ROOM = 300


def notes_on_repeats(scores: pd.DataFrame) -> Iterator[str]:
    """Take the scores as they were read. Runs with different methods may well have the same controls."""
    repeats = scores[~scores["is_control"] & scores.duplicated([*CELL, *RUN, "fold"])]
    if len(repeats):
        runs = listing(repeats["run"].unique(), room=ROOM)
        yield f"These repeat the data, seed and method of another run, and count as one with it: {runs}."


def notes_on_scores(scores: pd.DataFrame, summary: pd.DataFrame) -> Iterator[str]:
    cells = summary[summary["task"] != ALL_TASKS]
    if len(failed := cells[cells["failed"] > 0]):
        counts = [f"{c.method} in {c.failed} of {c.runs + c.failed} on {c.task}" for c in failed.itertuples()]
        yield f"Failed runs are not in the means, and the runs' reports say why: {'; '.join(counts)}."
    tasks = list(scores[~scores["is_control"]].groupby("task", sort=False))
    for has_fault, note in (
        (
            _has_unlike_splits,
            "Not every method was scored on the same splits, so means and ranks are not like for like",
        ),
        (_has_unlike_budgets, "Some methods had fewer candidates than others"),
        (_has_fixed_splits, "The seeds did not change the splits, so a test counts them as one"),
    ):
        if names := [name for name, task in tasks if has_fault(task)]:
            yield f"{note}: {listing(names, room=ROOM)}."
    if cells["metric"].nunique() > 1:
        yield f"The metrics differ ({listing(cells['metric'].unique())}), so no mean or test joins the tasks."
    if lacking := tasks_lacking_a_method(summary):
        yield f"The mean ranks leave out the tasks that lack a method: {listing(lacking, room=ROOM)}."


def _has_unlike_splits(task: pd.DataFrame) -> bool:
    return task.dropna(subset="score").groupby("method")["split"].agg(frozenset).nunique() > 1


def _has_unlike_budgets(task: pd.DataFrame) -> bool:
    """A method that has tried all of its space is at no disadvantage, unless it has no space to try."""
    wanting = task["could_use_more"] | (task["candidates"] == 1)
    return bool((task.loc[wanting, "candidates"] < task["candidates"].max()).any())


def _has_fixed_splits(task: pd.DataFrame) -> bool:
    return bool((task.groupby(["method", "split"])["seed"].nunique() > 1).any())


def notes_on_controls(scores: pd.DataFrame) -> Iterator[str]:
    """Say which methods stand behind each control."""
    runs = scores.dropna(subset="chosen").drop_duplicates([*CELL, *RUN])
    for control, own in runs.groupby("method", sort=False):
        if len(counts := own["chosen"].value_counts()) > 1:
            yield f"The {control} was {', '.join(f'{name} in {n}' for name, n in counts.items())} of {len(own)} runs."
        elif f"({counts.index[0]}" not in str(control):
            yield f"The {control} was {counts.index[0]}."


def notes_on_tests(tests: pd.DataFrame, against: str | None) -> Iterator[str]:
    within, overall = tests[tests["task"] != ALL_TASKS], tests[tests["task"] == ALL_TASKS]
    if tests.empty:
        yield "No task has scores of two methods, so nothing is tested."
    if len(untested := within[within["p"].isna()]):
        yield (
            f"Too few runs for a paired test of {len(untested)} of {len(within)} pairs, on "
            f"{listing(untested['task'].unique(), room=ROOM)}: it needs {FEWEST_SPLITS} splits that both methods had. "
            "A table gets more splits from more seeds, and a home has several without --test-fraction."
        )
    targets, made = overall["pairs"].max(), overall["p"].count()
    if len(overall) and not made:
        yield f"Too few tasks for a test over all: it needs {FEWEST_TARGETS} different targets, and has {targets}."
    elif made and made * 2 / 2.0**targets >= LEVEL:
        yield (
            f"With {targets} targets, no test over all can pass the correction for {made} pairs. "
            f"Add targets, or {'compare fewer methods' if against else 'test --against one method'}."
        )
