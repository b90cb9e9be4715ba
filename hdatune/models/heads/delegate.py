"""A user's own estimator as a head. It has no form as plain arrays, so it is saved with its code."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdatune.methods.domain import UNLABELLED
from hdatune.methods.matrices import Matrix, dense
from hdatune.models.heads.forest import VOTE_FLOOR
from hdatune.utils.foreign_code import MethodError, foreign_code, seeded

SCORING_METHODS = ("predict_proba", "decision_function")
ABOUT_LABELS = "They are whole numbers from 0, and -1 marks an unlabelled row and is no class."


@dataclass(frozen=True)
class Delegate:
    """The fitted ``estimator`` of a ``method``, whose labels from 0 to ``n_classes`` − 1 are the target's.

    ``unfitted`` is the estimator before a candidate set its parameters, from which an update fits it again.
    If it ``only_ranks``, as under ROC AUC, a threshold of its `predict` must not disturb the order of its scores.
    """

    method: str
    unfitted: Any
    estimator: Any
    n_classes: int
    takes_sparse: bool
    only_ranks: bool = False

    def scores(self, X: Matrix) -> np.ndarray:
        """Return log-probabilities, decision values or else votes. What `predict` names is raised to the top.

        Rows that are raised keep their order, so a threshold between two classes leaves the ROC AUC as it is.
        """
        X = X if self.takes_sparse else dense(X)
        with seeded(0), foreign_code():
            scores, predicted = self._own_scores(X), self._predicted(X)
        rows = np.flatnonzero(predicted < self.n_classes)
        if scores is None:
            if len(rows) < len(predicted):
                raise MethodError(
                    "predict names a class that only the source has. Predict the labels of y alone, or offer "
                    "predict_proba, so that the best of those can be taken."
                )
            return np.log(np.eye(self.n_classes)[predicted] + VOTE_FLOOR)
        if self.only_ranks:
            return scores
        overruled = rows[scores[rows].argmax(axis=1) != predicted[rows]]
        best = scores[overruled].max(axis=1)
        gap = best - scores[overruled, predicted[overruled]]
        scores[overruled, predicted[overruled]] = best + 1e-6 * (1 + np.abs(best)) / (1 + gap)
        return scores

    def _predicted(self, X: Matrix) -> np.ndarray:
        predicted = np.asarray(self.estimator.predict(X.copy()))
        if predicted.shape != X.shape[:1]:
            raise MethodError(f"predict gave the shape {predicted.shape} for {X.shape[0]} rows, not one label a row.")
        if predicted.dtype.kind not in "iufb" or (predicted != np.abs(predicted * 1).round()).any():
            raise MethodError(f"predict gave labels that y does not have. {ABOUT_LABELS}")
        return predicted.astype(int)

    def _own_scores(self, X: Matrix) -> np.ndarray | None:
        classes = np.asarray(getattr(self.estimator, "classes_", range(self.n_classes))).tolist()
        if UNLABELLED in classes or not set(classes) >= set(range(self.n_classes)):
            raise MethodError(f"classes_ is {classes}, not the labels of y. {ABOUT_LABELS}")
        if (name := next((name for name in SCORING_METHODS if hasattr(self.estimator, name)), None)) is None:
            return None
        scores = np.asarray(getattr(self.estimator, name)(X.copy()), dtype=float)
        if name == "decision_function" and scores.ndim == 1:
            scores = np.outer(scores, [-0.5, 0.5])
        if scores.shape != (X.shape[0], len(classes)):
            raise MethodError(
                f"{name} gave the shape {scores.shape} for {X.shape[0]} rows and {len(classes)} classes_."
            )
        if not np.isfinite(scores).all() or (name == "predict_proba" and (scores < 0).any()):
            raise MethodError(f"{name} gave values that are not finite, or probabilities below 0.")
        scores = scores[:, [classes.index(label) for label in range(self.n_classes)]]
        return np.log(scores + VOTE_FLOOR) if name == "predict_proba" else scores
