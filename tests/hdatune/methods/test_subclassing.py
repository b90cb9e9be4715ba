"""What a user's subclass of TransferClassifier must write, and what it then gets."""

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.utils import get_tags

from hdatune import Domain, LabelledKFold
from hdatune.methods.base import TransferClassifier
from hdatune.methods.matrices import softmax

X, Y = np.array([[0.0], [1], [9], [10], [5]]), np.array([3, 3, 7, 7, -1])
OUTPUTS = {
    "predict": lambda self, X: self.classes_[self.nearness(X).argmax(axis=1)].tolist(),
    "predict_proba": lambda self, X: softmax(self.nearness(X)),
    "decision_function": lambda self, X: self.nearness(X),
}


class Means(TransferClassifier):
    def fit(self, X, y, source=None):
        self.source_, self.classes_ = source, np.unique(y[y != -1])[::-1]
        self.means_ = np.array([X[y == name].mean() for name in self.classes_])
        return self

    def nearness(self, X):
        return -np.abs(X - self.means_)


def with_only(name, method):
    return type("Mine", (Means,), {name: method})()


@pytest.mark.parametrize(
    ("name", "method"), [*OUTPUTS.items(), ("decision_function", lambda self, X: self.nearness(X) @ [-1, 1])]
)
def test_fit_and_any_one_output_are_enough(name, method):
    model, source = with_only(name, method), Domain([[1, 2]], [3])
    assert list(model.fit_domains(Domain(X, Y), source).predict(X[:4])) == [3, 3, 7, 7]
    assert model.source_ is source
    assert model.score(X, Y) == 1
    assert cross_val_score(model, X, Y, cv=LabelledKFold(2)).tolist() == [1, 1]
    assert {each for each in OUTPUTS if hasattr(model, each)} == {"predict", name}
    assert not get_tags(model).input_tags.sparse


def test_a_subclass_may_fit_on_checked_domains_instead():
    class Commonest(TransferClassifier):
        def _fit(self, target, source):
            self.shares_ = np.bincount(target.codes[target.labelled]) / len(target.labelled)

        def predict_proba(self, X):
            return np.tile(self.shares_, (len(X), 1))

    assert Commonest().fit(X, ["a", "b", "b", None, None]).predict(X[:1]).tolist() == ["b"]


def test_what_is_missing_is_named():
    with pytest.raises(NotImplementedError, match="needs a fit"):
        TransferClassifier().fit_domains(Domain(X, Y), None)
    with pytest.raises(NotImplementedError, match="Means needs predict, predict_proba or decision_function"):
        Means().fit(X, Y).predict(X)
    with pytest.raises(NotFittedError):
        with_only("predict_proba", OUTPUTS["predict_proba"]).predict(X)
    with pytest.raises(ValueError, match="a column for each of the 2 classes_"):
        with_only("predict_proba", lambda self, X: softmax(self.nearness(X))[:, 1]).fit(X, Y).predict(X)
