import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from hdatune import Domain
from hdatune.evaluation.verdict import Gain, compare, interval, verdict
from hdatune.methods.base import TransferClassifier
from hdatune.metrics import score
from hdatune.models.heads import extract_head
from hdatune.models.heads.forest import VOTE_FLOOR
from hdatune.models.predictor import Predictor, fit_temperature
from hdatune.models.registry import METHODS
from hdatune.models.saving import load_model, save_model
from hdatune.models.scaling import SCALINGS, Scaler
from hdatune.tasks.tables.schema import TableRows, TableSchema
from hdatune.tasks.task import HeldOut
from tests.conftest import TABLE_METHODS

SETTINGS = [(name, {}) for name in TABLE_METHODS] + [
    ("lsdhtl-wia", {"classifier": name}) for name in ("logistic", "extra-trees")
]


@pytest.mark.parametrize(("method", "params"), SETTINGS)
@pytest.mark.parametrize(("n_classes", "width"), [(2, 5), (4, 5), (3, 2500)])
def test_a_saved_model_predicts_as_its_estimator(method, params, n_classes, width, tmp_path):
    y = np.arange(160) % n_classes
    X = np.random.default_rng(0).normal(size=(160, width)) + y[:, None]
    X = sparse.csr_array(X * (X > 2)) if width > 2000 else X
    estimator = METHODS[method].build(0, **params)
    source = {"source": Domain(X[40:80, :3], y[40:80])} if isinstance(estimator, TransferClassifier) else {}
    estimator.fit(X[:40], y[:40], **source)
    names = np.array(list("abcd"), dtype=object)
    save_model(
        tmp_path,
        Predictor(Scaler.fit("none", X), extract_head(estimator), np.zeros(n_classes), names),
        TableSchema(width, None, {}),
    )
    predictor, _ = load_model(tmp_path)
    guess, confidence = predictor.predict(TableRows(X, {}), np.arange(160))
    assert guess.tolist() == names[estimator.predict(X)].tolist()
    assert ((confidence >= 1 / n_classes - 1e-4) & (confidence <= 1)).all()


def test_a_forests_votes_are_scikit_learns():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(6000, 6)), random.integers(0, 3, 6000)
    forest = METHODS["extra-trees"].build(0, min_samples_leaf=3).fit(X[:200], y[:200])
    np.testing.assert_allclose(np.exp(extract_head(forest).scores(X)) - VOTE_FLOOR, forest.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kind", SCALINGS)
def test_scalings(kind, convert):
    X = np.array([[3.0, 4, 0], [-1, 4, 0]])
    centred = [[1, 0, 0], [-1, 0, 0]] if convert is np.asarray else [[1.5, 4, 0], [-0.5, 4, 0]]
    expected = {
        "standard": centred,
        "scale": [[1.5, 4, 0], [-0.5, 4, 0]],
        "maxabs": [[1, 1, 0], [-1 / 3, 1, 0]],
        "unit": X / [[5], [17**0.5]] * 3**0.5,
        "norm": X / [[5], [17**0.5]],
        "none": X,
    }
    scaler = Scaler.fit(kind, convert(X))
    assert sparse.issparse(scaler.transform(convert(X))) == (convert is sparse.csr_array)
    for given in (X, sparse.csr_array(X)):
        np.testing.assert_allclose(sparse.csr_array(scaler.transform(given)).toarray(), expected[kind])


def test_the_temperature_recovers_that_of_simulated_scores():
    random = np.random.default_rng(0)
    scores = 3 * random.normal(size=(20_000, 4))
    truth = (softmax(scores / 2, axis=1).cumsum(axis=1) < random.random((20_000, 1))).sum(axis=1)
    assert fit_temperature([scores], scores.argmax(axis=1) == truth) == pytest.approx(2, rel=0.05)


def test_faultless_folds_do_not_make_a_model_certain():
    scores = np.eye(2)[np.arange(8) % 2]
    assert softmax(scores / fit_temperature([scores], np.ones(8, dtype=bool)), axis=1).max() == pytest.approx(
        0.9, abs=0.01
    )


def test_macro_f1_averages_over_the_true_classes():
    random = np.random.default_rng(0)
    truth, guess = random.choice(list("abc"), 99).astype(object), random.choice(list("bcd"), 99).astype(object)
    assert score("macro_f1", truth, guess) == pytest.approx(f1_score(truth, guess, labels=list("abc"), average="macro"))


def gain(wins, losses, unit_size=1):
    truth = np.zeros(200, dtype=object)
    ours, theirs = truth.copy(), truth.copy()
    theirs[:wins], ours[wins : wins + losses] = 1, 1
    return compare("accuracy", [HeldOut(np.arange(200), truth, np.arange(200) // unit_size)], [ours], [theirs], seed=0)


@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (5, 0), (7, 0), (10, 4), (15, 3), (30, 20), (40, 15), (3, 15)])
def test_the_interval_excludes_zero_when_mcnemars_test_rejects(wins, losses):
    found = gain(wins, losses)
    assert found.difference == pytest.approx((wins - losses) / 200)
    assert (found.low > 0 or found.high < 0) == (binomtest(wins, wins + losses).pvalue < 0.05)


def test_equal_predictions_leave_a_margin():
    assert gain(0, 0) == Gain(0, -0.005, 0.005)


def test_rows_of_one_unit_count_as_one_piece_of_evidence():
    assert gain(40, 0).low > 0 > gain(40, 0, unit_size=20).low


def test_a_source_helped_only_if_its_labels_mattered():
    up, flat, down = Gain(0.1, 0.05, 0.15), Gain(0.02, -0.01, 0.05), Gain(-0.1, -0.15, -0.05)
    outcomes = [verdict(*gains) for gains in [(up, up), (up, flat), (flat, up), (down, up)]]
    assert outcomes == ["helped", "no_difference", "no_difference", "hurt"]


@pytest.mark.parametrize(("n_units", "low"), [(1200, 0.9968), (12, 0.7575)])
def test_a_faultless_score_is_only_as_sure_as_its_units_are_many(n_units, low):
    rows, labels = np.arange(1200), np.array(["a", "b"] * 600, dtype=object)
    found = interval("macro_f1", [HeldOut(rows, labels, rows * n_units // 1200)], [labels], seed=0)
    assert found == pytest.approx((low, 1), abs=1e-4)
