"""The order of a search. Candidates come in rounds of a fixed size, so no result depends on timing or on workers."""

import math
import time
import zlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from hdatune.models.candidate import OK, Candidate, Record
from hdatune.models.workbench import Workbench, running_mean
from hdatune.tuning.plan import Allotment
from hdatune.tuning.tpe import propose

ADAPTIVE_ROUND, PLAIN_ROUND = 24, 512
# Long enough to hide the 15 to 40 ms that Tune takes for a trial.
BATCH_SECONDS = 0.5


@dataclass(frozen=True)
class Batch:
    """Candidates of one method for one split. Once ``seconds_left`` have passed, only a ``required`` one starts."""

    split: int
    candidates: list[Candidate]
    bars: list[float]
    required: int
    seconds_left: float

    def run(self, bench: Workbench) -> list[Record]:
        deadline = time.monotonic() + self.seconds_left
        wanted = (each for each in self.candidates if each.id == self.required or time.monotonic() < deadline)
        return [bench.validate(candidate, self.split, self.bars) for candidate in wanted]


class Stream:
    """One method's candidates for one split. An adaptive round waits for the whole of the round before it."""

    def __init__(self, split: int, n_folds: int, allotment: Allotment, seed: int) -> None:
        self.split, self.n_folds, self.allotment = split, n_folds, allotment
        self.count = allotment.count if n_folds else 1
        self.seed = [seed, split, zlib.crc32(allotment.method.encode())]
        self.proposed = self.issued = 0
        self.history: list[Record] = []
        self.bars: list[float] = []
        self._waiting: deque[Candidate] = deque()
        self._plain_params = self._generate_plain_params()

    @property
    def is_ready(self) -> bool:
        may_propose = not self.allotment.adaptive or len(self.history) == self.proposed
        return bool(self._waiting) or (self.proposed < self.count and may_propose)

    def take(self, workers: int) -> list[Candidate]:
        if not self._waiting:
            self._start_round()
        by_cost = BATCH_SECONDS / (self.allotment.seconds * max(self.n_folds, 1))
        by_workers = (ADAPTIVE_ROUND if self.allotment.adaptive else self.count) / workers
        size = min(math.ceil(min(by_cost, by_workers)), len(self._waiting))
        self.issued += size
        return [self._waiting.popleft() for _ in range(size)]

    def _start_round(self) -> None:
        allotment = self.allotment
        size = min(ADAPTIVE_ROUND if allotment.adaptive else PLAIN_ROUND, self.count - self.proposed)
        if allotment.adaptive and self.history:
            self.history.sort(key=lambda record: record.id)
            seed = int(np.random.default_rng([*self.seed, self.proposed]).integers(2**31))
            proposals = propose(allotment.space, self.history, size, seed)
            self.bars = pruning_bars(self.history, self.n_folds)
        else:
            proposals = list(islice(self._plain_params, size))
        first = allotment.first_id + self.proposed
        candidates = [
            Candidate(id_, allotment.role, allotment.method, params) for id_, params in enumerate(proposals, first)
        ]
        # Neighbours then share their scaled and factorised data.
        candidates.sort(key=lambda each: (each.id != allotment.first_id, each.params.get("scaling", "")))
        self._waiting.extend(candidates)
        self.proposed += size

    def _generate_plain_params(self) -> Iterator[dict[str, Any]]:
        """The defaults, and then random points. Those of a finite space do not repeat."""
        space, random = self.allotment.space, np.random.default_rng(self.seed)
        defaults = space.defaults()
        yield defaults
        if space.is_finite:
            others = [point for point in space.points() if point != defaults]
            yield from (others[index] for index in random.permutation(len(others)))
        else:
            while True:
                yield space.draw(random)


def pruning_bars(history: list[Record], n_folds: int) -> list[float]:
    """After each fold but the first and the last, a candidate must reach the lower quartile of those that finished."""
    finished = [record.fold_scores for record in history if record.status == OK]
    if not finished or n_folds < 3:
        return []
    means = [[running_mean(scores[:done]) for done in range(2, n_folds)] for scores in finished]
    return [0.0, *np.quantile(means, 0.25, axis=0, method="lower").tolist()]


class Schedule:
    """All streams of a search. The one that is least far on goes next, so a time limit cuts them all alike."""

    def __init__(self, plan: list[Allotment], folds: list[int], seed: int, seconds_left: float) -> None:
        self._streams = {
            (split, allotment.method): Stream(split, n_folds, allotment, seed)
            for split, n_folds in enumerate(folds)
            for allotment in plan
        }
        self._deadline = time.monotonic() + seconds_left

    def _unfinished(self) -> list[Stream]:
        in_time = time.monotonic() < self._deadline
        return [stream for stream in self._streams.values() if stream.issued < (stream.count if in_time else 1)]

    @property
    def all_issued(self) -> bool:
        return not self._unfinished()

    def next_batch(self, workers: int) -> Batch | None:
        """Return None while every stream waits for its round to end."""
        ready = [stream for stream in self._unfinished() if stream.is_ready]
        if not ready:
            return None
        stream = min(ready, key=lambda each: each.issued / each.count)
        candidates = stream.take(workers)
        return Batch(
            stream.split, candidates, stream.bars, stream.allotment.first_id, self._deadline - time.monotonic()
        )

    def record(self, batch: Batch, records: list[Record]) -> None:
        stream = self._streams[batch.split, batch.candidates[0].method]
        if stream.allotment.adaptive:
            stream.history += records
