from itertools import combinations

import numpy as np
import pytest
from scipy import linalg
from scipy.spatial.distance import cdist

from hdatune.methods.base import SubsampleWarning
from hdatune.methods.domain import Domain
from hdatune.methods.transfer.dama import DAMA
from tests.hdatune.methods.helpers import X_S, X_T, Y_S, Y_T, least, unit_blobs


def test_dama_maximises_its_ratio():
    Z, y = linalg.block_diag(X_S, X_T), np.r_[Y_S, Y_T]
    labelled = list(combinations(np.flatnonzero(y >= 0), 2))
    near = {
        tuple(sorted([first + row, first + other]))
        for first, X in ((0, X_S), (len(X_S), X_T))
        for row, others in enumerate(cdist(X, X).argsort(axis=1)[:, 1:3])
        for other in others
    }
    same, different = ([(i, j) for i, j in labelled if (y[i] == y[j]) == equal] for equal in (True, False))

    def ratio(v):
        apart, together, local = (np.mean(np.diff((Z @ v)[list(pairs)]) ** 2) for pairs in (different, same, near))
        return apart / (together + 0.7 * local + 0.02 * v @ v)

    model = DAMA(mu=0.7, alpha=0.02, neighbours=2).fit(X_T, Y_T, source=Domain(X_S, Y_S))
    P = np.vstack([model.source_projection_, model.target_projection_])
    assert P.shape == (7, 3)
    assert ratio(P[:, 0]) == pytest.approx(-least(lambda v: -ratio(v), 7).fun, rel=1e-7)


def test_dama_samples_a_large_domain_for_its_neighbours():
    X, y = unit_blobs(0, [0, 1, 2] * 20, 4, unlabelled=45)
    with pytest.warns(SubsampleWarning, match="among 20 of 60 rows"):
        first, again, other = (DAMA(max_rows=20, random_state=seed).fit(X, y) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.coef_, again.coef_)
    assert not np.allclose(first.coef_, other.coef_)
