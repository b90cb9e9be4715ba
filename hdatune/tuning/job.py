"""A search, as the driver process receives it."""

from dataclasses import dataclass

from hdatune.models.material import Material
from hdatune.tuning.plan import Allotment

# Below this much estimated work for each, another worker takes longer to start than it saves.
SECONDS_PER_WORKER = 2.0


@dataclass(frozen=True)
class Job:
    """``deadline`` is a time by ``time.time``, or infinite."""

    material: Material
    plan: list[Allotment]
    deadline: float
    address: str | None

    @property
    def folds(self) -> list[int]:
        return [len(problem.folds) for problem in self.material.problems]

    @property
    def n_candidates(self) -> int:
        return sum(allotment.count if n_folds else 1 for allotment in self.plan for n_folds in self.folds)

    @property
    def useful_workers(self) -> int:
        seconds = sum(allotment.count * allotment.seconds for allotment in self.plan) * sum(self.folds)
        return max(1, min(round(seconds / SECONDS_PER_WORKER), self.n_candidates))
