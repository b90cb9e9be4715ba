"""The names that modules had in release 0.1, which pickled estimators and users' imports still hold."""

import sys
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "box_qp": "solvers.box_qp",
    "brf": "baselines.brf",
    "cdspp": "transfer.cdspp",
    "codes": "shared.output_codes",
    "cohtl": "transfer.cohtl",
    "common_classes": "shared.common_classes",
    "coordinates": "shared.coordinates",
    "dama": "transfer.dama",
    "guided_lda": "transfer.guided_lda",
    "hemap": "transfer.hemap",
    "hfa": "transfer.hfa",
    "kernel": "shared.kernel",
    "kernel_ridge": "baselines.kernel_ridge",
    "lda": "baselines.lda",
    "lsdhtl": "transfer.lsdhtl",
    "lsdhtl_solver": "solvers.lsdhtl",
    "mapped_forest": "shared.mapped_forest",
    "mmdt": "transfer.mmdt",
    "pseudo_labels": "shared.pseudo_labels",
    "scp": "transfer.scp",
    "scp_solver": "solvers.scp",
    "shda_rf": "transfer.shda_rf",
    "shfa": "transfer.shfa",
    "shfa_solver": "solvers.shfa",
    "shfr_ecoc": "transfer.shfr_ecoc",
    "shfr_rf": "transfer.shfr_rf",
    "similarity": "shared.similarity",
    "sparse_map": "shared.sparse_map",
    "spectrum": "solvers.spectrum",
    "squared_hinge": "solvers.squared_hinge",
    "subspace": "shared.subspace",
    "svm_ecoc": "baselines.svm_ecoc",
    "tb": "baselines.tb",
}


class MovedModuleImporter(Loader):
    """Answer the import of an old name with the module that has taken its place, and import nothing sooner."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, module = name.rpartition(".")
        return ModuleSpec(name, self) if package == "hdatune.methods" and module in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        # An import returns what it finds in sys.modules afterwards, so both names give one module and one class.
        package, _, name = module.__name__.rpartition(".")
        sys.modules[module.__name__] = import_module(f"{package}.{MOVED[name]}")
