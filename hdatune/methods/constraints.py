"""What values a parameter may take: one statement serves both `fit` and the check of a search space."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Constraint:
    description: str
    allows: Callable[[Any], bool]

    def check(self, name: str, value: Any) -> None:
        if not self.allows(value):
            raise ValueError(f"{name} must be {self.description}, not {value!r}.")


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _is_among(choices: tuple[str, ...], value: Any) -> bool:
    return isinstance(value, str) and value in choices


def one_of(*choices: str) -> Constraint:
    """It can be pickled."""
    return Constraint("one of " + ", ".join(choices), partial(_is_among, choices))


def optional(constraint: Constraint) -> Constraint:
    return Constraint(f"{constraint.description}, or null", lambda value: value is None or constraint.allows(value))


POSITIVE = Constraint("a number above 0", lambda value: _is_number(value) and value > 0)
NON_NEGATIVE = Constraint("a number of at least 0", lambda value: _is_number(value) and value >= 0)
SHARE = Constraint("a number above 0 and at most 1", lambda value: _is_number(value) and 0 < value <= 1)
COUNT = Constraint("a whole number above 0", lambda value: isinstance(value, Integral) and POSITIVE.allows(value))
FLAG = Constraint("true or false", lambda value: isinstance(value, bool | np.bool_))
# The parameters that say when an iterative solver stops.
STOPPING = {"max_iter": COUNT, "tol": NON_NEGATIVE}
