"""A search's parameters, as its stored plan describes them. No method is looked up, so no user's code is loaded."""

import heapq
import math
import zlib
from collections.abc import Iterator
from typing import Any

from hdatune.models.candidate import Trial
from searchspaces import Choice, MethodSpace, Range


def spaces_of(plan: list[dict[str, Any]]) -> dict[str, MethodSpace]:
    return {budget["method"]: MethodSpace.restore(budget["space"]) for budget in plan}


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def position(values: Choice | Range, value: Any) -> float | None:
    """Say where a value lies on the scale on which it was drawn, from 0 to 1. Choices of numbers are evenly spaced.

    It is None for any other choice, as that has no order.
    """
    if isinstance(values, Range):
        scale = math.log if values.log else float
        return (scale(value) - scale(values.low)) / (scale(values.high) - scale(values.low))
    if len(values.values) > 2 and all(map(is_number, values.values)):
        return sum(each < value for each in values.values) / (len(values.values) - 1)
    return None


def scrambled(id_: int) -> int:
    """Order ids at random, but always alike, so that a sample does not depend on the order of arrival."""
    return zlib.crc32(str(id_).encode()) * 2654435761 % 2**32


class TrialSample:
    """At most ``size`` of the trials that are added, whatever their order."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._heap: list[tuple[int, int, Trial]] = []

    def add(self, trial: Trial) -> None:
        push = heapq.heappush if len(self._heap) < self._size else heapq.heappushpop
        push(self._heap, (scrambled(trial.id), trial.id, trial))

    def __iter__(self) -> Iterator[Trial]:
        return (trial for *_, trial in sorted(self._heap))
