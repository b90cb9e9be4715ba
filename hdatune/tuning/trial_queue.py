"""One method's candidates, in fixed rounds."""

import math
import zlib
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from hdatune.models.candidate import Trial, ranked
from hdatune.runs.journal import Records
from hdatune.tuning.batch import Batch, Pending
from hdatune.tuning.plan import Budget
from hdatune.tuning.probation import PROBES, Probation
from hdatune.tuning.pruner import pruning_thresholds
from hdatune.tuning.samplers.random import RandomSampler
from hdatune.tuning.samplers.tpe import LATEST_KEPT, TPESampler, remembered

# An adaptive round is a quarter of what went before it, within these bounds, so that a long search fills a cluster.
SMALLEST_ROUND, LARGEST_ROUND = 24, 1024
# Long enough to hide the few milliseconds that it takes to hand a batch over.
BATCH_SECONDS = 0.5
# On a large cluster batches are longer, so that at most so many a second are handed over.
BATCHES_PER_SECOND = 200


class TrialQueue:
    """One method's candidates for one split. An adaptive round waits for the whole of the round before it.

    ``known`` holds the trials of the journal by id, which take their places without running again. ``running``
    counts its batches that are out.
    """

    def __init__(
        self, split: int, n_folds: int, budget: Budget, seed: int, known: dict[int, Trial], probation: Probation
    ) -> None:
        self.probation, self.running = probation, 0
        self.split, self.n_folds, self.budget, self._known = split, n_folds, budget, known
        self.count = budget.count if n_folds else 1
        self._thresholds: list[float] = []
        self._best: list[Trial] = []
        self._limit = min(self.count, budget.opening or self.count)
        self.seconds = self._measured_seconds = budget.seconds * max(n_folds, 1)
        self._seed = [seed, split, zlib.crc32(budget.method.encode())]
        self._first_ids: Iterator[int] = iter(budget.ids[0])
        self._extensions = list(budget.ids[1:])
        self._ids = chain(self._first_ids, *self._extensions)
        self._sampler: RandomSampler | TPESampler = RandomSampler(budget.space, self._seed)
        self._points: Iterator[dict[str, Any] | None] = self._sampler.known_points()
        self._proposed = self._unanswered = 0
        self._history: list[Trial] = []
        self._waiting: list[Pending] = []
        self._suspects: list[Pending] = []

    @property
    def best(self) -> list[float]:
        """The fold scores of its best candidate."""
        return self._best[0].fold_scores if self._best else []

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
        return bool(upcoming) and upcoming[0][0] < (self.probation.places(self.split) if in_time else 1)

    def take(self, workers: int, seconds_left: float) -> Batch:
        source, size = self._suspects or self._waiting, 1
        if not self._suspects and not self.probation.is_open:
            left = len(self._waiting) + (0 if self.budget.adaptive else self._limit - self._proposed)
            seconds = max(BATCH_SECONDS, workers / BATCHES_PER_SECOND)
            size = math.ceil(min(seconds / self._measured_seconds, left / workers))
        pending, source[:size] = source[:size], []
        role, method, refusal = self.budget.role, self.budget.method, self.probation.refusal
        return Batch(
            self.split, role, method, pending, self._sampler, self._thresholds, seconds_left, self.seconds, refusal
        )

    def tell(self, records: Records) -> None:
        self._unanswered -= len(records)
        self.probation.tell(self.split, records)
        if self.budget.adaptive:
            self._history += records
        self._best = ranked([*self._best, *filter(None, [records.best])])[:1]
        if records.mean_seconds is not None:
            # Batches grow by steps, since one cheap candidate says little of the next.
            self._measured_seconds = max(records.mean_seconds, self._measured_seconds / 2)

    def retry(self, pending: list[Pending]) -> None:
        self._suspects = sorted([*self._suspects, *pending])

    def _start_round(self) -> None:
        budget, first = self.budget, self._proposed
        size = min(max(first // 4, SMALLEST_ROUND), LARGEST_ROUND) if budget.adaptive else LARGEST_ROUND
        if first < SMALLEST_ROUND:  # an opening cuts the first round in two
            size -= first
        if len(self._history) >= SMALLEST_ROUND:
            self._history = remembered(sorted(self._history, key=lambda trial: trial.id))
            self._thresholds = pruning_thresholds(self._history[-LATEST_KEPT:], self.n_folds)
            self._sampler, self._points = TPESampler(budget.space, self._history.copy(), self._seed), repeat(None)
        self._proposed = min(first + size, self._limit)
        self._unanswered += self._proposed - first
        pending = list(zip(range(first, self._proposed), self._ids, self._points, strict=False))
        if self._known:
            self.tell(Records.of(self._known[id_] for _, id_, _ in pending if id_ in self._known))
            pending = [each for each in pending if each[1] not in self._known]
        if "scaling" in budget.space.dimensions:  # neighbours then share their scaled and factorised data
            pending.sort(key=lambda each: (min(each[0], PROBES), (each[2] or {}).get("scaling", "")))
        self._waiting = pending
