"""Executors for tests. A search takes such a class in place of an executor's name."""

from itertools import islice

from hdatune.executors.base import Executor, Ready, Results


class OutOfOrder(Executor):
    """Takes batches for four workers at a time, and ends them in reverse."""

    node = "127.0.0.1"

    def run(self, workload):
        yield Ready()
        scheduler = workload.scheduler()
        while not scheduler.is_finished:
            for batch in reversed([batch for batch in (scheduler.next_batch(4) for _ in range(4)) if batch]):
                scheduler.tell(batch, trials := batch.run(workload.fitter))
                yield Results(batch.split, trials, self.node, 0)


class Elsewhere(OutOfOrder):
    node = "there"


class Forbidden(Executor):
    def run(self, workload):
        raise AssertionError("the search began")


def failing_after(batches, error):
    class Failing(OutOfOrder):
        def run(self, workload):
            yield from islice(super().run(workload), 1 + batches)
            raise error

    return Failing
