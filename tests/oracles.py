"""The two papers' equations, as literally as they are printed. Slow, and independent of hdatune's solvers."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import block_diag, solve_sylvester


def exhaustive_matrix(n_classes):
    columns = [(1, *signs) for signs in product((1, -1), repeat=n_classes - 1) if -1 in signs]
    return np.array(columns, dtype=float).T


def ova_matrix(n_classes):
    return 2 * np.eye(n_classes) - 1


@dataclass
class PaperSCP:
    """Xiao and Guo, equations 3 to 6. Labels index the rows of the code M, and -1 is unlabelled."""

    X_s: np.ndarray
    y_s: np.ndarray
    X_t: np.ndarray
    y_t: np.ndarray
    M: np.ndarray
    alpha_s: float
    alpha_t: float
    beta: float
    gamma: float
    eta: float

    def __post_init__(self):
        self.L_s, self.L_t = self.X_s[self.y_s >= 0], self.X_t[self.y_t >= 0]
        self.phi_s, self.phi_t = self.M[self.y_s[self.y_s >= 0]], self.M[self.y_t[self.y_t >= 0]]
        self.mu_s, self.mu_t = self.X_s.mean(axis=0), self.X_t.mean(axis=0)
        self.total = len(self.L_s) + self.beta * len(self.L_t)

    def equation_3(self, U_s, U_t, W):
        return (
            ((self.L_s @ U_s @ W - self.phi_s) ** 2).sum() / self.total
            + self.alpha_s / 2 * (U_s**2).sum()
            + self.beta * ((self.L_t @ U_t @ W - self.phi_t) ** 2).sum() / self.total
            + self.alpha_t / 2 * (U_t**2).sum()
            + self.gamma / 2 * (W**2).sum()
            + self.eta * ((self.mu_s @ U_s - self.mu_t @ U_t) ** 2).sum()
        )

    def _projection(self, X, phi, weight, alpha, mu, other_mean, W):
        A = 2 * weight / self.total * X.T @ X
        B = alpha * np.eye(len(mu)) + 2 * self.eta * np.outer(mu, mu)
        Q = 2 * weight / self.total * X.T @ phi @ W.T + 2 * self.eta * np.outer(mu, other_mean)
        system = np.kron(W @ W.T, A) + np.kron(np.eye(len(W)), B)
        return np.linalg.solve(system, Q.ravel(order="F")).reshape(Q.shape, order="F")

    def equation_4(self, U_t, W):
        return self._projection(self.L_s, self.phi_s, 1, self.alpha_s, self.mu_s, self.mu_t @ U_t, W)

    def equation_5(self, U_s, W):
        return self._projection(self.L_t, self.phi_t, self.beta, self.alpha_t, self.mu_t, self.mu_s @ U_s, W)

    def equation_6(self, U_s, U_t):
        Z_s, Z_t = self.L_s @ U_s, self.L_t @ U_t
        N_x = Z_s.T @ Z_s + self.beta * Z_t.T @ Z_t
        N_y = Z_s.T @ self.phi_s + self.beta * Z_t.T @ self.phi_t
        return np.linalg.solve(2 * N_x / self.total + self.gamma * np.eye(len(N_x)), 2 * N_y / self.total)

    def sweep(self, U_t, W):
        U_s = self.equation_4(U_t, W)
        U_t = self.equation_5(U_s, W)
        return U_s, U_t, self.equation_6(U_s, U_t)

    def alternate(self, m, sweeps, seed=0):
        random = np.random.default_rng(seed)
        U_t, W = random.normal(size=(len(self.mu_t), m)), random.normal(size=(m, self.M.shape[1]))
        for _ in range(sweeps):
            U_s, U_t, W = self.sweep(U_t, W)
        return U_s, U_t, W

    def lower_bound(self, U_s, U_t, W):
        """The dual of min ‖AΘ − b‖² + √γ ‖B^½ Θ‖_*, at the residual scaled to be feasible. No model does better."""
        root_s, root_t = self.total**-0.5, (self.beta / self.total) ** 0.5
        A, b = block_diag(root_s * self.L_s, root_t * self.L_t), np.vstack([root_s * self.phi_s, root_t * self.phi_t])
        v = np.r_[self.mu_s, -self.mu_t]
        B = np.diag(
            np.repeat([self.alpha_s, self.alpha_t], [len(self.mu_s), len(self.mu_t)])
        ) + 2 * self.eta * np.outer(v, v)
        residual = b - A @ np.vstack([U_s, U_t]) @ W
        norm = np.linalg.norm(np.linalg.solve(np.linalg.cholesky(B), 2 * A.T @ residual), 2)
        residual *= min(1, self.gamma**0.5 / norm)
        return 2 * (residual * b).sum() - (residual**2).sum()


@dataclass
class PaperLSDHTL:
    """Sukhija, equation 1, with the full n_S × n_T matrix W, minimised a row at a time."""

    S: np.ndarray
    T: np.ndarray
    W: np.ndarray
    beta: float
    lam: float

    def equation_1(self, B_S, B_T, P):
        alignment = sum(
            self.W[i, j] * (((self.S[i] - B_T[j]) ** 2).sum() + ((B_S[i] - self.T[j]) ** 2).sum())
            for i, j in np.ndindex(self.W.shape)
        )
        return (
            ((self.S - B_S @ P.T) ** 2).sum()
            + ((self.T - B_T @ P) ** 2).sum()
            + self.beta * alignment
            + self.lam * ((B_S**2).sum() + (B_T**2).sum() + (P**2).sum())
        )

    def _rows(self, X, other, W, P):
        identity = np.eye(P.shape[1])
        return np.array(
            [
                np.linalg.solve(P.T @ P + (self.beta * w.sum() + self.lam) * identity, x @ P + self.beta * w @ other)
                for x, w in zip(X, W, strict=True)
            ]
        )

    def projections(self, P):
        return self._rows(self.S, self.T, self.W, P), self._rows(self.T, self.S, self.W.T, P.T)

    def alternate(self, sweeps, P=None):
        """Return B_S, B_T, P and the objective at the start and after each sweep."""
        P = np.zeros((self.S.shape[1], self.T.shape[1])) if P is None else P
        B_S, B_T = self.projections(P)
        history = [self.equation_1(B_S, B_T, P)]
        for _ in range(sweeps):
            P = solve_sylvester(B_T.T @ B_T + self.lam * np.eye(len(P)), B_S.T @ B_S, self.S.T @ B_S + B_T.T @ self.T)
            B_S, B_T = self.projections(P)
            history.append(self.equation_1(B_S, B_T, P))
        return B_S, B_T, P, history
