"""Heterogeneous domain adaptation: the best model for a new place, and whether the old one helped."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hdatune.api import load_run, resume, search
    from hdatune.errors import InputError, SearchError
    from hdatune.methods.brf import BRF
    from hdatune.methods.cdspp import CDSPP
    from hdatune.methods.cohtl import CoHTL
    from hdatune.methods.dama import DAMA
    from hdatune.methods.domain import Domain
    from hdatune.methods.folds import LabelledKFold
    from hdatune.methods.hemap import HeMap
    from hdatune.methods.hfa import HFA
    from hdatune.methods.lsdhtl import LSDHTLWIA
    from hdatune.methods.mmdt import MMDT
    from hdatune.methods.scp import SCP
    from hdatune.methods.shda_rf import SHDARF
    from hdatune.methods.shfa import SHFA
    from hdatune.methods.shfr_ecoc import SHFRECOC
    from hdatune.methods.shfr_rf import SHFRRF
    from hdatune.methods.svm_ecoc import SVMECOC
    from hdatune.methods.tb import TB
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
    "BRF": "methods.brf",
    "CDSPP": "methods.cdspp",
    "CoHTL": "methods.cohtl",
    "CountProvider": "webdistance.providers.base",
    "DAMA": "methods.dama",
    "Domain": "methods.domain",
    "HFA": "methods.hfa",
    "HeMap": "methods.hemap",
    "InputError": "errors",
    "LSDHTLWIA": "methods.lsdhtl",
    "LabelledKFold": "methods.folds",
    "MMDT": "methods.mmdt",
    "Run": "runs.run",
    "SCP": "methods.scp",
    "SHDARF": "methods.shda_rf",
    "SHFA": "methods.shfa",
    "SHFRECOC": "methods.shfr_ecoc",
    "SHFRRF": "methods.shfr_rf",
    "SVMECOC": "methods.svm_ecoc",
    "SearchError": "errors",
    "TB": "methods.tb",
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
