"""The source as a teacher, who labels the target's rows."""

from typing import Any, ClassVar

from hdatune.methods.constraints import COUNT, POSITIVE, Constraint
from hdatune.methods.matrices import softmax
from hdatune.methods.overlap.base import METRIC, Fitted, OverlapClassifier, Setting
from hdatune.methods.overlap.posterior import posterior
from hdatune.methods.overlap.source_only import mean_of_sources


class Teacher(OverlapClassifier):
    """The source's model gives soft labels to the target's rows, and a logistic student learns from all its columns.

    The teacher is `SourceOnly`, which reads the shared columns alone. The student also sees the target's own columns,
    and gives weight to those that go with the teacher's labels. It learns from the real labels too. In each later
    round, the soft labels come from the mean of the teacher's logits and the student's.

    Parameters
    ----------
    source_rows : float, default=60.0
        The soft labels together weigh as much as so many labelled target rows.
    rounds : int, default=2
        How many times the rows are labelled and the student is fitted.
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
    >>> Teacher().fit([[25], [40], [60], [75]], [-1] * 4, source=source).predict([[30], [70]]).tolist()
    ['well', 'ill']
    """

    constraints: ClassVar[dict[str, Constraint]] = {"source_rows": POSITIVE, "rounds": COUNT, "metric": METRIC}

    def __init__(
        self, *, source_rows: float = 60.0, rounds: int = 2, metric: str = "accuracy", random_state: Any = 0
    ) -> None:
        self.source_rows = source_rows
        self.rounds = rounds
        self.metric = metric
        self.random_state = random_state

    def _learn(self, setting: Setting) -> Fitted:
        design, prior = setting.site.design, setting.site.usual_prior(len(setting.classes))
        taught = logits = mean_of_sources(setting).logits
        for _ in range(self.rounds):
            counts = softmax(logits) * self.source_rows / len(design)
            counts[setting.target.labelled] = setting.counts
            student = setting.linear(posterior(prior, design, counts).weights)
            logits = (taught + student.logits) / 2
        return student
