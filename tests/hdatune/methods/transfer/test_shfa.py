from itertools import combinations

import numpy as np
import pytest
from scipy.linalg import block_diag, sqrtm

from hdatune.methods.domain import Domain
from hdatune.methods.solvers.shfa import Problem
from hdatune.methods.transfer.shfa import SHFA
from tests.hdatune.methods.helpers import blobs, gaussian, slsqp


@pytest.fixture
def small():
    """Nine source rows, and twelve target rows of which the last six are unlabelled."""
    (X_s, y_s), (X, y) = blobs(3, 3, 4), blobs(3, 4, 3)
    y[6:] = -1
    problem = Problem(gaussian(X_s, X_s), gaussian(X, X), 6, C=2.0, C_u=0.5, lambda_=3.0, p=1.5)
    return Domain(X_s, y_s), X, y, problem, problem.solve(np.where(np.r_[y_s, y[:6]] == 1, 1.0, -1.0), 2, 4, 0)


@pytest.mark.slow
def test_shfa_solves_its_objective_over_its_candidates(small):
    source, X, y, problem, found = small
    K = block_diag(problem.source, problem.target)
    R, D = sqrtm(K), np.diag(np.repeat([1 / 2.0, 1 / 0.5], [15, 6]))
    labellings, hs = found.labellings.T, (R @ found.directions).T
    np.testing.assert_allclose(np.linalg.norm(hs, axis=1), 1)
    np.testing.assert_allclose(hs[0], 21**-0.5)
    assert (labellings[:, 15:] > 0).sum(axis=1).tolist() == [2] * 4
    assert len(np.unique(labellings, axis=0)) > 1
    Q = np.array([(K + 3 * np.outer(R @ h, R @ h) + 1) * np.outer(s, s) for h, s in zip(hs, labellings, strict=True)])

    # The best d for a given α turns Σ d_k αᵀQ_kα into the 3-norm, which is dual to the 1.5-norm.
    best = slsqp(
        lambda a: np.linalg.norm(Q @ a @ a, 3) + a @ D @ a,
        np.full(21, 1 / 21),
        ("eq", lambda a: a.sum() - 1),
        bounds=[(0, None)] * 21,
    )
    alpha, rho = best.x, best.fun
    weights = (Q @ alpha @ alpha / np.linalg.norm(Q @ alpha @ alpha, 3)) ** 2
    assert found.value == pytest.approx(1 / (2 * rho), rel=1e-4)

    X_new, _ = blobs(3, 2, 3, seed=1)
    k = np.c_[np.zeros((6, 9)), gaussian(X_new, X)]
    parts = [
        k @ b + 3 * (b @ R @ h) * k @ np.linalg.solve(R, h) + b.sum()
        for b, h in zip(alpha * labellings, hs, strict=True)
    ]
    model = SHFA(C=2, C_u=0.5, lambda_=3, max_iter=4, tol=0).fit(X, y, source=source)
    np.testing.assert_allclose(model.decision_function(X_new)[:, 1], weights @ parts / rho, atol=1e-2)


@pytest.mark.parametrize("seed", range(4))
def test_shfas_next_labelling_is_the_best_of_all(small, seed):
    *_, problem, found = small
    root = sqrtm(4 * block_diag(problem.source, problem.target) + 1)
    alpha, first = np.random.default_rng(seed).random(21) * np.repeat([0.3, 1], [15, 6]), found.labellings[:, 0]
    every = [np.r_[first[:15], np.where(np.isin(range(6), pair), 1, -1)] for pair in combinations(range(6), 2)]
    best = max(every, key=lambda signs: np.abs(root @ (alpha * signs)).max())
    assert problem.most_violated(alpha, first).tolist() == best.tolist()


def test_shfas_shares_are_those_of_the_labelled_rows_unless_given():
    X, _ = blobs(2, 6, 3)
    y = [0, 1, 0, 0] + [-1] * 8
    default, same, other = (
        SHFA(C_u=1, positive_share=shares, max_iter=2).fit(X, y).decision_function(X)
        for shares in (None, {1: 0.25, 0: 0.75}, {0: 0.5, 1: 0.5})
    )
    assert default.tolist() == same.tolist()
    assert np.abs(default - other).max() > 0.05
