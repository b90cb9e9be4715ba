import numpy as np
import pytest
from scipy.stats import binomtest, norm, t

from hdatune.evaluation.verdict import Gain, compare, interval, verdict
from hdatune.methods.matrices import softmax
from hdatune.metrics import Probabilities, score
from hdatune.tasks.task import HeldOut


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


@pytest.mark.parametrize(("metric", "margin"), [("accuracy", 0.161), ("macro_f1", 0.231), ("balanced_accuracy", 0.231)])
def test_models_that_agree_on_few_rows_may_yet_differ(metric, margin):
    truth = np.array(["a"] * 16 + ["b"] * 4, dtype=object)
    found = compare(metric, [HeldOut(np.arange(20), truth, np.arange(20))], [truth], [truth], seed=0)
    assert (found.difference, found.low, found.high) == pytest.approx((0, -margin, margin), abs=1e-3)


def test_few_groups_get_students_interval():
    found = gain(20, 0, unit_size=50)
    assert found.margin == pytest.approx(t.ppf(0.975, 3) * np.std([0.4, 0, 0, 0], ddof=1) / 2, rel=0.05)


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


def ranked_by(random, lead, temperature=1.0, n_rows=120, n_rare=30):
    """Return held-out rows, and probabilities whose true ROC AUC is Φ(lead / √2)."""
    codes = (np.arange(n_rows) < n_rare).astype(int)
    classes, scores = np.array(["a", "b"], dtype=object), lead * codes + random.normal(size=len(codes))
    part = HeldOut(np.arange(len(codes)), classes[codes], np.arange(len(codes)))
    return part, Probabilities(softmax(np.outer(scores, [0, 1]) / temperature), classes)


def test_the_interval_of_roc_auc_covers_the_true_value_and_is_not_idle():
    random = np.random.default_rng(0)
    draws = (ranked_by(random, 1) for _ in range(100))
    low, high = np.transpose([interval("roc_auc", [part], [guess], 0) for part, guess in draws])
    assert ((low < norm.cdf(0.5**0.5)) & (norm.cdf(0.5**0.5) < high)).mean() >= 0.92
    assert (high - low).mean() < 0.23


@pytest.mark.parametrize(("lead", "least", "most"), [(1, 0, 0.08), (2.5, 0.85, 1)], ids=["equal", "better"])
def test_roc_auc_is_compared_whatever_the_scales_of_the_two_models(lead, least, most):
    random, rejected = np.random.default_rng(0), []
    for _ in range(100):
        (part, ours), (_, theirs) = ranked_by(random, lead), ranked_by(random, 1, temperature=30)
        found = compare("roc_auc", [part], [ours], [theirs], 0)
        rejected.append(found.low > 0 or found.high < 0)
    assert found.difference == pytest.approx(
        score("roc_auc", part.labels, ours) - score("roc_auc", part.labels, theirs)
    )
    assert least <= np.mean(rejected) <= most


@pytest.mark.parametrize("metric", ["balanced_accuracy", "roc_auc"])
def test_a_faultless_mean_over_classes_is_only_as_sure_as_its_rarest(metric):
    part, shares = ranked_by(np.random.default_rng(0), 20, n_rows=300, n_rare=3)
    found = interval(metric, [part], [shares if metric == "roc_auc" else part.labels], 0)
    assert found == pytest.approx((0.756, 1), abs=1e-3)
