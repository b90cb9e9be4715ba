"""Giving up a method whose every candidate hangs or crashes, before each has cost a timeout or a worker."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from hdatune.models.candidate import Trial

PROBES = 3
# The journal tells these failures from exceptions by how their causes begin.
HUNG, CRASHED = "it did not end within", "it killed its worker twice"


@dataclass
class Probation:
    """A queue's first PROBES candidates run alone, and the others wait until one of those has come back.

    If none does, the others fail untried. That depends on the probes' trials alone, and not on their order.
    """

    is_passed: bool
    probes: set[int] = field(default_factory=set)
    n_lost: int = 0

    @property
    def is_open(self) -> bool:
        return not self.is_passed and self.n_lost < PROBES

    @property
    def refusal(self) -> str | None:
        if self.is_passed or self.is_open:
            return None
        return f"it was not tried, since the method's first {PROBES} candidates all hung or killed their workers"

    def tell(self, trials: Iterable[Trial]) -> None:
        for trial in trials if self.is_open else ():
            if trial.id in self.probes:
                is_lost = (trial.error or "").startswith((HUNG, CRASHED))
                self.n_lost += is_lost
                self.is_passed |= not is_lost
