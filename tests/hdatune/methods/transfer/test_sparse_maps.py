"""SHFR-ECOC, SHDA-RF and SHFR-RF, and the input that they and their baselines must take."""

import tracemalloc
from collections import defaultdict
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from sklearn.svm import LinearSVC

from hdatune import Domain
from hdatune.methods.base import SubsampleWarning
from hdatune.methods.baselines.brf import BRF, ForestSettings
from hdatune.methods.baselines.svm_ecoc import SVMECOC
from hdatune.methods.baselines.tb import TB
from hdatune.methods.shared import sparse_map as lasso
from hdatune.methods.transfer.shda_rf import SHDARF, leaf_contributions
from hdatune.methods.transfer.shfr_ecoc import SHFRECOC
from hdatune.methods.transfer.shfr_rf import SHFRRF
from tests import simulated

FORESTS = [partial(SHDARF, trees=15, pivot_leaf=1), partial(SHFRRF, trees=15, pivot_trees=3)]
BASELINES = [partial(BRF, trees=15), partial(BRF, trees=15), SVMECOC]
TRANSFERRING = [*FORESTS, SHFRECOC]
EVERY = [*TRANSFERRING, *BASELINES[1:], TB]


def gaussians(seed, per_class, width, classes, noise=0.3):
    frame = simulated.table(seed, per_class, width, classes=classes, noise=noise)
    y = np.array(frame.pop("label").tolist())
    return frame.to_numpy(), y


def counts(seed, per_class, owners):
    """Column j counts a sensor that fires mostly in class ``owners[j]``."""
    y = np.repeat(np.unique(owners), per_class)
    return np.random.default_rng(seed).poisson(0.1 + 8 * (y[:, None] == owners)).astype(float), y


def assert_solves_the_lasso(P, W_s, W_t, share):
    penalty = share * 2 * (W_s.T @ W_t).max() / len(W_s)

    def objective(flat):
        residual = W_s @ flat.reshape(P.shape) - W_t
        gradient = 2 * W_s.T @ residual / len(W_s) + penalty
        return (residual**2).sum() / len(W_s) + penalty * flat.sum(), gradient.ravel()

    start, options = np.zeros(P.shape).ravel(), {"ftol": 1e-15, "gtol": 1e-12}
    best = minimize(objective, start, jac=True, bounds=[(0, None)] * len(start), options=options)
    assert P.min() >= 0
    assert objective(P.toarray().ravel())[0] == pytest.approx(best.fun, rel=1e-5)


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


def test_shfr_ecoc_maps_the_sources_svms_onto_the_targets():
    (X_s, y_s), (X, y) = gaussians(0, 12, 5, range(4), noise=2), gaussians(1, 5, 3, range(4), noise=2)
    model = SHFRECOC(C=0.5, C_source=0.1, lambda_=0.05).fit(X, y, source=Domain(X_s, y_s))
    W_s = np.array([LinearSVC(C=0.1).fit(X_s, column[y_s]).coef_[0] for column in model.code_matrix_.T])
    alone = SVMECOC(C=0.5).fit(X, y)
    assert_solves_the_lasso(model.mapping_, W_s, alone.column_coef_, 0.05)
    np.testing.assert_allclose(model.column_coef_, W_s @ model.mapping_, atol=1e-9)
    at_the_mean = [each.column_coef_ @ X.mean(axis=0) + each.column_intercept_ for each in (model, alone)]
    np.testing.assert_allclose(*at_the_mean)


def contributions_by_recursion(forest, resolution):
    found = defaultdict(list)

    def descend(tree, node, depth, vector):
        if tree.children_left[node] < 0:
            found[tuple(round(share * resolution) for share in tree.value[node, 0])].append(vector)
            return
        vector = vector + 2.0**-depth * (np.arange(len(vector)) == tree.feature[node])
        for child in (tree.children_left[node], tree.children_right[node]):
            descend(tree, child, depth + 1, vector)

    for member in forest.estimators_:
        descend(member.tree_, 0, 0, np.zeros(forest.n_features_in_))
    return {distribution: np.mean(vectors, axis=0) for distribution, vectors in found.items()}


def test_shda_rf_fits_its_map_on_the_leaves_that_both_forests_have():
    (X_s, y_s), (X, y) = gaussians(0, 20, 5, range(3), noise=3), gaussians(1, 8, 4, range(3), noise=3)
    model = SHDARF(trees=8, pivot_leaf=3, resolution=4, lambda_=0.05).fit(X, y, source=Domain(X_s, y_s))
    settings = ForestSettings(8, 3, None, model.forest_.random_state)
    source, target = (contributions_by_recursion(settings.grow(*rows), 4) for rows in [(X_s, y_s), (X, y)])
    pivots = source.keys() & target.keys()
    assert 3 < len(pivots) < len(source)
    W_s, W_t = (np.array([vectors[pivot] for pivot in pivots]) for vectors in (source, target))
    assert_solves_the_lasso(model.mapping_, W_s, W_t, 0.05)


