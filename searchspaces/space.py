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
    """A parameter that takes one of a few values.

    Parameters
    ----------
    values : tuple
        The values.
    default : object
        The value of the first candidate.
    is_grid : bool
        Whether every value is to be tried, as it is if all of a method's parameters are grids.
    """

    values: tuple[Any, ...]
    default: Any
    is_grid: bool

    def draw(self, random: np.random.Generator) -> Any:
        """Return one of the values, each as likely as the others.

        Parameters
        ----------
        random : numpy.random.Generator
            The source of randomness.
        """
        return self.values[random.integers(len(self.values))]

    def extremes(self) -> tuple[Any, ...]:
        """Return the values that a check must try, which is all of them."""
        return self.values


@dataclass(frozen=True)
class Range:
    """A parameter that takes any number between two.

    Parameters
    ----------
    low, high : float
        The ends, which are both included.
    default : float
        The value of the first candidate.
    log : bool
        Whether values are drawn evenly on a logarithmic scale.
    integer : bool
        Whether it takes whole numbers alone.
    """

    low: float
    high: float
    default: float
    log: bool
    integer: bool

    def at(self, share: float) -> float:
        """Return a quantile of the draws.

        Parameters
        ----------
        share : float
            The share of the draws, from 0 to 1, that lie below the value.
        """
        low, high = (self.low - 0.5, self.high + 0.5) if self.integer else (self.low, self.high)
        return self.tidy(low * (high / low) ** share if self.log else low + (high - low) * share)

    def tidy(self, value: float) -> float:
        """Round to a thousandth of the value (of the range, if uniform), so that printed parameters are exact.

        Parameters
        ----------
        value : float
            The number to round.
        """
        if self.integer:
            value = round(value)
        else:
            value = round(value, 2 - math.floor(math.log10(value if self.log else self.high - self.low)))
        return min(max(value, self.low), self.high)

    def draw(self, random: np.random.Generator) -> float:
        """Return a random value.

        Parameters
        ----------
        random : numpy.random.Generator
            The source of randomness.
        """
        return self.at(random.random())

    def extremes(self) -> tuple[float, ...]:
        """Return the values that a check must try: both ends, and the default."""
        return self.low, self.high, self.default


@dataclass(frozen=True)
class Dimension:
    """One parameter of a method, which may apply only under a condition.

    Parameters
    ----------
    values : Choice or Range
        What it may take.
    when : mapping
        It applies only while each parameter that is named here has one of the values listed.
    """

    values: Choice | Range
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)

    def applies(self, params: Params) -> bool:
        """Say whether the condition holds.

        Parameters
        ----------
        params : dict
            The values of the parameters that are chosen before this one.
        """
        return all(name in params and params[name] in allowed for name, allowed in self.when.items())


@dataclass(frozen=True)
class MethodSpace:
    """The values that one method's parameters may take.

    Parameters
    ----------
    dimensions : mapping of str to Dimension
        The parameters by name. Each stands after those that it depends on.
    """

    dimensions: Mapping[str, Dimension]

    def describe(self) -> dict[str, Any]:
        """Return plain data from which `restore` makes the same space, its order included."""
        return {name: {**asdict(each.values), "when": dict(each.when)} for name, each in self.dimensions.items()}

    @classmethod
    def restore(cls, described: dict[str, Any]) -> "MethodSpace":
        """Make a space from plain data.

        Parameters
        ----------
        described : dict
            What `describe` returned.
        """

        def dimension(when: dict[str, list[Any]], values: list[Any] | None = None, **fields: Any) -> Dimension:
            kind = Range(**fields) if values is None else Choice(tuple(values), **fields)
            return Dimension(kind, {parent: tuple(allowed) for parent, allowed in when.items()})

        return cls({name: dimension(**each) for name, each in described.items()})

    def point(self, pick: Callable[[str, Choice | Range], Any]) -> Params:
        """Choose a value for each parameter that applies.

        Parameters
        ----------
        pick : callable
            Is given a parameter's name and its Choice or Range, and returns its value.
        """
        params: Params = {}
        for name, dimension in self.dimensions.items():
            if dimension.applies(params):
                params[name] = pick(name, dimension.values)
        return params

    def defaults(self) -> Params:
        """Return the point of the first candidate."""
        return self.point(lambda _, values: values.default)

    def draw(self, random: np.random.Generator) -> Params:
        """Return a random point.

        Parameters
        ----------
        random : numpy.random.Generator
            The source of randomness.
        """
        return self.point(lambda _, values: values.draw(random))

    @property
    def is_finite(self) -> bool:
        """Whether no parameter is a Range."""
        return all(isinstance(dimension.values, Choice) for dimension in self.dimensions.values())

    @property
    def is_too_large(self) -> bool:
        """Whether it is finite, and has over a million points."""
        return self.is_finite and self.count(MOST_POINTS) > MOST_POINTS

    @property
    def is_grid(self) -> bool:
        """Whether every parameter is fixed or a `grid`, so that the space runs whole."""
        return all(isinstance(each.values, Choice) and each.values.is_grid for each in self.dimensions.values())

    def count(self, enough: float = math.inf) -> float:
        """Count the points without making them. With a range they are infinitely many.

        Parameters
        ----------
        enough : float
            Past this number, the count may stop short.
        """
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
    """What a search may try.

    Parameters
    ----------
    methods : mapping of str to MethodSpace
        The space of each method, by its name.
    sampler : {"tpe", "random"}
        Whether later candidates move towards those that scored well, or all are drawn at random.
    """

    methods: Mapping[str, MethodSpace]
    sampler: str
