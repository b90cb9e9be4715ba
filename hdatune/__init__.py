"""Heterogeneous domain adaptation: the best model for a new place, and whether the old one helped."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hdatune.api import load_run, resume, search
    from hdatune.errors import InputError, SearchError
    from hdatune.methods.baselines.brf import BRF
    from hdatune.methods.baselines.svm_ecoc import SVMECOC
    from hdatune.methods.baselines.tb import TB
    from hdatune.methods.domain import Domain
    from hdatune.methods.folds import LabelledKFold
    from hdatune.methods.transfer.cdspp import CDSPP
    from hdatune.methods.transfer.cohtl import CoHTL
    from hdatune.methods.transfer.dama import DAMA
    from hdatune.methods.transfer.hemap import HeMap
    from hdatune.methods.transfer.hfa import HFA
    from hdatune.methods.transfer.lsdhtl import LSDHTLWIA
    from hdatune.methods.transfer.mmdt import MMDT
    from hdatune.methods.transfer.scp import SCP
    from hdatune.methods.transfer.shda_rf import SHDARF
    from hdatune.methods.transfer.shfa import SHFA
    from hdatune.methods.transfer.shfr_ecoc import SHFRECOC
    from hdatune.methods.transfer.shfr_rf import SHFRRF
    from hdatune.runs.run import Run
    from hdatune.webdistance.frame import label_similarity
    from hdatune.webdistance.providers.base import CountProvider

__version__ = "0.1.0"
__all__ = [
    "BRF",
    "CDSPP",
    "DAMA",
    "HFA",
    "LSDHTLWIA",
    "MMDT",
    "SCP",
    "SHDARF",
    "SHFA",
    "SHFRECOC",
    "SHFRRF",
    "SVMECOC",
    "TB",
    "CoHTL",
    "CountProvider",
    "Domain",
    "HeMap",
    "InputError",
    "LabelledKFold",
    "Run",
    "SearchError",
    "label_similarity",
    "load_run",
    "resume",
    "search",
]

# Names load on first use, so that `import hdatune` and `hdatune --help` stay instant.
_MODULES = {
    "BRF": "methods.baselines.brf",
    "CDSPP": "methods.transfer.cdspp",
    "CoHTL": "methods.transfer.cohtl",
    "CountProvider": "webdistance.providers.base",
    "DAMA": "methods.transfer.dama",
    "Domain": "methods.domain",
    "HFA": "methods.transfer.hfa",
    "HeMap": "methods.transfer.hemap",
    "InputError": "errors",
    "LSDHTLWIA": "methods.transfer.lsdhtl",
    "LabelledKFold": "methods.folds",
    "MMDT": "methods.transfer.mmdt",
    "Run": "runs.run",
    "SCP": "methods.transfer.scp",
    "SHDARF": "methods.transfer.shda_rf",
    "SHFA": "methods.transfer.shfa",
    "SHFRECOC": "methods.transfer.shfr_ecoc",
    "SHFRRF": "methods.transfer.shfr_rf",
    "SVMECOC": "methods.baselines.svm_ecoc",
    "SearchError": "errors",
    "TB": "methods.baselines.tb",
    "label_similarity": "webdistance.frame",
    "load_run": "api",
    "resume": "api",
    "search": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
