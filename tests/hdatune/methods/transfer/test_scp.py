from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from hdatune import SCP, Domain
from hdatune.methods.shared.output_codes import random_code
from scripts.benchmark_solvers import REFERENCE_SETTINGS, conjugate_gradient_scp, reference_digits
from tests.oracles import PaperSCP, exhaustive_matrix, ova_matrix
from tests.simulated import domains

WEIGHTS = st.sampled_from([0.01, 0.1, 1, 10])
CODES = {"ova": ova_matrix, "exhaustive": exhaustive_matrix, "random": cache(lambda n: random_code(n, 5, 0))}
NAMES = ("alpha_s", "alpha_t", "beta", "gamma", "eta")


@st.composite
def problems(draw):
    n_classes = draw(st.integers(2, 4))
    code = draw(st.sampled_from(["ova", "exhaustive", "random"]))
    M = CODES[code](n_classes)
    weights = {name: draw(WEIGHTS) for name in NAMES}
    oracle = PaperSCP(*draw(domains(n_classes)), *draw(domains(n_classes)), M, **weights)
    return oracle, SCP(**weights, code=code, code_length=5, fit_intercept=False, tol=1e-14, max_iter=20_000)


def fit(model, oracle, convert=np.asarray):
    model.fit(convert(oracle.X_t), oracle.y_t, source=Domain(convert(oracle.X_s), oracle.y_s))
    return model.source_projection_, model.target_projection_, model.latent_coef_ @ np.linalg.pinv(oracle.M.T)


def assert_never_rises(history):
    assert (np.diff(history) <= 1e-10 * history[0]).all()


@pytest.mark.parametrize(
    ("settings", "optimum"), [*zip(REFERENCE_SETTINGS, [324.431441, 3.163192, 227.058075], strict=True)]
)
def test_reaches_the_reference_optima(settings, optimum):
    X_s, y_s, X_t, y_t = reference_digits()
    model = SCP(**settings, m=20, fit_intercept=False).fit(X_t, y_t, source=Domain(X_s, y_s))
    assert model.objective_ == pytest.approx(optimum, rel=1e-6)


@given(problems())
@pytest.mark.slow
def test_it_finds_the_optimum_of_the_papers_equations_and_predicts_the_nearest_codeword(problem):
    oracle, model = problem
    U_s, U_t, W = fit(model, oracle)
    assert oracle.equation_3(U_s, U_t, W) == pytest.approx(model.objective_, rel=1e-8)
    assert oracle.equation_3(*oracle.sweep(U_t, W)) == pytest.approx(model.objective_, rel=1e-7)
    assert oracle.equation_3(*oracle.alternate(len(W), sweeps=10)) >= model.objective_ * (1 - 1e-7)
    assert oracle.lower_bound(U_s, U_t, W) == pytest.approx(model.objective_, rel=1e-4)
    assert_never_rises(model.objective_history_)
    distances = np.linalg.norm((oracle.X_t @ U_t @ W)[:, None] - oracle.M, axis=2)
    chosen = distances[np.arange(len(distances)), model.predict(oracle.X_t)]
    np.testing.assert_allclose(chosen, distances.min(axis=1), rtol=1e-9)


@given(problems(), st.integers(1, 2))
@pytest.mark.slow
def test_a_small_subspace_gives_a_fixed_point_of_the_papers_equations(problem, m):
    oracle, model = problem
    U_s, U_t, W = fit(model.set_params(m=m), oracle)
    assert len(W) <= m
    assert oracle.equation_3(U_s, U_t, W) == pytest.approx(model.objective_, rel=1e-8)
    assert oracle.equation_3(*oracle.sweep(U_t, W)) == pytest.approx(model.objective_, rel=1e-7)
    assert_never_rises(model.objective_history_)


