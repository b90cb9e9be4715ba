"""What HeMap, DAMA, Co-HTL and CDSPP must all do."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from hdatune.methods.domain import Domain
from hdatune.methods.transfer.cdspp import CDSPP
from hdatune.methods.transfer.cohtl import CoHTL
from hdatune.methods.transfer.dama import DAMA
from hdatune.methods.transfer.hemap import HeMap
from scripts.benchmark_solvers import reference_digits
from tests.hdatune.methods.helpers import X_S, X_T, Y_S, Y_T, unit_blobs

every_method = pytest.mark.parametrize("method", [HeMap, DAMA, CoHTL, CDSPP])


@every_method
def test_the_unlabelled_digits_are_recognised(method):
    X_s, y_s, X_t, y_t = reference_digits()
    # Each digit's rows lie together, and begin with labelled ones.
    truth, hidden = np.maximum.accumulate(y_t), y_t == -1
    model = method().fit(X_t - X_t.mean(axis=0), y_t, source=Domain(X_s - X_s.mean(axis=0), y_s))
    assert model.score((X_t - X_t.mean(axis=0))[hidden], truth[hidden]) > 0.85


@every_method
@pytest.mark.parametrize(
    ("target_labels", "source_labels"),
    [
        pytest.param([0, 1, 2], [0, 1, 2] * 9, id="one row a class"),
        pytest.param([0, 1, 2], None, id="one row a class and no source"),
        pytest.param([0, 1] * 3, [0, 1] * 9, id="two classes"),
        pytest.param([*range(30)] * 3, [*range(30)] * 4, id="thirty classes"),
        pytest.param([2, 3, 4, 5] * 3, [0, 1, 2, 3] * 30, id="classes of one domain"),
        pytest.param([0, 1, 2] * 3, [1], id="one source row"),
    ],
)
def test_awkward_classes_beside_constant_columns(method, target_labels, source_labels):
    def padded(seed, labels, width):
        X, y = unit_blobs(seed, labels, width, noise=0.1)
        return np.hstack([X, np.full((len(X), 2), [0, 0.5])]), y

    source = None if source_labels is None else Domain(*padded(0, source_labels, 9))
    model = method().fit(*padded(1, target_labels, 20), source=source)
    assert model.classes_.tolist() == sorted(set(target_labels))
    assert model.score(*padded(2, target_labels * 5, 20)) > 0.95


@every_method
def test_domains_without_information_give_finite_scores(method):
    y = [0, 0, 1, 1, -1]
    for target, source in [(X_T[:5], np.zeros((5, 3))), (np.zeros((5, 2)), np.ones((5, 3)))]:
        assert np.isfinite(method().fit(target, y, source=Domain(source, y)).decision_function(target)).all()


@every_method
def test_the_source_matters_unless_it_shares_no_class(method):
    alone = method().fit(X_T, Y_T)
    assert not np.allclose(method().fit(X_T, Y_T, source=Domain(X_S, Y_S)).coef_, alone.coef_)
    with pytest.warns(UserWarning, match="none of the target's classes"):
        np.testing.assert_array_equal(method().fit(X_T, Y_T, source=Domain(X_S, Y_S + 10)).coef_, alone.coef_)


@every_method
def test_neither_units_nor_the_way_of_reducing_change_the_model(method, monkeypatch):
    expected = method(m=2).fit(X_T, Y_T, source=Domain(X_S, Y_S)).decision_function(X_T)
    monkeypatch.setattr("hdatune.methods.shared.coordinates.WIDE", 1)
    X = sparse.csr_array(X_T * 1000)
    model = method(m=2).fit(X, Y_T, source=Domain(sparse.csr_array(X_S / 1000), Y_S))
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-5)


@pytest.mark.parametrize("classifier", ["lda", "svm"])
def test_classes_keep_the_targets_shares(classifier):
    target, source = np.zeros((4, 1)), Domain(np.zeros((50, 1)), [0] * 49 + [1])
    assert HeMap(classifier=classifier).fit(target, [0, 1, 1, 1], source=source).predict([[0]]) == [1]


@every_method
@pytest.mark.slow
def test_wide_text_stays_sparse(method):
    def text(seed, rows):
        random, y = np.random.default_rng(seed), np.arange(rows) % 3
        words = np.hstack(
            [random.integers(50_000, size=(rows, 10)), 8 * y[:, None] + random.integers(8, size=(rows, 6))]
        )
        cells = (np.repeat(np.arange(rows), 16), words.ravel())
        return sparse.csr_array((np.ones(words.size), cells), shape=(rows, 50_000)), y

    (X, y), source = text(0, 600), Domain(*text(1, 600))
    y[30:] = -1
    tracemalloc.start()
    model = method(max_rank=5).fit(X, y, source=source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * np.prod(X.shape) / 4
    assert model.score(*text(2, 90)) > 0.95
