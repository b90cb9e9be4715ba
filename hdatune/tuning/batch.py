"""What a worker is given at one time."""

import time
import warnings
from dataclasses import dataclass
from typing import Any, TypeAlias

from hdatune.evaluation.cross_validation import cross_validate
from hdatune.models.candidate import FAILED, Candidate, Trial
from hdatune.models.fitters.base import Fitter
from hdatune.runs.journal import Records
from hdatune.tuning.samplers.random import RandomSampler
from hdatune.tuning.samplers.tpe import TPESampler

# A candidate's place among its method's, its id, and its parameters unless the sampler is yet to choose them.
# It is a plain tuple, since a large cluster takes a hundred thousand of them in a second.
Pending: TypeAlias = tuple[int, int, dict[str, Any] | None]


@dataclass(frozen=True)
class Batch:
    """Candidates of one method for one split. Once ``seconds_left`` have passed, only the method's first starts.

    ``thresholds`` are the pruner's, and ``seconds`` is the formula's estimate for one candidate. With a ``refusal``,
    the candidates fail for that cause without being fitted.
    """

    split: int
    role: str
    method: str
    pending: list[Pending]
    sampler: RandomSampler | TPESampler
    thresholds: list[float]
    seconds_left: float
    seconds: float
    refusal: str | None

    def candidate(self, pending: Pending) -> Candidate:
        place, id_, params = pending
        return Candidate(id_, self.role, self.method, self.sampler.sample(place) if params is None else params)

    @property
    def candidates(self) -> list[Candidate]:
        return list(map(self.candidate, self.pending))

    def failed(self, cause: str) -> Records:
        return Records.of(Trial.of(each, FAILED, error=cause) for each in self.candidates)

    def run(self, fitter: Fitter) -> Records:
        if self.refusal:
            return self.failed(self.refusal)
        deadline = time.monotonic() + self.seconds_left
        wanted = (each for each in self.pending if each[0] == 0 or time.monotonic() < deadline)
        # A caller that turns warnings into errors must get the same trials as a worker does.
        with warnings.catch_warnings(action="ignore"):
            return Records.of(
                cross_validate(fitter, self.candidate(each), self.split, self.thresholds) for each in wanted
            )
