"""Correlation alignment (Sun, Feng and Saenko 2016)."""

from typing import ClassVar

import numpy as np

from hdatune.methods.constraints import POSITIVE, Constraint
from hdatune.methods.overlap.base import METRIC, Fitted, OverlapClassifier, Setting
from hdatune.methods.overlap.pooled import fit_logistic
from hdatune.methods.overlap.pooling import pool


class CORAL(OverlapClassifier):
    """Correlation alignment (Sun, Feng and Saenko 2016): the source is given the target's covariance, and then pooled.

    Each table is standardised by itself. With Cₛ and Cₜ the covariances of the shared columns, a source row x becomes

        x (Cₛ + I)^(−1/2) (Cₜ + I)^(1/2).

    The rest is as in `Pooled`, so a logistic model learns from the target's labels and its own columns too.

    Parameters
    ----------
    source_rows : float, default=100.0
        The sources together weigh as much as so many labelled target rows, and no row weighs more than one.
    metric : {"accuracy", "macro_f1", "balanced_accuracy", "roc_auc"}, default="accuracy"
        The score that the predictions should suit. Macro-F1 and balanced accuracy favour the rare classes.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted, with those of the sources that so few labels may have missed.
    blend_ : object
        The fitted model: how each column is scaled, and the weights and forests that read them.

    Examples
    --------
    >>> from hdatune import Domain
    >>> source = Domain([[age] for age in range(20, 80)], ["well"] * 30 + ["ill"] * 30)
    >>> CORAL().fit([[25], [40], [60], [75]], [-1] * 4, source=source).predict([[30], [70]]).tolist()
    ['well', 'ill']
    """

    constraints: ClassVar[dict[str, Constraint]] = {"source_rows": POSITIVE, "metric": METRIC}

    def __init__(self, *, source_rows: float = 100.0, metric: str = "accuracy") -> None:
        self.source_rows = source_rows
        self.metric = metric

    def _learn(self, setting: Setting) -> Fitted:
        return fit_logistic(setting, pool(setting, self.source_rows, recoloured))


def recoloured(views: np.ndarray, target: np.ndarray) -> np.ndarray:
    return views[0] @ _covariance_to(-0.5, views[0]) @ _covariance_to(0.5, target)


def _covariance_to(power: float, centred: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(centred.T @ centred / len(centred))
    return vectors * (values + 1) ** power @ vectors.T
