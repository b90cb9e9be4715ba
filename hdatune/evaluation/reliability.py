"""Whether a model is right as often as its confidence says."""

from typing import Any

import numpy as np

from hdatune.evaluation.verdict import wilson
from hdatune.metrics import Probabilities

MOST_BANDS = 10
# So that one row to which a model gives no chance does not make the log loss infinite.
LEAST_CHANCE = 1e-6


def reliability(is_right: np.ndarray, confidence: np.ndarray, units: np.ndarray) -> dict[str, Any]:
    """Compare the two over all rows, and in bands of confidence with about equal numbers of rows.

    n units get √(n / 5) bands, so 20 get two. Rows of equal confidence stay together. The ``calibration_error`` is the
    mean gap in the bands, which chance alone makes large if they have few rows.
    """

    def describe(rows: np.ndarray) -> dict[str, Any]:
        accuracy = float(is_right[rows].mean())
        means = {"confidence": round(float(confidence[rows].mean()), 6), "accuracy": round(accuracy, 6)}
        return {"rows": int(rows.sum()), **means, **wilson(accuracy, len(np.unique(units[rows])))._asdict()}

    count = int(np.clip((len(np.unique(units)) / 5) ** 0.5, 1, MOST_BANDS))
    places = np.quantile(confidence, np.arange(1, count) / count).searchsorted(confidence)
    bands = [describe(places == place) for place in np.unique(places)]
    gaps = sum(band["rows"] * abs(band["confidence"] - band["accuracy"]) for band in bands)
    return {**describe(places >= 0), "calibration_error": round(gaps / len(places), 6), "bands": bands}


def probability_losses(truth: np.ndarray, probabilities: Probabilities) -> dict[str, float]:
    """Return the means of −ln p(true class), and of the squared errors summed over the classes (Brier's score)."""
    values = probabilities.values
    own = (values * (truth[:, None] == probabilities.classes)).sum(axis=1)
    losses = {"log_loss": -np.log(own.clip(LEAST_CHANCE)), "brier": 1 - 2 * own + (values**2).sum(axis=1)}
    return {name: round(float(each.mean()), 6) for name, each in losses.items()}
