"""All that a search must know of the kind of its data."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import pandas as pd

from hdatune.config import SearchOptions
from hdatune.evaluation.finalists import Finalists
from hdatune.evaluation.predictions import Predictions
from hdatune.models.costs import Size
from hdatune.models.fitters.base import Fitter
from hdatune.models.method import Method
from hdatune.models.predictor import Model
from hdatune.tasks.parts import Loaded
from hdatune.tasks.task import Task
from searchspaces import MethodSpace


class Kind(ABC):
    """Tables or homes. `load_task` chooses one, and the code above this package calls it without asking which."""

    # As result.json has it.
    name: ClassVar[str]
    # What a result calls the things that are classified, a class, and the classes.
    rows_noun: ClassVar[str]
    class_noun: ClassVar[str]
    classes_noun: ClassVar[str]
    # Whether the terminal shows each class's scores, or leaves them to the report.
    prints_classes: ClassVar[bool]

    fitter: ClassVar[type[Fitter]]
    # Whether a default search self-trains, lets its methods race for the budget, and averages the best.
    is_competitive: ClassVar[bool]
    fewest_candidates: ClassVar[int]
    # Whether every transfer method needs the labels' similarities, to match the source's classes to the target's.
    matches_labels: ClassVar[bool]

    @abstractmethod
    def built_in_task(self, name: str, options: SearchOptions) -> Task: ...

    @abstractmethod
    def own_task(
        self, names: list[str], sources: list[Any], target: Any, options: SearchOptions
    ) -> tuple[Task, list[Any], pd.DataFrame | None]:
        """Return the task, the sources and then the target as they were read, and the answers. Each has a name."""

    @abstractmethod
    def open_target(self, options: SearchOptions) -> Any:
        """Read the target that a run keeps."""

    @abstractmethod
    def read_answers(self, data: Any, target: Any, options: SearchOptions, known: Sequence[str]) -> pd.DataFrame:
        """Read answers for a ``target`` that is open. Names take the spelling of those ``known``."""

    @abstractmethod
    def with_events(self, target: Any, events: Any, options: SearchOptions) -> Any:
        """Return the ``target`` with a later log, or None if that adds nothing."""

    @abstractmethod
    def questions(self, loaded: Loaded, model: Model, count: int, seed: int) -> pd.DataFrame:
        """Return what to label, best first, with an empty last column for the answers."""

    def details(self, loaded: Loaded, model: Model, seed: int) -> dict[str, Any]:
        """Return the fields of details.json that only this kind has."""
        return {}

    @abstractmethod
    def fingerprints(self, task: Task) -> dict[str, str]:
        """Return a checksum of the target and of each source, by which `resume` notices a change."""

    @abstractmethod
    def size(self, task: Task) -> Size:
        """Measure what the cost of a fit depends on."""

    @abstractmethod
    def adapt_space(self, method: Method, space: MethodSpace, is_default: bool) -> MethodSpace:
        """Make a method's space fit this kind of data, or refuse it."""

    @abstractmethod
    def notes(self, task: Task, finalists: Finalists) -> list[str]:
        """Say which of the sources' classes the model can and cannot predict."""

    def describe(self, task: Task, model: Model) -> dict[str, Any]:
        """Return the fields of result.json that only this kind has."""
        return {}

    @abstractmethod
    def preview(self, task: Task, model: Model, judged: Predictions, seed: int) -> tuple[list[Any], list[Any]]:
        """Run the model on unlabelled data. Return what to label next, and the days that the report draws."""

    @abstractmethod
    def advice(self, label_next: list[dict[str, Any]]) -> str:
        """Put what to label next into a sentence."""
