import numpy as np
import pytest
from scipy import sparse

from hdatune.models.scaling import SCALINGS, Scaler


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kind", SCALINGS)
def test_scalings(kind, convert):
    X = np.array([[3.0, 4, 0], [-1, 4, 0]])
    centred = [[1, 0, 0], [-1, 0, 0]] if convert is np.asarray else [[1.5, 4, 0], [-0.5, 4, 0]]
    expected = {
        "standard": centred,
        "scale": [[1.5, 4, 0], [-0.5, 4, 0]],
        "maxabs": [[1, 1, 0], [-1 / 3, 1, 0]],
        "unit": X / [[5], [17**0.5]] * 3**0.5,
        "norm": X / [[5], [17**0.5]],
        "none": X,
    }
    scaler = Scaler.fit(kind, convert(X))
    assert sparse.issparse(scaler.transform(convert(X))) == (convert is sparse.csr_array)
    for given in (X, sparse.csr_array(X)):
        np.testing.assert_allclose(sparse.csr_array(scaler.transform(given)).toarray(), expected[kind])
