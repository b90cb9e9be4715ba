import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from scipy import linalg, sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from hdatune.methods.base import SubsampleWarning
from hdatune.methods.domain import Domain
from hdatune.methods.shared.pseudo_labels import most_confident
from hdatune.methods.transfer.cdspp import CDSPP
from hdatune.methods.transfer.cohtl import CoHTL
from hdatune.methods.transfer.dama import DAMA
from hdatune.methods.transfer.hemap import HeMap, loadings, pair_rows
from scripts.benchmark_solvers import reference_digits

every_method = pytest.mark.parametrize("method", [HeMap, DAMA, CoHTL, CDSPP])


def blobs(seed, labels, width, unlabelled=0, noise=0.3):
    """Gaussian classes in rows whose mean squared length is 1. The last rows lose their labels."""
    y = np.array(labels)
    X = np.random.default_rng(width).normal(size=(40, width))[y]
    X += noise * np.random.default_rng(seed).normal(size=X.shape)
    y[len(y) - unlabelled :] = -1
    return X / np.sqrt((X**2).sum(axis=1).mean()), y


# Unequal classes, one that only the source has, and unlabelled rows in both.
X_S, Y_S = blobs(0, [0, 0, 0, 1, 1, 2, 2, 3, 0], 3, unlabelled=1, noise=0.8)
X_T, Y_T = blobs(1, [0, 1, 1, 2, 2, 2, 0, 1], 4, unlabelled=2, noise=0.8)


def least(function, size):
    starts = np.random.default_rng(0).normal(size=(2, size))
    return min((minimize(function, start) for start in starts), key=lambda result: result.fun)


def orthonormal(values, m):
    Q, R = np.linalg.qr(values.reshape(-1, m))
    return Q * np.sign(R.diagonal())


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_hemap_finds_the_minimum_where_its_relaxation_is_tight():
    S, T = X_S[:5], X_T[:5]

    def objective(values):
        B_s, B_t = orthonormal(values[:10], 2), orthonormal(values[10:20], 2)
        P_s, P_t = values[20:26].reshape(2, 3), values[26:].reshape(2, 4)
        return sum(((X - B @ P) ** 2).sum() for X, P in ((S, P_s), (T, P_t)) for B in (B_s, B_t))

    best = least(objective, 34).x
    expected = np.hstack([best[20:26].reshape(2, 3), best[26:].reshape(2, 4)])
    # One constraint on both embeddings leaves each with columns of length 1/√2.
    P = np.hstack(loadings(S, T, 2, 2)) * 2**0.5
    np.testing.assert_allclose(P.T @ P, expected.T @ expected, atol=1e-4)


@pytest.mark.parametrize("beta", [0.5, 5])
def test_hemap_solves_its_relaxed_problem(beta):
    S, T = X_S[:5], X_T[:5]

    def best_loadings(values):
        B_t, B_s = np.split(orthonormal(values, 2), 2)
        return np.hstack([(2 * B_s + beta * B_t).T @ S, (2 * B_t + beta * B_s).T @ T]) / (2 + beta)

    # At these P, the objective is a constant less (1 + β/2) ‖P‖².
    expected = best_loadings(least(lambda values: -(best_loadings(values) ** 2).sum(), 20).x)
    P = np.hstack(loadings(S, T, beta, 2))
    np.testing.assert_allclose(P.T @ P, expected.T @ expected, atol=1e-4)


def test_hemap_pairs_every_row_within_its_class():
    source = Domain([[10], [11], [12], [20], [40], [50]], ["a", "a", "a", "b", "d", -1])
    target = Domain([[1], [2], [2.5], [3], [5]], ["a", "b", "b", "c", -1])
    pairs = np.hstack(pair_rows(source, target, np.random.RandomState(0)))
    assert sorted(pairs.tolist()) == [[0, 3], [10, 1], [11, 1], [12, 1], [20, 2], [20, 2.5]]


