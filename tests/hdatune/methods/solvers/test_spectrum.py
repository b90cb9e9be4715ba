import numpy as np
import pytest
from scipy import sparse

from hdatune import SCP, Domain
from hdatune.methods.solvers import spectrum


def test_the_krylov_space_serves_wide_sparse_data(monkeypatch):
    random = np.random.default_rng(0)
    y = np.r_[np.arange(450) % 3, [-1] * 50]
    X_s, X_t = (sparse.random_array((500, width), density=0.02, rng=random, format="csr") for width in (3000, 900))
    exact = SCP(alpha_s=0.01, alpha_t=0.01, gamma=0.01).fit(X_t, y, source=Domain(X_s, y))
    monkeypatch.setattr(spectrum, "EXACT_LIMIT", 100)
    krylov = SCP(alpha_s=0.01, alpha_t=0.01, gamma=0.01).fit(X_t, y, source=Domain(X_s, y))
    assert len(spectrum.factorise(Domain(X_s, y), True).mean) <= 4 * spectrum.KRYLOV_STEPS
    assert krylov.objective_ == pytest.approx(exact.objective_, rel=1e-7)
    np.testing.assert_allclose(krylov.coef_, exact.coef_, atol=1e-4)
