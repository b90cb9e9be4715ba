import numpy as np
import pytest

from hdatune import Domain
from hdatune.methods.baselines.brf import BRF
from hdatune.methods.transfer.shda_rf import SHDARF
from tests.hdatune.methods.helpers import counts


@pytest.mark.parametrize("match_scale", [False, True])
def test_the_final_forest_grows_on_both_domains_rows(match_scale):
    (X_s, y_s), (X, y) = counts(0, 20, np.array([2, 0, 3, 1])), counts(1, 6, np.array([1, 2, 3]))
    model = SHDARF(trees=5, match_scale=match_scale).fit(X, y, source=Domain(100 * X_s, y_s))
    moved = 100 * X_s[y_s > 0] @ model.mapping_
    if match_scale:
        moved *= np.sqrt((X**2).mean(axis=0) / (moved**2).mean(axis=0))
    expected = BRF(trees=5).fit(np.vstack([X, moved]), np.r_[y, y_s[y_s > 0]])
    new = np.random.default_rng(0).uniform(0, 10, (50, 3))
    np.testing.assert_allclose(model.predict_proba(new), expected.predict_proba(new))
