"""Where values lie in a chart. Places are in percent, so that a chart fits any width while its text keeps its size."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Tick(NamedTuple):
    place: float
    label: str


@dataclass(frozen=True)
class Axis:
    """From ``low`` to ``high``, over so many percent of the ``length``."""

    low: float
    high: float
    log: bool = False
    length: float = 100
    step: float | None = None

    @classmethod
    def around(cls, low: float, high: float, least_span: float) -> "Axis":
        """A linear axis that begins and ends on a tick."""
        middle, span = (low + high) / 2, max(high - low, least_span)
        step = _step(span)
        low, high = min(low, max(middle - span / 2, 0)), max(high, min(middle + span / 2, 100))
        return cls(math.floor(low / step) * step, math.ceil(high / step) * step, step=step)

    def place(self, values: np.ndarray | float) -> np.ndarray:
        scale = np.log if self.log else np.asarray
        share = (scale(values) - scale(self.low)) / (scale(self.high) - scale(self.low))
        return (self.length * np.clip(share, 0, 1)).round(1)

    def ticks(self) -> list[Tick]:
        if self.log:
            decades = math.log10(self.high / self.low)
            powers = range(
                math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1, int(decades // 4) + 1
            )
            values = [digit * 10.0**power for power in powers for digit in ((1, 3) if decades < 2.5 else (1,))]
        else:
            step = self.step or _step(self.high - self.low)
            values = [step * n for n in range(math.floor(self.low / step), math.ceil(self.high / step) + 1)]
        slack = 1e-9 * max(abs(self.low), abs(self.high) * (not self.log))
        shown = (value for value in values if self.low - slack <= value <= self.high + slack)
        return [Tick(float(self.place(value)), f"{value:g}".replace("-", "−")) for value in shown]


def _step(span: float) -> float:
    power = 10.0 ** math.floor(math.log10(span / 5))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= span / 5)
