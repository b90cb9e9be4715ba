"""What a worker is given at one time."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

from hdatune.evaluation.cross_validation import Workbench
from hdatune.models.candidate import Candidate, Trial
from hdatune.tuning.samplers.tpe import TPESampler


class PendingTrial(NamedTuple):
    """The candidate at ``place`` among its method's. With a ``guide``, its parameters are yet to be proposed.

    ``deaths`` counts the workers that died while it ran alone.
    """

    place: int
    candidate: Candidate
    guide: TPESampler | None = None
    deaths: float = 0

    def resolved(self) -> Candidate:
        return self.candidate if self.guide is None else replace(self.candidate, params=self.guide.propose(self.place))


@dataclass(frozen=True)
class Batch:
    """Candidates of one method for one split. Once ``seconds_left`` have passed, only the method's first starts.

    ``seconds`` is the formula's estimate for one of them.
    """

    split: int
    tickets: list[PendingTrial]
    bars: list[float]
    seconds_left: float
    seconds: float

    def run(self, bench: Workbench) -> list[Trial]:
        deadline = time.monotonic() + self.seconds_left
        wanted = (ticket for ticket in self.tickets if ticket.place == 0 or time.monotonic() < deadline)
        return [bench.validate(ticket.resolved(), self.split, self.bars) for ticket in wanted]
