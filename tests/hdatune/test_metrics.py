import numpy as np
import pytest
from sklearn.metrics import f1_score

from hdatune.metrics import episode_f1, score


def test_macro_f1_averages_over_the_true_classes():
    random = np.random.default_rng(0)
    truth, guess = random.choice(list("abc"), 99).astype(object), random.choice(list("bcd"), 99).astype(object)
    assert score("macro_f1", truth, guess) == pytest.approx(f1_score(truth, guess, labels=list("abc"), average="macro"))


def test_an_episode_is_found_once_and_only_by_a_tenth_of_overlap():
    def f1(truth, guess, steps=None):
        return episode_f1(np.array(list(truth), object), np.array(list(guess), object), steps or range(len(truth)))

    assert f1("aaaaaabb", "aabaaabb") == {"a": 2 / 3, "b": 2 / 3}
    assert f1("a" * 10, "a" + "b" * 9) == {"a": 1}
    assert f1("a" * 11, "a" + "b" * 10) == {"a": 0}
    assert f1("aabaa", "aaaaa") == {"a": 2 / 3, "b": 0}
    assert f1("aaaa", "aabb", [0, 1, 7, 8]) == {"a": 2 / 3}
