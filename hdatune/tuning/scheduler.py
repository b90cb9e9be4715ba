"""The order of a search. Its rounds are fixed, so no result depends on timing, on workers, or on interruptions."""

import math
import statistics
import time
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import islice

from hdatune.models.candidate import Trial, standard_error
from hdatune.runs.journal import Records
from hdatune.tuning.batch import Batch
from hdatune.tuning.plan import Budget
from hdatune.tuning.probation import CRASHED, HUNG, PROBES, Probation
from hdatune.tuning.trial_queue import TrialQueue

FATAL_DEATHS = 2
# The loss of a whole node is seldom a candidate's doing, but it can be.
BLAME_FOR_A_NODE = 0.25
# A search would overrun its budget if many cheap candidates became dear ones.
DEAREST_HEIR = 2.0


@dataclass
class Race:
    """The queues of one split and role. Each tries its opening, and then waits for the others.

    One that trails the leader by more than the standard error of the leader's folds hands its other candidates to the
    best method that keeps up, has a range left to explore, and costs little more. Failing that, it keeps them.
    """

    queues: list[TrialQueue]

    @property
    def is_due(self) -> bool:
        return all(queue.has_ended_opening for queue in self.queues)

    def settle(self) -> None:
        scored = sorted((queue for queue in self.queues if queue.best), key=lambda each: -statistics.mean(each.best))
        if scored:
            bar = statistics.mean(scored[0].best) - standard_error(scored[0].best)
            ahead = [queue for queue in scored if statistics.mean(queue.best) >= bar]
            for queue in (queue for queue in self.queues if queue not in ahead):
                affordable = (each for each in ahead if each.seconds <= DEAREST_HEIR * queue.seconds)
                if heir := next((each for each in affordable if each.budget.adaptive), None):
                    heir.inherit(queue)
        for queue in self.queues:
            queue.go_on()


class Scheduler:
    """All queues of a search. The one that is least far on goes next, so a time limit cuts them all alike.

    Its clock starts with the first batch, so that waiting for Ray or for a cluster uses none of it.
    The ``untrusted`` methods begin on probation, and go last while it looks as if they might hang.
    """

    def __init__(
        self,
        plan: list[Budget],
        folds: list[int],
        seed: int,
        known: list[dict[int, Trial]],
        time_limit: float,
        untrusted: Container[str] = (),
    ) -> None:
        n_probes = PROBES if folds[0] else 1  # without folds, a method has only its first candidate
        probations = {
            budget.method: Probation(list(islice(budget.all_ids(), n_probes if budget.method in untrusted else 0)))
            for budget in plan
        }
        self._queues = {
            (split, budget.method): TrialQueue(split, n_folds, budget, seed, known[split], probations[budget.method])
            for split, n_folds in enumerate(folds)
            for budget in plan
        }
        entrants: dict[tuple[int, str], list[TrialQueue]] = {}
        for queue in (queue for queue in self._queues.values() if queue.budget.opening):
            entrants.setdefault((queue.split, queue.budget.role), []).append(queue)
        self._races = [Race(queues) for queues in entrants.values()]
        self._time_limit, self._deadline = time_limit, math.inf
        self._deaths: dict[tuple[int, int], float] = defaultdict(float)

    def _ready(self) -> list[TrialQueue]:
        in_time = time.monotonic() < self._deadline
        ready = [queue for queue in self._queues.values() if queue.is_ready(in_time)]
        if race := next((race for race in self._races if race.is_due), None):
            self._races.remove(race)
            race.settle()
            return self._ready()
        return ready

    @property
    def is_finished(self) -> bool:
        return not any(queue.running for queue in self._queues.values()) and not self._ready()

    def next_batch(self, workers: int, among: Container[str] | None = None) -> Batch | None:
        """Return None while every queue, or every queue of the methods ``among``, waits for its round to end."""
        self._deadline = min(self._deadline, time.monotonic() + self._time_limit)
        ready = (queue for queue in self._ready() if among is None or queue.budget.method in among)
        queue = min(ready, key=lambda each: (each.may_hang, each.progress), default=None)
        if queue is None:
            return None
        queue.running += 1
        return queue.take(workers, self._deadline - time.monotonic())

    def _returned(self, batch: Batch) -> TrialQueue:
        queue = self._queues[batch.split, batch.method]
        queue.running -= 1
        return queue

    def tell(self, batch: Batch, trials: Iterable[Trial]) -> None:
        self._returned(batch).tell(Records.of(trials))

    def lose(self, batch: Batch, with_its_node: bool = False, timeout: float | None = None) -> list[Trial]:
        """Take back a batch whose worker died, or was killed after the ``timeout``.

        Its candidates run again one at a time, so the culprit falls alone. Return the trial of a candidate that has now
        hung alone, or died alone twice.
        """
        queue, first = self._returned(batch), (batch.split, batch.pending[0][1])
        if len(batch.pending) == 1:
            self._deaths[first] += FATAL_DEATHS if timeout else BLAME_FOR_A_NODE if with_its_node else 1
        if self._deaths[first] < FATAL_DEATHS:
            queue.retry(batch.pending)
            return []
        crashed = f"{CRASHED}; it may need more memory than a worker has"
        failed = batch.failed(f"{HUNG} {timeout:g} seconds, the --candidate-timeout" if timeout else crashed)
        queue.tell(failed)
        return list(failed)
