import numpy as np
import pytest
from scipy.special import softmax

from hdatune.models.calibration import fit_temperature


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
