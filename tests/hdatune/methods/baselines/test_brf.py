import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from hdatune.methods.baselines.brf import BRF
from tests.hdatune.methods.helpers import overlapping


@pytest.mark.parametrize(("width", "share", "tried"), [(3, None, 3), (50, None, 12), (50, 1, 50)])
def test_brf_is_a_random_forest_on_the_labelled_rows(width, share, tried):
    X, y = overlapping(3, width)
    model = BRF(trees=5, min_samples_leaf=2, max_features=share).fit(X, y)
    expected = RandomForestClassifier(
        5, min_samples_leaf=2, max_features=tried, random_state=model.forest_.random_state
    )
    np.testing.assert_array_equal(model.predict_proba(X), expected.fit(X[:-10], y[:-10]).predict_proba(X))
