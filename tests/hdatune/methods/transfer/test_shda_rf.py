from collections import defaultdict

import numpy as np
import pytest

from hdatune import Domain
from hdatune.methods.baselines.brf import ForestSettings
from hdatune.methods.transfer.shda_rf import SHDARF, leaf_contributions
from tests.hdatune.methods.helpers import assert_solves_the_lasso, gaussians


def contributions_by_recursion(forest, resolution):
    found = defaultdict(list)

    def descend(tree, node, depth, vector):
        if tree.children_left[node] < 0:
            found[tuple(round(share * resolution) for share in tree.value[node, 0])].append(vector)
            return
        vector = vector + 2.0**-depth * (np.arange(len(vector)) == tree.feature[node])
        for child in (tree.children_left[node], tree.children_right[node]):
            descend(tree, child, depth + 1, vector)

    for member in forest.estimators_:
        descend(member.tree_, 0, 0, np.zeros(forest.n_features_in_))
    return {distribution: np.mean(vectors, axis=0) for distribution, vectors in found.items()}


def test_shda_rf_fits_its_map_on_the_leaves_that_both_forests_have():
    (X_s, y_s), (X, y) = gaussians(0, 20, 5, range(3), noise=3), gaussians(1, 8, 4, range(3), noise=3)
    model = SHDARF(trees=8, pivot_leaf=3, resolution=4, lambda_=0.05).fit(X, y, source=Domain(X_s, y_s))
    settings = ForestSettings(8, 3, None, model.forest_.random_state)
    source, target = (contributions_by_recursion(settings.grow(*rows), 4) for rows in [(X_s, y_s), (X, y)])
    pivots = source.keys() & target.keys()
    assert 3 < len(pivots) < len(source)
    W_s, W_t = (np.array([vectors[pivot] for pivot in pivots]) for vectors in (source, target))
    assert_solves_the_lasso(model.mapping_, W_s, W_t, 0.05)


def test_a_split_counts_half_as_much_as_the_one_above_it():
    domain = Domain([[0, 0]] * 200 + [[1, 0]] * 20 + [[1, 1]] * 20, [0] * 200 + [1] * 20 + [2] * 20)
    rows, means = leaf_contributions(domain, (0, 1, 2), ForestSettings(3, 1, None, 0), 1)
    found = {distribution: means.toarray()[row].round(9).tolist() for distribution, row in rows.items()}
    assert found == {(1, 0, 0): [1, 0], (0, 1, 0): [1, 0.5], (0, 0, 1): [1, 0.5]}


def test_shda_rf_warns_if_no_leaves_are_alike():
    source = Domain(np.ones((40, 2)), np.arange(40) % 2)  # its leaves are all mixed, and the target's pure
    with pytest.warns(UserWarning, match="no pivot in common"):
        SHDARF(trees=3, pivot_leaf=1).fit(*gaussians(1, 5, 4, range(2)), source=source)
