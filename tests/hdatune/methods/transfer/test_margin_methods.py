"""Awkward input that HFA, SHFA and MMDT must all take."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone

from hdatune.methods.domain import Domain
from hdatune.methods.transfer.hfa import HFA
from hdatune.methods.transfer.mmdt import MMDT
from hdatune.methods.transfer.shfa import SHFA
from tests.hdatune.methods.helpers import blobs

each_method = pytest.mark.parametrize("model", [HFA(), SHFA(max_iter=2), MMDT()], ids=["hfa", "shfa", "mmdt"])


@each_method
@pytest.mark.parametrize("n_classes", [2, 30])
@pytest.mark.parametrize("shift", [None, 0, 1, 100], ids=["no source", "same classes", "overlapping", "disjoint"])
def test_one_row_a_class_with_a_constant_column(model, n_classes, shift):
    (X_s, y_s), (X, y) = blobs(n_classes, 2, 40, noise=0.1), blobs(n_classes, 2, 35, noise=0.1)
    X[:, 0] = X_s[:, 0] = 1
    source = None if shift is None else Domain(X_s, y_s + shift)
    fitted = clone(model).fit(X, np.where(np.arange(len(y)) < n_classes, y, -1), source=source)
    assert fitted.predict(X).tolist() == y.tolist()


@each_method
def test_rows_that_are_all_alike_give_finite_scores(model):
    fitted = clone(model).fit(np.zeros((4, 2)), [0, 1, -1, -1], source=Domain(np.ones((2, 3)), [0, 1]))
    assert np.isfinite(fitted.decision_function([[0, 0], [1, 2]])).all()


@each_method
def test_wide_sparse_rows_stay_sparse_and_score_as_dense_ones(model):
    X, y = blobs(2, 60, 8)
    wide = sparse.hstack([sparse.csr_array(X), sparse.csr_array((120, 49_992))], format="csr")
    tracemalloc.start()
    scores = clone(model).fit(wide, y, source=Domain(wide, y)).decision_function(wide)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 120 * 50_000 * 8 / 4
    np.testing.assert_allclose(scores, clone(model).fit(X, y, source=Domain(X, y)).decision_function(X), atol=0.1)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (HFA(bandwidth=0), "bandwidth must be a number above 0"),
        (SHFA(p=0.5), "p must be a number of at least 1"),
        (SHFA(positive_share=0.5), "positive_share must be a mapping from each class"),
        (SHFA(positive_share={"a": 2, "b": 0}), "a number from 0 to 1"),
        (SHFA(positive_share={"a": 0.5}), "lacks b"),
        (MMDT(rounds=0), "rounds must be a whole number above 0"),
    ],
)
def test_a_bad_parameter_is_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit([[0], [1]], ["a", "b"])
