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


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("outlier", [1, 1e7])
def test_the_tridiagonal_form_gives_the_same_model(storage, outlier, monkeypatch):
    """The columns are collinear. An unlabelled row that dwarfs the others must not be subtracted from their sums."""
    random = np.random.default_rng(0)
    y = np.r_[np.arange(270) % 3, [-1] * 30]
    X = (random.normal(size=(300, 60)) + y[:, None]) @ random.normal(size=(60, 100))
    X[-1] *= outlier
    source = Domain(random.normal(size=(300, 7)) + y[:, None], y)
    assert spectrum.factorise(Domain(storage(X), y), True).coupling.any()
    quick = SCP(tol=1e-13).fit(storage(X), y, source=source)
    monkeypatch.setattr(spectrum, "WIDEST_DIAGONAL", 1000)
    monkeypatch.setattr(spectrum, "_labelled_gram", lambda domain: spectrum._gram(domain.X[domain.labelled]))
    plain = SCP(tol=1e-13).fit(X, y, source=source)
    assert quick.objective_ == pytest.approx(plain.objective_, rel=1e-8)
    np.testing.assert_allclose(quick.decision_function(X[:-1]), plain.decision_function(X[:-1]), atol=1e-4)
