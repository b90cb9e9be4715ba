"""Every estimator's probabilities."""

import gzip
import pickle

import numpy as np
import pytest
from sklearn.metrics import log_loss

from hdatune import LSDHTLWIA, SCP, Domain
from hdatune.methods.matrices import probabilities_from
from hdatune.methods.temperature import MOST_ROWS, platt_temperature, sample_by_class
from tests import simulated
from tests.hdatune.methods.test_base import estimators
from tests.hdatune.methods.test_moved_modules import PICKLE


def rows(seed, per_class, width, classes, labelled=None):
    table = simulated.table(seed, per_class, width, labelled, classes, noise=2.5)
    return table.drop(columns="label").to_numpy(), table["label"].to_numpy()


def assert_agree(model, X):
    shares = model.predict_proba(X)
    assert shares.shape == (len(X), len(model.classes_))
    assert shares.min() >= 0
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_array_equal(model.classes_[shares.argmax(axis=1)], model.predict(X))
    return shares


@pytest.mark.parametrize("classes", [("yes", "no"), ("cat", "ant", "bee")], ids=len)
@pytest.mark.parametrize("model", estimators(), ids=lambda each: type(each).__name__)
def test_probabilities_agree_with_the_predictions_and_tell_the_truth(model, classes):
    model.fit(*rows(0, 20, 6, classes, labelled=10), source=Domain(*rows(1, 20, 7, classes)))
    X, y = rows(2, 50, 6, classes)
    assert assert_agree(model, X)[y[:, None] == model.classes_].mean() > 1 / len(classes) + 0.1


@pytest.mark.parametrize("model", [SCP(alpha_t=1e3, alpha_s=1e3), LSDHTLWIA()], ids=["tiny scores", "huge scores"])
def test_the_units_of_the_scores_do_not_matter(model):
    classes = simulated.ANIMALS
    model.fit(*rows(0, 20, 6, classes), source=Domain(*rows(1, 200, 7, classes)))
    X, y = rows(2, 200, 6, classes)
    shares = model.predict_proba(X)
    assert shares.max(axis=1).mean() == pytest.approx(model.score(X, y), abs=0.08)
    rescaled = [log_loss(y, probabilities_from(np.log(shares), factor)) for factor in 2.0 ** np.arange(-3, 4)]
    assert log_loss(y, shares) < 1.1 * min(rescaled)


def test_pickles_of_the_release_have_probabilities():
    stored = pickle.loads(gzip.decompress(PICKLE.read_bytes()))
    for model in stored["fitted"].values():
        assert assert_agree(model, stored["new"])[np.arange(12), np.arange(12) % 3].mean() > 1 / 3, model


def test_a_faultless_fit_is_not_certain_and_an_empty_one_is_even():
    codes = np.arange(100) % 2
    scores = 7 * np.eye(2)[codes]
    assert probabilities_from(scores, platt_temperature(scores, codes)).max() == pytest.approx(0.975, abs=1e-4)
    np.testing.assert_allclose(probabilities_from(0 * scores, platt_temperature(0 * scores, codes)), 0.5)


def test_the_predicted_class_stands_first_even_if_rounding_hides_its_lead():
    shares = probabilities_from(np.array([[0, 1e-30, 0], [1, 0, 1]]), 1.0)
    assert (shares == shares.max(axis=1, keepdims=True)).tolist() == [[False, True, False], [True, False, False]]


def test_the_sample_keeps_the_shares_of_classes_that_alternate():
    codes = np.arange(10 * MOST_ROWS) % 10
    assert set(np.bincount(codes[sample_by_class(np.arange(len(codes)), codes)])) == {MOST_ROWS // 10}
