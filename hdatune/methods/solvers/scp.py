"""Alternating minimisation of SCP's objective, on the diagonal form that `spectrum` gives it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack


@dataclass(frozen=True)
class DiagonalProblem:
    """Equation 3 with U = [U_s; U_t] and Θ = UW:

        constant + ½ tr(Θᵀ diag(curvature) Θ) − tr(Θᵀ linear) + ½ tr(UᵀBU) + (γ/2) ‖W‖²

    where B = diag(ridge) + vvᵀ, ridge holds α_s and α_t, and v = ``discrepancy`` = √(2η) [μ_s; −μ_t].
    """

    constant: float
    curvature: np.ndarray
    linear: np.ndarray
    ridge: np.ndarray
    discrepancy: np.ndarray
    gamma: float


def minimise(problem: DiagonalProblem, m: int, max_iter: int, tol: float) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """Return U, W and the objective after each sweep. U has at most ``m`` columns. A sweep takes three exact steps.

    1. U given W (equations 4 and 5, jointly). W = diag(w) Eᵀ with E orthonormal, so column j solves
       (diag(w_j² curvature + ridge) + vvᵀ) u = w_j linear e_j, by Sherman–Morrison.
    2. W given U (equation 6).
    3. The factorisation of Θ = UW with the least penalty. With ΘᵀBΘ = E diag(σ²) Eᵀ it has
       w² = σ/√γ, and the penalty is √γ Σσ, the nuclear norm of √γ B^½ Θ.

    So the problem is convex in Θ unless m limits its rank, and step 3 removes the slow drift between U and W
    that the paper's sweeps suffer. The first sweep starts from W = I and keeps the m largest directions.
    """
    # These arrays are so small that time goes by the call. Hence the variable is Z = Uᵀ diag(√ridge), for which
    # B is I + vvᵀ and rows are long, Θ is never formed, and LAPACK is called without NumPy's wrappers.
    unscale = problem.ridge**-0.5
    curvature, v = problem.curvature * unscale**2, problem.discrepancy * unscale
    linear = problem.linear.T * unscale
    gamma, root_gamma, squared_v = problem.gamma, problem.gamma**0.5, v**2
    directions, squared_w = np.eye(len(linear)), np.ones(len(linear))
    penalty = gamma * np.eye(len(linear))
    history: list[float] = []
    for _ in range(max_iter):
        inverse = 1 / (squared_w[:, None] * curvature + 1)
        Z = (directions * np.sqrt(squared_w)).T @ linear * inverse
        shift = Z @ v / (1 + inverse @ squared_v)  # v·u, for each finished column u
        Z -= shift[:, None] * v * inverse

        right_side = Z @ linear.T
        _, _, W, singular = lapack.dgesv((Z * curvature) @ Z.T + penalty[: len(Z), : len(Z)], right_side)

        metric = Z @ Z.T + shift[:, None] * shift  # UᵀBU
        _, directions, unconverged = lapack.dsyev(W.T @ metric @ W)
        if singular or unconverged:
            raise FloatingPointError("SCP's equations overflowed. Scale the features.")
        directions = directions[:, : -m - 1 : -1]
        W = W @ directions
        # The square root of an eigenvalue near 0 is mostly rounding error, so measure σ on W itself.
        sigma = np.sqrt(np.abs((metric @ W * W).sum(axis=0)))
        squared_w = sigma / root_gamma

        # Equation 6 holds, so the loss needs no pass over U.
        loss = problem.constant - 0.5 * np.vdot(W, right_side @ directions + gamma * W)
        history.append(float(loss + root_gamma * sigma.sum()))
        if len(history) > 1 and history[-2] - history[-1] <= tol * history[-1]:
            break
    w = np.sqrt(squared_w)
    U = (Z * unscale).T @ np.divide(W, w, out=np.zeros_like(W), where=w > 0)
    return U, (directions * w).T, history
