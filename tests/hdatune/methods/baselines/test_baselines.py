"""TB, SVM-ECOC and BRF, which use the labelled target rows alone."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import LinearSVC

from hdatune.methods.baselines.brf import BRF
from hdatune.methods.baselines.svm_ecoc import SVMECOC
from hdatune.methods.baselines.tb import TB
from hdatune.methods.shared.output_codes import code_matrix
from hdatune.models.heads.code import HingeCode
from tests import simulated
from tests.oracles import exhaustive_matrix, ova_matrix


def overlapping(n_classes, width=5):
    """Rows and labels, the last ten of them unlabelled."""
    frame = simulated.table(0, 15, width, classes=range(n_classes), noise=3)
    y = frame.pop("label").to_numpy(int)
    y[-10:] = -1
    return frame.to_numpy(), y


def svms_by_bfgs(X, codewords, C):
    rows = np.column_stack([X, np.ones(len(X))])

    def objective(w, signs):
        return w @ w / 2 + C * ((1 - signs * (rows @ w)).clip(min=0) ** 2).sum()

    return np.array([minimize(objective, np.zeros(rows.shape[1]), args=(signs,)).x for signs in codewords.T])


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


def test_svm_ecoc_minimises_its_objectives_and_decodes_by_the_hinge_loss():
    X, y = overlapping(4)
    model = SVMECOC(C=0.3, code="exhaustive").fit(X, y)
    M = model.code_matrix_
    expected = svms_by_bfgs(X[:-10], M[y[:-10]], 0.3)
    np.testing.assert_allclose(np.column_stack([model.column_coef_, model.column_intercept_]), expected, atol=1e-3)
    outputs = X @ model.column_coef_.T + model.column_intercept_
    losses = np.array([[np.maximum(0, 1 - codeword * f).mean() for codeword in M] for f in outputs])
    np.testing.assert_allclose(HingeCode(model.column_coef_.T, model.column_intercept_, M).scores(X), -losses)
    assert model.predict(X).tolist() == losses.argmin(axis=1).tolist()


@pytest.mark.parametrize(("kind", "n_classes"), [("exhaustive", 2), ("exhaustive", 6), ("ova", 3), ("random", 5)])
def test_these_codes_have_every_split_once(kind, n_classes):
    assert sorted(code_matrix(kind, n_classes).T.tolist()) == sorted(exhaustive_matrix(n_classes).T.tolist())


@pytest.mark.parametrize(("n_classes", "length"), [(6, 30), (30, 5), (70, None)])
def test_a_random_code_poses_no_task_twice_and_tells_all_classes_apart(n_classes, length):
    M = code_matrix("random", n_classes, length)
    assert np.abs(np.triu(M.T @ M, 1)).max() < n_classes
    assert len(np.unique(M, axis=0)) == n_classes


def test_the_exhaustive_code_is_refused_for_many_classes():
    with pytest.raises(ValueError, match="at most 12 classes; use a shorter, random code"):
        SVMECOC(code="exhaustive").fit(*overlapping(13))


@pytest.mark.parametrize(("width", "share", "tried"), [(3, None, 3), (50, None, 12), (50, 1, 50)])
def test_brf_is_a_random_forest_on_the_labelled_rows(width, share, tried):
    X, y = overlapping(3, width)
    model = BRF(trees=5, min_samples_leaf=2, max_features=share).fit(X, y)
    expected = RandomForestClassifier(
        5, min_samples_leaf=2, max_features=tried, random_state=model.forest_.random_state
    )
    np.testing.assert_array_equal(model.predict_proba(X), expected.fit(X[:-10], y[:-10]).predict_proba(X))
