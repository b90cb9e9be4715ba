"""The methods that a search can name.

A new one takes its estimator in `hdatune/methods/`, its space in `searchspaces/default/`, and a `Method.of` here.
"""

from functools import partial
from typing import Any

from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from hdatune.errors import unknown
from hdatune.methods.baselines.brf import BRF
from hdatune.methods.baselines.kernel_ridge import KernelRidge
from hdatune.methods.baselines.lda import ShrinkageLDA
from hdatune.methods.baselines.svm_ecoc import SVMECOC
from hdatune.methods.baselines.tb import TB
from hdatune.methods.constraints import COUNT, FLAG, POSITIVE, SHARE, one_of, optional
from hdatune.methods.overlap.bayes_logistic import BayesLogistic
from hdatune.methods.overlap.coral import CORAL
from hdatune.methods.overlap.feature_augmentation import FeatureAugmentation
from hdatune.methods.overlap.pooled import Pooled
from hdatune.methods.overlap.source_only import SourceOnly
from hdatune.methods.overlap.source_prior import SourcePrior
from hdatune.methods.overlap.teacher import Teacher
from hdatune.methods.transfer.cdspp import CDSPP
from hdatune.methods.transfer.cohtl import CoHTL
from hdatune.methods.transfer.dama import DAMA
from hdatune.methods.transfer.guided_lda import GuidedLDA
from hdatune.methods.transfer.hemap import HeMap
from hdatune.methods.transfer.hfa import HFA
from hdatune.methods.transfer.lsdhtl import LSDHTLWIA
from hdatune.methods.transfer.mmdt import MMDT
from hdatune.methods.transfer.scp import SCP
from hdatune.methods.transfer.shda_rf import SHDARF
from hdatune.methods.transfer.shfa import SHFA
from hdatune.methods.transfer.shfr_ecoc import SHFRECOC
from hdatune.methods.transfer.shfr_rf import SHFRRF
from hdatune.models import costs, overlap_costs
from hdatune.models.home.model import HomeModel
from hdatune.models.method import (
    EVERYWHERE,
    ON_TABLES,
    Cost,
    HomeMethod,
    Method,
    OverlapMethod,
    build_estimator,
    parameters_of,
)
from hdatune.webdistance.distance import CONVERSIONS

# The conversion that ignores distances: equal labels have similarity 1, and others 0.
EQUAL_NAMES = "equal"


def _scp_ova(seed: int, **params: Any) -> SCP:
    return SCP(code="ova", **params)


def _scp_ecoc(seed: int, **params: Any) -> SCP:
    return SCP(random_state=seed, **params)


def _lsdhtl(seed: int, classifier: str = "lda", **params: Any) -> LSDHTLWIA:
    return build_estimator(LSDHTLWIA, seed, **params).set_params(classifier=METHODS[classifier].build(seed))


def _logistic(seed: int, C: float = 1.0, balanced: bool = False) -> LogisticRegression:
    return LogisticRegression(C=C, class_weight="balanced" if balanced else None, max_iter=200, warm_start=True)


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


def _overlap(
    name: str, summary: str, estimator: Any, seconds: Cost, head_start: int = 0, fewest_labels: int = 0, **fixed: Any
) -> Method:
    """A space sets neither the ``fixed`` parameters nor the metric, which is the search's."""
    parameters = {key: each for key, each in parameters_of(estimator).items() if key not in ("metric", *fixed)}
    transfers, build = estimator is not BayesLogistic, partial(build_estimator, estimator, **fixed)
    return OverlapMethod(
        name, transfers, summary, build, parameters, seconds, ON_TABLES, head_start, fewest_labels=fewest_labels
    )


CONVERSION = one_of(*CONVERSIONS, EQUAL_NAMES)
_OVA = {name: constraint for name, constraint in SCP.constraints.items() if not name.startswith("code")}
_ECOC = {**SCP.constraints, "code": one_of("exhaustive", "random")}
_LSDHTL = parameters_of(LSDHTLWIA)
_LSDHTL["classifier"] = one_of("lda", "logistic", "extra-trees")
_LSDHTL["conversion"] = CONVERSION
_HOME = {**HomeModel.constraints, "conversion": CONVERSION}
_ALONE = HomeModel.alone_constraints
_TREES = {"trees": COUNT, "min_samples_leaf": COUNT, "max_features": optional(SHARE), "balanced": FLAG}

