"""The activities and routines of simulated residents, from habits.toml and a user's additions to it."""

from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from casas.errors import LogError
from casas.simulation.roles import ACTIVITY_CONCEPTS, OBJECTS, ROOMS
from casas.simulation.toml_files import read_toml

FORMAT_VERSION = 1
TIMINGS = ("throughout", "now_and_then", "at_start", "at_end")
# These shape the day itself, so no routine lists them.
SLEEP, NIGHT_TOILET, LEAVING, AWAY, ARRIVING = "sleep", "toilet_at_night", "leaving", "away", "arriving"

Chance: TypeAlias = Annotated[float, Field(ge=0, le=1)]
Hours: TypeAlias = Annotated[float, Field(ge=0, le=24)]
Often: TypeAlias = Annotated[float, Field(ge=0, le=50)]
Weights: TypeAlias = dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]]


class _Table(BaseModel):
    """habits.toml explains the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def _check_keys(keys: Any, known: Any, what: str) -> None:
    for key in keys:
        if key not in known:
            raise ValueError(f"'{key}' is none of the {what}: {', '.join(known)}")


class Activity(_Table):
    name: str = ""
    means: dict[str, Chance] = {}
    not_beside: str = ""
    needs: list[str] = []
    minutes: float = Field(default=10, ge=0.1, le=1440)
    rooms: Weights = {}
    movement: Often = 1
    throughout: dict[str, Chance] = {}
    now_and_then: dict[str, Chance] = {}
    at_start: dict[str, Chance] = {}
    at_end: dict[str, Chance] = {}

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_keys(self.means, ACTIVITY_CONCEPTS, "concepts")
        _check_keys(self.rooms, ROOMS, "rooms")
        _check_keys([thing for key in (*TIMINGS, "needs") for thing in getattr(self, key)], OBJECTS, "objects")
        if self.rooms and not any(self.rooms.values()):
            raise ValueError("no room has a weight")
        return self


class Routine(_Table):
    steps: list[tuple[str, Chance]] = Field(min_length=1)
    times: Often = 1
    hour: Hours | None = None
    spread: float = Field(default=1.3, ge=0.25, le=12)
    after_rising: Hours | None = None
    before_bed: Hours | None = None

    @property
    def is_timed(self) -> bool:
        return (self.hour, self.after_rising, self.before_bed) != (None, None, None)


class Habits(_Table):
    rising: Hours
    bedtime: float = Field(ge=12, le=36)
    with_job: Chance
    outings: Often
    nightly_visits: Often
    activities: dict[str, Activity]
    routines: dict[str, Routine]
    pastimes: Weights

    @model_validator(mode="after")
    def _check(self) -> Self:
        steps = [name for routine in self.routines.values() for name, _ in routine.steps]
        _check_keys([*steps, *self.pastimes], self.activities, "activities")
        if not any(self.pastimes.values()):
            raise ValueError("no pastime has a weight")
        return self


def read_habits(additions: Path | None = None) -> Habits:
    """A user's file has the same form, and needs only the keys that it adds or changes."""
    files = filter(None, [Path(__file__).with_suffix(".toml"), additions])
    tables = _merged(*(read_toml(file, "habits", FORMAT_VERSION) for file in files))

    def with_inherited(name: Any, heirs: tuple[str, ...] = ()) -> Any:
        if name not in list(tables["activities"]) or name in heirs:
            raise LogError(f"In {additions}, {heirs[-1]} is like '{name}', which is no other activity. Correct that.")
        own = tables["activities"][name]
        if not isinstance(own, dict) or "like" not in own:
            return own
        return with_inherited(own["like"], (*heirs, name)) | {key: own[key] for key in own if key != "like"}

    if isinstance(tables["activities"], dict):
        tables["activities"] = {name: with_inherited(name) for name in tables["activities"]}
    try:
        return Habits(**tables)
    except ValidationError as error:
        fault = error.errors()[0]
        place = f", at {'.'.join(map(str, fault['loc']))}" * bool(fault["loc"])
        raise LogError(f"In {additions}{place}: {fault['msg'].removeprefix('Value error, ')}.") from None


def _merged(ours: Any, theirs: Any = None) -> Any:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours | {key: _merged(ours.get(key), value) for key, value in theirs.items()}
    return ours if theirs is None else theirs
