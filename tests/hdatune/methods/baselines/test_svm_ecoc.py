import numpy as np
import pytest

from hdatune.methods.baselines.svm_ecoc import SVMECOC
from hdatune.models.heads.linear import HingeCode
from tests.hdatune.methods.helpers import overlapping, svms_by_bfgs


def test_svm_ecoc_minimises_its_objectives_and_decodes_by_the_hinge_loss():
    X, y = overlapping(4)
    model = SVMECOC(C=0.3, code="exhaustive").fit(X, y)
    M = model.code_matrix_
    expected = svms_by_bfgs(X[:-10], M[y[:-10]], 0.3)
    np.testing.assert_allclose(np.column_stack([model.column_coef_, model.column_intercept_]), expected, atol=1e-3)
    outputs = X @ model.column_coef_.T + model.column_intercept_
    losses = np.array([[np.maximum(0, 1 - codeword * f).mean() for codeword in M] for f in outputs])
    np.testing.assert_allclose(HingeCode(model.column_coef_.T, model.column_intercept_, M).scores(X), -losses)
    assert model.predict(X).tolist() == losses.argmin(axis=1).tolist()


def test_the_exhaustive_code_is_refused_for_many_classes():
    with pytest.raises(ValueError, match="at most 12 classes; use a shorter, random code"):
        SVMECOC(code="exhaustive").fit(*overlapping(13))
