"""A Tune trial that stands in for hundreds of workers, which only wait."""

import threading
import time
from dataclasses import replace
from typing import Any, NoReturn

from hdatune.executors.ray_tune.exchange import Load
from hdatune.executors.ray_tune.trainable import Worker

WORKERS_PER_TRIAL = 400
FOLD_SCORES = [0.9375, 1.0, 0.875, 0.9375, 1.0]


class WaitingWorker(Worker):
    """Each thread fetches its own batches, and sleeps for as long as they are estimated to take."""

    def step(self) -> NoReturn:
        for number in range(1, WORKERS_PER_TRIAL):
            threading.Thread(target=self.serve, args=(f"{self.trial_id}-{number}",), daemon=True).start()
        super().step()

    def load(self, order: Load) -> None:
        return None

    def validate(self, batch: Any, fitter: None) -> Any:
        # Late, as the driver imports this module too.
        from hdatune.models.candidate import OK, Trial
        from hdatune.runs.journal import Records

        count = len(batch.pending)
        time.sleep(count * batch.seconds)
        trial = Trial.of(
            batch.candidate(batch.pending[0]), OK, score=0.95, fold_scores=FOLD_SCORES, seconds=batch.seconds
        )
        one = Records.of([trial])
        return replace(one, lines=one.lines * count, count=count)
