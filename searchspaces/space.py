"""The values that a search may give to each parameter of each method."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, TypeAlias

import numpy as np

MOST_POINTS = 1_000_000

Params: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Choice:
    values: tuple[Any, ...]
    default: Any
    is_grid: bool

    def draw(self, random: np.random.Generator) -> Any:
        return self.values[random.integers(len(self.values))]

    def extremes(self) -> tuple[Any, ...]:
        return self.values


@dataclass(frozen=True)
class Range:
    """The numbers from ``low`` to ``high``, both included."""

    low: float
    high: float
    default: float
    log: bool
    integer: bool

    def at(self, share: float) -> float:
        """Return the value that has this share of the draws below it."""
        low, high = (self.low - 0.5, self.high + 0.5) if self.integer else (self.low, self.high)
        return self.tidy(low * (high / low) ** share if self.log else low + (high - low) * share)

    def tidy(self, value: float) -> float:
        """Round to a thousandth of the value (of the range, if uniform), so that printed parameters are exact."""
        if self.integer:
            value = round(value)
        else:
            value = round(value, 2 - math.floor(math.log10(value if self.log else self.high - self.low)))
        return min(max(value, self.low), self.high)

    def draw(self, random: np.random.Generator) -> float:
        return self.at(random.random())

    def extremes(self) -> tuple[float, ...]:
        return self.low, self.high, self.default


@dataclass(frozen=True)
class Dimension:
    """A parameter's values, which apply only while each parameter in ``when`` has one of the values listed."""

    values: Choice | Range
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)

    def applies(self, params: Params) -> bool:
        return all(name in params and params[name] in allowed for name, allowed in self.when.items())


@dataclass(frozen=True)
class MethodSpace:
    """One method's dimensions. Each stands after those it depends on."""

    dimensions: Mapping[str, Dimension]

    def describe(self) -> dict[str, Any]:
        """Return plain data from which `restore` makes the same space, its order included."""
        return {name: {**asdict(each.values), "when": dict(each.when)} for name, each in self.dimensions.items()}

    @classmethod
    def restore(cls, described: dict[str, Any]) -> "MethodSpace":
        def dimension(when: dict[str, list[Any]], values: list[Any] | None = None, **fields: Any) -> Dimension:
            kind = Range(**fields) if values is None else Choice(tuple(values), **fields)
            return Dimension(kind, {parent: tuple(allowed) for parent, allowed in when.items()})

        return cls({name: dimension(**each) for name, each in described.items()})

    def point(self, pick: Callable[[str, Choice | Range], Any]) -> Params:
        params: Params = {}
        for name, dimension in self.dimensions.items():
            if dimension.applies(params):
                params[name] = pick(name, dimension.values)
        return params

    def defaults(self) -> Params:
        return self.point(lambda _, values: values.default)

    def draw(self, random: np.random.Generator) -> Params:
        return self.point(lambda _, values: values.draw(random))

    @property
    def is_finite(self) -> bool:
        return all(isinstance(dimension.values, Choice) for dimension in self.dimensions.values())

    @property
    def is_too_large(self) -> bool:
        return self.is_finite and self.count(MOST_POINTS) > MOST_POINTS

    @property
    def is_grid(self) -> bool:
        """Whether every parameter is fixed or a `grid`, so that the space runs whole."""
        return all(isinstance(each.values, Choice) and each.values.is_grid for each in self.dimensions.values())

    def count(self, enough: float = math.inf) -> float:
        """Count the points without making them; with a range they are infinitely many. Past ``enough``, give up."""
        names, parents = list(self.dimensions), {name for each in self.dimensions.values() for name in each.when}

        def below(params: Params, depth: int) -> float:
            if depth == len(names):
                return 1
            name, dimension = names[depth], self.dimensions[names[depth]]
            values = dimension.values.extremes() if dimension.applies(params) else ()
            if not values or name not in parents:
                return max(len(values), 1) * below(params, depth + 1)
            total = 0.0
            for value in values:
                if total <= enough:
                    total += below({**params, name: value}, depth + 1)
            return total

        return below({}, 0) if self.is_finite else math.inf

    def points(self) -> Iterator[Params]:
        """Yield each point of a finite space once."""
        names = list(self.dimensions)

        def extend(params: Params, depth: int) -> Iterator[Params]:
            if depth == len(names):
                yield params
            elif (dimension := self.dimensions[names[depth]]).applies(params):
                for value in dimension.values.extremes():
                    yield from extend({**params, names[depth]: value}, depth + 1)
            else:
                yield from extend(params, depth + 1)

        return extend({}, 0)


@dataclass(frozen=True)
class Space:
    methods: Mapping[str, MethodSpace]
    sampler: str
