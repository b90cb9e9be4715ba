import numpy as np
import pytest
from scipy.spatial.distance import cdist

from hdatune.methods.domain import Domain
from hdatune.methods.transfer.cdspp import CDSPP
from tests.hdatune.methods.helpers import X_S, X_T, Y_S, Y_T, least, unit_blobs


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_cdspp_maximises_its_ratio_and_takes_the_nearest_mean():
    X_s, y_s, X_t, y_t = X_S[Y_S >= 0], Y_S[Y_S >= 0], X_T[Y_T >= 0], Y_T[Y_T >= 0]
    W = y_s[:, None] == y_t

    def ratio(v):
        a, b = X_s @ v[:3], X_t @ v[3:]
        within = sum(((y[:, None] == y) * (z[:, None] - z) ** 2).sum() for y, z in ((y_s, a), (y_t, b)))
        return 2 * a @ W @ b / (within / 2 + (W * (a[:, None] ** 2 + b**2)).sum() / 2 + 0.3 * v @ v)

    model = CDSPP(alpha=0.3, rounds=1).fit(X_T, Y_T, source=Domain(X_S, Y_S))
    P_s, P_t = model.source_projection_, model.target_projection_
    assert ratio(np.r_[P_s[:, 0], P_t[:, 0]]) == pytest.approx(-least(lambda v: -ratio(v), 7).fun, rel=1e-7)

    rows, new = np.vstack([X_s @ P_s, X_t @ P_t]), np.random.default_rng(0).normal(size=(200, 4))
    centre = rows.mean(axis=0)
    means = unit(np.array([unit(rows - centre)[np.r_[y_s, y_t] == label].mean(axis=0) for label in range(3)]))
    np.testing.assert_array_equal(model.predict(new), cdist(unit(new @ P_t - centre), means).argmin(axis=1))


def test_cdspp_gains_from_its_rounds():
    truth = np.tile(np.arange(4), 60)
    (X, y), source = unit_blobs(0, truth, 30, unlabelled=236, noise=1.5), Domain(*unit_blobs(1, truth, 8))
    once, taught = (CDSPP(rounds=rounds).fit(X, y, source=source).score(X, truth) for rounds in (1, 5))
    assert taught > once + 0.05
