"""What the driver process is sent, and what it sends back."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from hdatune.models.candidate import Trial
from hdatune.models.material import Material
from hdatune.options import Resources
from hdatune.tuning.plan import Budget, planned
from hdatune.tuning.scheduler import Scheduler

# Below this much estimated work for each, another worker takes longer to start than it saves.
SECONDS_PER_WORKER = 2.0


@dataclass(frozen=True)
class Job:
    """``known`` has each split's records so far, by id."""

    material: Material
    plan: list[Budget]
    known: list[dict[int, Trial]]
    time_limit: float
    resources: Resources

    @property
    def folds(self) -> list[int]:
        return [len(problem.folds) for problem in self.material.problems]

    @property
    def n_remaining(self) -> int:
        return planned(self.plan, self.folds) - sum(map(len, self.known))

    @property
    def useful_workers(self) -> int:
        seconds = sum(budget_.count * budget_.seconds for budget_ in self.plan) * sum(self.folds)
        return max(1, min(round(seconds / SECONDS_PER_WORKER), self.n_remaining))

    def schedule(self) -> Scheduler:
        return Scheduler(self.plan, self.folds, self.material.seed, self.known, self.time_limit)


class Ready(NamedTuple):
    """Ray runs, and its nodes have passed their checks."""


class Notice(NamedTuple):
    text: str


class Results(NamedTuple):
    """``node`` and ``process`` name the worker, and are None for a candidate that killed its own."""

    split: int
    records: list[Trial]
    node: str | None
    process: int | None


class Finished(NamedTuple):
    """Every batch is back."""


Event: TypeAlias = Ready | Notice | Results | Finished
