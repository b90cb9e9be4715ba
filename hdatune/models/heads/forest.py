"""The saved form of a forest."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdatune.methods.matrices import Matrix, dense

# Added to a forest's vote shares, so that a class without a vote keeps a finite score.
VOTE_FLOOR = 1e-3
CELLS_AT_ONCE = 2**24
# Few enough to stay in the processor's cache.
WALKS_AT_ONCE = 2**15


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

    def __post_init__(self) -> None:
        inner = np.flatnonzero(self.feature >= 0)
        if (self.children[inner] <= inner[:, None]).any():
            raise ValueError("a tree leads back to an earlier node, so a walk would never end")

    def scores(self, X: Matrix) -> np.ndarray:
        return np.log(self.shares(X) + VOTE_FLOOR)

    def shares(self, X: Matrix) -> np.ndarray:
        X = X if self.projection is None else X @ self.projection
        step = max(1, CELLS_AT_ONCE // X.shape[1])
        return np.concatenate([self._vote(dense(X[start : start + step])) for start in range(0, X.shape[0], step)])

    def _vote(self, X: np.ndarray) -> np.ndarray:
        total = np.zeros((len(X), self.votes.shape[1]))
        for leaves in self.leaves(X):
            total += self.votes.take(leaves, axis=0)
        return total / len(self.roots)

    def leaves(self, X: np.ndarray) -> Iterator[np.ndarray]:
        """Yield, for each tree, the row of ``votes`` at which each row of ``X`` ends."""
        # The trees were grown on values of single precision, with thresholds of double.
        X, step = np.ascontiguousarray(X, dtype=np.float32), max(1, WALKS_AT_ONCE // len(X))
        for first in range(0, len(self.roots), step):
            yield from self._leaves(X, self.roots[first : first + step])

    def _leaves(self, X: np.ndarray, roots: np.ndarray) -> np.ndarray:
        """Walk every row down every tree, a level at a time. Return the rows of ``votes`` as (trees, rows)."""
        nodes = np.repeat(roots, len(X))
        row_starts = np.tile(np.arange(len(X)) * X.shape[1], len(roots))
        walks, ends = np.arange(len(nodes)), np.empty(len(nodes), dtype=int)
        while len(nodes):
            features = self.feature.take(nodes)
            if features.min() < 0:
                ends[walks] = nodes
                going = np.flatnonzero(features >= 0)
                nodes, row_starts, walks, features = (each.take(going) for each in (nodes, row_starts, walks, features))
            nodes = self.children.take(2 * nodes + (X.take(row_starts + features) > self.threshold.take(nodes)))
        return self.children[ends, 0].reshape(len(roots), len(X))


def join_forests(forests: list[Any]) -> Forest:
    """Take the trees of fitted forests that have the same classes."""
    trees = [member.tree_ for forest in forests for member in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    pairs = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
    children = np.concatenate([pair + root for pair, root in zip(pairs, roots, strict=True)])
    feature = np.concatenate([tree.feature for tree in trees])
    children[feature < 0] = np.arange((feature < 0).sum())[:, None]
    votes = np.concatenate([tree.value[tree.feature < 0, 0] for tree in trees], dtype=np.float32)
    return Forest(roots, feature, np.concatenate([tree.threshold for tree in trees]), children, votes)
