import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone

from hdatune.methods import matrices
from hdatune.methods.base import SubsampleWarning
from hdatune.methods.transfer.hfa import HFA
from hdatune.methods.transfer.shfa import SHFA
from hdatune.models.heads.kernel import KernelExpansion
from tests.hdatune.methods.helpers import blobs


@pytest.mark.parametrize(
    ("model", "expected"), [(HFA(C=1e-3), [0, 9, 9, 2]), (SHFA(C=1e-3, max_iter=1), [10, 4, 4, 2])]
)
def test_a_sample_is_seeded_and_spares_the_small_classes(model, expected):
    y = np.repeat([-1, 0, 1, 2], [30, 30, 30, 2])
    X = np.c_[y, np.random.default_rng(0).normal(size=len(y))]
    with pytest.warns(SubsampleWarning, match="target's rows.*max_rows from 20"):
        first, again, other = (clone(model).set_params(max_rows=20, random_state=s).fit(X, y) for s in (0, 0, 1))
    assert np.bincount(first.centres_[:, 0].astype(int) + 1).tolist() == expected
    assert first.centres_.tolist() == again.centres_.tolist() != other.centres_.tolist()


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_a_saved_expansion_scores_as_its_estimator(convert, monkeypatch):
    X, y = blobs(3, 5, 4)
    X = X.clip(0) * [1, 1, 1, 0]
    model = HFA().fit(convert(X), y)
    expected = model.decision_function(X)
    np.savez("head.npz", **{name: part for name, part in vars(KernelExpansion.of(model)).items() if part is not None})
    monkeypatch.setattr(matrices, "KERNEL_VALUES_AT_ONCE", 40)
    with np.load("head.npz", allow_pickle=False) as arrays:
        head = KernelExpansion(**arrays)
    for rows in (X, sparse.csr_array(X)):
        np.testing.assert_allclose(head.scores(rows), expected)
