import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import ledoit_wolf
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from hdatune import LSDHTLWIA, SCP, Domain, LabelledKFold
from hdatune.methods.base import TransferClassifier
from hdatune.methods.baselines.lda import ShrinkageLDA
from hdatune.models.registry import METHODS
from scripts.benchmark_solvers import reference_digits


def exceptions(estimator):
    reasons = {"check_classifiers_classes": "it uses -1 as a class, and here -1 marks an unlabelled row"}
    if isinstance(estimator, LSDHTLWIA):
        reasons["check_non_transformer_estimators_n_iter"] = "it passes no source, and without one there is no sweep"
    return reasons


def estimators():
    built = [method.build(0) for method in METHODS.values()]
    quick = {"trees": 5, "pivot_trees": 3}
    return [
        each.set_params(**{name: value for name, value in quick.items() if name in each.constraints})
        for each in [*built, SCP(code="random")]
        if isinstance(each, TransferClassifier)
    ]


@parametrize_with_checks(estimators(), expected_failed_checks=exceptions)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [SCP, LSDHTLWIA])
def test_grid_search_passes_the_source_whole(estimator):
    X_s, y_s, X_t, y_t = reference_digits()
    # As many source rows as target rows, which would tempt scikit-learn to slice an array.
    source = Domain(X_s[: len(X_t)], y_s[: len(X_t)])
    pipeline = make_pipeline(StandardScaler(), estimator(max_iter=3))
    step = pipeline.steps[-1][0]
    grid = GridSearchCV(pipeline, {f"{step}__beta": [5, 20]}, cv=LabelledKFold(3), error_score="raise")
    grid.fit(X_t, y_t, **{f"{step}__source": source})
    assert grid.best_score_ > 0.85
    assert grid.best_estimator_[-1].objective_ > 0
    assert not any(hasattr(source, name) for name in ("__len__", "shape", "__array__"))
    assert repr(pickle.loads(pickle.dumps(source))) == "Domain(800 rows, 400 labelled, 47 features, 8 classes)"


@pytest.mark.parametrize("estimator", [SCP, LSDHTLWIA])
@pytest.mark.parametrize("convert", [partial(np.array, dtype=object), np.array, partial(pd.Series, dtype=str)])
def test_text_labels_may_stand_beside_unlabelled_rows(estimator, convert):
    X, y = [[0], [1], [9], [10], [5]], convert(["a", "a", "b", "b", -1])
    model = estimator().fit(X, y)
    assert model.score(X, y) == 1
    assert model.classes_.tolist() == ["a", "b"]
    assert model.predict([[-1], [11]]).tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("model", "y", "source", "message"),
    [
        (SCP(gamma=0), [0, 1], None, "gamma must be a number above 0, or null, not 0"),
        (SCP(code="ecoc"), [0, 1], None, "code must be one of ova, exhaustive, random"),
        (LSDHTLWIA(lambda_=-1), [0, 1], None, "lambda_ must be a number above 0"),
        (SCP(), [0, -1], None, "one class"),
        (SCP(), ["a", None], None, "one class"),
        (SCP(), [0, 1], Domain([[1]], [-1]), "source has no labelled row"),
        (SCP(), [0, 1], ([[1]], [0]), r"Domain\(X_source, y_source\)"),
    ],
)
def test_mistakes_are_named(model, y, source, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit([[0], [1]], y, source=source)


@pytest.mark.parametrize("width", [3, 40])
def test_lda_agrees_with_scikit_learns(width):
    y = np.repeat([0, 1, 2], [5, 8, 11])
    X = np.random.default_rng(0).normal(size=(len(y), width)) * np.arange(1, width + 1) + y[:, None]
    residuals = X - np.array([X[y == label].mean(axis=0) for label in y])
    for ours, theirs in [(0.3, 0.3), (None, ledoit_wolf(residuals, assume_centered=True)[1])]:
        expected = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=theirs).fit(X, y).predict_proba(X)
        np.testing.assert_allclose(ShrinkageLDA(shrinkage=ours).fit(X, y).predict_proba(X), expected, atol=1e-9)


def test_lda_with_one_row_a_class_is_the_nearest_mean():
    assert ShrinkageLDA().fit([[0, 0], [4, 4]], [0, 1]).predict([[1, 2], [3, 2]]).tolist() == [0, 1]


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


def test_empty_strings_alone_are_no_labels_to_fit_on():
    with pytest.raises(ValueError, match="y has no label"):
        SCP().fit([[0], [1]], ["", ""])
