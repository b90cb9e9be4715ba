"""Labelling the rows that a model is surest of."""

import numpy as np

from hdatune.methods.domain import UNLABELLED


def most_confident(probabilities: np.ndarray, share: float) -> np.ndarray:
    """Return the likeliest class for the most confident ``share`` of each class's rows, and -1 for the other rows."""
    likeliest, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    codes = np.full(len(probabilities), UNLABELLED)
    for code in np.unique(likeliest):
        members = np.flatnonzero(likeliest == code)
        codes[members[np.argsort(-confidence[members], kind="stable")[: round(share * len(members))]]] = code
    return codes
