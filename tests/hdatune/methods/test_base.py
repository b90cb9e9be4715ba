"""What every estimator must do as one of scikit-learn's."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from hdatune import LSDHTLWIA, SCP, Domain, LabelledKFold
from hdatune.methods.base import TransferClassifier
from hdatune.models.registry import METHODS
from scripts.benchmark_solvers import reference_digits


def exceptions(estimator):
    reasons = {"check_classifiers_classes": "it uses -1 as a class, and here -1 marks an unlabelled row"}
    if isinstance(estimator, LSDHTLWIA):
        reasons["check_non_transformer_estimators_n_iter"] = "it passes no source, and without one there is no sweep"
    return reasons


def estimators():
    built = [method.build(0) for method in METHODS.values()]
    # The checks are about the interface, and need no converged solver.
    quick = {"trees": 5, "pivot_trees": 3, "max_iter": 2, "tol": 0.01}
    return [
        each.set_params(**{name: value for name, value in quick.items() if name in each.constraints})
        for each in [*built, SCP(code="random")]
        if isinstance(each, TransferClassifier)
    ]


@pytest.mark.parametrize("estimator", estimators(), ids=lambda each: type(each).__name__)
@pytest.mark.slow
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator, expected_failed_checks=exceptions(estimator), on_skip=None)
    assert {result["check_name"] for result in results if result["status"] == "xfail"} == exceptions(estimator).keys()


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


def test_empty_strings_alone_are_no_labels_to_fit_on():
    with pytest.raises(ValueError, match="y has no label"):
        SCP().fit([[0], [1]], ["", ""])
