"""The Python interface to the parts of a search: its objective and spaces for a Tuner of one's own, and its splits."""

import warnings
from collections.abc import Callable
from typing import Any

from hdatune.config import SplitOptions, TrainableOptions
from hdatune.errors import InputError
from hdatune.kinds import load_task
from hdatune.studies.arrays import TaskSplit, as_arrays
from hdatune.studies.study import create_study
from hdatune.tuning.objective import Objective
from hdatune.tuning.search_space import read_search_space
from hdatune.utils.options import takes


@takes(TrainableOptions)
def trainable(*arguments: Any, **keywords: Any) -> Callable[[dict[str, Any]], None]:
    """Make a Ray Tune trainable that validates one method, on the folds that `search` uses. It starts no Ray.

    A trial's configuration has the method's parameters, as `param_space` gives them. After each fold the trial reports
    ``score``, the mean of its folds so far, with ``fold_score`` and ``folds``. After the last it adds ``final_score``,
    which a trial that a scheduler has stopped lacks. No held-out label reaches a worker.

    Returns
    -------
    callable
        The trainable, for ``ray.tune.Tuner``. Its data goes to Ray's object store once, so it serves one Ray alone.
    """
    from hdatune.executors.ray_tune.own_tuner import as_trainable

    options = TrainableOptions(*arguments, **keywords)
    study = create_study(options.for_search())
    fitter, (budget,) = study.fitter(), (each for each in study.plan if each.eligible)
    if not fitter.problems[-1].folds:
        raise InputError("The target has too few labels for a single fold, so no trial could be scored. Label more.")
    for note in study.task.notes:
        warnings.warn(note, stacklevel=2)
    if len(fitter.problems) > 1:
        remedy = " Give this and that search the same test_fraction and seed." * (options.task is None)
        warnings.warn(
            "The trials see labels that a search of this data holds out, so its verdict on the best configuration "
            f"will be optimistic.{remedy}",
            stacklevel=2,
        )
    fitter.problems = fitter.problems[-1:]
    return as_trainable(Objective(fitter, budget.method, budget.role, {"look_ahead": False} if options.causal else {}))


def param_space(method: Any, task: str | None = None, *, space: Any = "default", **data: Any) -> dict[str, Any]:
    """Return a method's space as a dict of Ray Tune's domains, which you may change.

    A parameter that applies only under a condition, as ``code_length`` does, is always drawn, and otherwise ignored.

    Parameters
    ----------
    method : str, class or estimator
        The method, in any form that `search` takes.
    task : str, optional
        A built-in task. With data, the space is the one that `search` would use on it: a home adds the parameters of
        its features, and text has other ranges.
    space : str, path or dict, default "default"
        The space to take it from, as in `search`.
    **data
        Your own ``source`` and ``target`` in place of a task, and the other arguments of `trainable`.

    Returns
    -------
    dict
        A domain for each parameter that varies, and a plain value for each that is fixed.
    """
    from hdatune.executors.ray_tune.own_tuner import as_param_space

    if task is None and not data:
        found = read_search_space(space, [method])
        return as_param_space(found.written(found.methods[0]))
    study = create_study(TrainableOptions(task, method=method, **data).for_search(space=space))
    return as_param_space(next(budget.space for budget in study.plan if budget.eligible))


@takes(SplitOptions)
def load_splits(*arguments: Any, **keywords: Any) -> list[TaskSplit]:
    """Load a task or your own data as arrays, divided just as `search` divides it with the same arguments.

    Returns
    -------
    list of TaskSplit
        One for a built-in task on tables, or with a ``test_fraction``. Otherwise there is one for each outer fold.
    """
    options = SplitOptions(*arguments, **keywords)
    task = load_task(options.for_search())[1]
    tested = [split for split in task.splits if split.held_out is not None]
    return [as_arrays(task, split, options.scaling) for split in tested or task.splits]
