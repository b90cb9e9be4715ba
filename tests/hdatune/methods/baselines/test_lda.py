import numpy as np
import pytest
from sklearn.covariance import ledoit_wolf
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from hdatune.methods.baselines.lda import ShrinkageLDA


@pytest.mark.parametrize("width", [3, 40])
def test_lda_agrees_with_scikit_learns(width):
    y = np.repeat([0, 1, 2], [5, 8, 11])
    X = np.random.default_rng(0).normal(size=(len(y), width)) * np.arange(1, width + 1) + y[:, None]
    residuals = X - np.array([X[y == label].mean(axis=0) for label in y])
    for ours, theirs in [(0.3, 0.3), (None, ledoit_wolf(residuals, assume_centered=True)[1])]:
        expected = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=theirs).fit(X, y).predict_proba(X)
        np.testing.assert_allclose(ShrinkageLDA(shrinkage=ours).fit(X, y).predict_proba(X), expected, atol=1e-9)


def test_lda_with_one_row_a_class_is_the_nearest_mean():
    assert ShrinkageLDA().fit([[0, 0], [4, 4]], [0, 1]).predict([[1, 2], [3, 2]]).tolist() == [0, 1]
