"""What a worker is given at one time."""

import time
import warnings
from dataclasses import dataclass, replace
from typing import NamedTuple

from hdatune.evaluation.cross_validation import cross_validate
from hdatune.models.candidate import FAILED, Candidate, Trial
from hdatune.models.fitters.base import Fitter
from hdatune.tuning.samplers.tpe import TPESampler


class PendingTrial(NamedTuple):
    """The candidate at ``place`` among its method's. With a ``sampler``, its parameters are yet to be chosen.

    ``deaths`` counts the workers that died while it ran alone.
    """

    place: int
    candidate: Candidate
    sampler: TPESampler | None = None
    deaths: float = 0

    def resolved(self) -> Candidate:
        return replace(self.candidate, params=self.sampler.sample(self.place)) if self.sampler else self.candidate


@dataclass(frozen=True)
class Batch:
    """Candidates of one method for one split. Once ``seconds_left`` have passed, only the method's first starts.

    ``thresholds`` are the pruner's, and ``seconds`` is the formula's estimate for one candidate. With a ``refusal``,
    the candidates fail for that cause without being fitted.
    """

    split: int
    pending: list[PendingTrial]
    thresholds: list[float]
    seconds_left: float
    seconds: float
    refusal: str | None = None

    def run(self, fitter: Fitter) -> list[Trial]:
        if self.refusal:
            return [Trial.of(each.resolved(), FAILED, error=self.refusal) for each in self.pending]
        deadline = time.monotonic() + self.seconds_left
        wanted = (each for each in self.pending if each.place == 0 or time.monotonic() < deadline)
        # A caller that turns warnings into errors must get the same trials as a worker does.
        with warnings.catch_warnings(action="ignore"):
            return [cross_validate(fitter, each.resolved(), self.split, self.thresholds) for each in wanted]
