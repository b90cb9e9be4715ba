import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from hdatune import LSDHTLWIA, LabelledKFold


def test_folds_train_on_unlabelled_rows_and_never_score_them():
    y = np.array([0] * 10 + [1] * 5 + [2] + [-1] * 7)
    folds = list(LabelledKFold(5, shuffle=True, random_state=0).split(y[:, None], y))
    assert sorted(np.concatenate([scored for _, scored in folds])) == list(range(15))
    for training, scored in folds:
        assert sorted(y[scored]) == [0, 0, 1]
        assert sorted([*training, *scored]) == list(range(len(y)))


def test_few_labels_mean_fewer_folds():
    X, y = [[0], [1], [8], [9], [5]], [0, 0, 1, 1, -1]
    assert LabelledKFold(5).get_n_splits(X, y) == 2
    assert cross_val_score(LSDHTLWIA(), X, y, cv=LabelledKFold(5)).tolist() == [1, 1]
    with pytest.raises(ValueError, match="No fold is possible"):
        list(LabelledKFold().split(X[:2], [0, 1]))
