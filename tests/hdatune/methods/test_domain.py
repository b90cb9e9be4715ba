import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV

from hdatune import SCP, Domain, LabelledKFold


@pytest.mark.parametrize("dtype", [None, object, "str", "string", "category"])
@pytest.mark.parametrize(("names", "missing"), [(["a", "b"], np.nan), (["a", "b"], ""), ([3, 4], None)])
def test_a_missing_label_marks_an_unlabelled_row(names, missing, dtype):
    X, y = np.arange(12.0)[:, None] % 2, [*names * 4, *[missing] * 4]
    y = y if dtype is None else pd.Series(y, dtype="Int64" if names[0] == 3 and dtype != "category" else dtype)
    grid = GridSearchCV(SCP(), {"gamma": [1]}, cv=LabelledKFold(2), error_score="raise")
    assert grid.fit(X, y, source=Domain(X, y)).classes_.tolist() == names


@pytest.mark.parametrize(
    "y",
    [
        [None] * 3,
        [np.nan] * 3,
        [None, "", np.nan],
        [[None]] * 3,
        [],
        pd.Series([None] * 3, dtype="str"),
        pd.Series([None] * 3, dtype="Int64"),
    ],
)
def test_a_y_without_any_label_is_refused_in_plain_words(y):
    X = [[0], [1], [2]]
    for call in (SCP().fit, Domain, LabelledKFold().get_n_splits, lambda X, y: list(LabelledKFold().split(y, y))):
        with pytest.raises(ValueError, match="y has no label"):
            call(X, y)


def test_changing_an_array_after_making_a_domain_does_not_reach_it():
    X = np.eye(2)
    source = Domain(X, [0, 1])
    X[:] = 7
    np.testing.assert_array_equal(source.X, np.eye(2))
