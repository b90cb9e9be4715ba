import numpy as np

from hdatune import Domain
from hdatune.methods.baselines.brf import ForestSettings
from hdatune.methods.transfer.shfr_rf import SHFRRF
from tests.hdatune.methods.helpers import assert_solves_the_lasso, counts, gaussians


def test_shfr_rf_fits_its_map_on_the_importances_for_each_class():
    (X_s, y_s), (X, y) = gaussians(0, 20, 5, range(3), noise=3), gaussians(1, 8, 4, range(3), noise=3)
    model = SHFRRF(trees=2, pivot_trees=4, lambda_=0.05).fit(X, y, source=Domain(X_s, y_s))
    grow = ForestSettings(4, 1, None, model.forest_.random_state).grow
    W_s, W_t = (
        np.array([grow(rows, labels == label).feature_importances_ for label in range(3)])
        for rows, labels in [(X_s, y_s), (X, y)]
    )
    assert_solves_the_lasso(model.mapping_, W_s, W_t, 0.05)


def test_shfr_rf_finds_which_sensors_correspond():
    source_owners, owners = np.array([2, 0, 3, 1]), np.arange(4)
    model = SHFRRF(trees=1, pivot_trees=3).fit(*counts(1, 20, owners), source=Domain(*counts(0, 40, source_owners)))
    assert source_owners[model.mapping_.toarray().argmax(axis=0)].tolist() == owners.tolist()
