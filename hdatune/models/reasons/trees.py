"""Tracing a forest's votes back along each row's paths, after Saabas."""

import numpy as np

from hdatune.models.heads.forest import WALKS_AT_ONCE, Forest


class Paths:
    """Each split that a row passes changes the votes that it can expect, and the split's feature gets that change.

    A saved forest has votes only in its leaves. So a node expects its children's votes, in the shares in which its
    split divides the ``typical`` rows. The scores are log(votes + ``floor``).
    """

    def __init__(self, forest: Forest, typical: np.ndarray, floor: float) -> None:
        self._forest, self._floor = forest, floor
        levels, is_inner = [forest.roots], forest.feature >= 0
        while len(levels[-1]):
            levels[-1] = levels[-1][is_inner[levels[-1]]]
            levels.append(forest.children[levels[-1]].ravel())
        expected = np.empty((len(is_inner), forest.votes.shape[1]), dtype=np.float32)
        expected[~is_inner] = forest.votes[forest.children[~is_inner, 0]]
        self._changes = np.zeros_like(expected, order="F")
        for nodes in reversed(levels):
            above = (typical[:, forest.feature[nodes]] > forest.threshold[nodes]).mean(axis=0)[:, None]
            left, right = forest.children[nodes].T
            expected[nodes] = (1 - above) * expected[left] + above * expected[right]
            for children in (left, right):
                self._changes[children] = expected[children] - expected[nodes]
        self._usual = expected[forest.roots].mean(axis=0, dtype=float)

    def trace(self, X: np.ndarray, directions: np.ndarray) -> np.ndarray:
        step = max(1, 16 * WALKS_AT_ONCE // (len(self._forest.roots) * len(self._usual)))
        parts = (slice(start, start + step) for start in range(0, len(X), step))
        return np.vstack([self._trace(X[part], directions[part]) for part in parts])

    def _trace(self, X: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """The logarithm is replaced by its secant between the usual votes and the row's, so the effects sum exactly."""
        changes = self._vote_changes(np.ascontiguousarray(X, dtype=np.float32))
        start = self._usual + self._floor
        growth = changes.sum(axis=1) / start
        slopes = np.divide(np.log1p(growth), growth, out=np.ones(growth.shape), where=growth != 0) / start
        return np.einsum("rfc,rc->rf", changes, directions * slopes)

    def _vote_changes(self, X: np.ndarray) -> np.ndarray:
        """Walk every row down every tree, a level at a time. Return an array of (rows, features, classes)."""
        forest, cells, reached = self._forest, [], []
        nodes = np.repeat(forest.roots, len(X))
        row_starts = np.tile(np.arange(len(X)) * X.shape[1], len(forest.roots))
        while len(nodes):
            features = forest.feature.take(nodes)
            if features.min() < 0:
                going = np.flatnonzero(features >= 0)
                nodes, row_starts, features = (each.take(going) for each in (nodes, row_starts, features))
            cells.append(row_starts + features)
            nodes = forest.children.take(2 * nodes + (X.take(cells[-1]) > forest.threshold.take(nodes)))
            reached.append(nodes)
        places, nodes = np.concatenate(cells), np.concatenate(reached)
        # Votes sum to 1, so the last class's changes follow from the others'.
        totals = [np.bincount(places, own.take(nodes), X.size) for own in self._changes.T[:-1]]
        return np.stack([*totals, -sum(totals)], axis=-1).reshape(*X.shape, -1) / len(forest.roots)
