"""Alternating minimisation of SCP's objective, on the diagonal form that `spectrum` gives it."""

from dataclasses import dataclass

import numpy as np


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
    curvature, ridge = problem.curvature[:, None], problem.ridge[:, None]
    linear, v, gamma = problem.linear, problem.discrepancy, problem.gamma
    root_gamma = gamma**0.5
    directions, squared_w = np.eye(linear.shape[1]), np.ones(linear.shape[1])
    history: list[float] = []
    for _ in range(max_iter):
        inverse = 1 / (curvature * squared_w + ridge)
        U = linear @ (directions * np.sqrt(squared_w)) * inverse
        U -= inverse * v[:, None] * (v @ U / (1 + v**2 @ inverse))

        normal = U.T @ (curvature * U)
        normal.flat[:: len(normal) + 1] += gamma
        theta = U @ np.linalg.solve(normal, U.T @ linear)

        shift = v @ theta
        _, directions = np.linalg.eigh(theta.T @ (ridge * theta) + shift[:, None] * shift)
        directions = directions[:, : -m - 1 : -1]
        rotated = theta @ directions
        # The square root of an eigenvalue near 0 is mostly rounding error, so measure σ on Θ itself.
        sigma = np.sqrt(problem.ridge @ rotated**2 + (v @ rotated) ** 2)
        squared_w = sigma / root_gamma

        loss = problem.constant + np.vdot(rotated, 0.5 * curvature * rotated - linear @ directions)
        history.append(float(loss + root_gamma * sigma.sum()))
        if len(history) > 1 and history[-2] - history[-1] <= tol * history[-1]:
            break
    w = np.sqrt(squared_w)
    return np.divide(rotated, w, out=np.zeros_like(rotated), where=w > 0), (directions * w).T, history
