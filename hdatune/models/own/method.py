"""A user's scikit-learn classifier as a method of a search."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import Parameter, getdoc, signature
from typing import Any

import cloudpickle
import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from hdatune.errors import InputError
from hdatune.methods.base import TransferClassifier
from hdatune.methods.constraints import Constraint
from hdatune.methods.domain import UNLABELLED, Domain, dense
from hdatune.models import costs
from hdatune.models.heads.delegate import Delegate
from hdatune.models.method import NOWHERE, SHARED_PARAMETERS, Method
from hdatune.models.own.parcel import Parcel
from hdatune.models.registry import CONVERSION
from hdatune.utils.foreign_code import foreign_code, seeded
from searchspaces import Dimension, MethodSpace, SpaceError, load_space

# Before a parameter of the estimator that has the name of one which all methods share.
PREFIX = "own."


def _is_anything(_: Any) -> bool:
    return True


# Its test is no lambda, as it travels.
ANYTHING = Constraint("any value", _is_anything)


@dataclass
class Builder:
    """Makes the estimator. Its code runs first where a candidate is fitted, so a process may pass it on unopened."""

    parcel: Parcel

    @cached_property
    def unfitted(self) -> Any:
        return self.parcel.open()

    def __reduce__(self) -> tuple[Any, ...]:
        return Builder, (self.parcel,)

    def __call__(self, seed: int, /, **params: Any) -> Any:
        estimator = clone(self.unfitted)
        unseeded = (name for name, value in estimator.get_params().items() if value is None)
        seeds = {name: seed for name in unseeded if name.rpartition("__")[2] == "random_state"}
        estimator.set_params(**seeds | {name.removeprefix(PREFIX): value for name, value in params.items()})
        return estimator


@dataclass(frozen=True, kw_only=True)
class OwnMethod(Method):
    """``origin`` is for settings.json: how to find the method again, and how to notice that it has changed."""

    build: Builder = field(kw_only=False)
    default_space: MethodSpace
    origin: dict[str, Any]

    @classmethod
    def wrapping(cls, name: str, estimator: Any, reference: str | None = None) -> "OwnMethod":
        """``reference`` is a name by which the unfitted ``estimator`` can be imported."""
        parcel, settings = Parcel.of(estimator), estimator.get_params()
        parameters = {PREFIX * (each in SHARED_PARAMETERS) + each: ANYTHING for each in settings}
        if settings.get("similarity", "") is None and source_keyword(estimator):
            parameters = {key: each for key, each in parameters.items() if key != "similarity"}
            parameters["conversion"] = CONVERSION
        module = (reference or "").partition(":")[0].partition(".")[0]
        texts = {key: _as_text(value) for key, value in sorted(settings.items())}
        origin = {
            "reference": reference,
            "folder": next((str(each.location.parent) for each in parcel.sources if each.name == module), None),
            "checksum": parcel.checksum,
            "settings": texts,
        }
        summary = (type(estimator).__doc__ and getdoc(estimator)) or ""
        method = cls(
            name,
            source_keyword(estimator) is not None,
            summary.partition("\n")[0].removesuffix("."),
            Builder(parcel),
            parameters,
            costs.linear,
            NOWHERE,
            default_space=MethodSpace({}),
            origin=origin,
        )
        defaults = signature(type(estimator)).parameters
        changed = (key for key, text in texts.items() if key in defaults and text != _as_text(defaults[key].default))
        chosen = {method.parameter_name(key): settings[key] for key in changed}
        return method._with_space(getattr(estimator, "search_space", None) or {}, chosen)

    def _with_space(self, written: Any, chosen: dict[str, Any]) -> "OwnMethod":
        try:
            space = load_space({"methods": {self.name: written}}).methods[self.name]
        except SpaceError as error:
            raise InputError(f"In the search_space of {self.name}: {error}") from None
        self.check(space := self.spelt(space))
        return replace(self, default_space=_without(space, chosen))

    def parameter_name(self, written: str) -> str:
        """A space may say `lambda` for ``lambda_``, as it does for our methods."""
        meant = (PREFIX + written, written, f"{written}_")
        return next((name for name in meant if name in self.own_parameters), written)

    def spelt(self, space: MethodSpace) -> MethodSpace:
        """Where the estimator has a parameter such as ``scaling`` or ``priors``, a space means that one."""
        name = self.parameter_name
        return MethodSpace(
            {
                name(key): Dimension(each.values, {name(parent): values for parent, values in each.when.items()})
                for key, each in space.dimensions.items()
            }
        )

    def fit(self, seed: int, params: Mapping[str, Any], target: Domain, source: Domain | None) -> Delegate:
        """The estimator gets copies, as other candidates use the same rows."""
        with seeded(seed), foreign_code():
            estimator = self.build(seed, **params)
            takes_sparse = hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.sparse
            X = target.X if takes_sparse else dense(target.X)
            if keyword := source_keyword(estimator):
                numbered = source and numbered_like(source, target.classes, takes_sparse)
                if numbered and isinstance(by_name := estimator.get_params().get("similarity"), pd.DataFrame):
                    numbers = {name: number for number, name in enumerate(numbered.label_names or [])}
                    estimator.set_params(similarity=by_name.rename(index=numbers, columns=numbers))
                estimator.fit(X.copy(), target.codes.copy(), **{keyword: numbered})
            else:
                estimator.fit(X[target.labelled], target.codes[target.labelled])
        with foreign_code("The fitted estimator cannot be pickled, so it could not be saved. "):
            cloudpickle.dumps(estimator)
        return Delegate(self.name, self.build.unfitted, estimator, len(target.classes), takes_sparse)


def _without(space: MethodSpace, chosen: dict[str, Any]) -> MethodSpace:
    """Leave out the parameters that an instance has ``chosen``, and those that do not apply with its choices."""
    kept: dict[str, Dimension] = {}
    for name, dimension in space.dimensions.items():
        conditions = dimension.when.items()
        can_apply = all(chosen[each] in allowed if each in chosen else each in kept for each, allowed in conditions)
        if can_apply and name not in chosen:
            kept[name] = Dimension(dimension.values, {each: allowed for each, allowed in conditions if each in kept})
    return MethodSpace(kept)


def source_keyword(estimator: Any) -> str | None:
    """Return the keyword under which `fit` takes the source, if it does."""
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        return (keyword := source_keyword(last)) and f"{step}__{keyword}"
    parameters = signature(estimator.fit).parameters
    passes_on = any(each.kind is Parameter.VAR_KEYWORD for each in parameters.values())
    return "source" if "source" in parameters or (passes_on and isinstance(estimator, TransferClassifier)) else None


def numbered_like(source: Domain, classes: np.ndarray, may_be_sparse: bool = True) -> Domain:
    """Copy a source, with each of the target's ``classes`` under its number there, and its other classes after them."""
    names = list(dict.fromkeys([*classes.tolist(), *source.classes.tolist()]))
    numbers = np.array([*map(names.index, source.classes.tolist()), UNLABELLED])
    X = source.X if may_be_sparse else dense(source.X)
    numbered = Domain.from_codes(X.copy(), np.arange(len(names)), numbers[source.codes])
    numbered.label_names, numbered.shared_columns = names, source.shared_columns
    numbered.aligned = source.aligned and numbered_like(source.aligned, np.array(names, dtype=object))
    return numbered


def _as_text(value: Any) -> str:
    """Write a setting so that another process would write the same. An object's own text may hold its address."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(sorted(f"{_as_text(key)}: {_as_text(each)}" for key, each in value.items())) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_text, value))}]"
    if isinstance(value, str | int | float | np.generic | None):
        return repr(value.item() if isinstance(value, np.generic) else value)
    name = getattr(value, "__qualname__", type(value).__name__)
    return f"{name} {joblib.hash(value)[:8]}" if hasattr(value, "shape") else name
