"""The sources' own models, applied to the target as they are."""

from typing import Any, ClassVar

import numpy as np

from hdatune.methods.constraints import Constraint
from hdatune.methods.overlap.base import METRIC, Fitted, OverlapClassifier, Setting


class SourceOnly(OverlapClassifier):
    """A model of the source alone, on the columns that it shares with the target. It learns from no target label.

    The model stacks a logistic regression and a forest, with weights that the source's held-out rows choose. It reads
    each target row twice, on the source's scale and on the target's own, and takes the mean of the logits. So it is
    half right both when the populations differ and when the instruments do. Several sources count equally.

    Parameters
    ----------
    metric : {"accuracy", "macro_f1", "balanced_accuracy", "roc_auc"}, default="accuracy"
        The score that the predictions should suit. Macro-F1 and balanced accuracy favour the rare classes.
    random_state : int, RandomState instance or None, default=0
        The seed of the forest.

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
    >>> SourceOnly().fit([[25], [40], [60], [75]], [-1] * 4, source=source).predict([[30], [70]]).tolist()
    ['well', 'ill']
    """

    constraints: ClassVar[dict[str, Constraint]] = {"metric": METRIC}

    def __init__(self, *, metric: str = "accuracy", random_state: Any = 0) -> None:
        self.metric = metric
        self.random_state = random_state

    def _learn(self, setting: Setting) -> Fitted:
        return mean_of_sources(setting)


def mean_of_sources(setting: Setting) -> Fitted:
    share = np.eye(len(setting.classes)) / len(setting.sources)
    terms, intercepts, logits, *_ = zip(*(setting.lesson(each).times(share) for each in setting.sources), strict=True)
    return Fitted(sum(terms, ()), np.sum(intercepts, axis=0), np.sum(logits, axis=0))
