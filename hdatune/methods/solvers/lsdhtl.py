"""Alternating minimisation of LSDHTL-WIA's objective, at a cost that does not depend on the number of rows."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class ClassFactors:
    """A domain's labelled rows, compressed class by class: [1, X_c] = Q_c [ones_c, rows_c] with Q_c orthonormal.

    The factors of all classes are stacked, and ``classes`` gives the class of each row. Every update makes
    B_c an affine function of X_c, so B_c = Q_c B̃_c, and the objective is the same on the at most d + 1 rows B̃_c.
    """

    ones: np.ndarray
    rows: np.ndarray
    classes: np.ndarray
    counts: np.ndarray
    means: np.ndarray
    scatter: np.ndarray  # Σ_i ‖x_i − mean‖² within each class


def compress(X: np.ndarray, codes: np.ndarray) -> ClassFactors:
    """Compress labelled rows. QR of the centred rows avoids the cancellation that raw moments suffer."""
    counts = np.bincount(codes)
    means: list[np.ndarray] = []
    triangles: list[np.ndarray] = []
    for code in range(len(counts)):
        members = X[codes == code]
        means.append(members.mean(axis=0))
        triangles.append(np.asarray(np.linalg.qr(members - means[-1], mode="r")))
    ones = [np.r_[count**0.5, np.zeros(len(triangle))] for count, triangle in zip(counts, triangles, strict=True)]
    rows = [np.vstack([count**0.5 * mean, R]) for count, mean, R in zip(counts, means, triangles, strict=True)]
    return ClassFactors(
        ones=np.concatenate(ones),
        rows=np.vstack(rows),
        classes=np.repeat(np.arange(len(counts)), [len(block) for block in rows]),
        counts=counts,
        means=np.array(means),
        scatter=np.array([(triangle**2).sum() for triangle in triangles]),
    )


@dataclass(frozen=True)
class Pull:
    """The alignment term of one domain. For a row b of class c, and the other domain's rows x_j,

        β Σ_j W_cj ‖b − x_j‖² = weight_c ‖b − centre_c‖² + a part that no variable changes.

    ``constant`` is that part, summed over this domain's rows.
    """

    weight: np.ndarray
    centre: np.ndarray
    constant: float

    @classmethod
    def towards(cls, other: ClassFactors, counts: np.ndarray, weighted_similarity: np.ndarray) -> "Pull":
        """``weighted_similarity`` is βΣ, with a row for each of this domain's classes."""
        mass = weighted_similarity * other.counts
        weight = mass.sum(axis=1)
        centre = mass @ other.means / np.where(weight > 0, weight, 1)[:, None]
        between = np.array(
            [row @ ((other.means - point) ** 2).sum(axis=1) for row, point in zip(mass, centre, strict=True)]
        )
        return cls(weight, centre, float(counts @ (weighted_similarity @ other.scatter + between)))


def project(
    rows: np.ndarray, ones: np.ndarray, classes: np.ndarray, P: np.ndarray, pull: Pull, lam: float
) -> np.ndarray:
    """Minimise ‖x − bPᵀ‖² + weight ‖b − centre‖² + λ‖b‖² over each row b:

        b (PᵀP + (weight + λ) I) = xP + weight · centre

    Only the shift differs between classes, so one SVD P = L diag(s) Vᵀ serves all rows. Outside the span
    of V, the matrix is the shift alone.
    """
    left, singular, right = np.linalg.svd(P, full_matrices=False)
    shift = (pull.weight + lam)[:, None]
    drawn = pull.weight[:, None] * pull.centre
    inside = drawn @ right.T
    offsets = (inside / (singular**2 + shift)) @ right + (drawn - inside @ right) / shift
    return (rows @ left * (singular / (singular**2 + shift))[classes]) @ right + ones[:, None] * offsets[classes]


def minimise(
    source: ClassFactors, target: ClassFactors, pulls: tuple[Pull, Pull], lam: float, max_iter: int, tol: float
) -> tuple[np.ndarray, list[float]]:
    """Return P, and the objective at that P with the best B_S and B_T, for P = 0 and after each sweep.

    Given B_S and B_T, P solves the Sylvester equation (B_TᵀB_T + λI) P + P B_SᵀB_S = SᵀB_S + B_TᵀT,
    which is a division in the eigenbases of its two symmetric matrices.
    """
    P = np.zeros((source.rows.shape[1], target.rows.shape[1]))
    history: list[float] = []
    while True:
        B_S, source_cost = _best_projection(source, P, pulls[0], lam)
        B_T, target_cost = _best_projection(target, P.T, pulls[1], lam)
        history.append(source_cost + target_cost + lam * float((P**2).sum()))
        if len(history) > max_iter or (len(history) > 1 and history[-2] - history[-1] <= tol * history[-1]):
            return P, history
        left_values, left = np.linalg.eigh(B_T.T @ B_T)
        right_values, right = np.linalg.eigh(B_S.T @ B_S)
        rotated = left.T @ (source.rows.T @ B_S + B_T.T @ target.rows) @ right
        P = left @ (rotated / (left_values.clip(0)[:, None] + right_values.clip(0) + lam)) @ right.T


def _best_projection(domain: ClassFactors, P: np.ndarray, pull: Pull, lam: float) -> tuple[np.ndarray, float]:
    """Return the best B̃ for this P, and the domain's three terms of the objective."""
    B = project(domain.rows, domain.ones, domain.classes, P, pull, lam)
    misalignment = ((B - domain.ones[:, None] * pull.centre[domain.classes]) ** 2).sum(axis=1)
    reconstruction = ((domain.rows - B @ P.T) ** 2).sum()
    return B, float(reconstruction + pull.weight[domain.classes] @ misalignment + pull.constant + lam * (B**2).sum())
