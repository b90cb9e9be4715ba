"""Daumé's frustratingly easy domain adaptation (2007)."""

from typing import ClassVar

import numpy as np
from scipy.linalg import block_diag

from hdatune.methods.constraints import POSITIVE, SHARE, Constraint
from hdatune.methods.overlap.base import METRIC, Fitted, OverlapClassifier, Setting
from hdatune.methods.overlap.pooling import pool
from hdatune.methods.overlap.posterior import posterior


class FeatureAugmentation(OverlapClassifier):
    """Feature augmentation (Daumé 2007): a logistic model has weights that all tables share, and more for each table.

    With one source, a target row x becomes (√c x, √(1 − c) x, 0), and a source row (√c x, 0, √(1 − c) x). So the
    tables' weights are taken to have the correlation c. The rows are those of `Pooled`, with all the target's columns.

    Parameters
    ----------
    common_share : float, default=0.9
        The share c of the weights' variance that the tables have in common, above 0 and at most 1. Daumé's is a half.
    source_rows : float, default=1000.0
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
    >>> FeatureAugmentation().fit([[25], [40], [60], [75]], [-1] * 4, source=source).predict([[30], [70]]).tolist()
    ['well', 'ill']
    """

    constraints: ClassVar[dict[str, Constraint]] = {"common_share": SHARE, "source_rows": POSITIVE, "metric": METRIC}

    def __init__(self, *, common_share: float = 0.9, source_rows: float = 1000.0, metric: str = "accuracy") -> None:
        self.common_share = common_share
        self.source_rows = source_rows
        self.metric = metric

    def _learn(self, setting: Setting) -> Fitted:
        rows, prior = pool(setting, self.source_rows), setting.site.usual_prior(len(setting.classes))
        origins = range(1 + len(setting.sources))
        augmented = np.hstack([rows.design, *(rows.design * (rows.origin == each)[:, None] for each in origins)])
        shares = [self.common_share, *(1 - self.common_share for _ in origins)]
        root = block_diag(*(share**0.5 * prior.root for share in shares))
        prior = prior._replace(mean=np.tile(prior.mean, (len(shares), 1)), root=root)
        common, ours, *_ = np.split(posterior(prior, augmented, rows.counts).weights, len(shares))
        return setting.linear(common + ours)
