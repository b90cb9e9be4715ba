"""Running every batch in the calling process, where a debugger can follow it."""

import os
from collections.abc import Generator

from threadpoolctl import threadpool_limits

from hdatune.executors.base import Event, Executor, Notice, Ready, Results, Workload


class InlineExecutor(Executor):
    def run(self, workload: Workload) -> Generator[Event, None, None]:
        if self.options.candidate_timeout:
            yield Notice("--candidate-timeout has no effect inline, where nothing can end a candidate that hangs.")
        yield Ready()
        scheduler = workload.scheduler()
        with threadpool_limits(self.options.cpus_per_trial):
            while batch := scheduler.next_batch(workers=1):
                scheduler.tell(batch, trials := batch.run(workload.fitter))
                yield Results(batch.split, trials, "127.0.0.1", os.getpid())
