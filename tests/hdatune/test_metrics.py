import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score, roc_auc_score

from hdatune.methods.matrices import softmax
from hdatune.metrics import Probabilities, episode_f1, score


def test_macro_f1_averages_over_the_true_classes():
    random = np.random.default_rng(0)
    truth, guess = random.choice(list("abc"), 99).astype(object), random.choice(list("bcd"), 99).astype(object)
    assert score("macro_f1", truth, guess) == pytest.approx(f1_score(truth, guess, labels=list("abc"), average="macro"))


@pytest.mark.filterwarnings("ignore:y_pred contains")
def test_balanced_accuracy_is_scikit_learns():
    random = np.random.default_rng(0)
    truth, guess = random.choice(list("aaabc"), 99).astype(object), random.choice(list("abd"), 99).astype(object)
    assert score("balanced_accuracy", truth, guess) == pytest.approx(balanced_accuracy_score(truth, guess))


@pytest.mark.parametrize("sharpen", [lambda s: s, np.round, lambda s: 60 * s], ids=["plain", "tied", "saturated"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_roc_auc_is_scikit_learns(n_classes, sharpen):
    random, classes = np.random.default_rng(0), np.array(list("abcd")[:n_classes], dtype=object)
    codes = random.integers(0, n_classes + 2, 99).clip(max=n_classes - 1)
    shares = softmax(sharpen(np.eye(n_classes)[codes] + random.normal(size=(99, n_classes))))
    expected = roc_auc_score(codes, shares[:, 1] if n_classes == 2 else shares, multi_class="ovr")
    assert score("roc_auc", classes[codes], Probabilities(shares, classes)) == pytest.approx(expected, abs=1e-12)


def test_roc_auc_is_over_the_true_classes_and_an_unknown_one_scores_as_by_chance():
    guess = Probabilities(np.array([[0.8, 0.1, 0.1], [0.1, 0.5, 0.4], [0.2, 0.2, 0.6]]), np.array(list("abc"), object))
    found = [score("roc_auc", np.array(list(truth), object), guess) for truth in ("abz", "aba", "baa", "aaa")]
    assert found == pytest.approx([2.5 / 3, 1, 0, 0.5])


def test_an_episode_is_found_once_and_only_by_a_tenth_of_overlap():
    def f1(truth, guess, steps=None):
        return episode_f1(np.array(list(truth), object), np.array(list(guess), object), steps or range(len(truth)))

    assert f1("aaaaaabb", "aabaaabb") == {"a": 2 / 3, "b": 2 / 3}
    assert f1("a" * 10, "a" + "b" * 9) == {"a": 1}
    assert f1("a" * 11, "a" + "b" * 10) == {"a": 0}
    assert f1("aabaa", "aaaaa") == {"a": 2 / 3, "b": 0}
    assert f1("aaaa", "aabb", [0, 1, 7, 8]) == {"a": 2 / 3}
