"""The Python interface: `search`, `resume`, `ask`, `update` and `load_run`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from hdatune.config import ResumeOptions, SearchOptions
from hdatune.errors import InputError
from hdatune.executors import make_executor
from hdatune.executors.base import Executor
from hdatune.jobs.client import detach, settle
from hdatune.runs.folder import RunFolder, check_destination
from hdatune.runs.layout import SETTINGS, is_experiment
from hdatune.runs.run import Run
from hdatune.runs.run import load_run as load_run
from hdatune.studies.asking import ask_run
from hdatune.studies.optimize import optimize
from hdatune.studies.own_methods import is_trusted
from hdatune.studies.progress import reporter_for, send_recorded
from hdatune.studies.study import create_study, load_study
from hdatune.studies.update import catch_up, update_run
from hdatune.tracking.dispatcher import check_tracking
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
    with make_executor(options) as executor:
        return search_on(executor, options)


def search_on(executor: Executor, options: SearchOptions) -> Run:
    """As `search`, on an executor that may serve many."""
    destination = None if options.out is None else Path(options.out)
    if destination is not None:
        check_destination(destination, options.overwrite)
    check_tracking(options)
    study = create_study(options)
    with RunFolder.create(destination, options.overwrite, study.task.name) as folder:
        folder.keep(study.parts, study.answers)
        return Run(optimize(study, folder, executor, reporter_for(options, folder)).path, trust=True)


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
    if is_experiment(Path(options.run)):
        raise InputError(f"{options.run} is an experiment. Call hdatune.experiment as before, or run `hdatune resume`.")
    with make_executor(options) as executor:
        return resume_on(executor, options)


def resume_on(executor: Executor, options: ResumeOptions) -> Run:
    """As `resume`, on an executor that may serve many."""
    with RunFolder.open(Path(options.run)) as folder:
        data_on_cluster, trust = settle(folder), is_trusted(folder.read(SETTINGS), options)
        if not folder.needs_work() and options.candidates is None:
            catch_up(folder, trust)
            send_recorded(options, folder)
            return Run(options.run, trust=trust)
        if data_on_cluster and options.address is None and options.target is None:
            raise InputError(
                f"The data of {options.run} is on a cluster. Give --dashboard, or a --source and --target here."
            )
        study = load_study(folder, options)
        detach(folder)
        return Run(optimize(study, folder, executor, reporter_for(options, folder)).path, trust=True)


def ask(
    run: Run | str | os.PathLike[str], count: int = 10, *, source: Any = None, target: Any = None, trust: bool = False
) -> pd.DataFrame:
    """Choose the episodes of a home, or the rows of a table, whose labels would teach the model most.

    Parameters
    ----------
    run : Run, str or path
        A finished run.
    count : int, default 10
        The most questions to ask.
    source, target : path or data frame, optional
        The search's data, if the run keeps none and the files have moved or came from Python.
    trust : bool, default False
        As in `load_run`. A `Run` that is trusted already stays so.

    Returns
    -------
    DataFrame
        The questions, best first, with an empty last column to fill in and hand to `update`. For a home they are
        ``start``, ``end``, ``guess`` and ``activity``. For a table they are its own rows, after their numbers.
    """
    return ask_run(_folder_of(run), count, source, target, trust=_is_trusted(run, trust)).table


def update(
    run: Run | str | os.PathLike[str],
    answers: Any = None,
    *,
    events: Any = None,
    sensors: str | os.PathLike[str] | None = None,
    recognise: str | Sequence[str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    source: Any = None,
    target: Any = None,
    trust: bool = False,
) -> Run:
    """Add answers, later events or corrected sensors to a run, and fit its model again with the run's settings.

    Nothing is searched or validated, so the scores and the verdict stay those of the search. If it fails, the run is
    as it was.

    Parameters
    ----------
    run : Run, str or path
        A finished run. A `Run` object keeps its old model, so go on with the one that is returned.
    answers : path or data frame, optional
        What `ask` gave, filled in, or for a home any table of ``start``, ``end`` and ``activity``. An empty answer
        means "I don't know", and a later answer overrides an earlier one.
    events : path or data frame, optional
        A later log of the home, which may overlap the earlier ones.
    sensors : path, optional
        A file of `hdatune homes sensors` that you have corrected. It replaces any earlier one.
    recognise : str or list of str, optional
        The activities to recognise, in place of the earlier list.
    dates, decimal, encoding : str, optional
        How the new files are written, as in `search`. By default they are the search's.
    source, target : path or data frame, optional
        The search's data, if the run keeps none and the files have moved or came from Python.
    trust : bool, default False
        As in `load_run`. A `Run` that is trusted already stays so.

    Returns
    -------
    Run
        The run with its new model.
    """
    given = {"answers": answers, "events": events, "sensors": sensors, "recognise": recognise}
    given |= {"dates": dates, "decimal": decimal, "encoding": encoding, "source": source, "target": target}
    with RunFolder.open(_folder_of(run)) as folder:
        update_run(folder, given, trust := _is_trusted(run, trust))
        return Run(folder.path, trust=trust)


def _is_trusted(run: Run | str | os.PathLike[str], trust: bool) -> bool:
    """Trust in a `Run` is not trust in whatever has replaced it in its folder."""
    return trust or (isinstance(run, Run) and run._trust and run._current_stamp() == run._stamp)


def _folder_of(run: Run | str | os.PathLike[str]) -> Path:
    return run.path if isinstance(run, Run) else Path(run)
