"""Logistic regression that needs no tuning, and so suits a few labels."""

from typing import ClassVar

from hdatune.methods.constraints import Constraint
from hdatune.methods.overlap.base import METRIC, Fitted, OverlapClassifier, Setting


class BayesLogistic(OverlapClassifier):
    """Bayesian logistic regression of the target alone. It is `SourcePrior` without a source, and so its control.

    Each column is scaled halfway between its z-scores and its normal scores. The weights have a Gaussian prior with a
    covariance proportional to I + R, where R is that of all the rows, labelled or not. Four strengths of the prior are
    averaged by the marginal likelihood of the labels, so no fold is spent on choosing a penalty. The logits are then
    shrunk by their posterior variance.

    Parameters
    ----------
    metric : {"accuracy", "macro_f1", "balanced_accuracy", "roc_auc"}, default="accuracy"
        The score that the predictions should suit. Macro-F1 and balanced accuracy favour the rare classes.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    blend_ : object
        The fitted model: how each column is scaled, and the weights that read them.

    Examples
    --------
    >>> BayesLogistic().fit([[25], [40], [60], [75]], ["well", -1, -1, "ill"]).predict([[30], [70]]).tolist()
    ['well', 'ill']
    """

    constraints: ClassVar[dict[str, Constraint]] = {"metric": METRIC}
    _uses_sources = False

    def __init__(self, *, metric: str = "accuracy") -> None:
        self.metric = metric

    def _learn(self, setting: Setting) -> Fitted:
        return setting.alone()
