"""Parameters from Optuna's tree-structured Parzen estimator. Workers draw them, which costs more than a fit of SCP."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from hdatune.models.candidate import Trial, ranked
from searchspaces import Choice, MethodSpace, Range

if TYPE_CHECKING:
    import optuna

# TPE's cost grows with its history.
BEST_KEPT, LATEST_KEPT = 32, 96


def remembered(history: list[Trial]) -> list[Trial]:
    """Keep the best and the latest of a ``history`` in the order of ids."""
    kept = {trial.id for trial in [*ranked(history)[:BEST_KEPT], *history[-LATEST_KEPT:]]}
    return [trial for trial in history if trial.id in kept]


@dataclass(frozen=True)
class TPESampler:
    """What one round knows. A sample depends on this and its own index alone."""

    space: MethodSpace
    history: list[Trial]
    seed: list[int]

    @cached_property
    def _study(self) -> "optuna.Study":
        import optuna

        from hdatune.runs.optuna_study import distribution

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        distributions = {name: distribution(dimension.values) for name, dimension in self.space.dimensions.items()}
        study = optuna.create_study(direction="maximize")
        for trial in self.history:
            known = {name: distributions[name] for name in trial.params}
            # Pruned and failed candidates rank below all that finished.
            value = -1.0 if trial.score is None else trial.score
            study.add_trial(optuna.trial.create_trial(params=trial.params, distributions=known, value=value))
        return study

    def sample(self, index: int) -> dict[str, Any]:
        import optuna

        seed = int(np.random.default_rng([*self.seed, index]).integers(2**31))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, group=True, constant_liar=False)
        self._study.sampler = sampler
        return _suggest(self._study.ask(), self.space)


def _suggest(trial: "optuna.Trial", space: MethodSpace) -> dict[str, Any]:
    def pick(name: str, values: Choice | Range) -> Any:
        if isinstance(values, Choice):
            return trial.suggest_categorical(name, values.values)
        if values.integer:
            return trial.suggest_int(name, int(values.low), int(values.high), log=values.log)
        return values.tidy(trial.suggest_float(name, values.low, values.high, log=values.log))

    return space.point(pick)
