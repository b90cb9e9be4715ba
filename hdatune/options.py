"""The options of a search, and their checks, worded for the command line."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from hdatune.errors import InputError, unknown
from hdatune.methods.constraints import COUNT, FLAG, POSITIVE, SHARE, Constraint, optional
from hdatune.metrics import METRIC_NAMES
from hdatune.models.average import MOST_MEMBERS
from hdatune.tasks.reading import Reading

PathLike: TypeAlias = str | os.PathLike[str]

MOST_CANDIDATES = 1_000_000
# By default, a candidate has hung after so many times its estimated cost, and at least so many seconds.
TIMEOUT_FACTOR, LEAST_TIMEOUT_SECONDS = 100, 600

_SEED = Constraint(
    "a whole number from 0 to 2^32 - 1", lambda value: isinstance(value, Integral) and 0 <= int(value) < 2**32
)
_NAME = Constraint("a name such as zer-fac (own data goes in source and target)", lambda value: isinstance(value, str))
_PATH = Constraint("a name or a path", lambda value: isinstance(value, str | os.PathLike))
_MATRIX = Constraint("a path or a data frame", lambda value: _PATH.allows(value) or isinstance(value, pd.DataFrame))
_ZONE = Constraint("a name such as Europe/Amsterdam", lambda value: isinstance(value, str))
_FRACTION = Constraint("a number between 0 and 1", lambda value: SHARE.allows(value) and value < 1)
_MEMBERS = Constraint(
    f"a whole number from 1 to {MOST_MEMBERS}", lambda value: COUNT.allows(value) and value <= MOST_MEMBERS
)
_COLUMNS = Constraint("names of columns", lambda value: all(isinstance(name, str) for name in as_list(value)))
_CANDIDATES = Constraint(
    f"a whole number from 1 to {MOST_CANDIDATES:,}", lambda value: COUNT.allows(value) and value <= MOST_CANDIDATES
)
CONSTRAINTS = {
    "task": optional(_NAME),
    "space": _PATH,
    "similarity": optional(_MATRIX),
    "candidates": optional(_CANDIDATES),
    "time_limit": optional(POSITIVE),
    "average": optional(_MEMBERS),
    "seed": _SEED,
    "test_fraction": optional(_FRACTION),
    "labelled_days": optional(COUNT),
    "activities": optional(_PATH),
    "timezone": optional(_ZONE),
    "source_timezone": optional(_ZONE),
    "mapping": Constraint("a path or a list of paths", lambda value: all(map(_PATH.allows, as_list(value)))),
    "label_column": _COLUMNS,
    "id_column": _COLUMNS,
    "category": _COLUMNS,
    "causal": FLAG,
    "encoder": optional(_PATH),
    "address": optional(Constraint("HOST:PORT or 'auto'", lambda value: isinstance(value, str))),
    "cpus_per_trial": COUNT,
    "max_concurrent": optional(COUNT),
    "candidate_timeout": optional(POSITIVE),
}


@dataclass(frozen=True)
class Options:
    """What is searched: all that a result depends on. The names are those of `search`."""

    task: str | None = None
    source: Any = None
    target: Any = None
    method: str | Sequence[str] | None = None
    space: PathLike = "default"
    candidates: int | None = None
    time_limit: float | None = None
    average: int | None = None
    seed: int = 0
    data_dir: PathLike | None = None
    metric: str | None = None
    label_column: str | Sequence[str] = "label"
    id_column: str | Sequence[str] | None = None
    category: str | Sequence[str] | None = None
    dates: str | None = None
    decimal: str | None = None
    test_fraction: float | None = None
    labelled_days: int | None = None
    activities: PathLike | None = None
    timezone: str | None = None
    source_timezone: str | None = None
    mapping: PathLike | Sequence[PathLike] | None = None
    causal: bool = False
    encoder: PathLike | None = None
    provider: Any = None
    endpoint: str | None = None
    contact: str | None = None
    cache: PathLike | None = None
    offline: bool = False
    counting: str | None = None
    similarity: Any = None

    def __post_init__(self) -> None:
        check_options(**{name: value for name, value in vars(self).items() if name in CONSTRAINTS})
        if self.metric is not None and self.metric not in METRIC_NAMES:
            raise unknown("metric", self.metric, METRIC_NAMES)
        if self.similarity is not None:
            counts = {"provider": self.provider, "endpoint": self.endpoint, "counting": self.counting}
            refuse("counts, not with --similarity", **counts)
        if self.task is not None:
            own = {"source": self.source, "target": self.target, "test_fraction": self.test_fraction}
            refuse("your own data, not with --task", **own, id_column=self.id_column, category=self.category)
        elif self.target is None:
            raise InputError("Name a task, as in --task zer-fac, or give your own data with --target and --source.")
        else:
            refuse("--task", data_dir=self.data_dir, labelled_days=self.labelled_days)

    @property
    def reading(self) -> Reading:
        return Reading(
            as_list(self.label_column) or ["label"],
            as_list(self.id_column),
            as_list(self.category),
            self.dates,
            self.decimal,
        )


@dataclass(frozen=True)
class Resources:
    """Where a search runs."""

    address: str | None = None
    cpus_per_trial: int = 1
    max_concurrent: int | None = None
    candidate_timeout: float | None = None

    def __post_init__(self) -> None:
        check_options(**vars(self))

    def timeout(self, estimated_seconds: float) -> float:
        return self.candidate_timeout or max(LEAST_TIMEOUT_SECONDS, round(TIMEOUT_FACTOR * estimated_seconds))


T = TypeVar("T", Options, Resources)


def pick(kind: type[T], given: Mapping[str, Any]) -> T:
    """Build Options or Resources from those of the ``given`` arguments that are theirs."""
    return kind(**{field.name: given[field.name] for field in fields(kind) if field.name in given})


def check_options(**options: Any) -> None:
    for name, value in options.items():
        constraint = CONSTRAINTS[name]
        if not constraint.allows(value):
            raise InputError(
                f"{_flag(name)} must be {constraint.description.removesuffix(', or null')}, not {value!r:.40}."
            )


def check_changes(changes: Mapping[str, Any]) -> None:
    """Of `resume`, where an infinite time limit lifts the search's own."""
    limit = changes["time_limit"]
    check_options(candidates=changes["candidates"], time_limit=None if limit == math.inf else limit)


def refuse(belongs_with: str, **options: Any) -> None:
    for name, value in options.items():
        if as_list(value):
            raise InputError(f"{_flag(name)} goes with {belongs_with}. Leave it out.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
