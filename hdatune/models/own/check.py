"""Trying a user's method on small simulated domains, to tell its author what a search would stumble on."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import cloudpickle
import numpy as np

from hdatune.errors import InputError
from hdatune.methods.domain import UNLABELLED, Domain
from hdatune.models.heads.delegate import Delegate
from hdatune.models.own.finding import find_method
from hdatune.models.own.method import OwnMethod, numbered_like, source_keyword
from hdatune.utils.foreign_code import MethodError, foreign_code

ROWS, LABELLED_ROWS, TARGET_WIDTH, SOURCE_WIDTH = 40, 12, 12, 15
LEAST_ACCURACY, MOST_OVERRULED = 0.6, 0.25


def check_method(method: Any) -> None:
    """Try a method of your own on simulated data, as a search would use it, and say all that is wrong with it.

    It must fit two classes and three, with unlabelled rows. If it takes a source, that may have other columns and other
    classes, or be None. It must be repeatable, survive saving, predict each row by itself, and work at the ends of its
    ``search_space``. What is allowed but seldom meant, such as a source that changes nothing, gives a warning.

    Parameters
    ----------
    method : str, class or estimator
        The method, in any form that `search` takes.

    Raises
    ------
    InputError
        With a line for each fault.
    """
    if not isinstance(found := find_method(method), OwnMethod):
        raise InputError(f"{found.name} is a method of hdatune. Give your own, as module:Class.")
    faults: dict[str, str] = {}
    for situation, check in _checks(found):
        try:
            with foreign_code():
                check()
        except MethodError as error:
            faults.setdefault(str(error), situation)
    if faults:
        lines = "".join(f"\n- {situation}: {cause}" for cause, situation in faults.items())
        raise InputError(f"{found.name} has {len(faults)} fault{'s' * (len(faults) > 1)}:{lines}")
    for doubt in _doubts(found):
        warnings.warn(f"{found.name} {doubt}", stacklevel=2)


def _domain(classes: str, width: int, labelled: int, seed: int = 0) -> Domain:
    """Each class has ROWS rows round a centre of its own, far from the others, of which so many are ``labelled``."""
    codes = np.tile(np.arange(len(classes)), ROWS)
    centres = np.random.default_rng(width).normal(scale=2, size=(len(classes), width))
    X = centres[codes] + np.random.default_rng(seed).normal(size=(len(codes), width))
    codes[labelled * len(classes) :] = UNLABELLED
    return Domain.from_codes((X - X.mean(axis=0)) / X.std(axis=0), np.array([*classes], dtype=object), codes)


def _target(classes: str = "abc") -> Domain:
    return _domain(classes, TARGET_WIDTH, LABELLED_ROWS)


def _source(classes: str = "abc", seed: int = 0) -> Domain:
    return _domain(classes, SOURCE_WIDTH, ROWS - LABELLED_ROWS, seed)


def _fitted(method: OwnMethod, target: Domain, source: Domain | None, params: Any = None) -> Delegate:
    head = method.fit(0, method.own(params or method.default_space.defaults()), target, source)
    head.scores(target.X)
    return head


def _checks(method: OwnMethod) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "With three classes", lambda: _fitted(method, _target(), _source())
    yield "With two classes", lambda: _fitted(method, _target("ab"), _source("ab"))
    yield "With every target row labelled", lambda: _fitted(method, _domain("abc", TARGET_WIDTH, ROWS), _source())
    if method.transfers:
        yield "With source=None", lambda: _fitted(method, _target(), None)
        yield "With a class that only the source has", lambda: _fitted(method, _target(), _source("abcd"))
        yield "With a class that the source lacks", lambda: _fitted(method, _target(), _source("ac"))
    yield "Fitted twice", lambda: _check_repeatable(method)
    yield "Saved and loaded", lambda: _check_saving(method)
    yield "Given a few rows", lambda: _check_rows_apart(method)
    yield "Its probabilities", lambda: _check_probabilities(method)
    yield "In scikit-learn", lambda: _check_manners(method)
    for name, settings in _ends(method).items():
        for params in settings:
            yield f"With {name}={params[name]!r}", partial(_fitted, method, _target(), _source(), params)


def _ends(method: OwnMethod) -> dict[str, list[dict[str, Any]]]:
    """Return, for each parameter of its space, the defaults with that one at each of its extremes."""
    space, ends = method.default_space, {}
    for name in (name for name in space.dimensions if name in method.own_parameters):
        needed = space.defaults() | {parent: values[0] for parent, values in space.dimensions[name].when.items()}
        ends[name] = [needed | {name: value} for value in space.dimensions[name].values.extremes()]
    return ends


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise MethodError(fault)


def _check_repeatable(method: OwnMethod) -> None:
    first, second = (_fitted(method, _target(), _source()).scores(_target().X) for _ in range(2))
    fault = "It gives other scores each time. Draw from a parameter random_state=None, which a search sets to its seed."
    _require(np.allclose(first, second), fault)


def _check_saving(method: OwnMethod) -> None:
    head, X = _fitted(method, _target(), _source()), _target().X
    loaded = replace(head, estimator=pickle.loads(cloudpickle.dumps(head.estimator)))
    _require(np.allclose(loaded.scores(X), head.scores(X)), "It predicts otherwise after it has been pickled.")


def _check_rows_apart(method: OwnMethod) -> None:
    head, X = _fitted(method, _target(), _source()), _target().X
    fault = "A row's scores depend on the rows that come with it. Keep statistics such as means from `fit`."
    for count in (5, 1):
        _require(np.allclose(head.scores(X[:count]), head.scores(X)[:count], atol=1e-4), fault)


def _check_probabilities(method: OwnMethod) -> None:
    if hasattr(estimator := _fitted(method, _target(), _source()).estimator, "predict_proba"):
        sums = np.sum(estimator.predict_proba(_target().X), axis=1)
        _require(np.allclose(sums, 1, atol=1e-4), "The rows of predict_proba do not sum to 1.")


def _check_manners(method: OwnMethod) -> None:
    """A search gives each fit its own copies, and ignores what it returns, but GridSearchCV does not."""
    target, estimator = _target(), method.build(0, **method.own(method.default_space.defaults()))
    source, keyword = numbered_like(_source(), target.classes), source_keyword(estimator)
    rows = slice(None) if keyword else target.labelled
    X, y = target.X[rows].copy(), target.codes[rows].copy()
    _require(estimator.fit(X, y, **{keyword: source} if keyword else {}) is estimator, "fit does not return self.")
    pairs = (X, target.X[rows]), (y, target.codes[rows]), (source.X, _source().X)
    _require(all(np.array_equal(*pair) for pair in pairs), "fit changes the arrays that it is given. Copy them first.")


def _doubts(method: OwnMethod) -> Iterator[str]:
    target, head = _target(), _fitted(method, _target(), _source())
    scores = head.scores(target.X)
    if (accuracy := np.mean(scores.argmax(axis=1) == np.arange(len(scores)) % 3)) < LEAST_ACCURACY:
        yield f"is right on only {accuracy:.0%} of the rows of three classes that lie far apart."
    favoured = replace(head, only_ranks=True).scores(target.X).argmax(axis=1)
    if (share := np.mean(favoured != scores.argmax(axis=1))) > MOST_OVERRULED:
        yield f"predicts another class than it scores highest in {share:.0%} of the rows. Check the sign of its scores."
    if not method.transfers:
        yield "has no parameter `source` in its fit, so it is a target-only method, and gets the labelled rows alone."
    elif np.array_equal(scores, _fitted(method, target, _source("cab", seed=1)).scores(target.X)):
        yield "gives the same scores with another source. If it should use the source, it does not."
    for name, settings in _ends(method).items():
        outcomes = {_fitted(method, target, _source(), each).scores(target.X).tobytes() for each in settings}
        if len(settings) > 1 and len(outcomes) == 1:
            yield f"gives the same scores whatever its {name}. A search sets that after __init__, so read it in `fit`."
    if not method.default_space.dimensions and method.own_parameters.keys() - {"random_state"}:
        yield "has no `search_space`, so without a --space only its defaults are tried."
