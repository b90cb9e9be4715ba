import numpy as np
import pytest
from sklearn.metrics import f1_score

from hdatune.metrics import score


def test_macro_f1_averages_over_the_true_classes():
    random = np.random.default_rng(0)
    truth, guess = random.choice(list("abc"), 99).astype(object), random.choice(list("bcd"), 99).astype(object)
    assert score("macro_f1", truth, guess) == pytest.approx(f1_score(truth, guess, labels=list("abc"), average="macro"))
