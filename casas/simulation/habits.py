"""The activities and routines of simulated residents, from habits.toml and a user's additions to it."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from casas.errors import LogError
from casas.simulation.roles import ACTIVITY_CONCEPTS, OBJECTS, ROOMS

FORMAT_VERSION = 1
TIMINGS = ("throughout", "now_and_then", "at_start", "at_end")
Weights = Mapping[str, float]


@dataclass(frozen=True)
class Activity:
    """habits.toml explains the fields."""

    name: str = ""
    means: Weights = field(default_factory=dict)
    not_beside: str = ""
    minutes: float = 10
    rooms: Weights = field(default_factory=dict)
    movement: float = 1
    throughout: Weights = field(default_factory=dict)
    now_and_then: Weights = field(default_factory=dict)
    at_start: Weights = field(default_factory=dict)
    at_end: Weights = field(default_factory=dict)

    @property
    def uses(self) -> dict[str, float]:
        return {name: chance for timing in TIMINGS for name, chance in getattr(self, timing).items()}


@dataclass(frozen=True)
class Routine:
    steps: list[tuple[str, float]]
    times: float = 1
    hour: float | None = None
    after_rising: float | None = None
    before_bed: float | None = None

    @property
    def is_timed(self) -> bool:
        return (self.hour, self.after_rising, self.before_bed) != (None, None, None)


@dataclass(frozen=True)
class Habits:
    activities: dict[str, Activity]
    routines: dict[str, Routine]
    pastimes: Weights
    rising: float
    bedtime: float


def read_habits(additions: Path | None = None) -> Habits:
    tables = _merged(*(_read(file) for file in (Path(__file__).with_suffix(".toml"), additions) if file))

    def fields(name: str) -> dict[str, Any]:
        own = dict(tables["activities"][name])
        return (fields(own.pop("like")) if "like" in own else {}) | own

    activities = {name: Activity(**fields(name)) for name in tables["activities"]}
    routines = {name: Routine(**each) for name, each in tables["routines"].items()}
    return Habits(activities, routines, tables["pastimes"], **tables["day"])


def _read(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8-sig"))


def _merged(ours: Any, theirs: Any = None) -> Any:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours | {key: _merged(ours.get(key), value) for key, value in theirs.items()}
    return ours if theirs is None else theirs
