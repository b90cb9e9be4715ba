"""The scale at which an estimator's scores become probabilities."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

# One number needs few rows, and every fit of a search pays for scoring them.
MOST_ROWS = 200


def sample_by_class(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return at most MOST_ROWS of the labelled ``rows``, in which the classes keep their shares."""
    if len(rows) <= MOST_ROWS:
        return rows
    return rows[codes[rows].argsort(kind="stable")][np.linspace(0, len(rows) - 1, MOST_ROWS).astype(int)]


def platt_temperature(scores: np.ndarray, codes: np.ndarray) -> float:
    """Find the T for which softmax(scores / T) has the least log loss on n training rows of the classes ``codes``.

    Training rows are often separated without a fault, which would give T = 0. So, after Platt (1999), the labels are
    softened: the share 1 / (2√n) of each is spread over all classes.
    """
    (n_rows, n_classes), spread = scores.shape, float(scores.std(axis=1).mean())
    if not spread > 0:
        return 1.0
    doubt = 0.5 / n_rows**0.5
    wanted = (1 - doubt) * (codes[:, None] == np.arange(n_classes)) + doubt / n_classes

    def loss(log_ratio: float) -> float:
        return -float((wanted * log_softmax(scores / (spread * np.exp(log_ratio)), axis=1)).sum())

    return spread * float(np.exp(minimize_scalar(loss, bounds=(-7, 5), method="bounded").x))
