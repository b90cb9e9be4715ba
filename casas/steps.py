"""Reading a function that changes in steps, such as a sensor's state, at many moments."""

import numpy as np


def look_up(steps: np.ndarray, values: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Return ``values[steps.searchsorted(moments)]``.

    A sensor is silent at most moments, so it is far quicker to find its few steps among them, if they are in order.
    """
    if len(moments) and (moments[1:] >= moments[:-1]).all():
        first, last = steps.searchsorted(moments[[0, -1]])
        if last - first < len(moments):
            bounds = np.concatenate([[0], moments.searchsorted(steps[first:last], side="right"), [len(moments)]])
            return values[first : last + 1].repeat(bounds[1:] - bounds[:-1])
    return values[steps.searchsorted(moments)]
