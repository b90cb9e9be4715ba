"""A Tune trial: a worker that stays for the whole search, and validates one batch in each step."""

import pickle
import time
from typing import Any

from ray import tune
from threadpoolctl import threadpool_limits

from hdatune.utils.imports import quick_imports

with quick_imports():
    from hdatune.models.fitters.base import Fitter

IDLE_SECONDS = 0.05


class Worker(tune.Trainable):
    """Batches and trials travel as bytes, since Tune would flatten and copy a nested result many times over."""

    def setup(self, config: dict[str, Any], fitter: Fitter, threads: int) -> None:
        # An OMP_NUM_THREADS that the node inherited would override Ray's own limit.
        threadpool_limits(threads)
        self._fitter = fitter
        self._batch: bytes | None = None

    def assign(self, batch: bytes) -> None:
        """Set the work of the next step."""
        self._batch = batch

    def step(self) -> dict[str, Any]:
        batch, self._batch = self._batch, None
        if batch is None:
            time.sleep(IDLE_SECONDS)
            return {"trials": None}
        return {"trials": pickle.dumps(pickle.loads(batch).run(self._fitter))}
