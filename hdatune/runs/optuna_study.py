"""A run's candidates as an Optuna study, for its plots and its dashboard."""

import statistics
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import FrozenTrial, TrialState

from hdatune.errors import InputError, unknown
from hdatune.models.candidate import FAILED, OK, PRUNED, SHUFFLED_SOURCE, Trial
from hdatune.runs.parameters import spaces_of
from searchspaces import Choice, MethodSpace, Range

STATES = {OK: TrialState.COMPLETE, PRUNED: TrialState.PRUNED, FAILED: TrialState.FAIL}


def new_study(**keywords: Any) -> optuna.Study:
    """Optuna would announce it on standard error."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(max(verbosity, optuna.logging.WARNING))
    try:
        return optuna.create_study(direction="maximize", **keywords)
    finally:
        optuna.logging.set_verbosity(verbosity)


def as_study(
    settings: dict[str, Any], trials: Iterable[Trial], ended: datetime, method: str | None, storage: Any, name: str
) -> optuna.Study:
    """A run records only how long its search had gone on, so dates are counted back from when it ``ended``."""
    spaces = spaces_of(settings["plan"])
    if method is not None:
        if method not in spaces:
            raise unknown("method", method, spaces, " in this run")
        spaces = {method: spaces[method]}
    own = sorted((each for each in trials if each.role != SHUFFLED_SOURCE), key=lambda each: each.id)
    began = ended - timedelta(seconds=max((each.elapsed_seconds for each in own), default=0))
    own = [each for each in own if each.method in spaces]
    if not own or any(each.status == OK and each.score is None for each in own):
        raise InputError("These candidates have no scores to study: none ran, or the labels allow no validation.")
    converted = [_frozen(each, spaces, began) for each in own]
    try:
        study = new_study(storage=storage, study_name=name)
    except optuna.exceptions.DuplicatedStudyError:
        raise InputError(f"That storage has a study named '{name}' already. Give another study_name.") from None
    study.set_user_attr("metric", settings["metric"])
    study.add_trials(converted)
    return study


def _frozen(trial: Trial, spaces: dict[str, MethodSpace], began: datetime) -> FrozenTrial:
    """A name has one distribution in a study, so among several methods it is prefixed with its own."""
    params, distributions, prefix = {}, dict[str, BaseDistribution](), ""
    if len(spaces) > 1:
        params["method"], distributions["method"] = trial.method, CategoricalDistribution(list(spaces))
        prefix = f"{trial.method}/"
    for name, value in trial.params.items():
        params[prefix + name] = value
        distributions[prefix + name] = distribution(spaces[trial.method].dimensions[name].values)
    scores = trial.fold_scores
    frozen = optuna.trial.create_trial(
        state=STATES[trial.status],
        value=trial.score,
        params=params,
        distributions=distributions,
        intermediate_values={done: statistics.fmean(scores[:done]) for done in range(1, len(scores) + 1)},
        user_attrs={key: value for key, value in vars(trial).items() if key != "params" and value is not None},
    )
    frozen.datetime_complete = began + timedelta(seconds=trial.elapsed_seconds)
    frozen.datetime_start = frozen.datetime_complete - timedelta(seconds=trial.seconds)
    return frozen


def distribution(values: Choice | Range) -> BaseDistribution:
    if isinstance(values, Choice):
        return CategoricalDistribution(values.values)
    if values.integer:
        return IntDistribution(int(values.low), int(values.high), log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)
