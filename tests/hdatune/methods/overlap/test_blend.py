import numpy as np
import pytest

from hdatune.methods.matrices import softmax
from hdatune.methods.overlap.blend import lifted
from hdatune.methods.overlap.leaning import leaning_for
from hdatune.methods.overlap.site import LARGEST_STEP, fit_curves, sample_rows
from hdatune.metrics import METRIC_NAMES, score


def test_a_lifted_class_just_leads_and_other_rows_keep_their_probabilities():
    shares = np.array([[0.9, 0.05, 0.05], [0.6, 0.1, 0.3], [0.4, 0.4, 0.2]])
    after = softmax(lifted(np.log(shares), np.log([1, 1, 2.1])))
    assert after.argmax(axis=1).tolist() == [0, 2, 2]
    assert after[0] == pytest.approx(shares[0], abs=0.001)
    assert after[1:] == pytest.approx(np.array([[0.45, 0.1, 0.45], [1 / 3, 1 / 3, 1 / 3]]), abs=0.005)


def test_lifting_keeps_the_order_of_the_rows():
    logits = np.column_stack([np.zeros(200), np.linspace(-4, 4, 200)])
    assert (np.diff(softmax(lifted(logits, np.array([0, 2.0])))[:, 1]) > 0).all()


@pytest.mark.parametrize("metric", sorted(METRIC_NAMES.keys() - {"roc_auc"}))
def test_the_leaning_is_about_the_best_for_its_metric(metric):
    random = np.random.default_rng(0)
    logits = np.column_stack([np.zeros(20_000), random.normal(-2.5, 1.5, 20_000)])
    truth = (random.random(len(logits)) < softmax(logits)[:, 1]).astype(int)
    best = max(score(metric, truth, (logits[:, 1] > cut).astype(int)) for cut in np.linspace(-3, 1, 17))
    guess = (logits + leaning_for(metric, softmax(logits))).argmax(axis=1)
    assert score(metric, truth, guess) > best - 0.005


def test_curves_tame_outliers_and_rare_categories_and_ignore_the_unit():
    random = np.random.default_rng(0)
    skewed = np.append(random.lognormal(size=499), 1e9)
    X = np.column_stack([skewed, 2.54 * skewed + 7, np.arange(500) < 3, np.full(500, 0.1)])
    scaled = fit_curves(X, np.arange(4)).views(X)[0]
    assert scaled.mean(axis=0) == pytest.approx(0, abs=1e-9)
    assert scaled[:-1, 0].std() > 0.3
    assert scaled[:, 0] == pytest.approx(scaled[:, 1])
    assert np.ptp(scaled[:, 2:], axis=0) == pytest.approx([LARGEST_STEP, 0])


def test_a_sample_keeps_the_shares_and_every_class():
    codes = np.repeat([0, 1, 2], [7997, 2000, 3])
    assert np.bincount(codes[sample_rows(codes, 1000)]).tolist() == [800, 200, 3]
