"""A round of proposals from Optuna's tree-structured Parzen estimator."""

import warnings
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from hdatune.models.candidate import Record, ranked
from searchspaces import Choice, MethodSpace, Range

# TPE's cost grows with its history, and soon exceeds that of the fits.
BEST_KEPT, LATEST_KEPT = 32, 96


def propose(space: MethodSpace, history: list[Record], count: int, seed: int) -> list[dict[str, Any]]:
    """The proposals depend on nothing but the arguments. ``history`` is in the order of ids."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    distributions = {name: _distribution(dimension.values) for name, dimension in space.dimensions.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
        sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, group=True, constant_liar=False)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    kept = {record.id for record in [*ranked(history)[:BEST_KEPT], *history[-LATEST_KEPT:]]}
    for record in history:
        if record.id in kept:
            known = {name: distributions[name] for name in record.params}
            # Pruned and failed candidates rank below all that finished.
            value = -1.0 if record.score is None else record.score
            study.add_trial(optuna.trial.create_trial(params=record.params, distributions=known, value=value))
    return [_suggest(study.ask(), space) for _ in range(count)]


def _distribution(values: Choice | Range) -> BaseDistribution:
    if isinstance(values, Choice):
        return CategoricalDistribution(values.values)
    if values.integer:
        return IntDistribution(int(values.low), int(values.high), log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)


def _suggest(trial: optuna.Trial, space: MethodSpace) -> dict[str, Any]:
    def pick(name: str, values: Choice | Range) -> Any:
        if isinstance(values, Choice):
            return trial.suggest_categorical(name, values.values)
        if values.integer:
            return trial.suggest_int(name, int(values.low), int(values.high), log=values.log)
        return values.tidy(trial.suggest_float(name, values.low, values.high, log=values.log))

    return space.point(pick)
