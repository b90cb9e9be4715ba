"""What workers are sent."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.task import Problem


@dataclass(frozen=True)
class Material:
    """It holds no held-out label. ``sources`` are a Task's, and ``similarities`` has a matrix for each conversion."""

    problems: list[Problem]
    sources: list[Any]
    metric: str
    seed: int
    similarities: dict[str, pd.DataFrame]

    @property
    def is_homes(self) -> bool:
        return isinstance(self.problems[0].features, Minutes)
