"""HFA, SHFA and MMDT, against SLSQP on their stated objectives and against the authors' result."""

import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import block_diag, sqrtm
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.base import clone

from hdatune.methods.base import SubsampleWarning
from hdatune.methods.domain import Domain
from hdatune.methods.shared import kernel
from hdatune.methods.solvers.shfa import Problem
from hdatune.methods.transfer.hfa import HFA
from hdatune.methods.transfer.mmdt import MMDT
from hdatune.methods.transfer.shfa import SHFA
from hdatune.models.heads.kernel import KernelExpansion
from scripts.check_office31 import read_split, rows_right

each_method = pytest.mark.parametrize("model", [HFA(), SHFA(max_iter=2), MMDT()], ids=["hfa", "shfa", "mmdt"])


def blobs(n_classes, per_class, width, noise=1.0, seed=0):
    y = np.tile(np.arange(n_classes), per_class)
    means = np.random.default_rng(width).normal(size=(n_classes, width))
    return means[y] + noise * np.random.default_rng(seed).normal(size=(len(y), width)), y


def gaussian(X, rows):
    return np.exp(-cdist(X, rows, "sqeuclidean") / cdist(rows, rows, "sqeuclidean").mean())


def slsqp(loss, start, *constraints, bounds=None):
    """``constraints`` are pairs of a kind and a function."""
    stated = [{"type": kind, "fun": function} for kind, function in constraints]
    options = {"maxiter": 500, "ftol": 1e-10}
    return minimize(loss, start, method="SLSQP", constraints=stated, bounds=bounds, options=options)


def hinge_optimum(size, penalty, margins, costs, *constraints):
    """Minimise penalty(v) + Σ costs · max(0, 1 − margins(v)), with a slack for each margin."""
    return slsqp(
        lambda z: penalty(z[:size]) + costs @ z[size:],
        np.r_[np.random.default_rng(0).normal(size=size) / 10, np.ones(len(costs))],
        ("ineq", lambda z: margins(z[:size]) - 1 + z[size:]),
        *constraints,
        bounds=[(None, None)] * size + [(0, None)] * len(costs),
    ).x[:size]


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


def test_hfa_reproduces_its_authors_result(outside_data):
    assert abs(rows_right(HFA(), read_split(outside_data("office31"))) - 230) <= 1


@pytest.fixture
def small():
    """Nine source rows, and twelve target rows of which the last six are unlabelled."""
    (X_s, y_s), (X, y) = blobs(3, 3, 4), blobs(3, 4, 3)
    y[6:] = -1
    problem = Problem(gaussian(X_s, X_s), gaussian(X, X), 6, C=2.0, C_u=0.5, lambda_=3.0, p=1.5)
    return Domain(X_s, y_s), X, y, problem, problem.solve(np.where(np.r_[y_s, y[:6]] == 1, 1.0, -1.0), 2, 4, 0)


def test_shfa_solves_its_objective_over_its_candidates(small):
    source, X, y, problem, found = small
    K = block_diag(problem.source, problem.target)
    R, D = sqrtm(K), np.diag(np.repeat([1 / 2.0, 1 / 0.5], [15, 6]))
    labellings, hs = found.labellings.T, (R @ found.directions).T
    np.testing.assert_allclose(np.linalg.norm(hs, axis=1), 1)
    np.testing.assert_allclose(hs[0], 21**-0.5)
    assert (labellings[:, 15:] > 0).sum(axis=1).tolist() == [2] * 4
    assert len(np.unique(labellings, axis=0)) > 1
    Q = np.array([(K + 3 * np.outer(R @ h, R @ h) + 1) * np.outer(s, s) for h, s in zip(hs, labellings, strict=True)])

    # The best d for a given α turns Σ d_k αᵀQ_kα into the 3-norm, which is dual to the 1.5-norm.
    best = slsqp(
        lambda a: np.linalg.norm(Q @ a @ a, 3) + a @ D @ a,
        np.full(21, 1 / 21),
        ("eq", lambda a: a.sum() - 1),
        bounds=[(0, None)] * 21,
    )
    alpha, rho = best.x, best.fun
    weights = (Q @ alpha @ alpha / np.linalg.norm(Q @ alpha @ alpha, 3)) ** 2
    assert found.value == pytest.approx(1 / (2 * rho), rel=1e-4)

    X_new, _ = blobs(3, 2, 3, seed=1)
    k = np.c_[np.zeros((6, 9)), gaussian(X_new, X)]
    parts = [
        k @ b + 3 * (b @ R @ h) * k @ np.linalg.solve(R, h) + b.sum()
        for b, h in zip(alpha * labellings, hs, strict=True)
    ]
    model = SHFA(C=2, C_u=0.5, lambda_=3, max_iter=4, tol=0).fit(X, y, source=source)
    np.testing.assert_allclose(model.decision_function(X_new)[:, 1], weights @ parts / rho, atol=1e-2)


@pytest.mark.parametrize("seed", range(4))
def test_shfas_next_labelling_is_the_best_of_all(small, seed):
    *_, problem, found = small
    root = sqrtm(4 * block_diag(problem.source, problem.target) + 1)
    alpha, first = np.random.default_rng(seed).random(21) * np.repeat([0.3, 1], [15, 6]), found.labellings[:, 0]
    every = [np.r_[first[:15], np.where(np.isin(range(6), pair), 1, -1)] for pair in combinations(range(6), 2)]
    best = max(every, key=lambda signs: np.abs(root @ (alpha * signs)).max())
    assert problem.most_violated(alpha, first).tolist() == best.tolist()


def test_shfas_shares_are_those_of_the_labelled_rows_unless_given():
    X, _ = blobs(2, 6, 3)
    y = [0, 1, 0, 0] + [-1] * 8
    default, same, other = (
        SHFA(C_u=1, positive_share=shares, max_iter=2).fit(X, y).decision_function(X)
        for shares in (None, {1: 0.25, 0: 0.75}, {0: 0.5, 1: 0.5})
    )
    assert default.tolist() == same.tolist()
    assert np.abs(default - other).max() > 0.05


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
    ("model", "expected"), [(HFA(C=1e-3), [0, 9, 9, 2]), (SHFA(C=1e-3, max_iter=1), [10, 4, 4, 2])]
)
def test_a_sample_is_seeded_and_spares_the_small_classes(model, expected):
    y = np.repeat([-1, 0, 1, 2], [30, 30, 30, 2])
    X = np.c_[y, np.random.default_rng(0).normal(size=len(y))]
    with pytest.warns(SubsampleWarning, match="target's rows.*max_rows from 20"):
        first, again, other = (clone(model).set_params(max_rows=20, random_state=s).fit(X, y) for s in (0, 0, 1))
    assert np.bincount(first.centres_[:, 0].astype(int) + 1).tolist() == expected
    assert first.centres_.tolist() == again.centres_.tolist() != other.centres_.tolist()


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_a_saved_expansion_scores_as_its_estimator(convert, monkeypatch):
    X, y = blobs(3, 5, 4)
    X = X.clip(0) * [1, 1, 1, 0]
    model = HFA().fit(convert(X), y)
    expected = model.decision_function(X)
    np.savez("head.npz", **{name: part for name, part in vars(KernelExpansion.of(model)).items() if part is not None})
    monkeypatch.setattr(kernel, "KERNEL_VALUES_AT_ONCE", 40)
    with np.load("head.npz", allow_pickle=False) as arrays:
        head = KernelExpansion(**arrays)
    for rows in (X, sparse.csr_array(X)):
        np.testing.assert_allclose(head.scores(rows), expected)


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
