import numpy as np
import pytest
from scipy.linalg import block_diag, sqrtm

from hdatune.methods.domain import Domain
from hdatune.methods.transfer.hfa import HFA
from scripts.check_office31 import read_split, rows_right
from tests.hdatune.methods.helpers import blobs, gaussian, hinge_optimum


def test_hfa_scores_as_an_svm_on_augmented_features_with_learnt_projections():
    (X_s, y_s), (X, y), (X_new, _) = blobs(3, 2, 4), blobs(3, 2, 2), blobs(3, 2, 2, seed=1)
    C, lambda_, n = 0.7, 3.0, 12
    root = block_diag(sqrtm(gaussian(X_s, X_s)), sqrtm(gaussian(X, X)))
    signs = np.where(np.r_[y_s, y] == 1, 1, -1)

    def score(v, features):
        projection, own, common, intercept = v[: 2 * n].reshape(2, n), v[2 * n : 3 * n], v[-3:-1], v[-1]
        return features @ projection.T @ common + features @ own + intercept

    best = hinge_optimum(
        3 * n + 3,
        lambda v: (v[2 * n : -1] ** 2).sum() / 2,
        lambda v: signs * score(v, root),
        np.full(n, C),
        ("ineq", lambda z: lambda_ - (z[: 2 * n] ** 2).sum()),
    )
    expected = score(best, np.c_[np.zeros((6, 6)), gaussian(X_new, X)] @ np.linalg.inv(root))
    model = HFA(C=C, lambda_=lambda_).fit(X, y, source=Domain(X_s, y_s))
    np.testing.assert_allclose(model.decision_function(X_new)[:, 1], expected, atol=5e-3)


@pytest.mark.slow
def test_hfa_reproduces_its_authors_result(outside_data):
    assert abs(rows_right(HFA(), read_split(outside_data("office31"))) - 230) <= 1
