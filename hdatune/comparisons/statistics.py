"""Paired tests of two methods, and the correction for making many. All are two-sided."""

import numpy as np
from scipy import stats

LEVEL = 0.05
# Two splits leave one degree of freedom, which tells nothing of a spread.
FEWEST_SPLITS = 3
# The smallest p of the signed-rank test on n targets is 2 / 2ⁿ, which five cannot bring below the level.
FEWEST_TARGETS = 6


def corrected_t_test(differences: np.ndarray, test_share: float, test_rows: float) -> float:
    """Return the p-value of Nadeau and Bengio's corrected resampled t-test (2003), or NaN for too few splits.

    The J splits of one data set share rows, so their differences are correlated, and the ordinary t-test finds an
    effect in any data set if it is given seeds enough. With the correlation taken to be the share ρ of the rows that a
    split holds out, the variance of the mean is not s² / J but

        s² · (1 / J + ρ / (1 - ρ)),

    and the mean over its root has Student's distribution with J - 1 degrees of freedom.

    Scores on n rows move in steps of about 1 / n, so differences may all be equal by chance. Then s² would be 0, and
    so would p. It is therefore at least 1 / (6 n²), the variance that rounding two scores to such steps adds.
    """
    splits = len(differences)
    if splits < FEWEST_SPLITS:
        return np.nan
    variance = max(float(np.var(differences, ddof=1)), 1 / (6 * test_rows**2))
    error = np.sqrt(variance * (1 / splits + test_share / (1 - test_share)))
    return float(2 * stats.t.sf(abs(np.mean(differences)) / error, splits - 1))


def signed_rank_test(differences: np.ndarray) -> float:
    """Return the p-value of Wilcoxon's test on one difference for each data set (Demšar 2006), or NaN for too few."""
    if len(differences) < FEWEST_TARGETS:
        return np.nan
    differences = np.round(differences, 10)  # so that equal differences tie
    return float(stats.wilcoxon(differences, zero_method="pratt").pvalue) if differences.any() else 1.0


def holm(p_values: np.ndarray) -> np.ndarray:
    """Adjust a family's p-values by Holm's procedure (1979). A NaN is a test that was not made.

    The i-th smallest of m becomes the greatest of (m - j + 1) · p₍ⱼ₎ over j ≤ i, and at most 1.
    """
    made = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[made] = np.maximum.accumulate(p_values[made] * np.arange(len(made), 0, -1)).clip(max=1)
    return adjusted
