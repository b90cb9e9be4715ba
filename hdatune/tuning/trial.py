"""A Tune trial: one batch of candidates, on an actor that is reused."""

import os
import pickle
import time
from typing import Any

from ray import tune
from ray.experimental import internal_kv
from threadpoolctl import threadpool_limits

from hdatune.models.material import Material
from hdatune.models.workbench import Workbench

IDLE_SECONDS = 0.1
GATHER_SECONDS = 15.0


class BatchTrial(tune.Trainable):
    """``config["batch"]`` is a pickled Batch, or None to keep the actor alive while a round ends."""

    def setup(self, config: dict[str, Any], material: Material, workers: int, search_key: bytes) -> None:
        threadpool_limits(1)
        self._bench = Workbench(material)
        self._awaited, self._search_key = workers, search_key

    def reset_config(self, new_config: dict[str, Any]) -> bool:
        return True

    def step(self) -> dict[str, Any]:
        if self._awaited:
            # Not in `setup`: until this step, Tune still counts the actor as starting.
            internal_kv._internal_kv_put(self._search_key + os.urandom(8).hex().encode(), b"started")
        if self.config["batch"] is None:
            time.sleep(IDLE_SECONDS)
            records = []
        else:
            records = pickle.loads(self.config["batch"]).run(self._bench)
        self._await_other_actors()
        # As bytes, since Tune would flatten and copy a nested result many times over.
        return {"records": pickle.dumps(records), "done": True}

    def _await_other_actors(self) -> None:
        """Tune cancels an actor that is still starting as soon as another is free, so the first batch waits for all."""
        give_up = time.monotonic() + GATHER_SECONDS
        while self._awaited > 1 and time.monotonic() < give_up:
            if len(internal_kv._internal_kv_list(self._search_key)) >= self._awaited:
                break
            time.sleep(0.02)
        self._awaited = 0
