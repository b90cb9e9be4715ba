"""What was pickled with release 0.1, or imports its modules, still works."""

import gzip
import io
import os
import pickle
import subprocess
import sys
from importlib import import_module

import joblib
import numpy as np
import pytest

from hdatune.methods._moved_modules import MOVED
from tests.conftest import ROOT

PICKLE = ROOT / "tests" / "stored" / "pickles" / "estimators-v1.pickle.gz"
# Every module of the release, with a name that it had.
RELEASED = """
    base.TransferClassifier box_qp.solve_dual brf.BRF cdspp.CDSPP codes.code_matrix cohtl.CoHTL common_classes.rows_of
    constraints.Constraint coordinates.Coordinates dama.DAMA domain.Domain folds.LabelledKFold guided_lda.GuidedLDA
    hemap.HeMap hfa.HFA kernel.KernelClassifier kernel_ridge.KernelRidge lda.ShrinkageLDA lsdhtl.LSDHTLWIA
    lsdhtl_solver.ClassFactors mapped_forest.MappedForest mmdt.MMDT pseudo_labels.most_confident scp.SCP
    scp_solver.DiagonalProblem shda_rf.SHDARF shfa.SHFA shfa_solver.Problem shfr_ecoc.SHFRECOC shfr_rf.SHFRRF
    similarity.similarity_matrix sparse_map.MappingClassifier spectrum.Spectrum squared_hinge.SquaredHinge
    subspace.SubspaceClassifier svm_ecoc.SVMECOC tb.TB
"""


@pytest.fixture(scope="module")
def stored():
    return pickle.loads(gzip.decompress(PICKLE.read_bytes()))


def in_a_fresh_process(code):
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()


def assert_outputs(model, rows, outputs):
    np.testing.assert_array_equal(model.predict(rows), outputs["predict"])
    for method, expected in outputs.items():
        # Another processor may round a sum differently.
        np.testing.assert_allclose(getattr(model, method)(rows), expected, atol=1e-10, err_msg=f"{model}.{method}")


def test_fitted_estimators_predict_what_they_did(stored):
    assert len(stored["fitted"].keys() - {"grid"}) == 15
    for name, model in stored["fitted"].items():
        assert_outputs(model, stored["new"], stored["outputs"][name])
    assert_outputs(joblib.load(io.BytesIO(stored["grid_by_joblib"])), stored["new"], stored["outputs"]["grid"])


@pytest.mark.slow
def test_unfitted_estimators_learn_from_a_pickled_domain_what_they_did(stored):
    X, y, source = stored["training"]
    for name, model in stored["unfitted"].items():
        predicted = model.fit(X, y, source=source).predict(stored["new"])
        np.testing.assert_array_equal(predicted, stored["outputs"][name]["predict"], err_msg=name)
    assert stored["fitted"]["grid"].cv.get_n_splits(X, y) == 2


@pytest.mark.slow
def test_a_pickle_loads_before_anything_of_hdatune_is_imported(stored):
    code = (
        f"import gzip, pickle; stored = pickle.load(gzip.open({str(PICKLE)!r}));"
        "print([model.predict(stored['new']).tolist() for model in stored['fitted'].values()])"
    )
    assert in_a_fresh_process(code) == str([outputs["predict"].tolist() for outputs in stored["outputs"].values()])


def test_an_old_name_gives_the_very_module_that_took_its_place():
    for name, member in (each.split(".") for each in RELEASED.split()):
        module = import_module(f"hdatune.methods.{name}")
        assert module is sys.modules[getattr(module, member).__module__]
        assert module.__spec__.name == f"hdatune.methods.{MOVED.get(name, name)}"


@pytest.mark.parametrize("name", ["hdatune.methods.svm", "hdatune.scp", "hdatune.methods.shared.scp"])
def test_other_names_are_not_found(name):
    with pytest.raises(ModuleNotFoundError):
        import_module(name)


def test_old_names_cost_no_import_until_they_are_used():
    assert in_a_fresh_process("import sys, hdatune.methods.constraints; print('sklearn' in sys.modules)") == "False"
