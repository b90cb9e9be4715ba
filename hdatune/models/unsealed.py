"""The check of a model of release 0.1, which has no seal: its description must fit itself and its arrays.

This describes what that release wrote, so it does not change when today's models do.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError

from hdatune.models.archive import Arrays

# After this many splits on columns like them, a forest has surely read the last columns too, if it had them.
TELLING_SPLITS = 100


def _distinct(values: list[Any]) -> list[Any]:
    _require(len(set(values)) == len(values), "an entry is repeated")
    return values


Names = Annotated[list[str], AfterValidator(_distinct)]
Places = Annotated[list[NonNegativeInt], AfterValidator(_distinct)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
DecimalMark = Literal["point", "comma"] | None


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class _Table(_Part):
    kind: str
    width: PositiveInt
    columns: Names | None
    label_values: dict[str, bool | int | float]
    first_index: NonNegativeInt | None
    categories: dict[str, Names]
    id_columns: list[str]
    decimal: DecimalMark

    def n_features(self, view: "_View | None") -> int:
        _require(view is None, "a table has a home's features")
        _require(all(name == str(value) for name, value in self.label_values.items()), "a label has another's value")
        in_order = [name for name in self.columns or [] if name in self.categories]
        _require(in_order == list(self.categories), "the categories do not fit the columns")
        if self.columns is not None:
            named = sum(len(self.categories.get(name, [name])) for name in self.columns)
            _require(named == self.width, f"the columns give {named} features, but the width is {self.width}")
        _require(all(values == sorted(values) for values in self.categories.values()), "categories are out of order")
        return self.width


class _Reviews(_Part):
    kind: str
    tokens: Names
    idf: list[float]

    def n_features(self, view: "_View | None") -> int:
        _require(view is None and len(self.tokens) == len(self.idf), "the tokens do not fit their weights")
        return len(self.tokens)


class _Sensor(_Part):
    name: str
    room: str
    kind: str
    numeric: bool
    longest_silence: NonNegative


class _View(_Part):
    features: Literal["slices", "events"]
    short_window: Positive
    long_window: Positive
    event_window: PositiveInt
    look_ahead: bool
    sensors: Places | None

    @property
    def n_blocks(self) -> int:
        """The features of slices are some general ones, and then these blocks, which have a column for each sensor."""
        return 2 + (1 + self.look_ahead) * (1 + len({f"{self.short_window:g}", f"{self.long_window:g}"}))


class _Home(_Part):
    kind: str
    sensors: list[_Sensor]
    timezone: str | None
    dates: Literal["day-first", "month-first", "year-first"] | None
    decimal: DecimalMark

    def n_features(self, view: _View | None) -> int:
        if view is None:
            raise ValueError("a home has no features")
        _distinct([sensor.name for sensor in self.sensors])
        _require(max(view.sensors or [0]) < len(self.sensors), "it reads a sensor that is not listed")
        if view.features == "events":
            rooms = [sensor.room or sensor.name for sensor in self.sensors if not sensor.numeric]
            return 11 + 5 * len(rooms) + 2 * len(set(rooms))
        return 9 + view.look_ahead + view.n_blocks * len(self.sensors if view.sensors is None else view.sensors)


Input = _Table | _Reviews | _Home
INPUTS: dict[str, type[Input]] = {"table": _Table, "reviews": _Reviews, "home": _Home}


class _Model(_Part):
    head: str
    classes: Names
    temperature: Positive


class _Single(_Model):
    view: _View | None
    row_length: NonNegative

    def check(self, given: Input, arrays: Arrays) -> None:
        _require(self.classes == sorted(self.classes), "the classes are out of order")
        _require_count("classes", len(self.classes), len(arrays["offsets"]))
        _require_count("features", given.n_features(self.view), len(arrays["scaler_offset"]))
        _require(self.row_length in (0, 1, len(arrays["scaler_offset"]) ** 0.5), "the rows' length is wrong")


class _Member(_Part):
    sensors: Places | None
    columns: Places
    weight: NonNegative


class _Forests(_Model):
    view: _View
    members: dict[str, _Member]
    source_share: Annotated[float, Field(ge=0, le=1)]
    smoothing: NonNegative

    def check(self, given: Input, arrays: Arrays) -> None:
        _require_count("classes", len(self.classes), arrays["bias"].shape[1])
        _require_members(list(self.members), [name for name in arrays if name != "bias"])
        for name, member in self.members.items():
            _require_count(f"classes in {name}", len(member.columns), arrays[f"{name}_votes"].shape[1])
            _require(max(member.columns) < len(self.classes), f"{name} votes for a class that is not listed")
            voted = [self.classes[column] for column in member.columns]
            _require(voted == sorted(voted), "the classes are out of order")
            _require((member.sensors is None) == (name == "own"), f"the sensors do not fit the trees of {name}")
            view = self.view.model_copy(update={"sensors": member.sensors, "features": "slices"})
            fits = _reads_just(arrays[f"{name}_feature"], given.n_features(view), view)
            _require(fits, f"the sensors do not fit the trees of {name}")


class _Average(_Model):
    members: list[dict[str, Any]]

    def check(self, given: Input, arrays: Arrays) -> None:
        _require_members([str(number) for number in range(len(self.members))], list(arrays))
        for number, member in enumerate(self.members):
            prefix = f"{number}_"
            own = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
            (_Forests if member["head"] == "home" else _Single).model_validate(member).check(given, own)
        theirs = sorted({name for member in self.members for name in member["classes"]})
        _require(self.classes == theirs, "the classes are not those of the members")


MODELS: dict[str, type[_Single | _Forests | _Average]] = {"home": _Forests, "average": _Average}


def check_unsealed(description: dict[str, Any], arrays: Arrays) -> None:
    """Raise a ValueError that says what does not fit."""
    particulars = {key: value for key, value in description.items() if key not in ("format_version", "input")}
    try:
        given = INPUTS[description["input"]["kind"]].model_validate(description["input"])
        MODELS.get(description["head"], _Single).model_validate(particulars).check(given, arrays)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _reads_just(features: np.ndarray, width: int, view: _View) -> bool:
    """Whether a forest whose nodes split on these ``features`` was grown on ``width`` columns, which it does not store.

    One more sensor adds a column for each block, and the forest then reads none of that many last columns. But
    neither does it if the last sensors were silent in training, so it must have split on their firings.
    """
    splits, blocks, n_general = (
        np.bincount(features[features >= 0], minlength=width),
        view.n_blocks,
        9 + view.look_ahead,
    )
    if len(splits) > width or splits[-blocks:].any():
        return len(splits) == width
    by_sensor = splits[n_general:].reshape(blocks, -1)
    # A sensor's last column varies if its column `fired` does, or that of the other window.
    alike = by_sensor if by_sensor.shape[1] <= blocks else by_sensor[[1, -2] if blocks in (5, 8) else [1], -blocks:]
    return alike.sum() < TELLING_SPLITS


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _require_count(what: str, described: int, stored: int) -> None:
    _require(described == stored, f"it describes {described} {what}, but its arrays have {stored}")


def _require_members(described: Sequence[str], array_names: Sequence[str]) -> None:
    _require(set(described) == {name.partition("_")[0] for name in array_names}, "the members do not fit the arrays")