# Ties go to the earlier method, so a source must earn its place.
METHODS = {
    method.name: method
    for method in [
        Method.of("lda", False, "Linear discriminant analysis with shrinkage", ShrinkageLDA, costs.lda, EVERYWHERE),
        Method.of(
            "kernel-ridge", False, "Least squares with a Gaussian kernel", KernelRidge, costs.kernel_ridge, ON_TABLES
        ),
        Method("logistic", False, "Logistic regression", _logistic, {"C": POSITIVE, "balanced": FLAG}, costs.linear),
        Method("extra-trees", False, "Extremely randomised trees", _extra_trees, _TREES, costs.trees),
        Method.of("tb", False, "The SCP paper's target baseline, as a linear SVM", TB, costs.svm, EVERYWHERE),
        Method.of("brf", False, "The baseline random forest", BRF, costs.brf),
        Method.of("svm-ecoc", False, "Linear SVMs with an error-correcting code", SVMECOC, costs.svm_ecoc),
        _overlap("bayes-logistic", "Bayesian logistic regression", BayesLogistic, overlap_costs.bayes_logistic, 1),
        HomeMethod(
            "home-alone", False, "The home model without a source", _home, _ALONE, costs.home_alone, head_start=1
        ),
        HomeMethod(
            "home", True, "Forests on both homes, over their matched sensors", _home, _HOME, costs.home, head_start=2
        ),
        _overlap("source-prior", "The source's model as a prior", SourcePrior, overlap_costs.source_prior, 2),
        _overlap("pooled", "A logistic model of all tables' rows", Pooled, overlap_costs.pooled, classifier="logistic"),
        _overlap(
            "pooled-trees",
            "A forest of all tables' rows",
            Pooled,
            overlap_costs.pooled_trees,
            fewest_labels=200,
            classifier="extra-trees",
        ),
        _overlap("teacher", "The source labels the target's rows", Teacher, overlap_costs.teacher),
        _overlap(
            "feature-augmentation",
            "Daumé's common weights, and more for each table",
            FeatureAugmentation,
            overlap_costs.feature_augmentation,
        ),
        _overlap("coral", "Pooling, once the covariances are aligned", CORAL, overlap_costs.pooled),
        _overlap("source-only", "The source's model of the shared columns", SourceOnly, overlap_costs.source_only),
        Method("scp-ecoc", True, "Subspace co-projection with an error-correcting code", _scp_ecoc, _ECOC, costs.scp),
        Method("lsdhtl-wia", True, "Feature remapping aligned by label similarity", _lsdhtl, _LSDHTL, costs.lsdhtl),
        Method("scp-ova", True, "Subspace co-projection, one against all", _scp_ova, _OVA, costs.scp, is_variant=True),
        Method.of(
            "guided-lda", True, "LDA that borrows the source's pattern of classes", GuidedLDA, costs.lda, ON_TABLES
        ),
        Method.of("cdspp", True, "Cross-domain structure preserving projection", CDSPP, costs.cdspp, ON_TABLES),
        Method.of("hemap", True, "Spectral mapping of paired rows", HeMap, costs.hemap),
        Method.of("dama", True, "Manifold alignment", DAMA, costs.dama),
        Method.of("co-htl", True, "Co-regularised factorisation", CoHTL, costs.cohtl),
        Method.of("mmdt", True, "Max-margin domain transforms", MMDT, costs.mmdt),
        Method.of("hfa", True, "Heterogeneous feature augmentation", HFA, costs.hfa),
        Method.of("shfa", True, "Semi-supervised feature augmentation", SHFA, costs.shfa),
        Method.of("shfr-ecoc", True, "A sparse map between the two domains' SVM weights", SHFRECOC, costs.shfr_ecoc),
        Method.of("shda-rf", True, "A forest with source rows mapped by way of like leaves", SHDARF, costs.shda_rf),
        Method.of("shfr-rf", True, "A forest with source rows mapped by way of importances", SHFRRF, costs.shfr_rf),
    ]
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[name]


def head_start(name: str) -> int:
    """A user's own method has none."""
    return METHODS[name].head_start if name in METHODS else 0


def precedence(name: str) -> tuple[int, str]:
    """The key by which methods are listed, and win a tie: ours in their order, and then the user's own by name."""
    return list(METHODS).index(name) if name in METHODS else len(METHODS), name
