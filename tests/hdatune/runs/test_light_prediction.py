"""A saved model predicts without the libraries that fit it, which take seconds to import."""

import subprocess
import sys

import pytest

from tests.conftest import ROOT

STORED = ROOT / "tests" / "stored" / "v1"
# Between them, these have every kind of head, an average and the home model.
RUNS = {"table-run": "new.csv", "home-run": "new", "linear-home-run": "new"}
HEAVY = ("sklearn", "scipy", "optuna", "jinja2", "ray", "matplotlib", "requests", "hdatune.runs.report")
PROGRAM = f"""
import sys, hdatune
from hdatune.cli import app

for run, data in {RUNS}.items():
    run, data = (f"{{sys.argv[1]}}/{{name}}" for name in (run, data))
    app(["predict", run, data, "--out", "out.csv", "--probabilities"], standalone_mode=False)
    hdatune.load_run(run).predict(data, explain=data.endswith(".csv"))
print([name for name in {HEAVY} if name in sys.modules])
"""


@pytest.mark.slow
def test_predict_imports_nothing_that_only_a_search_needs(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    assert subprocess.check_output([sys.executable, "-c", PROGRAM, STORED], text=True).splitlines()[-1] == "[]"
