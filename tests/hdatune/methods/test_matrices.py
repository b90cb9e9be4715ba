"""The plain arithmetic gives what the libraries give."""

import numpy as np
import pytest
from scipy import sparse, special
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize

from hdatune.methods.matrices import dense, expand, is_sparse, softmax, unit_rows

FORMS = [np.asarray, sparse.csr_array]
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 40)).clip(0) * (np.arange(120) > 0)[:, None]
CENTRES, WEIGHTS = RANDOM.normal(size=(7, 40)).clip(0), RANDOM.normal(size=(7, 3))


def test_softmax():
    np.testing.assert_allclose(softmax(1000 * X), special.softmax(1000 * X, axis=1), rtol=1e-13)


@pytest.mark.parametrize("form", FORMS)
def test_unit_rows(form):
    given = form(X.copy())
    assert is_sparse(unit_rows(given)) == sparse.issparse(given)
    np.testing.assert_allclose(dense(unit_rows(given)), normalize(X), rtol=1e-13)
    np.testing.assert_array_equal(dense(given), X)


@pytest.mark.parametrize("rows", FORMS)
@pytest.mark.parametrize("centres", FORMS)
@pytest.mark.parametrize("n_rows", [5, 120])
def test_a_kernel_expansion(rows, centres, n_rows):
    expected = rbf_kernel(X[:n_rows], CENTRES, gamma=0.05) @ WEIGHTS
    np.testing.assert_allclose(expand(rows(X[:n_rows]), centres(CENTRES), 0.05, WEIGHTS), expected, atol=1e-13)
