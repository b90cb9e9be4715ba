"""Heterogeneous domain adaptation: the best model for a new place, and whether the old one helped."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that `import hdatune` and `hdatune --help` stay instant.
_MODULES = {
    "BRF": "methods.baselines.brf",
    "BayesLogistic": "methods.overlap.bayes_logistic",
    "CDSPP": "methods.transfer.cdspp",
    "CORAL": "methods.overlap.coral",
    "CoHTL": "methods.transfer.cohtl",
    "Comparison": "comparisons.comparison",
    "CountProvider": "webdistance.providers.base",
    "DAMA": "methods.transfer.dama",
    "DailySummary": "days.summary",
    "Domain": "methods.domain",
    "FeatureAugmentation": "methods.overlap.feature_augmentation",
    "HFA": "methods.transfer.hfa",
    "HeMap": "methods.transfer.hemap",
    "InputError": "errors",
    "LSDHTLWIA": "methods.transfer.lsdhtl",
    "LabelledKFold": "methods.folds",
    "MMDT": "methods.transfer.mmdt",
    "NO_EVIDENCE": "tasks.homes.silences",
    "Now": "live.now.state",
    "Pooled": "methods.overlap.pooled",
    "Recogniser": "live.now.recogniser",
    "Run": "runs.run",
    "SCP": "methods.transfer.scp",
    "SHDARF": "methods.transfer.shda_rf",
    "SHFA": "methods.transfer.shfa",
    "SHFRECOC": "methods.transfer.shfr_ecoc",
    "SHFRRF": "methods.transfer.shfr_rf",
    "SVMECOC": "methods.baselines.svm_ecoc",
    "SearchError": "errors",
    "SourceOnly": "methods.overlap.source_only",
    "SourcePrior": "methods.overlap.source_prior",
    "TB": "methods.baselines.tb",
    "TaskSplit": "studies.arrays",
    "Teacher": "methods.overlap.teacher",
    "TransferClassifier": "methods.base",
    "ask": "api",
    "check_method": "models.own.check",
    "compare": "comparisons.comparison",
    "experiment": "experiments.running",
    "label_similarity": "webdistance.frame",
    "load_run": "runs.run",
    "load_splits": "research",
    "param_space": "research",
    "private_ray": "executors.ray_tune.own_tuner",
    "resume": "api",
    "search": "api",
    "trainable": "research",
    "update": "api",
}

if TYPE_CHECKING:
    # Editors and type checkers cannot read the table. To them, "X as X" says that X is public.
    from hdatune.api import ask as ask
    from hdatune.api import resume as resume
    from hdatune.api import search as search
    from hdatune.api import update as update
    from hdatune.comparisons.comparison import Comparison as Comparison
    from hdatune.comparisons.comparison import compare as compare
    from hdatune.days.summary import DailySummary as DailySummary
    from hdatune.errors import InputError as InputError
    from hdatune.errors import SearchError as SearchError
    from hdatune.executors.ray_tune.own_tuner import private_ray as private_ray
    from hdatune.experiments.running import experiment as experiment
    from hdatune.live.now.recogniser import Recogniser as Recogniser
    from hdatune.live.now.state import Now as Now
    from hdatune.methods.base import TransferClassifier as TransferClassifier
    from hdatune.methods.baselines.brf import BRF as BRF
    from hdatune.methods.baselines.svm_ecoc import SVMECOC as SVMECOC
    from hdatune.methods.baselines.tb import TB as TB
    from hdatune.methods.domain import Domain as Domain
    from hdatune.methods.folds import LabelledKFold as LabelledKFold
    from hdatune.methods.overlap.bayes_logistic import BayesLogistic as BayesLogistic
    from hdatune.methods.overlap.coral import CORAL as CORAL
    from hdatune.methods.overlap.feature_augmentation import FeatureAugmentation as FeatureAugmentation
    from hdatune.methods.overlap.pooled import Pooled as Pooled
    from hdatune.methods.overlap.source_only import SourceOnly as SourceOnly
    from hdatune.methods.overlap.source_prior import SourcePrior as SourcePrior
    from hdatune.methods.overlap.teacher import Teacher as Teacher
    from hdatune.methods.transfer.cdspp import CDSPP as CDSPP
    from hdatune.methods.transfer.cohtl import CoHTL as CoHTL
    from hdatune.methods.transfer.dama import DAMA as DAMA
    from hdatune.methods.transfer.hemap import HeMap as HeMap
    from hdatune.methods.transfer.hfa import HFA as HFA
    from hdatune.methods.transfer.lsdhtl import LSDHTLWIA as LSDHTLWIA
    from hdatune.methods.transfer.mmdt import MMDT as MMDT
    from hdatune.methods.transfer.scp import SCP as SCP
    from hdatune.methods.transfer.shda_rf import SHDARF as SHDARF
    from hdatune.methods.transfer.shfa import SHFA as SHFA
    from hdatune.methods.transfer.shfr_ecoc import SHFRECOC as SHFRECOC
    from hdatune.methods.transfer.shfr_rf import SHFRRF as SHFRRF
    from hdatune.models.own.check import check_method as check_method
    from hdatune.research import load_splits as load_splits
    from hdatune.research import param_space as param_space
    from hdatune.research import trainable as trainable
    from hdatune.runs.run import Run as Run
    from hdatune.runs.run import load_run as load_run
    from hdatune.studies.arrays import TaskSplit as TaskSplit
    from hdatune.tasks.homes.silences import NO_EVIDENCE as NO_EVIDENCE
    from hdatune.webdistance.frame import label_similarity as label_similarity
    from hdatune.webdistance.providers.base import CountProvider as CountProvider
else:
    __all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
