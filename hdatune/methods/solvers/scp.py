"""Alternating minimisation of SCP's objective, on the diagonal form that `spectrum` gives it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

# A direction that is shrunk to nothing could never grow again.
LEAST_STRETCH = 0.1
TINY = np.finfo(float).tiny
OVERFLOW = "SCP's equations overflowed. Scale the features."


@dataclass(frozen=True)
class DiagonalProblem:
    """Equation 3 with U = [U_s; U_t] and Θ = UW:

        constant + ½ tr(ΘᵀCΘ) − tr(Θᵀ linear) + ½ tr(UᵀBU) + (γ/2) ‖W‖²

    where B = diag(ridge) + vvᵀ, ridge holds α_s and α_t, and v = ``discrepancy`` = √(2η) [μ_s; −μ_t]. C has the
    diagonal ``curvature``, and beside it the ``coupling`` of each coordinate with the next, which is mostly 0.
    """

    constant: float
    curvature: np.ndarray
    coupling: np.ndarray
    linear: np.ndarray
    ridge: np.ndarray
    discrepancy: np.ndarray
    gamma: float


class _Diagonal:
    """The matrix C, with the vector v."""

    def __init__(self, diagonal: np.ndarray, v: np.ndarray) -> None:
        self._diagonal, self._v = diagonal, v

    def times(self, Z: np.ndarray) -> np.ndarray:
        return Z * self._diagonal

    def solve(self, scales: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Apply (scale · C + I)⁻¹ to each row with its own scale, and likewise to v."""
        inverse = 1 / (scales[:, None].dot(self._diagonal[None]) + 1)
        return rows * inverse, self._v * inverse


class _Tridiagonal(_Diagonal):
    def __init__(self, diagonal: np.ndarray, v: np.ndarray, coupling: np.ndarray) -> None:
        super().__init__(diagonal, v)
        self._coupling = coupling

    def times(self, Z: np.ndarray) -> np.ndarray:
        product = Z * self._diagonal
        product[:, :-1] += Z[:, 1:] * self._coupling[:-1]
        product[:, 1:] += Z[:, :-1] * self._coupling[:-1]
        return product

    def solve(self, scales: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The last coupling is 0, so the rows' systems join into a single one."""
        diagonal, coupling = (scales[:, None].dot(each[None]).ravel() for each in (self._diagonal, self._coupling))
        sides = np.empty((2, *rows.shape))
        sides[0], sides[1] = rows, self._v
        _, _, solved, indefinite = lapack.dptsv(diagonal + 1, coupling[:-1], sides.reshape(2, -1).T)
        if indefinite:
            raise FloatingPointError(OVERFLOW)
        return solved[:, 0].reshape(rows.shape), solved[:, 1].reshape(rows.shape)


def minimise(problem: DiagonalProblem, m: int, max_iter: int, tol: float) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """Return U, W and the objective after each sweep. U has at most ``m`` columns. A sweep takes four exact steps.

    1. U given W (equations 4 and 5, jointly). W = diag(w) Eᵀ with E orthonormal, so column j solves
       (w_j² C + diag(ridge) + vvᵀ) u = w_j linear e_j, by Sherman–Morrison.
    2. W given U (equation 6).
    3. The factorisation of Θ = UW with the least penalty. With ΘᵀBΘ = E diag(σ²) Eᵀ it has
       w² = σ/√γ, and the penalty is √γ Σσ, the nuclear norm of √γ B^½ Θ.
    4. The best stretch t of each column θ = Θe_j, which is a soft threshold. The objective is a sum over the columns of
       ½ t² bend − t gain, with bend = θᵀCθ and gain = θᵀ linear e_j − √γ σ_j.

    So the problem is convex in Θ unless m limits its rank. Step 3 removes the slow drift between U and W that the
    paper's sweeps suffer, and step 4 the slow fading of a direction that the penalty removes. The first sweep starts
    from W = I and keeps the m largest directions.
    """
    # These arrays are so small that time goes by the call. Hence the variable is Z = Uᵀ diag(√ridge), for which
    # B is I + vvᵀ and rows are long, Θ is never formed, and `dot` and LAPACK are called without NumPy's wrappers.
    unscale = problem.ridge**-0.5
    curvature, v = problem.curvature * unscale**2, problem.discrepancy * unscale
    # Coordinates are coupled only within a domain, where the ridge is the same.
    C = _Tridiagonal(curvature, v, problem.coupling * unscale**2) if problem.coupling.any() else _Diagonal(curvature, v)
    linear = np.ascontiguousarray(problem.linear.T * unscale)
    gamma, root_gamma = problem.gamma, problem.gamma**0.5
    directions, squared_w, ones = np.eye(len(linear)), np.ones(len(linear)), np.ones(len(linear))
    penalty = gamma * np.eye(len(linear))
    history: list[float] = []
    for _ in range(max_iter):
        Z, V = C.solve(squared_w, (directions * np.sqrt(squared_w)).T.dot(linear))
        shift = (Z.dot(v) / (V.dot(v) + 1))[:, None]  # v·u, for each finished column u
        Z -= shift * V

        right_side, gram = Z.dot(linear.T), C.times(Z).dot(Z.T)
        _, _, W, singular = lapack.dgesv(gram + penalty, right_side)

        metric = Z.dot(Z.T) + shift.dot(shift.T)  # UᵀBU
        _, directions, unconverged = lapack.dsyev(W.T.dot(metric).dot(W))
        if singular or unconverged:
            raise FloatingPointError(OVERFLOW)
        directions = directions[:, : -m - 1 : -1]
        W = W.dot(directions)
        # The square root of an eigenvalue near 0 is mostly rounding error, so measure σ on W itself.
        sigma = np.sqrt(np.abs(ones.dot(metric.dot(W) * W)))

        gain, bend = ones.dot(right_side.dot(directions) * W) - root_gamma * sigma, ones.dot(gram.dot(W) * W)
        stretch = np.maximum(gain / (np.abs(bend) + TINY), LEAST_STRETCH)
        squared_w = stretch * sigma / root_gamma
        history.append(float(problem.constant + stretch.dot(0.5 * stretch * bend - gain)))
        if len(history) > 1 and history[-2] - history[-1] <= tol * history[-1]:
            break
        ones, penalty = ones[:m], penalty[:m, :m]
    w = np.sqrt(squared_w)
    U = (Z * unscale).T @ np.divide(W * stretch, w, out=np.zeros_like(W), where=w > 0)
    return U, (directions * w).T, history
