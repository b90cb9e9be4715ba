import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pandas as pd
import pytest

from hdatune import load_run, search
from hdatune.runs.folder import RunFolder
from tests import simulated
from tests.conftest import assert_one_message

pytestmark = pytest.mark.usefixtures("tables")


def own(**options):
    return search(
        **{"target": "target.csv", "method": "lda", "candidates": 1, "out": "run", "progress": False} | options
    )


def test_a_run_that_is_held_stays_itself_when_its_folder_is_overwritten_or_removed():
    expected, held = own().predict("new.csv"), load_run("run")
    other = own(target=simulated.table(3, 9, 4, classes=("x", "y")), method="tb", overwrite=True)
    assert (held.result["method"], other.result["method"]) == ("lda", "tb")
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(held)).predict("new.csv"), expected)
    assert ("iframe" in held._repr_html_(), "iframe" in other._repr_html_()) == (False, True)
    shutil.rmtree("run")
    assert set(other.predict("new.csv")["prediction"]) <= {"x", "y"}


def test_searches_that_start_together_get_a_folder_each():
    def create(_):
        together.wait()
        with RunFolder.create(None, False, "task") as folder:
            return folder.path

    together = Barrier(8)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(create, range(80)))) == 80


def test_without_file_locks_a_search_is_refused_and_a_model_still_predicts(cli, monkeypatch):
    own()
    monkeypatch.setitem(sys.modules, "fcntl", None)
    for executor in ("ray", "inline"):
        assert_one_message(cli("search", "--target", "target.csv", "--executor", executor), "On Windows")
    assert_one_message(cli("resume", "run"), "On Windows")
    assert not Path("runs").exists()
    assert cli("predict", "run", "new.csv", "--out", "out.csv").status == 0
