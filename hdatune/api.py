"""The Python interface: `search`, `resume` and `load_run`."""

from pathlib import Path
from typing import Any

from hdatune.config import ResumeOptions, SearchOptions
from hdatune.errors import InputError
from hdatune.executors import make_executor
from hdatune.jobs.client import detach, settle
from hdatune.runs.folder import RunFolder, check_destination
from hdatune.runs.run import Run
from hdatune.runs.run import load_run as load_run
from hdatune.studies.optimize import optimize
from hdatune.studies.progress import ProgressReporter
from hdatune.studies.study import create_study, load_study
from hdatune.utils.options import takes


@takes(SearchOptions)
def search(*arguments: Any, **keywords: Any) -> Run:
    """Search for the best model of the target, judge whether the source helped, and save both in a run folder.

    Give a built-in ``task``, or a ``target`` and any number of sources. Ray runs in a process of its own, so a Ray
    that the caller has started is left alone. On KeyboardInterrupt, the best model so far is saved first.

    Returns
    -------
    Run
        The finished run, with its ``result`` and its model.

    Raises
    ------
    InputError
        For a mistake in the input, before any candidate runs.
    SearchError
        If the search ends without a model.
    """
    options = SearchOptions(*arguments, **keywords)
    executor, destination = make_executor(options), None if options.out is None else Path(options.out)
    if destination is not None:
        check_destination(destination, options.overwrite)
    study = create_study(options)
    with RunFolder.create(destination, options.overwrite, study.task.name) as folder:
        return optimize(study, folder, executor, ProgressReporter(options.progress))


@takes(ResumeOptions)
def resume(*arguments: Any, **keywords: Any) -> Run:
    """Go on with a search, to the result that it would have had without a break, or extend it.

    If a finished search has a missing or damaged output, it warns, and refits the model from the recorded candidates.

    Returns
    -------
    Run
        The finished run.
    """
    options = ResumeOptions(*arguments, **keywords)
    executor = make_executor(options)
    with RunFolder.open(Path(options.run)) as folder:
        data_on_cluster = settle(folder)
        if not folder.needs_work() and options.candidates is None:
            return Run(options.run)
        if data_on_cluster and options.address is None and options.target is None:
            raise InputError(
                f"The data of {options.run} is on a cluster. Give --dashboard, or a --source and --target here."
            )
        study = load_study(folder, options)
        detach(folder)
        return optimize(study, folder, executor, ProgressReporter(options.progress))
