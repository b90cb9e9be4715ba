"""The distance between two terms, and its conversion to a similarity."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from hdatune.errors import InputError, unknown

CONVERSIONS: dict[str, Callable[[float], float]] = {
    "linear": lambda distance: max(0.0, 1 - distance),
    "exponential": lambda distance: math.exp(-2 * distance),
}


@dataclass(frozen=True)
class Distance:
    """``value`` is infinite for terms that never occur together, and NaN if one never occurs at all.

    ``clamped`` says that a joint count exceeded one of its terms' own, as estimates do, and was cut to it.
    """

    value: float
    clamped: bool = False

    @property
    def status(self) -> str:
        return "unknown" if math.isnan(self.value) else "infinite" if math.isinf(self.value) else "finite"


def ngd(first: int, second: int, joint: int, size: int) -> Distance:
    """With f(x), f(y) and f(x, y) the documents that hold x, y and both, out of N = ``size`` (Cilibrasi and Vitányi):

    NGD = (max(log f(x), log f(y)) − log f(x, y)) / (log N − min(log f(x), log f(y)))
    """
    smaller, larger = sorted((first, second))
    if smaller == 0:
        return Distance(math.nan)
    if size < larger or size == smaller:
        raise InputError(
            f"Counts of {first:,} and {second:,} give no distance in an index of {size:,} documents. "
            "Use a larger index, or leave out a word that nearly every document has."
        )
    if joint == 0:
        return Distance(math.inf)
    return Distance(math.log(larger / min(joint, smaller)) / math.log(size / smaller), clamped=joint > smaller)


def check_conversion(conversion: str, sharpness: float) -> None:
    if conversion not in CONVERSIONS:
        raise unknown("conversion", conversion, CONVERSIONS)
    if not 0 < sharpness < math.inf:
        raise InputError(f"The sharpness must be a number above 0, not {sharpness}.")


def similarity(distance: float, conversion: str = "linear", sharpness: float = 1.0) -> float:
    """Return max(0, 1 − d) or exp(−2d), to the power ``sharpness``; 0 if the distance is infinite or unknown."""
    return CONVERSIONS[conversion](distance) ** sharpness if math.isfinite(distance) else 0.0
