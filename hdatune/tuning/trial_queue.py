"""One method's candidates, in fixed rounds."""

import math
import zlib
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from hdatune.models.candidate import OK, Candidate, Trial
from hdatune.tuning.batch import PendingTrial
from hdatune.tuning.plan import Budget
from hdatune.tuning.probation import PROBES, Probation
from hdatune.tuning.pruner import pruning_thresholds
from hdatune.tuning.samplers.random import random_points
from hdatune.tuning.samplers.tpe import LATEST_KEPT, TPESampler, remembered

# An adaptive round is a quarter of what went before it, within these bounds, so that a long search fills a cluster.
SMALLEST_ROUND, LARGEST_ROUND = 24, 1024
# Long enough to hide the few milliseconds that it takes to hand a batch over.
BATCH_SECONDS = 0.5
# On a large cluster batches are longer, so that at most so many a second are handed over.
BATCHES_PER_SECOND = 200


class TrialQueue:
    """One method's candidates for one split. An adaptive round waits for the whole of the round before it.

    ``known`` holds the trials of the journal by id, which take their places without running again. ``best``
    has the fold scores of its best candidate, and ``running`` counts its batches that are out.
    """

    def __init__(
        self, split: int, n_folds: int, budget: Budget, seed: int, known: dict[int, Trial], is_trusted: bool
    ) -> None:
        self.probation, self.running = Probation(is_passed=is_trusted), 0
        self.split, self.n_folds, self.budget, self._known = split, n_folds, budget, known
        self.count = budget.count if n_folds else 1
        self.thresholds: list[float] = []
        self.best: list[float] = []
        self._best_rank = (-math.inf, 0)
        self._limit = min(self.count, budget.opening or self.count)
        self.seconds = self._measured_seconds = budget.seconds * max(n_folds, 1)
        self._seed = [seed, split, zlib.crc32(budget.method.encode())]
        self._first_ids: Iterator[int] = iter(budget.ids[0])
        self._extensions = list(budget.ids[1:])
        self._ids = chain(self._first_ids, *self._extensions)
        self._random_points = random_points(budget.space, self._seed)
        self._proposed = self._unanswered = 0
        self._history: list[Trial] = []
        self._waiting: deque[PendingTrial] = deque()
        self._suspects: deque[PendingTrial] = deque()

    @property
    def progress(self) -> float:
        return (self._proposed - len(self._waiting) - len(self._suspects)) / self.count

    @property
    def may_hang(self) -> bool:
        """Whether it is on probation, and a probe is still out or has been lost."""
        return self.probation.is_open and bool(self.running or self.probation.n_lost)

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
        while not self._waiting and self._proposed < self._limit and not (self.budget.adaptive and self._unanswered):
            self._start_round()
        upcoming = self._suspects or self._waiting
        places = 1 if not in_time else PROBES if self.probation.is_open else math.inf
        return bool(upcoming) and upcoming[0].place < places

    def take(self, workers: int) -> list[PendingTrial]:
        if self._suspects or self.probation.is_open:
            return [(self._suspects or self._waiting).popleft()]
        left = len(self._waiting) + (0 if self.budget.adaptive else self._limit - self._proposed)
        seconds = max(BATCH_SECONDS, workers / BATCHES_PER_SECOND)
        size = math.ceil(min(seconds / self._measured_seconds, left / workers, len(self._waiting)))
        return [self._waiting.popleft() for _ in range(size)]

    def tell(self, trials: list[Trial]) -> None:
        self._unanswered -= len(trials)
        self.probation.tell(trials)
        if self.budget.adaptive:
            self._history += trials
        for trial in trials:
            if trial.score is not None and (trial.score, -trial.id) > self._best_rank:
                self.best, self._best_rank = trial.fold_scores, (trial.score, -trial.id)
        if timings := [trial.seconds for trial in trials if trial.status == OK]:
            # Batches grow by steps, since one cheap candidate says little of the next.
            self._measured_seconds = max(sum(timings) / len(timings), self._measured_seconds / 2)

    def retry(self, pending: list[PendingTrial]) -> None:
        self._suspects = deque(sorted([*self._suspects, *pending], key=lambda each: each.place))

    def _start_round(self) -> None:
        budget, sampler = self.budget, None
        size = min(max(self._proposed // 4, SMALLEST_ROUND), LARGEST_ROUND) if budget.adaptive else LARGEST_ROUND
        if self._proposed < SMALLEST_ROUND:  # an opening cuts the first round in two
            size -= self._proposed
        if len(self._history) >= SMALLEST_ROUND:
            self._history = remembered(sorted(self._history, key=lambda trial: trial.id))
            self.thresholds = pruning_thresholds(self._history[-LATEST_KEPT:], self.n_folds)
            sampler = TPESampler(budget.space, self._history.copy(), self._seed)
        pending = []
        for place, id_ in enumerate(islice(self._ids, min(size, self._limit - self._proposed)), self._proposed):
            params = {} if sampler else next(self._random_points)
            self._proposed += 1
            self._unanswered += 1
            if place < PROBES:
                self.probation.probes.add(id_)
            if id_ in self._known:
                self.tell([self._known[id_]])
            else:
                pending.append(PendingTrial(place, Candidate(id_, budget.role, budget.method, params), sampler))
        # Neighbours then share their scaled and factorised data.
        pending.sort(key=lambda each: (min(each.place, PROBES), each.candidate.params.get("scaling", "")))
        self._waiting += pending
