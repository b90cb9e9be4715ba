"""Small data sets, and general-purpose optimisers to check the estimators against."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from tests import simulated


def overlapping(n_classes, width=5):
    """Rows and labels, the last ten of them unlabelled."""
    frame = simulated.table(0, 15, width, classes=range(n_classes), noise=3)
    y = frame.pop("label").to_numpy(int)
    y[-10:] = -1
    return frame.to_numpy(), y


def svms_by_bfgs(X, codewords, C):
    rows = np.column_stack([X, np.ones(len(X))])

    def objective(w, signs):
        return w @ w / 2 + C * ((1 - signs * (rows @ w)).clip(min=0) ** 2).sum()

    return np.array([minimize(objective, np.zeros(rows.shape[1]), args=(signs,)).x for signs in codewords.T])


def blobs(n_classes, per_class, width, noise=1.0, seed=0):
    y = np.tile(np.arange(n_classes), per_class)
    means = np.random.default_rng(width).normal(size=(n_classes, width))
    return means[y] + noise * np.random.default_rng(seed).normal(size=(len(y), width)), y


def gaussian(X, rows):
    return np.exp(-cdist(X, rows, "sqeuclidean") / cdist(rows, rows, "sqeuclidean").mean())


def slsqp(loss, start, *constraints, bounds=None):
    """``constraints`` are pairs of a kind and a function."""
    stated = [{"type": kind, "fun": function} for kind, function in constraints]
    options = {"maxiter": 500, "ftol": 1e-10}
    return minimize(loss, start, method="SLSQP", constraints=stated, bounds=bounds, options=options)


def hinge_optimum(size, penalty, margins, costs, *constraints):
    """Minimise penalty(v) + Σ costs · max(0, 1 − margins(v)), with a slack for each margin."""
    return slsqp(
        lambda z: penalty(z[:size]) + costs @ z[size:],
        np.r_[np.random.default_rng(0).normal(size=size) / 10, np.ones(len(costs))],
        ("ineq", lambda z: margins(z[:size]) - 1 + z[size:]),
        *constraints,
        bounds=[(None, None)] * size + [(0, None)] * len(costs),
    ).x[:size]


def gaussians(seed, per_class, width, classes, noise=0.3):
    frame = simulated.table(seed, per_class, width, classes=classes, noise=noise)
    y = np.array(frame.pop("label").tolist())
    return frame.to_numpy(), y


def counts(seed, per_class, owners):
    """Column j counts a sensor that fires mostly in class ``owners[j]``."""
    y = np.repeat(np.unique(owners), per_class)
    return np.random.default_rng(seed).poisson(0.1 + 8 * (y[:, None] == owners)).astype(float), y


def assert_solves_the_lasso(P, W_s, W_t, share):
    penalty = share * 2 * (W_s.T @ W_t).max() / len(W_s)

    def objective(flat):
        residual = W_s @ flat.reshape(P.shape) - W_t
        gradient = 2 * W_s.T @ residual / len(W_s) + penalty
        return (residual**2).sum() / len(W_s) + penalty * flat.sum(), gradient.ravel()

    start, options = np.zeros(P.shape).ravel(), {"ftol": 1e-15, "gtol": 1e-12}
    best = minimize(objective, start, jac=True, bounds=[(0, None)] * len(start), options=options)
    assert P.min() >= 0
    assert objective(P.toarray().ravel())[0] == pytest.approx(best.fun, rel=1e-5)


def unit_blobs(seed, labels, width, unlabelled=0, noise=0.3):
    """Gaussian classes in rows whose mean squared length is 1. The last rows lose their labels."""
    y = np.array(labels)
    X = np.random.default_rng(width).normal(size=(40, width))[y]
    X += noise * np.random.default_rng(seed).normal(size=X.shape)
    y[len(y) - unlabelled :] = -1
    return X / np.sqrt((X**2).sum(axis=1).mean()), y


# Unequal classes, one that only the source has, and unlabelled rows in both.
X_S, Y_S = unit_blobs(0, [0, 0, 0, 1, 1, 2, 2, 3, 0], 3, unlabelled=1, noise=0.8)
X_T, Y_T = unit_blobs(1, [0, 1, 1, 2, 2, 2, 0, 1], 4, unlabelled=2, noise=0.8)


def least(function, size):
    starts = np.random.default_rng(0).normal(size=(2, size))
    return min((minimize(function, start) for start in starts), key=lambda result: result.fun)
