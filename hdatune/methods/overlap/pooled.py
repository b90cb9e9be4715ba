"""One model of the sources' rows and the target's together."""

from typing import Any, ClassVar

import numpy as np

from hdatune.methods.constraints import POSITIVE, Constraint, one_of
from hdatune.methods.overlap.base import METRIC, Fitted, OverlapClassifier, Setting
from hdatune.methods.overlap.blend import Term
from hdatune.methods.overlap.pooling import Pool, pool
from hdatune.methods.overlap.posterior import posterior
from hdatune.methods.overlap.source import Trees


class Pooled(OverlapClassifier):
    """One classifier of the labelled rows of all the tables, on all the target's columns.

    A source's shared columns are scaled halfway between its own scale and the target's. The columns that it lacks are
    filled by a ridge regression on the shared ones, which is fitted on the target's rows, labelled or not. At most
    about 2,000 rows of each source take part.

    Parameters
    ----------
    classifier : {"logistic", "extra-trees"}, default="logistic"
        A forest finds what is not linear, but needs more labels.
    source_rows : float, default=100.0
        The sources together weigh as much as so many labelled target rows, and no row weighs more than one.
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
    >>> Pooled().fit([[25], [40], [60], [75]], [-1] * 4, source=source).predict([[30], [70]]).tolist()
    ['well', 'ill']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "classifier": one_of("logistic", "extra-trees"),
        "source_rows": POSITIVE,
        "metric": METRIC,
    }

    def __init__(
        self,
        *,
        classifier: str = "logistic",
        source_rows: float = 100.0,
        metric: str = "accuracy",
        random_state: Any = 0,
    ) -> None:
        self.classifier = classifier
        self.source_rows = source_rows
        self.metric = metric
        self.random_state = random_state

    def _learn(self, setting: Setting) -> Fitted:
        rows = pool(setting, self.source_rows)
        return fit_logistic(setting, rows) if self.classifier == "logistic" else _fit_forest(setting, rows)


def fit_logistic(setting: Setting, rows: Pool) -> Fitted:
    return setting.linear(posterior(setting.site.usual_prior(len(setting.classes)), rows.design, rows.counts).weights)


def _fit_forest(setting: Setting, rows: Pool) -> Fitted:
    trees = Trees.grow(rows.design[:, :-1], rows.counts.argmax(axis=1), setting.seed, rows.counts.sum(axis=1))
    term = Term(setting.site.curves, np.eye(len(setting.classes))[trees.forest.classes_], trees)
    return Fitted((term,), np.zeros(len(setting.classes)), term.by_view(setting.target.X)[0])
