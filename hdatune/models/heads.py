"""Fitted classifiers as plain arrays, so that a saved model needs neither a pickle nor any version of scikit-learn."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from hdatune.methods.domain import Matrix, dense
from hdatune.methods.lsdhtl import LSDHTLWIA

# Added to a forest's vote shares, so that a class without a vote keeps a finite score.
VOTE_FLOOR = 1e-3
CELLS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    intercept: np.ndarray

    def scores(self, X: Matrix) -> np.ndarray:
        return X @ self.weights + self.intercept


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees in one array. A row goes to ``children[node, x[feature] > threshold]``.

    A leaf has a negative feature, and its first child is its row of ``votes``. ``projection``, if any, comes first.
    """

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    votes: np.ndarray
    projection: np.ndarray | None = None

    def scores(self, X: Matrix) -> np.ndarray:
        X = X if self.projection is None else X @ self.projection
        step = max(1, CELLS_AT_ONCE // max(len(self.roots), X.shape[1] // 8))
        shares = [self._vote(dense(X[start : start + step])) for start in range(0, X.shape[0], step)]
        return np.log(np.concatenate(shares) + VOTE_FLOOR)

    def _vote(self, X: np.ndarray) -> np.ndarray:
        values = X.astype(np.float32).ravel()  # the precision in which the trees were grown
        children = self.children.ravel()
        nodes = np.repeat(self.roots, len(X))
        row_start = np.tile(np.arange(len(X)) * X.shape[1], len(self.roots))
        moving = np.flatnonzero(self.feature[nodes] >= 0)
        while len(moving):
            at = nodes[moving]
            at = children[2 * at + (values[row_start[moving] + self.feature[at]] > self.threshold[at])]
            nodes[moving] = at
            moving = moving[self.feature[at] >= 0]
        leaves = children[2 * nodes].reshape(len(self.roots), len(X))
        return sum((self.votes[tree] for tree in leaves), np.zeros((len(X), self.votes.shape[1]))) / len(self.roots)


Head: TypeAlias = Linear | Forest


def extract_head(estimator: Any) -> Head:
    """Take the arrays of a fitted linear model or forest. The head has a score for each of its classes."""
    if isinstance(estimator, LSDHTLWIA):
        head, basis = extract_head(estimator.classifier_), estimator.projection_
        if isinstance(head, Forest):
            return replace(head, projection=basis)
        return head if basis is None else replace(head, weights=basis @ head.weights)
    if hasattr(estimator, "estimators_"):
        return _forest([member.tree_ for member in estimator.estimators_])
    weights, intercept = estimator.coef_.T, estimator.intercept_
    if weights.shape[1] == 1:  # scikit-learn scores only the second of two classes
        return Linear(weights * [-0.5, 0.5], intercept * [-0.5, 0.5])
    return Linear(weights, intercept)


def _forest(trees: list[Any]) -> Forest:
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    pairs = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
    children = np.concatenate([pair + root for pair, root in zip(pairs, roots, strict=True)])
    feature = np.concatenate([tree.feature for tree in trees])
    children[feature < 0] = np.arange((feature < 0).sum())[:, None]
    votes = np.concatenate([tree.value[tree.feature < 0, 0] for tree in trees], dtype=np.float32)
    return Forest(roots, feature, np.concatenate([tree.threshold for tree in trees]), children, votes)
