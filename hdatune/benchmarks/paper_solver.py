"""SCP as its paper solves it, to time hdatune against."""

from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg


class Solution(NamedTuple):
    """A target row times ``weights`` is largest for the class of the nearest codeword."""

    objective: float
    weights: np.ndarray


def conjugate_gradient_scp(
    X_s: np.ndarray,
    y_s: np.ndarray,
    X_t: np.ndarray,
    y_t: np.ndarray,
    *,
    code: str,
    alpha_s: float,
    alpha_t: float,
    beta: float,
    gamma: float,
    eta: float,
    m: int = 20,
    sweeps: int = 30,
    tuned: bool = False,
) -> Solution:
    """Run the paper's algorithm from a random start.

    Equations 4 and 5 are solved by SciPy's conjugate gradients at their default tolerance. The paper gives
    no more detail than that they avoid large matrices, so by default they multiply by X and Xᵀ and start from 0.
    ``tuned`` forms XᵀX once and starts from the last solution.
    """
    n_classes = y_s.max() + 1
    splits = [(1, *signs) for signs in product((1, -1), repeat=n_classes - 1) if -1 in signs]
    M = 2 * np.eye(n_classes) - 1 if code == "ova" else np.array(splits, dtype=float).T
    rows, words = [X_s[y_s >= 0], X_t[y_t >= 0]], [M[y_s[y_s >= 0]], M[y_t[y_t >= 0]]]
    weights = np.array([1, beta]) / (len(rows[0]) + beta * len(rows[1]))
    A = [2 * weight * X.T @ X for weight, X in zip(weights, rows, strict=True)]
    C = [2 * weight * X.T @ phi for weight, X, phi in zip(weights, rows, words, strict=True)]
    means, alphas = [X_s.mean(axis=0), X_t.mean(axis=0)], [alpha_s, alpha_t]

    def apply(side: int, WW: np.ndarray, flat: np.ndarray) -> np.ndarray:
        V = flat.reshape(-1, m)
        AV = A[side] @ V if tuned else 2 * weights[side] * (rows[side].T @ (rows[side] @ V))
        return (AV @ WW + alphas[side] * V + 2 * eta * np.outer(means[side], means[side] @ V)).ravel()

    random = np.random.default_rng(0)
    U = [0.1 * random.normal(size=(len(mean), m)) for mean in means]
    W = 0.1 * random.normal(size=(m, M.shape[1]))
    for _ in range(sweeps):
        for side in (0, 1):
            Q = C[side] @ W.T + 2 * eta * np.outer(means[side], means[1 - side] @ U[1 - side])
            operator = LinearOperator((Q.size, Q.size), partial(apply, side, W @ W.T), dtype=float)
            U[side] = cg(operator, Q.ravel(), U[side].ravel() if tuned else None)[0].reshape(-1, m)
        normal = U[0].T @ A[0] @ U[0] + U[1].T @ A[1] @ U[1] + gamma * np.eye(m)
        W = np.linalg.solve(normal, U[0].T @ C[0] + U[1].T @ C[1])
    losses = [
        weights[i] * ((rows[i] @ U[i] @ W - words[i]) ** 2).sum() + alphas[i] / 2 * (U[i] ** 2).sum() for i in (0, 1)
    ]
    objective = sum(losses) + gamma / 2 * (W**2).sum() + eta * ((means[0] @ U[0] - means[1] @ U[1]) ** 2).sum()
    return Solution(float(objective), U[1] @ W @ M.T)
