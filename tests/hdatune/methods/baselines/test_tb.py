import numpy as np
import pytest
from sklearn.svm import LinearSVC

from hdatune.methods.baselines.tb import TB
from tests.hdatune.methods.helpers import overlapping, svms_by_bfgs
from tests.oracles import ova_matrix


def test_tb_minimises_its_objective():
    X, y = overlapping(3)
    model = TB(C=0.3).fit(X, y)
    expected = svms_by_bfgs(X[:-10], ova_matrix(3)[y[:-10]], 0.3)
    np.testing.assert_allclose(np.column_stack([model.coef_, model.intercept_]), expected, atol=1e-3)


@pytest.mark.parametrize(("n_classes", "width"), [(2, 5), (4, 5), (3, 80)])
def test_tb_is_a_linear_svc_on_the_labelled_rows(n_classes, width):
    X, y = overlapping(n_classes, width)
    ours, theirs = TB(C=0.1, random_state=3).fit(X, y), LinearSVC(C=0.1, random_state=3).fit(X[:-10], y[:-10])
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-12)
