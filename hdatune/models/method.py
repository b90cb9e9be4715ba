"""What a search knows of a method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from inspect import signature
from keyword import iskeyword
from numbers import Integral
from typing import Any, TypeAlias

from hdatune.errors import InputError, unknown
from hdatune.methods.constraints import COUNT, FLAG, NON_NEGATIVE, POSITIVE, Constraint, one_of, optional
from hdatune.models.costs import Size
from hdatune.models.scaling import SCALINGS
from hdatune.models.self_training import PRIORS
from searchspaces import MethodSpace

Cost: TypeAlias = Callable[[Size], float]

_EVENT_WINDOW = Constraint("a whole number above 1", lambda value: COUNT.allows(value) and value > 1)
_ROUNDS = Constraint(
    "a whole number of at least 0", lambda value: isinstance(value, Integral) and NON_NEGATIVE.allows(value)
)
_FOR_TABLES = {"scaling": one_of(*SCALINGS), "self_training": _ROUNDS, "priors": optional(one_of(*PRIORS))}


def parameters_of(estimator: Any) -> dict[str, Constraint]:
    """A space says `lambda` for an estimator's ``lambda_``."""
    return {keyword.removesuffix("_"): constraint for keyword, constraint in estimator.constraints.items()}


def build_estimator(estimator: Any, seed: int, **params: Any) -> Any:
    seeded = {"random_state": seed} if "random_state" in signature(estimator).parameters else {}
    return estimator(**seeded, **{name + "_" * iskeyword(name): value for name, value in params.items()})


class Default(Enum):
    ALWAYS = auto()
    ON_TABLES = auto()
    NEVER = auto()


@dataclass(frozen=True)
class Method:
    """``build(seed, **params)`` makes the estimator, and ``seconds`` estimates the cost of one fit.

    A method ``for_homes`` takes no table. Its ``head_start`` in validation is so many times the task's margin.
    ``default`` says where it runs without being named: always, on tables where it is cheap enough, or never.
    """

    name: str
    transfers: bool
    summary: str
    build: Callable[..., Any]
    own_parameters: Mapping[str, Constraint]
    seconds: Cost
    for_homes: bool = False
    head_start: int = 0
    default: Default = Default.ALWAYS

    @classmethod
    def of(
        cls, name: str, transfers: bool, summary: str, estimator: Any, seconds: Cost, default: Default = Default.NEVER
    ) -> "Method":
        build = partial(build_estimator, estimator)
        return cls(name, transfers, summary, build, parameters_of(estimator), seconds, default=default)

    @property
    def compares_labels(self) -> bool:
        """Whether it uses the matrix of label similarities that the candidate's ``conversion`` gives."""
        return "conversion" in self.own_parameters

    @property
    def parameters(self) -> dict[str, Constraint]:
        source = {"source": COUNT} if self.transfers and not self.for_homes else {}
        return {**self.own_parameters, **({} if self.for_homes else _FOR_TABLES), **source, **self.home_parameters}

    @property
    def home_parameters(self) -> dict[str, Constraint]:
        """Those that say how a home becomes features."""
        windows = {"short_window": POSITIVE, "long_window": POSITIVE, "look_ahead": FLAG}
        if self.for_homes:
            return windows
        alignment = {"alignment": one_of("raw", "mapped")} if self.transfers else {}
        return {"features": one_of("slices", "events"), "event_window": _EVENT_WINDOW, **windows, **alignment}

    def runs_unnamed(self, on_homes: bool) -> bool:
        return self.default == Default.ALWAYS or (self.default == Default.ON_TABLES and not on_homes)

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
