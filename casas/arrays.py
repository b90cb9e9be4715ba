"""Operations on long columns that work once for each distinct value, not once for each of millions of rows."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

# So few are looked up faster one by one.
FEW_MOMENTS = 100


def categorical_of(texts: Sequence[str], codes: np.ndarray) -> pd.Categorical:
    """Return ``texts[codes]``, where the texts may repeat."""
    distinct = pd.Categorical(pd.array(texts, dtype="str"))
    return pd.Categorical.from_codes(distinct.codes[codes], dtype=distinct.dtype)


def map_distinct(column: pd.Series, change: Callable[[str], str]) -> pd.Categorical:
    """Apply a function once to each distinct text."""
    codes, texts = pd.factorize(column)
    return categorical_of([change(text) for text in texts.tolist()], codes)


def holds_for(column: pd.Series, condition: Callable[[str], object]) -> np.ndarray:
    """Tell for each row of a categorical whether its text meets a condition."""
    return np.array([bool(condition(text)) for text in column.cat.categories.tolist()], dtype=bool)[column.cat.codes]


def without_unused(column: pd.Series | pd.Categorical) -> pd.Categorical:
    """As ``remove_unused_categories``, which sorts every row."""
    values = pd.Categorical(column)
    used = np.bincount(values.codes[values.codes >= 0], minlength=len(values.categories)) > 0
    return values.set_categories(values.categories[used])


def look_up(steps: np.ndarray, values: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Return ``values[steps.searchsorted(moments)]``: what changes in steps, such as a sensor's state, at each moment.

    A sensor is silent at most moments, so it is far quicker to find its few steps among them, if they are in order.
    """
    if len(moments) > FEW_MOMENTS and (moments[1:] >= moments[:-1]).all():
        first, last = steps.searchsorted(moments[[0, -1]])
        if last - first < len(moments):
            bounds = np.concatenate([[0], moments.searchsorted(steps[first:last], side="right"), [len(moments)]])
            return values[first : last + 1].repeat(bounds[1:] - bounds[:-1])
    return values[steps.searchsorted(moments)]
