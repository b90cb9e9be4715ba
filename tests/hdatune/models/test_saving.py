from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import BaggingClassifier
from sklearn.svm import SVC

import hdatune
from hdatune import Domain
from hdatune.methods.base import TransferClassifier
from hdatune.models import saving
from hdatune.models.heads.extraction import extract_head
from hdatune.models.heads.forest import VOTE_FLOOR
from hdatune.models.predictor import Predictor
from hdatune.models.registry import METHODS
from hdatune.models.saving import SavedModel, save_model
from hdatune.models.scaling import Scaler
from hdatune.tasks.tables.schema import TableRows, TableSchema
from tests.conftest import TABLE_METHODS

SETTINGS = [(name, {}) for name in TABLE_METHODS] + [
    ("lsdhtl-wia", {"classifier": name}) for name in ("logistic", "extra-trees")
]


@pytest.mark.parametrize(("method", "params"), SETTINGS)
@pytest.mark.parametrize(("n_classes", "width"), [(2, 5), (4, 5), (3, 2500)])
def test_a_saved_model_predicts_as_its_estimator(method, params, n_classes, width, tmp_path):
    y = np.arange(160) % n_classes
    X = np.random.default_rng(0).normal(size=(160, width)) + y[:, None]
    X = sparse.csr_array(X * (X > 2)) if width > 2000 else X
    estimator = METHODS[method].build(0, **params)
    source = {"source": Domain(X[40:80, :3], y[40:80])} if isinstance(estimator, TransferClassifier) else {}
    estimator.fit(X[:40], y[:40], **source)
    names = np.array(list("abcd")[:n_classes], dtype=object)
    save_model(
        tmp_path,
        Predictor(Scaler.fit("none", X), extract_head(estimator), np.zeros(n_classes), names),
        SimpleNamespace(schema=TableSchema(width, None, {}), rows=TableRows(X, {})),
    )
    predictor, _ = SavedModel(tmp_path).load()
    guess, confidence = predictor.predict(TableRows(X, {}), np.arange(160))
    assert guess.tolist() == names[estimator.predict(X)].tolist()
    assert ((confidence >= 1 / n_classes - 1e-4) & (confidence <= 1)).all()


def test_a_forests_votes_are_scikit_learns():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(6000, 6)), random.integers(0, 3, 6000)
    forest = METHODS["extra-trees"].build(0, min_samples_leaf=3).fit(X[:200], y[:200])
    np.testing.assert_allclose(np.exp(extract_head(forest).scores(X)) - VOTE_FLOOR, forest.predict_proba(X), atol=1e-6)


def test_a_bagged_ensemble_is_not_taken_for_a_forest():
    """Its trees each read their own columns, so as a forest it would predict wrongly without a word."""
    X = np.random.default_rng(0).normal(size=(60, 6))
    with pytest.raises(TypeError, match="BaggingClassifier is neither linear"):
        extract_head(BaggingClassifier(max_features=0.5, random_state=0).fit(X, X[:, 5] > 0))


def test_a_model_that_differs_from_its_estimator_is_not_saved(tables, monkeypatch):
    """With three classes, this SVM has three rows of weights that look like a linear model's, but are for pairs."""
    monkeypatch.setitem(METHODS, "tb", replace(METHODS["tb"], build=lambda seed, **_: SVC(kernel="linear")))
    with pytest.raises(hdatune.SearchError, match="saved form of SVC predicts otherwise than the estimator"):
        hdatune.search(target="target.csv", method="tb", candidates=1, out="run", progress=False)
    with pytest.raises(hdatune.InputError, match="has not finished"):
        hdatune.load_run("run")


def test_a_model_that_changes_when_it_is_written_is_not_kept(tables, monkeypatch):
    whole = saving._arrays
    monkeypatch.setattr(saving, "_arrays", lambda *part: {name: each[::-1] for name, each in whole(*part).items()})
    with pytest.raises(hdatune.SearchError, match="other scores once it is saved"):
        hdatune.search(target="target.csv", method="lda", candidates=1, progress=False)
