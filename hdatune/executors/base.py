"""What an executor is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

from hdatune.config import ExecutorOptions
from hdatune.models.candidate import Trial
from hdatune.models.fitters.base import Fitter
from hdatune.runs.journal import Records
from hdatune.tuning.plan import Budget, planned
from hdatune.tuning.scheduler import Scheduler


@dataclass(frozen=True)
class Workload:
    """What is left of a study. ``known`` has each split's trials so far, by id."""

    fitter: Fitter
    plan: list[Budget]
    known: list[dict[int, Trial]]
    time_limit: float

    @property
    def folds(self) -> list[int]:
        return [len(problem.folds) for problem in self.fitter.problems]

    @property
    def n_remaining(self) -> int:
        return planned(self.plan, self.folds) - sum(map(len, self.known))

    def scheduler(self) -> Scheduler:
        return Scheduler(self.plan, self.folds, self.fitter.seed, self.known, self.time_limit, self.fitter.own_methods)


class Ready(NamedTuple):
    """The executor has started, and its machines have passed their checks."""


class Notice(NamedTuple):
    text: str


class Results(NamedTuple):
    """``node`` and ``process`` name the worker. Both are None for a candidate that killed its own.

    ``process`` is None too for what the caller ran only until its workers had started.
    """

    split: int
    trials: Records | list[Trial]
    node: str | None
    process: int | None


Event: TypeAlias = Ready | Notice | Results


class Executor(ABC):
    """Takes batches from a workload's scheduler, runs them, and tells it their trials.

    The scheduler fixes the trials, so an executor may run any number of batches at once, and end them in any order.
    """

    def __init__(self, options: ExecutorOptions) -> None:
        """A subclass refuses here what it cannot do, before any data is read."""
        self.options = options

    def __enter__(self) -> Self:
        """Until the block ends, whatever is dear to start is kept, so that `run` may be called many times."""
        return self

    def __exit__(self, *_: object) -> None:
        return None

    @abstractmethod
    def run(self, workload: Workload) -> Generator[Event, None, None]:
        """Yield what happens until the scheduler is finished. Closing the generator ends the work."""