def test_dama_maximises_its_ratio():
    Z, y = linalg.block_diag(X_S, X_T), np.r_[Y_S, Y_T]
    labelled = list(combinations(np.flatnonzero(y >= 0), 2))
    near = {
        tuple(sorted([first + row, first + other]))
        for first, X in ((0, X_S), (len(X_S), X_T))
        for row, others in enumerate(cdist(X, X).argsort(axis=1)[:, 1:3])
        for other in others
    }
    same, different = ([(i, j) for i, j in labelled if (y[i] == y[j]) == equal] for equal in (True, False))

    def ratio(v):
        apart, together, local = (np.mean(np.diff((Z @ v)[list(pairs)]) ** 2) for pairs in (different, same, near))
        return apart / (together + 0.7 * local + 0.02 * v @ v)

    model = DAMA(mu=0.7, alpha=0.02, neighbours=2).fit(X_T, Y_T, source=Domain(X_S, Y_S))
    P = np.vstack([model.source_projection_, model.target_projection_])
    assert P.shape == (7, 3)
    assert ratio(P[:, 0]) == pytest.approx(-least(lambda v: -ratio(v), 7).fun, rel=1e-7)


def test_dama_samples_a_large_domain_for_its_neighbours():
    X, y = blobs(0, [0, 1, 2] * 20, 4, unlabelled=45)
    with pytest.warns(SubsampleWarning, match="among 20 of 60 rows"):
        first, again, other = (DAMA(max_rows=20, random_state=seed).fit(X, y) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.coef_, again.coef_)
    assert not np.allclose(first.coef_, other.coef_)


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


def test_cdspp_maximises_its_ratio_and_takes_the_nearest_mean():
    X_s, y_s, X_t, y_t = X_S[Y_S >= 0], Y_S[Y_S >= 0], X_T[Y_T >= 0], Y_T[Y_T >= 0]
    W = y_s[:, None] == y_t

    def ratio(v):
        a, b = X_s @ v[:3], X_t @ v[3:]
        within = sum(((y[:, None] == y) * (z[:, None] - z) ** 2).sum() for y, z in ((y_s, a), (y_t, b)))
        return 2 * a @ W @ b / (within / 2 + (W * (a[:, None] ** 2 + b**2)).sum() / 2 + 0.3 * v @ v)

    model = CDSPP(alpha=0.3, rounds=1).fit(X_T, Y_T, source=Domain(X_S, Y_S))
    P_s, P_t = model.source_projection_, model.target_projection_
    assert ratio(np.r_[P_s[:, 0], P_t[:, 0]]) == pytest.approx(-least(lambda v: -ratio(v), 7).fun, rel=1e-7)

    rows, new = np.vstack([X_s @ P_s, X_t @ P_t]), np.random.default_rng(0).normal(size=(200, 4))
    centre = rows.mean(axis=0)
    means = unit(np.array([unit(rows - centre)[np.r_[y_s, y_t] == label].mean(axis=0) for label in range(3)]))
    np.testing.assert_array_equal(model.predict(new), cdist(unit(new @ P_t - centre), means).argmin(axis=1))


def test_cdspp_labels_the_most_confident_share_of_each_class():
    cosines = np.array([[0.9, 0], [0.2, 0.1], [0.8, 0], [0.5, 0.4], [0.1, 0.15], [0.1, 0.3]])
    assert most_confident(cosines, 0.5).tolist() == [0, -1, 0, -1, -1, 1]


def test_cdspp_gains_from_its_rounds():
    truth = np.tile(np.arange(4), 60)
    (X, y), source = blobs(0, truth, 30, unlabelled=236, noise=1.5), Domain(*blobs(1, truth, 8))
    once, taught = (CDSPP(rounds=rounds).fit(X, y, source=source).score(X, truth) for rounds in (1, 5))
    assert taught > once + 0.05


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
        X, y = blobs(seed, labels, width, noise=0.1)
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