def test_a_split_counts_half_as_much_as_the_one_above_it():
    domain = Domain([[0, 0]] * 200 + [[1, 0]] * 20 + [[1, 1]] * 20, [0] * 200 + [1] * 20 + [2] * 20)
    rows, means = leaf_contributions(domain, (0, 1, 2), ForestSettings(3, 1, None, 0), 1)
    found = {distribution: means.toarray()[row].round(9).tolist() for distribution, row in rows.items()}
    assert found == {(1, 0, 0): [1, 0], (0, 1, 0): [1, 0.5], (0, 0, 1): [1, 0.5]}


def test_shfr_rf_fits_its_map_on_the_importances_for_each_class():
    (X_s, y_s), (X, y) = gaussians(0, 20, 5, range(3), noise=3), gaussians(1, 8, 4, range(3), noise=3)
    model = SHFRRF(trees=2, pivot_trees=4, lambda_=0.05).fit(X, y, source=Domain(X_s, y_s))
    grow = ForestSettings(4, 1, None, model.forest_.random_state).grow
    W_s, W_t = (
        np.array([grow(rows, labels == label).feature_importances_ for label in range(3)])
        for rows, labels in [(X_s, y_s), (X, y)]
    )
    assert_solves_the_lasso(model.mapping_, W_s, W_t, 0.05)


def test_shfr_rf_finds_which_sensors_correspond():
    source_owners, owners = np.array([2, 0, 3, 1]), np.arange(4)
    model = SHFRRF(trees=1, pivot_trees=3).fit(*counts(1, 20, owners), source=Domain(*counts(0, 40, source_owners)))
    assert source_owners[model.mapping_.toarray().argmax(axis=0)].tolist() == owners.tolist()


@pytest.mark.parametrize("match_scale", [False, True])
def test_the_final_forest_grows_on_both_domains_rows(match_scale):
    (X_s, y_s), (X, y) = counts(0, 20, np.array([2, 0, 3, 1])), counts(1, 6, np.array([1, 2, 3]))
    model = SHDARF(trees=5, match_scale=match_scale).fit(X, y, source=Domain(100 * X_s, y_s))
    moved = 100 * X_s[y_s > 0] @ model.mapping_
    if match_scale:
        moved *= np.sqrt((X**2).mean(axis=0) / (moved**2).mean(axis=0))
    expected = BRF(trees=5).fit(np.vstack([X, moved]), np.r_[y, y_s[y_s > 0]])
    new = np.random.default_rng(0).uniform(0, 10, (50, 3))
    np.testing.assert_allclose(model.predict_proba(new), expected.predict_proba(new))


@pytest.mark.parametrize(("estimator", "baseline"), list(zip(TRANSFERRING, BASELINES, strict=True)))
@pytest.mark.parametrize(("source_classes", "noise", "share"), [("axy", 1, 0.1), ("abc", 1, 1), ("abc", 0, 0.1)])
def test_with_nothing_to_map_it_warns_and_is_its_baseline(estimator, baseline, source_classes, noise, share):
    (X_s, y_s), (X, y) = gaussians(0, 8, 5, source_classes), gaussians(1, 5, 4, "abc", noise=3)
    with pytest.warns(UserWarning, match="The source has no effect"):
        model = estimator(lambda_=share).fit(X, y, source=Domain(noise * X_s, y_s))
    new = gaussians(2, 30, 4, "abc", noise=3)[0]
    assert model.predict(new).tolist() == baseline().fit(X, y).predict(new).tolist()


def test_shda_rf_warns_if_no_leaves_are_alike():
    source = Domain(np.ones((40, 2)), np.arange(40) % 2)  # its leaves are all mixed, and the target's pure
    with pytest.warns(UserWarning, match="no pivot in common"):
        SHDARF(trees=3, pivot_leaf=1).fit(*gaussians(1, 5, 4, range(2)), source=source)


@pytest.mark.parametrize("estimator", EVERY)
@pytest.mark.parametrize(
    ("per_class", "classes", "source_classes"),
    [(1, "ab", "ab"), (1, "abcd", "abcd"), (6, "abcdefgh", "defghxy"), (4, range(30), range(30))],
)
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
