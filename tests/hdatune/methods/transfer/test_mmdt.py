import numpy as np

from hdatune.methods.domain import Domain
from hdatune.methods.transfer.mmdt import MMDT
from tests.hdatune.methods.helpers import blobs, hinge_optimum


def test_mmdt_alternates_between_the_optima_of_its_objective():
    (X_s, y_s), (X, y) = blobs(3, 3, 3), blobs(3, 2, 2)
    A_s, A_t, Y = np.c_[X_s, np.ones(9)], np.c_[X, np.ones(6)], 2 * np.eye(3)[np.r_[y_s, y]] - 1
    costs = np.repeat([0.5, 2.0], [27, 18])

    def margins(W, planes):
        return (Y * (np.vstack([A_s, A_t @ W.T]) @ planes)).ravel()

    def best(shape, margins_of):
        return hinge_optimum(12, lambda v: v @ v / 2, lambda v: margins_of(v.reshape(shape)), costs).reshape(shape)

    W, history = np.zeros((4, 3)), []
    for _ in range(2):
        planes = best((4, 3), lambda each, W=W: margins(W, each))
        W = best((4, 3), lambda each, planes=planes: margins(each, planes))
        history.append(((W**2).sum() + (planes**2).sum()) / 2 + costs @ (1 - margins(W, planes)).clip(0))
    model = MMDT(C_s=0.5, C_t=2, tol=1e-13).fit(X, y, source=Domain(X_s, y_s))
    np.testing.assert_allclose(model.objective_history_, history, rtol=1e-4)
    np.testing.assert_allclose(model.hyperplanes_, planes, atol=1e-3)
    np.testing.assert_allclose(model.decision_function(X), A_t @ W.T @ planes, atol=1e-3)
