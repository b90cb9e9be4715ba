"""Checks of the options of `search`, worded for the command line."""

import os
from numbers import Integral
from typing import Any

import pandas as pd

from hdatune.errors import InputError
from hdatune.methods.constraints import COUNT, FLAG, POSITIVE, SHARE, Constraint, optional

_SEED = Constraint(
    "a whole number from 0 to 2^32 - 1", lambda value: isinstance(value, Integral) and 0 <= int(value) < 2**32
)
_NAME = Constraint("a name such as zer-fac (own data goes in source and target)", lambda value: isinstance(value, str))
_PATH = Constraint("a name or a path", lambda value: isinstance(value, str | os.PathLike))
_MATRIX = Constraint("a path or a data frame", lambda value: _PATH.allows(value) or isinstance(value, pd.DataFrame))
_ZONE = Constraint("a name such as Europe/Amsterdam", lambda value: isinstance(value, str))
_FRACTION = Constraint("a number between 0 and 1", lambda value: SHARE.allows(value) and value < 1)
CONSTRAINTS = {
    "task": optional(_NAME),
    "space": _PATH,
    "similarity": optional(_MATRIX),
    "candidates": optional(COUNT),
    "time_limit": optional(POSITIVE),
    "seed": _SEED,
    "test_fraction": optional(_FRACTION),
    "labelled_days": optional(COUNT),
    "activities": optional(_PATH),
    "timezone": optional(_ZONE),
    "source_timezone": optional(_ZONE),
    "mapping": Constraint("a path or a list of paths", lambda value: all(map(_PATH.allows, as_list(value)))),
    "causal": FLAG,
    "encoder": optional(_PATH),
}


def check_options(**options: Any) -> None:
    for name, value in options.items():
        constraint = CONSTRAINTS[name]
        if not constraint.allows(value):
            raise InputError(
                f"{_flag(name)} must be {constraint.description.removesuffix(', or null')}, not {value!r:.40}."
            )


def refuse(belongs_with: str, **options: Any) -> None:
    for name, value in options.items():
        if as_list(value):
            raise InputError(f"{_flag(name)} goes with {belongs_with}. Leave it out.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
