"""The tests, against worked values and against data in which there is nothing to find."""

import numpy as np
import pytest
from scipy import stats

from hdatune.comparisons.statistics import corrected_t_test, holm, signed_rank_test


def test_the_corrected_t_test_has_nadeau_and_bengios_value():
    # The mean is 0.03 and s² is 0.00025, so t = 0.03 / √(0.00025 · (1/5 + 1/4)) = √8, with 4 degrees of freedom.
    differences = np.array([0.01, 0.02, 0.03, 0.04, 0.05])
    assert corrected_t_test(differences, 0.2, 1000) == pytest.approx(0.04742, abs=1e-5)
    assert corrected_t_test(-differences, 0.2, 1000) == corrected_t_test(differences, 0.2, 1000)
    assert np.isnan(corrected_t_test(differences[:2], 0.2, 1000))


def test_more_seeds_of_one_data_set_do_not_make_equal_methods_differ():
    random, corrected, ordinary = np.random.default_rng(0), [], []
    for _ in range(400):
        by_row = random.choice([-1, 0, 1], 200)
        differences = random.permuted(np.tile(by_row, (30, 1)), axis=1)[:, :60].mean(axis=1)
        corrected.append(corrected_t_test(differences, 0.3, 60))
        ordinary.append(stats.ttest_1samp(differences, 0).pvalue)
    assert 0.02 < np.mean(np.array(corrected) < 0.05) < 0.08
    assert np.mean(np.array(ordinary) < 0.05) > 0.4


def test_equal_differences_are_weighed_by_the_rows_behind_them():
    assert corrected_t_test(np.full(3, 1 / 6), 0.3, 6) > 0.05
    assert corrected_t_test(np.full(3, 0.5), 0.3, 200) < 0.001
    assert corrected_t_test(np.zeros(3), 0.3, 200) == 1


def test_the_signed_rank_test_needs_six_data_sets():
    assert signed_rank_test(np.arange(1, 7) / 100) == pytest.approx(2 / 2**6)
    assert signed_rank_test(np.array([-1, 2, 3, 4, 5, 6]) / 100) == pytest.approx(4 / 2**6)
    assert signed_rank_test(np.zeros(6)) == 1
    assert np.isnan(signed_rank_test(np.arange(1, 6) / 100))


def test_holm_steps_down_and_passes_over_tests_that_were_not_made():
    adjusted = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    np.testing.assert_allclose(adjusted, [0.03, 0.06, np.nan, 0.06, 0.02])
    assert holm(np.array([0.6, 0.9])).tolist() == [1, 1]
