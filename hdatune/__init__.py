"""Heterogeneous domain adaptation: the best model for a new place, and whether the old one helped."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hdatune.api import load_run, resume, search
    from hdatune.errors import InputError, SearchError
    from hdatune.methods.cdspp import CDSPP
    from hdatune.methods.cohtl import CoHTL
    from hdatune.methods.dama import DAMA
    from hdatune.methods.domain import Domain
    from hdatune.methods.folds import LabelledKFold
    from hdatune.methods.hemap import HeMap
    from hdatune.methods.lsdhtl import LSDHTLWIA
    from hdatune.methods.scp import SCP
    from hdatune.runs.run import Run
    from hdatune.webdistance.frame import label_similarity
    from hdatune.webdistance.providers.base import CountProvider

__version__ = "0.1.0"
__all__ = [
    "CDSPP",
    "DAMA",
    "LSDHTLWIA",
    "SCP",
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
    "CDSPP": "methods.cdspp",
    "CoHTL": "methods.cohtl",
    "CountProvider": "webdistance.providers.base",
    "DAMA": "methods.dama",
    "Domain": "methods.domain",
    "HeMap": "methods.hemap",
    "InputError": "errors",
    "LSDHTLWIA": "methods.lsdhtl",
    "LabelledKFold": "methods.folds",
    "Run": "runs.run",
    "SCP": "methods.scp",
    "SearchError": "errors",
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
