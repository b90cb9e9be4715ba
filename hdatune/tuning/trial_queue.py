"""One method's candidates, in fixed rounds."""

import math
import zlib
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from hdatune.evaluation.cross_validation import running_mean
from hdatune.models.candidate import OK, Candidate, Trial
from hdatune.tuning.batch import PendingTrial
from hdatune.tuning.plan import Budget
from hdatune.tuning.samplers.tpe import LATEST_KEPT, TPESampler, remembered

# An adaptive round is a quarter of what went before it, within these bounds, so that a long search fills a cluster.
SMALLEST_ROUND, LARGEST_ROUND = 24, 1024
# Long enough to hide the few milliseconds that it takes to hand a batch over.
BATCH_SECONDS = 0.5


class TrialQueue:
    """One method's candidates for one split. An adaptive round waits for the whole of the round before it.

    ``known`` holds the records of earlier runs by id, which take their places without running again. ``best``
    has the fold scores of its best candidate.
    """

    def __init__(self, split: int, n_folds: int, budget_: Budget, seed: int, known: dict[int, Trial]) -> None:
        self.split, self.n_folds, self.budget_, self._known = split, n_folds, budget_, known
        self.count = budget_.count if n_folds else 1
        self.bars: list[float] = []
        self.best: list[float] = []
        self._best_rank = (-math.inf, 0)
        self._limit = min(self.count, budget_.opening or self.count)
        self.seconds = self._measured_seconds = budget_.seconds * max(n_folds, 1)
        self._seed = [seed, split, zlib.crc32(budget_.method.encode())]
        self._first_ids: Iterator[int] = iter(budget_.ids[0])
        self._extensions = list(budget_.ids[1:])
        self._ids = chain(self._first_ids, *self._extensions)
        self._plain_params = self._generate_plain_params()
        self._proposed = self._unanswered = 0
        self._history: list[Trial] = []
        self._waiting: deque[PendingTrial] = deque()
        self._suspects: deque[PendingTrial] = deque()

    @property
    def progress(self) -> float:
        return (self._proposed - len(self._waiting) - len(self._suspects)) / self.count

    @property
    def has_ended_opening(self) -> bool:
        return self._proposed == self._limit and not self._unanswered

    def inherit(self, other: "TrialQueue") -> None:
        """Take over the candidates that the other has not proposed. Extensions come last, so no earlier one moves."""
        self.count += other.count - other._proposed
        self._first_ids = chain(self._first_ids, other._first_ids)
        self._extensions = sorted([*self._extensions, *other._extensions], key=lambda ids: ids.start)
        self._ids, other.count = chain(self._first_ids, *self._extensions), other._proposed

    def go_on(self) -> None:
        self._limit = self.count

    def is_ready(self, in_time: bool) -> bool:
        """Whether `take` has something to give. Once time is up, that is only the first candidate."""
        while not self._waiting and self._proposed < self._limit and not (self.budget_.adaptive and self._unanswered):
            self._start_round()
        upcoming = self._suspects or self._waiting
        return bool(upcoming) and (in_time or upcoming[0].place == 0)

    def take(self, workers: int) -> list[PendingTrial]:
        if self._suspects:
            return [self._suspects.popleft()]
        left = len(self._waiting) + (0 if self.budget_.adaptive else self._limit - self._proposed)
        size = math.ceil(min(BATCH_SECONDS / self._measured_seconds, left / workers, len(self._waiting)))
        return [self._waiting.popleft() for _ in range(size)]

    def record(self, records: list[Trial]) -> None:
        self._unanswered -= len(records)
        if self.budget_.adaptive:
            self._history += records
        for record in records:
            if record.score is not None and (record.score, -record.id) > self._best_rank:
                self.best, self._best_rank = record.fold_scores, (record.score, -record.id)
        if timings := [record.seconds for record in records if record.status == OK]:
            # Batches grow by steps, since one cheap candidate says little of the next.
            self._measured_seconds = max(sum(timings) / len(timings), self._measured_seconds / 2)

    def retry(self, tickets: list[PendingTrial]) -> None:
        self._suspects = deque(sorted([*self._suspects, *tickets], key=lambda ticket: ticket.place))

    def _start_round(self) -> None:
        budget_, guide = self.budget_, None
        size = min(max(self._proposed // 4, SMALLEST_ROUND), LARGEST_ROUND) if budget_.adaptive else LARGEST_ROUND
        if self._proposed < SMALLEST_ROUND:  # an opening cuts the first round in two
            size -= self._proposed
        if len(self._history) >= SMALLEST_ROUND:
            self._history = remembered(sorted(self._history, key=lambda record: record.id))
            self.bars = pruning_bars(self._history[-LATEST_KEPT:], self.n_folds)
            guide = TPESampler(budget_.space, self._history.copy(), self._seed)
        tickets = []
        for place, id_ in enumerate(islice(self._ids, min(size, self._limit - self._proposed)), self._proposed):
            params = {} if guide else next(self._plain_params)
            self._proposed += 1
            self._unanswered += 1
            if id_ in self._known:
                self.record([self._known[id_]])
            else:
                tickets.append(PendingTrial(place, Candidate(id_, budget_.role, budget_.method, params), guide))
        # Neighbours then share their scaled and factorised data.
        self._waiting += sorted(tickets, key=lambda each: (each.place > 0, each.candidate.params.get("scaling", "")))

    def _generate_plain_params(self) -> Iterator[dict[str, Any]]:
        """The defaults, and then random points. Those of a finite space do not repeat."""
        space, random = self.budget_.space, np.random.default_rng(self._seed)
        defaults = space.defaults()
        yield defaults
        if space.is_finite:
            others = [point for point in space.points() if point != defaults]
            yield from (others[index] for index in random.permutation(len(others)))
        else:
            while True:
                yield space.draw(random)


def pruning_bars(history: list[Trial], n_folds: int) -> list[float]:
    """After each fold but the first and the last, a candidate must reach the lower quartile of those that finished."""
    finished = [record.fold_scores for record in history if record.status == OK]
    if not finished or n_folds < 3:
        return []
    means = [[running_mean(scores[:done]) for done in range(2, n_folds)] for scores in finished]
    return [0.0, *np.quantile(means, 0.25, axis=0, method="lower").tolist()]
