"""What turns a candidate into a model, on the data of one task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from hdatune.models.candidate import Candidate
from hdatune.models.method import Method
from hdatune.models.own.method import OwnMethod
from hdatune.models.predictor import Model
from hdatune.models.registry import METHODS
from hdatune.tasks.task import Problem


@dataclass(eq=False)
class Fitter(ABC):
    """It is all that a worker is sent, and holds no held-out label, so none can steer a search.

    A ``split`` numbers one of the ``problems``, and a ``fold`` one of that problem's folds, or is None for all its
    training rows. ``sources`` and ``simulation`` are a Task's, and ``similarities`` has a matrix of the labels for each
    conversion. A subclass caches what its candidates share.
    """

    problems: list[Problem]
    sources: list[Any]
    metric: str
    seed: int
    similarities: dict[str, pd.DataFrame]
    simulation: Any = None
    # Whether trials get the finer score that decides among equal ones.
    breaks_ties: bool = False
    own_methods: dict[str, OwnMethod] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        """The caches stay behind."""
        return type(self), tuple(getattr(self, each.name) for each in fields(self))

    def method(self, name: str) -> Method:
        return self.own_methods.get(name) or METHODS[name]

    @abstractmethod
    def fit(self, candidate: Candidate, split: int, fold: int | None = None) -> Model: ...

    @abstractmethod
    def validation_scores(self, candidate: Candidate, split: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the class scores of the fold's validation rows, and the classes."""

    def try_out(self, candidate: Candidate, split: int) -> None:
        """Where there are no folds, the only test of a candidate is that it can be fitted."""
        self.fit(candidate, split)

    def matches(self) -> list[dict[str, Any]]:
        """Describe how each source's features and labels are matched to the target's, if they are."""
        return []
