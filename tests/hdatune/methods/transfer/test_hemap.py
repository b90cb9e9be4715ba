import numpy as np
import pytest

from hdatune.methods.domain import Domain
from hdatune.methods.transfer.hemap import loadings, pair_rows
from tests.hdatune.methods.helpers import X_S, X_T, least


def orthonormal(values, m):
    Q, R = np.linalg.qr(values.reshape(-1, m))
    return Q * np.sign(R.diagonal())


def test_hemap_finds_the_minimum_where_its_relaxation_is_tight():
    S, T = X_S[:5], X_T[:5]

    def objective(values):
        B_s, B_t = orthonormal(values[:10], 2), orthonormal(values[10:20], 2)
        P_s, P_t = values[20:26].reshape(2, 3), values[26:].reshape(2, 4)
        return sum(((X - B @ P) ** 2).sum() for X, P in ((S, P_s), (T, P_t)) for B in (B_s, B_t))

    best = least(objective, 34).x
    expected = np.hstack([best[20:26].reshape(2, 3), best[26:].reshape(2, 4)])
    # One constraint on both embeddings leaves each with columns of length 1/√2.
    P = np.hstack(loadings(S, T, 2, 2)) * 2**0.5
    np.testing.assert_allclose(P.T @ P, expected.T @ expected, atol=1e-4)


@pytest.mark.parametrize("beta", [0.5, 5])
def test_hemap_solves_its_relaxed_problem(beta):
    S, T = X_S[:5], X_T[:5]

    def best_loadings(values):
        B_t, B_s = np.split(orthonormal(values, 2), 2)
        return np.hstack([(2 * B_s + beta * B_t).T @ S, (2 * B_t + beta * B_s).T @ T]) / (2 + beta)

    # At these P, the objective is a constant less (1 + β/2) ‖P‖².
    expected = best_loadings(least(lambda values: -(best_loadings(values) ** 2).sum(), 20).x)
    P = np.hstack(loadings(S, T, beta, 2))
    np.testing.assert_allclose(P.T @ P, expected.T @ expected, atol=1e-4)


def test_hemap_pairs_every_row_within_its_class():
    source = Domain([[10], [11], [12], [20], [40], [50]], ["a", "a", "a", "b", "d", -1])
    target = Domain([[1], [2], [2.5], [3], [5]], ["a", "b", "b", "c", -1])
    pairs = np.hstack(pair_rows(source, target, np.random.RandomState(0)))
    assert sorted(pairs.tolist()) == [[0, 3], [10, 1], [11, 1], [12, 1], [20, 2], [20, 2.5]]
