"""The check tells an author each fault of a method."""

import threading

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from hdatune import SCP, InputError, TransferClassifier, check_method


class Flawed(TransferClassifier):
    def __init__(self, flaw=None, power=1):
        self.flaw, self.power = flaw, power

    def fit(self, X, y, source=None):
        self.classes_ = np.unique(y if self.flaw == "unlabelled" else y[y != -1])
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        if source is not None or self.flaw == "needs source":
            self.means_ += 1 / self.power * source.X[0, 0] * (self.flaw != "no source") / 100
        if self.flaw == "same width":
            np.vstack([X, source.X])
        self.means_ += (self.flaw == "random") * np.random.default_rng().normal(size=self.means_.shape)
        self.lock_ = threading.Lock() if self.flaw == "lock" else None
        X *= 1 + (self.flaw == "in place") * 1e-9
        return None if self.flaw == "no self" else self

    def predict_proba(self, X):
        X = X - X.mean(axis=0) if self.flaw == "batch" else X
        closeness = (1 + ((X[:, None] - self.means_) ** 2).sum(axis=2)) ** (1 if self.flaw == "far" else -1.0)
        return closeness if self.flaw == "sum" else closeness / closeness.sum(axis=1, keepdims=True)


class Searched(Flawed):
    search_space = {"power": [1, 2]}  # noqa: RUF012


class Contrary(Searched):
    def predict(self, X):
        return self.predict_proba(X).argmin(axis=1)


@pytest.mark.filterwarnings("error")
def test_a_sound_method_passes():
    check_method(Searched)


@pytest.mark.parametrize(
    ("flaw", "expected"),
    [
        ("unlabelled", "-1 marks an unlabelled row and is no class"),
        ("needs source", r"With source=None: AttributeError.*\(test_check.py, line 20\)"),
        ("same width", "With three classes: ValueError"),
        ("random", "Fitted twice: It gives other scores each time"),
        ("lock", "cannot be pickled"),
        ("in place", "changes the arrays that it is given"),
        ("no self", "does not return self"),
        ("batch", "depend on the rows that come with it"),
        ("sum", "do not sum to 1"),
    ],
)
def test_a_fault_is_named(flaw, expected):
    with pytest.raises(InputError, match=expected):
        check_method(Flawed(flaw))


def test_the_ends_of_its_space_are_tried():
    class TooWide(Flawed):
        search_space = {"power": {"integer": [0, 3]}}  # noqa: RUF012

    with pytest.raises(InputError, match="has 1 fault:\n- With power=0: ZeroDivisionError"):
        check_method(TooWide)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (Searched("no source"), "same scores with another source"),
        (Searched("no source"), "same scores whatever its power"),
        (Searched("far"), "is right on only 0%"),
        (Contrary, "predicts another class than it scores highest in 100%"),
        (LogisticRegression, "is a target-only method"),
        (SCP, "has no `search_space`"),
    ],
)
def test_what_is_seldom_meant_is_a_warning(method, expected):
    with pytest.warns(UserWarning) as caught:
        check_method(method)
    assert any(expected in str(each.message) for each in caught)


def test_the_command(cli, my_file):
    assert "my_file:Mine passes every check" in cli("methods", "--check", "my_file:Mine").out
    done = cli("methods", "--check", f"{__name__}:Absent")
    assert done.status == 2
