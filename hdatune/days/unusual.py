"""Which of a person's days stand out from their others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

FEWEST_DAYS, MOST_DAYS = 7, 56
# The usual cut for a score from the median absolute deviation (Iglewicz and Hoaglin 1993), and what makes that a σ.
DEVIATIONS, TO_SIGMA = 3.5, 1.4826


class Outlier(NamedTuple):
    day: str
    value: float
    usual: float


def outliers(values: pd.Series, margin: float, zero_counts: bool = False) -> Iterator[Outlier]:
    """Compare each day's value with those of the nearest 7 to 56 other days. A missing value is left out.

    With m their median and s = 1.4826 · median |x − m|, a value stands out if it is over 3.5 s from m, and also at
    least the ``margin`` beyond their first or last decile. The decile keeps weekends from standing out, and the margin
    trifles in a steady life. If ``zero_counts``, so does none of what happened on each of those days.
    """
    known = values.dropna()
    numbers = known.to_numpy(dtype=float)
    for at, value in enumerate(numbers if len(numbers) > FEWEST_DAYS else []):
        first = max(min(at - MOST_DAYS // 2, len(numbers) - MOST_DAYS - 1), 0)
        others = np.sort(np.delete(numbers[first : first + MOST_DAYS + 1], at - first))
        usual, tenth = np.median(others), (len(others) - 1) // 10
        is_far = abs(value - usual) > DEVIATIONS * TO_SIGMA * np.median(np.abs(others - usual))
        is_beyond = not others[tenth] - margin < value < others[-1 - tenth] + margin
        if (is_far and is_beyond) or (zero_counts and value == 0 < others[0]):
            yield Outlier(known.index[at], float(value), float(usual))
