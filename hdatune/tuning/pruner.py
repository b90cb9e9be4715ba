"""When a candidate is given up before its last fold."""

import numpy as np

from hdatune.evaluation.cross_validation import running_mean
from hdatune.models.candidate import OK, Trial


def pruning_thresholds(history: list[Trial], n_folds: int) -> list[float]:
    """After each fold but the first and the last, a candidate must reach the lower quartile of those that finished."""
    finished = [trial.fold_scores for trial in history if trial.status == OK]
    if not finished or n_folds < 3:
        return []
    means = [[running_mean(scores[:done]) for done in range(2, n_folds)] for scores in finished]
    return [0.0, *np.quantile(means, 0.25, axis=0, method="lower").tolist()]
