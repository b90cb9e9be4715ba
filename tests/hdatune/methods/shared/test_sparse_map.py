"""The map of SHFR-ECOC, SHDA-RF and SHFR-RF, and the input that they and their baselines must take."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from scipy import sparse

from hdatune import Domain
from hdatune.methods.base import SubsampleWarning
from hdatune.methods.baselines.brf import BRF
from hdatune.methods.baselines.svm_ecoc import SVMECOC
from hdatune.methods.baselines.tb import TB
from hdatune.methods.shared import sparse_map as lasso
from hdatune.methods.transfer.shda_rf import SHDARF
from hdatune.methods.transfer.shfr_ecoc import SHFRECOC
from hdatune.methods.transfer.shfr_rf import SHFRRF
from tests.hdatune.methods.helpers import assert_solves_the_lasso, counts, gaussians

FORESTS = [partial(SHDARF, trees=15, pivot_leaf=1), partial(SHFRRF, trees=15, pivot_trees=3)]
BASELINES = [partial(BRF, trees=15), partial(BRF, trees=15), SVMECOC]
TRANSFERRING = [*FORESTS, SHFRECOC]
EVERY = [*TRANSFERRING, *BASELINES[1:], TB]


@pytest.mark.parametrize("share", [0.003, 0.3, 0.99])
@pytest.mark.parametrize(("pivots", "width"), [(1, 4), (4, 12), (15, 5)])
def test_the_map_minimises_its_objective_for_weights_of_any_size(pivots, width, share):
    random = np.random.default_rng(0)
    W_s, W_t = random.normal(size=(pivots, width)), random.normal(size=(pivots, 6))
    W_s[:, 0], W_s[:, 1], W_t[:, 2] = 0, W_s[:, 2], 0
    assert_solves_the_lasso(lasso.sparse_map(W_s, W_t, share), W_s, W_t, share)
    assert_solves_the_lasso(lasso.sparse_map(W_s * 1e-7, W_t * 1e5, share) * 1e-12, W_s, W_t, share)


def test_a_wide_source_is_cut_to_its_strongest_features(monkeypatch):
    monkeypatch.setattr(lasso, "MOST_SOURCE_FEATURES", 2)
    with pytest.warns(SubsampleWarning, match="only the 2 source features with the largest weights, of 3"):
        P = lasso.sparse_map(np.diag([2.0, 0, 1, 3]), np.eye(4), 0.01)
    assert P.nonzero()[0].tolist() == [0, 3]


@pytest.mark.parametrize(("estimator", "baseline"), list(zip(TRANSFERRING, BASELINES, strict=True)))
@pytest.mark.parametrize(("source_classes", "noise", "share"), [("axy", 1, 0.1), ("abc", 1, 1), ("abc", 0, 0.1)])
def test_with_nothing_to_map_it_warns_and_is_its_baseline(estimator, baseline, source_classes, noise, share):
    (X_s, y_s), (X, y) = gaussians(0, 8, 5, source_classes), gaussians(1, 5, 4, "abc", noise=3)
    with pytest.warns(UserWarning, match="The source has no effect"):
        model = estimator(lambda_=share).fit(X, y, source=Domain(noise * X_s, y_s))
    new = gaussians(2, 30, 4, "abc", noise=3)[0]
    assert model.predict(new).tolist() == baseline().fit(X, y).predict(new).tolist()


@pytest.mark.parametrize("estimator", EVERY)
@pytest.mark.parametrize(
    ("per_class", "classes", "source_classes"),
    [(1, "ab", "ab"), (1, "abcd", "abcd"), (6, "abcdefgh", "defghxy"), (4, range(30), range(30))],
)
@pytest.mark.slow
def test_awkward_classes_and_constant_columns(estimator, per_class, classes, source_classes):
    def rows(seed, per_class, width, classes):
        X, y = gaussians(seed, per_class, width, classes)
        return np.column_stack([X, np.zeros(len(X)), np.ones(len(X))]), y

    model = estimator().fit(*rows(1, per_class, 16, classes), source=Domain(*rows(0, 4, 100, source_classes)))
    X, y = rows(2, 10, 16, classes)
    guess = model.predict(X)
    assert set(guess.tolist()) == set(classes)
    assert (guess == y).mean() > 0.7


@pytest.mark.filterwarnings("ignore::hdatune.methods.base.SubsampleWarning")
@pytest.mark.parametrize("estimator", EVERY)
@pytest.mark.slow
def test_wide_text_stays_sparse(estimator):
    def text(seed):
        words, y = counts(seed, 100, np.arange(300) % 3)
        return sparse.hstack([sparse.csr_array((300, 49_700)), sparse.csr_array(words * (words > 9))], format="csr"), y

    (X, y), source = text(0), Domain(*text(1))
    model = estimator()
    model.set_params(**{name: 4 for name in model.get_params() if name == "trees"})  # tracing is slow
    tracemalloc.start()
    try:
        accuracy = model.fit(X[::2], y[::2], source=source).score(X[1::2], y[1::2])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert accuracy > 0.6
    assert peak < 8 * 150 * 50_000 / 3


@pytest.mark.parametrize("estimator", TRANSFERRING)
def test_a_used_source_gives_the_same_map_as_a_fresh_one(estimator):
    rows, (X, y) = gaussians(0, 8, 5, "abc", noise=2), gaussians(1, 6, 4, "abc", noise=2)
    used = Domain(*rows)
    estimator(random_state=1).fit(X, y, source=used)
    estimator().fit(X[y != "a"], y[y != "a"], source=used)
    first, second = (estimator().fit(X, y, source=source).mapping_.toarray() for source in (used, Domain(*rows)))
    np.testing.assert_array_equal(first, second)
