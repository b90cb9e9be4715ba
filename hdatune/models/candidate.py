"""A candidate is a method with its parameters. A trial is a candidate that has been scored."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

TRANSFER, TARGET_ONLY, SHUFFLED_SOURCE = "transfer", "target_only", "shuffled_source"
OK, PRUNED, FAILED = "ok", "pruned", "failed"
# From this score up, validation has too few errors left to tell candidates apart.
NEAR_PERFECT = 0.95


@dataclass(frozen=True)
class Candidate:
    id: int
    role: str
    method: str
    params: dict[str, Any]


@dataclass(frozen=True)
class Trial(Candidate):
    """``score`` is the mean of the folds, and is None unless there are folds and all of them were scored.

    It took ``seconds``, and was recorded after ``elapsed_seconds`` of searching. Only a default search gives it a
    ``tie_break``, the finer score that decides among equal scores.
    """

    status: str
    score: float | None = None
    fold_scores: list[float] = field(default_factory=list)
    error: str | None = None
    seconds: float = 0.0
    elapsed_seconds: float = 0.0
    tie_break: float | None = None

    @property
    def finer_score(self) -> float:
        """The ``tie_break`` counts only for a near-perfect score. Lower down, it made the saved averages worse."""
        return (self.tie_break or 0) * ((self.score or 0) >= NEAR_PERFECT)

    @classmethod
    def of(cls, candidate: Candidate, status: str, **outcome: Any) -> "Trial":
        return cls(candidate.id, candidate.role, candidate.method, candidate.params, status, **outcome)


def ranked(trials: Iterable[Trial], finely: bool = True) -> list[Trial]:
    """Return the finished trials, best first. Ties go to the `finer_score`, if ``finely``, then the lower id."""
    finished = [trial for trial in trials if trial.status == OK]
    return sorted(finished, key=lambda trial: (-(trial.score or 0), -trial.finer_score * finely, trial.id))


def standard_error(fold_scores: Sequence[float]) -> float:
    return statistics.stdev(fold_scores) / len(fold_scores) ** 0.5 if len(fold_scores) > 1 else 0.0
