"""Running an experiment's searches here, one after another, on one executor."""

import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hdatune import api
from hdatune.comparisons.comparison import Comparison
from hdatune.config import ExperimentOptions, ResumeOptions
from hdatune.errors import InputError, SearchError
from hdatune.executors import make_executor
from hdatune.executors.base import Executor
from hdatune.experiments.design import Design
from hdatune.experiments.folder import check_destination, claim, conclude, runs_of
from hdatune.runs import layout
from hdatune.tracking.dispatcher import check_tracking
from hdatune.utils.options import takes
from hdatune.utils.printable import printable


@takes(ExperimentOptions)
def experiment(*arguments: Any, **keywords: Any) -> Comparison:
    """Search each task with each seed, giving every method as many candidates, and compare the methods.

    Each search is an ordinary run in the folder ``out``, and all share one Ray. The same call goes on after an
    interruption, and may add tasks and seeds.

    Returns
    -------
    Comparison
        What `compare` gives for the runs. It is also written to the folder, as Markdown, LaTeX and CSV.

    Raises
    ------
    InputError
        For a mistake in the input, before any candidate runs.
    SearchError
        If a search ended without a model. The others have run, and their table is written.
    """
    options = ExperimentOptions(*arguments, **keywords)
    with make_executor(options) as executor:
        design = Design(options)
        prepare(design)
        failures = finish_runs(executor, design.resumptions(), f"`hdatune resume {design.folder}` goes on.")
    return conclude(design.folder, list(design.searches), failures)


def prepare(design: Design, url: str | None = None, has_data: bool = True) -> None:
    """Nothing is written or removed until the input has passed its checks. Without its data, no run can begin."""
    check_destination(design.folder)
    check_tracking(design.options)
    if has_data:
        design.check_data()
    design.settle_jobs(url)
    if not design.options.overwrite:
        design.check_unchanged(has_data)
    claim(design.folder, design.searches, design.options.overwrite)
    if has_data:
        design.begin_runs()


def resume(options: ResumeOptions) -> Comparison:
    folder, each_run = Path(options.run), resumptions(options)
    with make_executor(options) as executor:
        failures = finish_runs(executor, each_run, f"`hdatune resume {folder}` goes on.")
    return conclude(folder, runs_of(folder), failures)


def resumptions(options: ResumeOptions) -> list[ResumeOptions]:
    """Turn the options that resume an experiment into those of its runs."""
    options.refuse("candidates", goes_with="a single run, not with an experiment")
    runs = runs_of(Path(options.run))
    if not all((run / layout.SETTINGS).is_file() for run in runs):
        raise InputError(f"Not every run of {options.run} has begun. Repeat the experiment's command, which goes on.")
    return [options.model_copy(update={"run": run}) for run in runs]


def finish_runs(executor: Executor, runs: Sequence[ResumeOptions], how_to_go_on: str) -> list[str]:
    """One that fails does not hold up the others. Return the messages of those."""
    failures = []
    for number, options in enumerate(runs, 1):
        if options.progress:
            announce(Path(options.run), number, len(runs))
        try:
            api.resume_on(executor, options)
        except SearchError as error:
            failures.append(f"{options.run}: {error}")
            warnings.warn(failures[-1], stacklevel=3)
        except KeyboardInterrupt as interruption:
            interruption.__notes__ = [how_to_go_on]
            raise
    return failures


def announce(run: Path, number: int, total: int) -> None:
    print(printable(f"Run {number} of {total}: {run.parent.name}, {run.name.replace('-', ' ')}"), file=sys.stderr)