@given(problems(), st.booleans())
@pytest.mark.slow
def test_sparse_input_gives_the_same_model(problem, intercept):
    oracle, model = problem
    fit(model.set_params(fit_intercept=intercept), oracle)
    objective, scores = model.objective_, model.decision_function(oracle.X_t)
    fit(model, oracle, sparse.csr_matrix)
    assert model.objective_ == pytest.approx(objective, rel=1e-8)
    np.testing.assert_allclose(model.decision_function(sparse.coo_array(oracle.X_t)), scores, atol=1e-4)


@given(problems())
@pytest.mark.slow
def test_an_intercept_is_a_constant_feature(problem):
    oracle, model = problem
    fit(model, oracle, lambda X: np.column_stack([X, np.ones(len(X))]))
    objective, weights = model.objective_, model.coef_
    fit(model.set_params(fit_intercept=True), oracle)
    assert model.objective_ == pytest.approx(objective, rel=1e-8)
    np.testing.assert_allclose(np.column_stack([model.coef_, model.intercept_]), weights, atol=1e-4)


@pytest.mark.slow
def test_the_papers_sweeps_and_conjugate_gradients_converge_to_our_optimum():
    random = np.random.default_rng(0)
    y_s, y_t = np.r_[np.arange(30) % 3, [-1] * 5], np.r_[np.arange(9) % 3, [-1] * 5]
    data = random.normal(size=(35, 5)) + y_s[:, None], y_s, random.normal(size=(14, 4)) - y_t[:, None], y_t
    weights = dict(zip(NAMES, [0.2, 0.1, 2, 0.3, 0.5], strict=True))
    oracle, model = PaperSCP(*data, exhaustive_matrix(3), **weights), SCP(**weights, fit_intercept=False)
    fit(model, oracle)
    assert oracle.equation_3(*oracle.alternate(3, sweeps=1500)) == pytest.approx(model.objective_, rel=1e-6)
    objective = conjugate_gradient_scp(*data, code="exhaustive", m=3, sweeps=1500, **weights).objective
    assert objective == pytest.approx(model.objective_, rel=1e-5)


def test_without_a_source_it_is_the_same_objective_with_no_source_terms():
    _, _, X, y = reference_digits()
    model = SCP(code="ova", beta=3, gamma=0.1, eta=5, fit_intercept=False).fit(X, y)
    U, W = model.target_projection_, model.latent_coef_ @ np.linalg.inv(ova_matrix(10))
    oracle = PaperSCP(np.zeros((1, 1)), np.array([-1]), X, y, ova_matrix(10), 0.1, 0.1, 3, 0.1, eta=0)
    assert oracle.equation_3(np.zeros((1, len(W))), U, W) == pytest.approx(model.objective_)
    assert oracle.lower_bound(np.zeros((1, len(W))), U, W) == pytest.approx(model.objective_, rel=1e-3)


def test_gamma_per_bit_multiplies_gamma_by_the_code_length():
    X_s, y_s, X_t, y_t = reference_digits()
    models = SCP(gamma=51.1), SCP(gamma=0.1, gamma_per_bit=True), SCP()
    first, *others = (model.fit(X_t, y_t, source=Domain(X_s, y_s)).objective_ for model in models)
    assert others == pytest.approx([first, first])


def test_the_exhaustive_code_serves_forty_classes():
    y = np.arange(200) % 40
    X = np.eye(40)[y] + np.random.default_rng(0).normal(scale=0.05, size=(200, 40))
    assert SCP(alpha_t=0.001).fit(X, y, source=Domain(X[:, ::-1], y)).score(X, y) == 1


def test_a_class_that_only_the_source_has_is_announced_and_never_predicted():
    source = Domain(np.eye(3), ["a", "b", "c"])
    with pytest.warns(UserWarning, match="never predicts.*: b"):
        model = SCP().fit([[0], [1]], ["a", "c"], source=source)
    assert set(model.predict(np.linspace(-5, 5, 50)[:, None])) == {"a", "c"}


def test_features_of_zero_give_a_finite_model():
    model = SCP(fit_intercept=False).fit(np.zeros((4, 9)), [0, 1, 0, 1], source=Domain(np.zeros((4, 2)), [0, 1, 0, 1]))
    assert model.objective_ == 1
    assert not model.coef_.any()
