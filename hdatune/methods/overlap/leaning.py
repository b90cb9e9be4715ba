"""How far to favour the rare classes, which depends on the metric."""

import numpy as np

METRICS = ("accuracy", "macro_f1", "balanced_accuracy", "roc_auc")
POWERS = np.linspace(0, 1.2, 7)


def leaning_for(metric: str, probabilities: np.ndarray) -> np.ndarray:
    """Return what to add to the logits before taking the largest. It reads the target's rows, but no label.

    With π the classes' mean ``probabilities``, it is −a log π. Accuracy is best at a = 0, and balanced accuracy at 1.
    For macro-F1, a has the best score that the probabilities themselves expect on those rows.
    """
    shares = probabilities.mean(axis=0) + np.finfo(float).eps

    def expected_f1(power: float) -> float:
        chosen = (probabilities / shares**power).argmax(axis=1)
        hits = np.bincount(chosen, probabilities[np.arange(len(chosen)), chosen], len(shares))
        return float(np.mean(hits / (np.bincount(chosen, minlength=len(shares)) + len(chosen) * shares)))

    power = max(POWERS, key=expected_f1) if metric == "macro_f1" else float(metric == "balanced_accuracy")
    return -power * np.log(shares)
