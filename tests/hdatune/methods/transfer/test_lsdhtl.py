import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import BaseEstimator

from hdatune import LSDHTLWIA, Domain
from tests import simulated
from tests.oracles import PaperLSDHTL

pytestmark = pytest.mark.filterwarnings("ignore:No source label is similar")


class Recorder(BaseEstimator):
    def fit(self, X, y):
        self.rows_, self.labels_ = X, y
        return self


@st.composite
def problems(draw):
    n_source, n_target = draw(st.integers(1, 4)), draw(st.integers(2, 4))
    random = np.random.default_rng(draw(st.integers(0, 99)))
    similarity = random.random((n_source, n_target)) * (random.random((n_source, n_target)) < 0.7)
    beta, lam = draw(st.sampled_from([0.01, 1, 10])), draw(st.sampled_from([0.01, 1, 10]))
    return draw(simulated.domains(n_source)), draw(simulated.domains(n_target)), similarity, beta, lam


def oracle_for(problem):
    (X_s, y_s), (X_t, y_t), similarity, beta, lam = problem
    return PaperLSDHTL(X_s[y_s >= 0], X_t[y_t >= 0], similarity[np.ix_(y_s[y_s >= 0], y_t[y_t >= 0])], beta, lam)


def fit(problem, convert=np.asarray, **params):
    (X_s, y_s), (X_t, y_t), similarity, beta, lam = problem
    model = LSDHTLWIA(beta=beta, lambda_=lam, similarity=similarity, classifier=Recorder(), tol=0, **params)
    return model.fit(convert(X_t), y_t, source=Domain(convert(X_s), y_s))


@given(problems(), st.sampled_from([np.asarray, sparse.csr_array]))
@pytest.mark.slow
def test_every_sweep_agrees_with_the_papers_equation(problem, convert):
    # A sweep at a time: near a saddle, the oracle's own rounding errors grow a thousandfold with each.
    oracle, start = oracle_for(problem), None
    for sweeps in range(1, 5):
        model = fit(problem, convert, max_iter=sweeps)
        B_S, _, P, history = oracle.alternate(1, start)
        np.testing.assert_allclose(model.objective_history_[-2:], history, rtol=1e-7)
        np.testing.assert_allclose(model.mapping_, P, atol=1e-5)
        trained_on = np.vstack([oracle.T, B_S[oracle.W.any(axis=1)]])
        np.testing.assert_allclose(model.classifier_.rows_, trained_on, atol=1e-5)
        start = model.mapping_


@given(problems())
@pytest.mark.slow
def test_the_objective_never_rises_and_is_equation_1(problem):
    model, oracle = fit(problem, max_iter=100), oracle_for(problem)
    assert (np.diff(model.objective_history_) <= 1e-10 * model.objective_history_[0]).all()
    P = model.mapping_
    assert oracle.equation_1(*oracle.projections(P), P) == pytest.approx(model.objective_, rel=1e-8)


def test_the_oracles_updates_minimise_equation_1():
    random = np.random.default_rng(0)
    oracle = PaperLSDHTL(random.normal(size=(6, 3)), random.normal(size=(4, 2)), random.random((6, 4)), 0.5, 0.3)
    *solution, history = oracle.alternate(500)
    for _ in range(50):
        assert oracle.equation_1(*(part + 1e-3 * random.normal(size=part.shape) for part in solution)) > history[-1]


def test_a_large_offset_causes_no_cancellation():
    random = np.random.default_rng(0)
    y = np.arange(30) % 2
    problem = (random.normal(size=(30, 3)) + 1e6, y), (random.normal(size=(30, 2)) + 1e6, y), np.eye(2), 1, 1e-12
    model, oracle = fit(problem, max_iter=3), oracle_for(problem)
    P = model.mapping_
    assert oracle.equation_1(*oracle.projections(P), P) == pytest.approx(model.objective_, rel=1e-5)


def translated_labels(**params):
    source = Domain(np.eye(3), ["nap", "run", "sleep"])
    model = LSDHTLWIA(classifier=Recorder(), **params).fit([[0], [1]], ["jog", "sleep"], source=source)
    return model.classes_[model.classifier_.labels_[2:]].tolist()


def test_source_labels_are_translated_by_similarity_or_left_out():
    frame = pd.DataFrame({"sleep": [1, 0.1, 0.9], "jog": [1, 0.4, 0], "other": 1}, index=["sleep", "run", "nap"])
    assert translated_labels() == ["sleep"]
    assert translated_labels(similarity=frame) == ["sleep", "jog", "sleep"]
    assert translated_labels(similarity=frame, min_similarity=0.5) == ["sleep", "sleep"]
    assert translated_labels(similarity=lambda a, b: float((a, b) == ("run", "jog"))) == ["jog"]


@pytest.mark.parametrize(
    ("similarity", "message"),
    [
        (np.ones((2, 3)), r"shape \(2, 3\).*source has 3"),
        (np.full((3, 2), 2), "between 0 and 1"),
        (np.full((3, 2), np.nan), "between 0 and 1"),
        (pd.DataFrame(1, ["nap", "run"], ["jog", "sleep"]), "no row for sleep"),
    ],
)
def test_a_bad_similarity_is_refused(similarity, message):
    with pytest.raises(ValueError, match=message):
        translated_labels(similarity=similarity)


@given(problems())
@pytest.mark.slow
def test_sharpness_and_beta_per_row_rescale_the_alignment(problem):
    source, target, similarity, beta, lam = problem
    pulls = [pull for pull in (similarity**3)[:, target[1][target[1] >= 0]].sum(axis=1) if pull] or [1]
    expected = fit((source, target, similarity**3, beta / np.mean(pulls), lam), max_iter=2).objective_
    assert fit(problem, sharpness=3, beta_per_row=True, max_iter=2).objective_ == pytest.approx(expected)


def test_wide_sparse_data_is_classified_after_a_truncated_svd():
    y = np.arange(300) % 3
    noise = sparse.random_array((300, 20_000), density=0.001, rng=0)
    X = sparse.hstack([sparse.csr_array(3 * np.eye(3)[y]), noise], format="csr")
    model = LSDHTLWIA(max_rank=20).fit(X[:60], y[:60], source=Domain(X[60:200, ::-1], y[60:200]))
    assert model.projection_.shape == (20_003, 20)
    assert model.score(X[200:], y[200:]) == 1


def test_a_source_with_no_similar_label_is_announced():
    with pytest.warns(UserWarning, match="the source has no effect"):
        LSDHTLWIA().fit([[0], [1]], [0, 1], source=Domain(np.eye(2), ["0", "1"]))
