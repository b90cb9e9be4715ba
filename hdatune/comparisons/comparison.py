"""`hdatune.compare`, and what it returns."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from hdatune.comparisons import notes, tables
from hdatune.comparisons.markup import markdown_text, one_line
from hdatune.comparisons.scores import find_runs, read_scores
from hdatune.comparisons.summary import counted_once, paired_tests, summarise, with_tests
from hdatune.errors import InputError, unknown
from hdatune.runs.run import Run
from hdatune.runs.spreadsheet import csv_text

Located: TypeAlias = Run | str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The methods of many runs, side by side. It prints as its table. All scores are held-out, and from 0 to 1.

    Attributes
    ----------
    summary : DataFrame
        A row for each task and method, with ``mean``, ``deviation`` and ``rank``, and its test ``against`` another
        method: ``difference``, ``pairs``, ``p`` and ``p_holm``. The task ``all tasks`` has the mean of several.
    tests : DataFrame
        A row for each task and pair of methods, with the same columns for its test.
    scores : DataFrame
        A row for each task, method, ``seed`` and ``fold``, with its ``score`` and its ``run``. Scores are paired if
        they have the same ``split`` and ``fold``.
    notes : list of str
        What was left out, what failed, and what could not be tested.
    against : str or None
        The method that the others were tested against, or None if every pair was tested.
    """

    summary: pd.DataFrame
    tests: pd.DataFrame
    scores: pd.DataFrame
    notes: list[str]
    against: str | None

    def to_text(self) -> str:
        """Return a table for each task, and the notes, as plain text."""
        remarks = [
            tables.tests_explained(self.summary, self.against),
            tables.CONTROLS_EXPLAINED * bool(self.summary["is_control"].any()),
            *(f"Note: {note}" for note in self.notes),
        ]
        text = "".join(f"{one_line(remark)}\n" for remark in remarks if remark)
        return "\n".join([*(table.text() for table in tables.task_by_task(self.summary)), text])

    def to_csv(self) -> str:
        """Return the ``summary`` as CSV, in which no name can be taken for a formula."""
        return csv_text(self.summary)

    def to_markdown(self) -> str:
        """Return a table of the scores and one of the tests, and the notes, as Markdown."""
        remarks = "".join(f"- {markdown_text(note)}\n" for note in self.notes)
        grids = [table.markdown() for table in tables.grids(self.summary, self.against)]
        return "\n".join(filter(None, [*grids, remarks]))

    def to_latex(self) -> str:
        """Return a table of the scores and one of the tests as LaTeX that needs no package. Notes are comments."""
        remarks = "".join(f"% {one_line(note)}\n" for note in self.notes)
        return remarks + "\n".join(table.latex() for table in tables.grids(self.summary, self.against))

    def __repr__(self) -> str:
        return self.to_text()


def compare(*runs: Located | Iterable[Located], against: str | None = None) -> Comparison:
    """Compare the methods of finished runs by their held-out scores. No code of any method is loaded.

    Runs are of one task if they had the same data, metric and kind of test part, whatever their files are called.

    Parameters
    ----------
    *runs : Run, str or path, or lists of them
        Runs, or folders that hold runs, such as an experiment's.
    against : str, optional
        Test each method against this one. By default every pair is tested, so that the correction is larger.

    Returns
    -------
    Comparison
        Each method's mean, deviation and rank on each task, and paired tests with Holm's correction.
    """
    given = [each for run in runs for each in ([run] if isinstance(run, Run | str | os.PathLike) else run)]
    if not given:
        raise InputError("Name the runs to compare, or a folder that holds them.")
    paths = [each.path if isinstance(each, Run) else Path(each) for each in given]
    as_read, left_out = read_scores(run for path in paths for run in find_runs(path))
    scores = counted_once(as_read)
    methods = scores.loc[~scores["is_control"], "method"].unique()
    if against is not None and against not in list(methods):
        raise unknown("method", getattr(against, "__name__", str(against)), methods, " in these runs")
    tests = paired_tests(scores, against)
    summary = with_tests(summarise(scores), tests, against)
    remarks = [*left_out, *notes.notes_on_repeats(as_read), *notes.notes_on_scores(scores, summary)]
    remarks += [*notes.notes_on_controls(scores), *notes.notes_on_tests(tests, against)]
    return Comparison(summary, tests, scores, remarks, against)
