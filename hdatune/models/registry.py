"""The methods that a search can name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from hdatune.errors import InputError, unknown
from hdatune.methods.cdspp import CDSPP
from hdatune.methods.cohtl import CoHTL
from hdatune.methods.constraints import COUNT, FLAG, POSITIVE, SHARE, Constraint, one_of, optional
from hdatune.methods.dama import DAMA
from hdatune.methods.hemap import HeMap
from hdatune.methods.lda import ShrinkageLDA
from hdatune.methods.lsdhtl import LSDHTLWIA
from hdatune.methods.scp import SCP
from hdatune.models import costs
from hdatune.models.home.model import HomeModel
from hdatune.models.scaling import SCALINGS
from hdatune.webdistance.distance import CONVERSIONS
from searchspaces import MethodSpace

# The conversion that ignores distances: equal labels have similarity 1, and others 0.
EQUAL_NAMES = "equal"


@dataclass(frozen=True)
class Method:
    """``build(seed, **params)`` makes the estimator, and ``seconds`` estimates the cost of one fit.

    A method ``for_homes`` takes no table. Its ``head_start`` in validation is so many times the task's margin.
    One that is not ``in_default`` runs only where `--method` or a space of the user's names it.
    """

    name: str
    transfers: bool
    summary: str
    build: Callable[..., Any]
    own_parameters: Mapping[str, Constraint]
    seconds: Callable[[costs.Size], float]
    for_homes: bool = False
    head_start: int = 0
    in_default: bool = True

    @property
    def compares_labels(self) -> bool:
        """Whether it uses the matrix of label similarities that the candidate's ``conversion`` gives."""
        return "conversion" in self.own_parameters

    @property
    def parameters(self) -> dict[str, Constraint]:
        source = {"source": COUNT} if self.transfers and not self.for_homes else {}
        scaling = {} if self.for_homes else {"scaling": one_of(*SCALINGS)}
        return {**self.own_parameters, **scaling, **source, **self.home_parameters}

    @property
    def home_parameters(self) -> dict[str, Constraint]:
        """Those that say how a home becomes features."""
        windows = {"short_window": POSITIVE, "long_window": POSITIVE, "look_ahead": FLAG}
        if self.for_homes:
            return windows
        alignment = {"alignment": one_of("raw", "mapped")} if self.transfers else {}
        return {"features": one_of("slices", "events"), "event_window": _EVENT_WINDOW, **windows, **alignment}

    def own(self, params: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in params.items() if name in self.own_parameters}

    def check(self, space: MethodSpace) -> None:
        for name, dimension in space.dimensions.items():
            if name not in self.parameters:
                raise unknown("parameter", name, self.parameters, f" of {self.name}")
            for value in dimension.values.extremes():
                try:
                    self.parameters[name].check(name, value)
                except ValueError as error:
                    raise InputError(f"In the space of {self.name}, {error}") from None


def _scp_ova(seed: int, **params: Any) -> SCP:
    return SCP(code="ova", **params)


def _scp_ecoc(seed: int, **params: Any) -> SCP:
    return SCP(random_state=seed, **params)


def _lsdhtl(seed: int, classifier: str = "lda", **params: Any) -> LSDHTLWIA:
    if "lambda" in params:
        params["lambda_"] = params.pop("lambda")
    return LSDHTLWIA(classifier=METHODS[classifier].build(seed), **params)


def _hemap(seed: int, **params: Any) -> HeMap:
    return HeMap(random_state=seed, **params)


def _dama(seed: int, **params: Any) -> DAMA:
    return DAMA(random_state=seed, **params)


def _cohtl(seed: int, **params: Any) -> CoHTL:
    return CoHTL(**params)


def _cdspp(seed: int, **params: Any) -> CDSPP:
    return CDSPP(**params)


def _lda(seed: int, **params: Any) -> ShrinkageLDA:
    return ShrinkageLDA(**params)


def _logistic(seed: int, C: float = 1.0, balanced: bool = False) -> LogisticRegression:
    return LogisticRegression(C=C, class_weight="balanced" if balanced else None, max_iter=200)


def _tb(seed: int, C: float = 1.0) -> LinearSVC:
    return LinearSVC(C=C, random_state=seed)


def _extra_trees(
    seed: int, trees: int = 100, min_samples_leaf: int = 1, max_features: float | None = None, balanced: bool = True
) -> ExtraTreesClassifier:
    return ExtraTreesClassifier(
        trees,
        min_samples_leaf=min_samples_leaf,
        max_features="sqrt" if max_features is None else float(max_features),
        class_weight="balanced" if balanced else None,
        random_state=seed,
    )


def _home(seed: int, conversion: str | None = None, **params: Any) -> HomeModel:
    return HomeModel(**params)


_EVENT_WINDOW = Constraint("a whole number above 1", lambda value: COUNT.allows(value) and value > 1)
_OVA = {name: constraint for name, constraint in SCP.constraints.items() if not name.startswith("code")}
_ECOC = {**SCP.constraints, "code": one_of("exhaustive", "random")}
_LSDHTL = {name.removesuffix("_"): constraint for name, constraint in LSDHTLWIA.constraints.items()}
_LSDHTL["classifier"] = one_of("lda", "logistic", "extra-trees")
_LSDHTL["conversion"] = one_of(*CONVERSIONS, EQUAL_NAMES)
_HOME = {**HomeModel.constraints, "conversion": _LSDHTL["conversion"]}
_ALONE = HomeModel.alone_constraints
_TREES = {"trees": COUNT, "min_samples_leaf": COUNT, "max_features": optional(SHARE), "balanced": FLAG}

# Ties go to the earlier method, so a source must earn its place.
METHODS = {
    method.name: method
    for method in [
        Method("lda", False, "Linear discriminant analysis with shrinkage", _lda, ShrinkageLDA.constraints, costs.lda),
        Method("logistic", False, "Logistic regression", _logistic, {"C": POSITIVE, "balanced": FLAG}, costs.linear),
        Method("extra-trees", False, "Extremely randomised trees", _extra_trees, _TREES, costs.trees),
        Method("tb", False, "The SCP paper's target baseline, as a linear SVM", _tb, {"C": POSITIVE}, costs.svm),
        Method("home-alone", False, "The home model without a source", _home, _ALONE, costs.home_alone, True, 1),
        Method("home", True, "Forests on both homes, over their matched sensors", _home, _HOME, costs.home, True, 2),
        Method("scp-ecoc", True, "Subspace co-projection with an error-correcting code", _scp_ecoc, _ECOC, costs.scp),
        Method("lsdhtl-wia", True, "Feature remapping aligned by label similarity", _lsdhtl, _LSDHTL, costs.lsdhtl),
        Method("scp-ova", True, "Subspace co-projection, one against all", _scp_ova, _OVA, costs.scp),
        Method(
            "hemap", True, "Spectral mapping of paired rows", _hemap, HeMap.constraints, costs.hemap, in_default=False
        ),
        Method("dama", True, "Manifold alignment", _dama, DAMA.constraints, costs.dama, in_default=False),
        Method(
            "co-htl", True, "Co-regularised factorisation", _cohtl, CoHTL.constraints, costs.cohtl, in_default=False
        ),
        Method(
            "cdspp", True, "Structure preserving projection", _cdspp, CDSPP.constraints, costs.cdspp, in_default=False
        ),
    ]
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[name]
