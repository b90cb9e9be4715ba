"""The parts of a search in Ray Tune's own terms, for a Tuner that the user makes. They run in the user's process."""

from collections.abc import Callable
from typing import Any

from ray import tune
from threadpoolctl import threadpool_limits

from hdatune.tuning.objective import Objective
from searchspaces import Choice, MethodSpace, Range


def as_trainable(objective: Objective) -> Callable[[dict[str, Any]], None]:
    """The objective goes into Ray's object store when Ray starts, and every trial reads that one copy."""

    def hdatune(config: dict[str, Any], objective: Objective) -> None:
        # An OMP_NUM_THREADS that the node inherited would override Ray's own limit.
        with threadpool_limits(max(int(tune.get_context().get_trial_resources().head_cpus), 1)):
            for metrics in objective.reports(config):
                tune.report(metrics)

    return tune.with_parameters(hdatune, objective=objective)


def as_param_space(space: MethodSpace) -> dict[str, Any]:
    """Only a space that is all grids keeps them, as Tune's searchers refuse a grid."""
    return {name: _domain(dimension.values, space.is_grid) for name, dimension in space.dimensions.items()}


def _domain(values: Choice | Range, is_grid: bool) -> Any:
    if isinstance(values, Choice):
        many = tune.grid_search if is_grid else tune.choice
        return many(list(values.values)) if len(values.values) > 1 else values.values[0]
    if values.integer:
        return (tune.lograndint if values.log else tune.randint)(int(values.low), int(values.high) + 1)
    return (tune.loguniform if values.log else tune.uniform)(values.low, values.high)
