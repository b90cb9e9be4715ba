"""The dual of a support vector machine that has no free intercept, for a matrix known only by its products."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import Bounds, minimize

MAX_STEPS = 1000


def solve_dual(
    product: Callable[[np.ndarray], np.ndarray],
    diagonal: np.ndarray,
    upper: np.ndarray | float,
    start: np.ndarray,
    tol: float,
) -> tuple[np.ndarray, float]:
    """Maximise Σa − ½ ⟨a, Qa⟩ over 0 ≤ a ≤ ``upper``, where ``product(a)`` is Qa. Return a and the maximum.

    L-BFGS-B works on z = a √diag Q, which evens out the curvature. It stops when a step gains less than the share
    ``tol``, or after MAX_STEPS.
    """
    # A row of zeros has no curvature to even out.
    diagonal = np.broadcast_to(diagonal, start.shape).clip(1e-6 * diagonal.max() or 1.0)
    # L-BFGS-B takes its tolerance as absolute for values below 1. In this unit the maximum is seldom below that.
    unit = np.minimum(upper, 1 / diagonal).max()
    stretch = np.sqrt(unit / diagonal)

    def loss(z: np.ndarray) -> tuple[float, np.ndarray]:
        a = z.reshape(start.shape) * stretch
        margins = product(a)
        return float(np.vdot(a, margins / 2 - 1)) / unit, ((margins - 1) * stretch).ravel() / unit

    bounds = Bounds(0, (upper / stretch).ravel())
    options = {"ftol": tol, "gtol": 0, "maxiter": MAX_STEPS}
    found = minimize(loss, (start / stretch).ravel(), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return found.x.reshape(start.shape) * stretch, -found.fun * unit
