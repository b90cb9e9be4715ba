import numpy as np
from sklearn.svm import LinearSVC

from hdatune import Domain
from hdatune.methods.baselines.svm_ecoc import SVMECOC
from hdatune.methods.transfer.shfr_ecoc import SHFRECOC
from tests.hdatune.methods.helpers import assert_solves_the_lasso, gaussians


def test_shfr_ecoc_maps_the_sources_svms_onto_the_targets():
    (X_s, y_s), (X, y) = gaussians(0, 12, 5, range(4), noise=2), gaussians(1, 5, 3, range(4), noise=2)
    model = SHFRECOC(C=0.5, C_source=0.1, lambda_=0.05).fit(X, y, source=Domain(X_s, y_s))
    W_s = np.array([LinearSVC(C=0.1).fit(X_s, column[y_s]).coef_[0] for column in model.code_matrix_.T])
    alone = SVMECOC(C=0.5).fit(X, y)
    assert_solves_the_lasso(model.mapping_, W_s, alone.column_coef_, 0.05)
    np.testing.assert_allclose(model.column_coef_, W_s @ model.mapping_, atol=1e-9)
    at_the_mean = [each.column_coef_ @ X.mean(axis=0) + each.column_intercept_ for each in (model, alone)]
    np.testing.assert_allclose(*at_the_mean)
