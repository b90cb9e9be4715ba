"""The parts of a search in Ray Tune's own terms, for a Tuner that the user makes. They run in the user's process."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import joblib
import ray
from ray import tune
from threadpoolctl import threadpool_limits

from hdatune.errors import InputError
from hdatune.executors.ray_tune.startup import driver_environment, start_private
from hdatune.tuning.objective import Objective
from hdatune.utils.locks import scratch_folder
from searchspaces import Choice, MethodSpace, Range

# Ray takes this memory only as it is used, and puts on disk what does not fit.
OBJECT_STORE_BYTES = 2**30
# These suit hdatune's own Tuner, and would take the output, the logs and the snapshots from a user's.
NOT_FOR_USERS = ("TUNE_", "RAY_AIR_")


@contextmanager
def private_ray(cpus: int | None = None) -> Iterator[None]:
    """Start a Ray in this process for a Tuner of your own, and stop it when the ``with`` block ends.

    Left to itself, Tune starts a Ray that listens on every interface and asks cloud metadata addresses where it runs.
    This one reaches nothing but loopback, as that of `search` does, and has no dashboard.

    Parameters
    ----------
    cpus : int, optional
        The CPUs that trials may use. By default they are all of this machine's.
    """
    if ray.is_initialized():
        raise InputError("A Ray is running in this process already. Use that, or call ray.shutdown() first.")
    quiet = {name: value for name, value in driver_environment(True).items() if not name.startswith(NOT_FOR_USERS)}
    with (
        patch.dict(os.environ, quiet),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # Ray read its variable when it was imported
        scratch_folder() as scratch,
    ):
        # Ray remembers the first token that it reads, and this one serves no other Ray.
        forget_token = ray._raylet.AuthenticationTokenLoader.instance().reset_cache
        try:
            forget_token()
            start_private(cpus or joblib.cpu_count(), OBJECT_STORE_BYTES, scratch)
            yield
        finally:
            ray.shutdown()
            forget_token()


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
