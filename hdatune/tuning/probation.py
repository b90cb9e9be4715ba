"""Giving up a method whose every candidate hangs or crashes, before each has cost a timeout or a worker."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from hdatune.models.candidate import Trial

PROBES = 3
# The journal tells these failures from exceptions by how their causes begin.
HUNG, CRASHED = "it did not end within", "it killed its worker twice"


@dataclass
class Probation:
    """The ``probes`` are the ids of a method's first candidates in the first split. They run alone.

    Its other candidates, in all splits, wait until a probe has come back, and fail untried if none does. That depends
    on the probes' trials alone, and not on their order. A method that has no probes is trusted.
    """

    probes: list[int]
    has_come_back: bool = False
    n_lost: int = 0

    @property
    def is_open(self) -> bool:
        return not self.has_come_back and self.n_lost < len(self.probes)

    @property
    def refusal(self) -> str | None:
        if self.has_come_back or self.is_open or not self.probes:
            return None
        return "it was not tried, since the method's first candidates all hung or killed their workers"

    def places(self, split: int) -> float:
        """So many of a split's first candidates may run now."""
        return math.inf if not self.is_open else 0 if split else len(self.probes)

    def tell(self, split: int, trials: Iterable[Trial]) -> None:
        if split or not self.is_open:
            return
        for trial in trials:
            if trial.id in self.probes:
                is_lost = (trial.error or "").startswith((HUNG, CRASHED))
                self.n_lost += is_lost
                self.has_come_back |= not is_lost
