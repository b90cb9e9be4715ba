"""A Tune trial: a worker that stays, and validates one batch after another."""

import gc
import os
import pickle
from importlib import import_module
from typing import Any, NoReturn

import ray
from ray import cloudpickle
from threadpoolctl import threadpool_limits

from hdatune.executors.ray_tune.exchange import Load
from hdatune.executors.ray_tune.messages import Answer, unpack
from hdatune.utils.imports import quick_imports

with quick_imports():
    from ray import tune


class Worker(tune.Trainable):
    """Its one step lasts as long as the executor does. The driver imports this, so it names nothing that fits."""

    def setup(self, config: dict[str, Any], exchange: Any, threads: int) -> None:
        self._exchange, self._threads = exchange, threads

    def step(self) -> NoReturn:
        self.serve(self.trial_id)

    def serve(self, name: str) -> NoReturn:
        ray.get(self._exchange.enrol.remote(name, cloudpickle.dumps(ray.get_runtime_context().current_actor)))
        node, search, fitter, trials = ray.util.get_node_ip_address(), 0, None, None
        while True:
            order = ray.get(self._exchange.swap.remote(Answer(name, search, node, os.getpid(), trials)))
            if isinstance(order, Load):
                search, fitter, trials = order.search, None, None
                fitter = self.load(order)
            else:
                trials = pickle.dumps(self.validate(pickle.loads(order), fitter))

    def load(self, order: Load) -> Any:
        if order.fitter is None:
            gc.collect()  # a fitter and its caches refer to each other, and the caller's refit may need their memory
            return None
        with quick_imports():
            import_module("hdatune.tuning.batch")
        fitter = unpack(ray.get(order.fitter))
        # Only now is every BLAS loaded. An OMP_NUM_THREADS that the node inherited would override Ray's own limit.
        threadpool_limits(self._threads)
        return fitter

    def validate(self, batch: Any, fitter: Any) -> Any:
        return batch.run(fitter)
