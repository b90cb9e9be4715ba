"""The order of a search. Its rounds are fixed, so no result depends on timing, on workers, or on interruptions."""

import math
import time

from hdatune.models.candidate import FAILED, Trial
from hdatune.tuning.batch import Batch
from hdatune.tuning.plan import Budget
from hdatune.tuning.race import Race
from hdatune.tuning.trial_queue import TrialQueue

FATAL_DEATHS = 2
# The loss of a whole node is seldom a candidate's doing, but it can be.
BLAME_FOR_A_NODE = 0.25


class Scheduler:
    """All streams of a search. The one that is least far on goes next, so a time limit cuts them all alike.

    Its clock starts with the first batch, so that waiting for Ray or for a cluster uses none of it.
    """

    def __init__(
        self, plan: list[Budget], folds: list[int], seed: int, known: list[dict[int, Trial]], time_limit: float
    ) -> None:
        self._streams = {
            (split, budget_.method): TrialQueue(split, n_folds, budget_, seed, known[split])
            for split, n_folds in enumerate(folds)
            for budget_ in plan
        }
        entrants: dict[tuple[int, str], list[TrialQueue]] = {}
        for stream in (stream for stream in self._streams.values() if stream.budget_.opening):
            entrants.setdefault((stream.split, stream.budget_.role), []).append(stream)
        self._races = [Race(streams) for streams in entrants.values()]
        self._time_limit, self._deadline = time_limit, math.inf
        self._running = 0

    def _ready(self) -> list[TrialQueue]:
        in_time = time.monotonic() < self._deadline
        ready = [stream for stream in self._streams.values() if stream.is_ready(in_time)]
        if race := next((race for race in self._races if race.is_due), None):
            self._races.remove(race)
            race.settle()
            return self._ready()
        return ready

    @property
    def is_finished(self) -> bool:
        return not self._running and not self._ready()

    def next_batch(self, workers: int) -> Batch | None:
        """Return None while every stream waits for its round to end."""
        self._deadline = min(self._deadline, time.monotonic() + self._time_limit)
        stream = min(self._ready(), key=lambda each: each.progress, default=None)
        if stream is None:
            return None
        self._running += 1
        return Batch(stream.split, stream.take(workers), stream.bars, self._deadline - time.monotonic(), stream.seconds)

    def _returned(self, batch: Batch) -> TrialQueue:
        self._running -= 1
        return self._streams[batch.split, batch.tickets[0].candidate.method]

    def record(self, batch: Batch, records: list[Trial]) -> None:
        self._returned(batch).record(records)

    def lose(self, batch: Batch, cause: str, with_its_node: bool = False) -> list[Trial]:
        """Take back a batch whose worker died. Its candidates run again one at a time, so the culprit falls alone.

        Return the record of a candidate that has now died alone twice.
        """
        stream = self._returned(batch)
        blame = 0 if len(batch.tickets) > 1 else BLAME_FOR_A_NODE if with_its_node else 1
        tickets = [ticket._replace(deaths=ticket.deaths + blame) for ticket in batch.tickets]
        stream.retry([ticket for ticket in tickets if ticket.deaths < FATAL_DEATHS])
        failed = [Trial.of(each.resolved(), FAILED, error=cause) for each in tickets if each.deaths >= FATAL_DEATHS]
        stream.record(failed)
        return failed
