import numpy as np
import pytest
from scipy.spatial.distance import cdist

from hdatune.methods.domain import Domain
from hdatune.methods.transfer.cohtl import CoHTL
from tests.hdatune.methods.helpers import X_S, X_T, Y_S, Y_T, least


@pytest.mark.slow
def test_cohtl_finds_the_minimum():
    beta, gamma = 0.8, 0.2
    S = (Y_S[:, None] == Y_T) & (Y_T >= 0)
    S = S / S.sum(axis=1)[S.any(axis=1)].mean()

    def unpack(values):
        return np.split(values.reshape(-1, 2), np.cumsum([9, 8, 3]))

    def objective(values):
        U_s, U_t, V_s, V_t = unpack(values)
        misfit = ((X_S - U_s @ V_s.T) ** 2).sum() + ((X_T - U_t @ V_t.T) ** 2).sum()
        return misfit + beta * (S * cdist(U_s, U_t, "sqeuclidean")).sum() + gamma * values @ values

    best = least(objective, 48)
    model = CoHTL(beta=beta, gamma=gamma, m=2, max_iter=2000, tol=1e-12).fit(X_T, Y_T, source=Domain(X_S, Y_S))
    assert model.objective_ == pytest.approx(best.fun, rel=1e-7)
    assert (np.diff(model.objective_history_) < 1e-12).all()
    expected = np.vstack([V @ np.linalg.inv(V.T @ V + gamma * np.eye(2)) for V in unpack(best.x)[2:]])
    P = np.vstack([model.source_projection_, model.target_projection_])
    np.testing.assert_allclose(P @ P.T, expected @ expected.T, atol=1e-3)
