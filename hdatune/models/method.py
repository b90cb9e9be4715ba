"""What a search knows of a method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from inspect import signature
from keyword import iskeyword
from numbers import Integral
from typing import Any, ClassVar, TypeAlias

from hdatune.errors import InputError, unknown
from hdatune.methods.constraints import COUNT, FLAG, NON_NEGATIVE, POSITIVE, Constraint, one_of, optional
from hdatune.models import costs
from hdatune.models.scaling import SCALINGS
from hdatune.models.self_training import PRIORS
from hdatune.tasks.tables.caution import count_labels
from hdatune.tasks.task import Task
from searchspaces import MethodSpace

Cost: TypeAlias = Callable[[costs.Size], float]

# The kinds of data on which a method runs without being named.
EVERYWHERE, ON_TABLES, NOWHERE = ("tables", "homes"), ("tables",), ()

_EVENT_WINDOW = Constraint("a whole number above 1", lambda value: COUNT.allows(value) and value > 1)
_ROUNDS = Constraint(
    "a whole number of at least 0", lambda value: isinstance(value, Integral) and NON_NEGATIVE.allows(value)
)
_PREPARATION = {"scaling": one_of(*SCALINGS), "self_training": _ROUNDS, "priors": optional(one_of(*PRIORS))}
_WINDOWS = {"short_window": POSITIVE, "long_window": POSITIVE, "look_ahead": FLAG}
_FEATURES = {"features": one_of("slices", "events"), "event_window": _EVENT_WINDOW}
# The names that a fitter reads, whatever the method.
SHARED_PARAMETERS = {*_PREPARATION, *_WINDOWS, *_FEATURES, "source", "alignment", "conversion", "sensors"}


def parameters_of(estimator: Any) -> dict[str, Constraint]:
    """A space says `lambda` for an estimator's ``lambda_``."""
    return {keyword.removesuffix("_"): constraint for keyword, constraint in estimator.constraints.items()}


def build_estimator(estimator: Any, seed: int, **params: Any) -> Any:
    seeded = {"random_state": seed} if "random_state" in signature(estimator).parameters else {}
    return estimator(**seeded, **{name + "_" * iskeyword(name): value for name, value in params.items()})


@dataclass(frozen=True)
class Method:
    """A classifier of rows of features. On a home, those are made from its minutes.

    ``build(seed, **params)`` makes the estimator, and ``seconds`` estimates the cost of one fit. It ``transfers`` if it
    uses a source. Its ``head_start`` in validation is so many times the task's margin. One that ``is_variant`` of
    another finds much the same models, so a default search spends little on it.
    """

    name: str
    transfers: bool
    summary: str
    build: Callable[..., Any]
    own_parameters: Mapping[str, Constraint]
    seconds: Cost
    default_on: tuple[str, ...] = EVERYWHERE
    head_start: int = 0
    is_variant: bool = False

    kinds: ClassVar[tuple[str, ...]] = EVERYWHERE

    @classmethod
    def of(
        cls,
        name: str,
        transfers: bool,
        summary: str,
        estimator: Any,
        seconds: Cost = costs.linear,
        default_on: tuple[str, ...] = NOWHERE,
    ) -> "Method":
        """Describe an ``estimator`` class, whose ``constraints`` say which parameters a space may set."""
        build = partial(build_estimator, estimator)
        return cls(name, transfers, summary, build, parameters_of(estimator), seconds, default_on)

    @property
    def compares_labels(self) -> bool:
        """Whether it uses the matrix of label similarities that the candidate's ``conversion`` gives."""
        return "conversion" in self.own_parameters

    @property
    def needs_target_labels(self) -> bool:
        return True

    def is_usual(self, kind: str, task: Task) -> bool:
        """Whether it runs on the task without being named."""
        return kind in self.default_on

    def has_source(self, task: Task) -> bool:
        return self.transfers and bool(task.sources)

    @property
    def parameters(self) -> dict[str, Constraint]:
        source = {"source": COUNT} if self.transfers else {}
        return {**self.own_parameters, **_PREPARATION, **source, **self.home_parameters}

    @property
    def home_parameters(self) -> dict[str, Constraint]:
        """Those that say how a home becomes features."""
        alignment = {"alignment": one_of("raw", "mapped")} if self.transfers else {}
        return {**_FEATURES, **_WINDOWS, **alignment}

    def own(self, params: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in params.items() if name in self.own_parameters}

    def check(self, space: MethodSpace) -> None:
        for name, dimension in space.dimensions.items():
            if name not in self.parameters:
                raise unknown("parameter", name, self.parameters, f" of {self.name}")
            for value in dimension.values.extremes():
                try:
                    self.parameters[name].check(name, value)
                except ValueError as error:
                    raise InputError(f"In the space of {self.name}, {error}") from None


@dataclass(frozen=True)
class OverlapMethod(Method):
    """A method for tables that share columns. It scales them itself, and reads all its sources at once.

    It runs unnamed only if the target has its ``fewest_labels``.
    """

    fewest_labels: int = 0

    kinds = ON_TABLES

    @property
    def needs_target_labels(self) -> bool:
        return not self.transfers

    def is_usual(self, kind: str, task: Task) -> bool:
        return any(task.shared) and count_labels(task) >= self.fewest_labels

    @property
    def parameters(self) -> dict[str, Constraint]:
        return dict(self.own_parameters)

    @property
    def home_parameters(self) -> dict[str, Constraint]:
        return {}


class HomeMethod(Method):
    """A method that reads the homes themselves, and all its sources at once."""

    kinds = ("homes",)

    @property
    def needs_target_labels(self) -> bool:
        return not self.transfers

    def has_source(self, task: Task) -> bool:
        return self.transfers and bool(task.sources or task.simulation)

    @property
    def parameters(self) -> dict[str, Constraint]:
        return {**self.own_parameters, **_WINDOWS}
