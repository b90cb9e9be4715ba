"""The manual's Tuners on a real Ray, with every socket traced."""

import json
import os
import sys
import textwrap
from pathlib import Path

import pytest

from tests.conftest import ROOT, run_on_loopback_alone
from tests.test_docs import blocks

pytestmark = pytest.mark.ray
SCRIPT = """
import functools, json, os, pathlib, ray, hdatune
from ray import tune

# By Tune's default, the first Tuner starts a process for each of its 40 trials, which takes minutes.
if not os.environ.get("HDATUNE_TEST_NEW_ACTORS"):
    tune.TuneConfig = functools.partial(tune.TuneConfig, reuse_actors=True)

import hdatune.tuning.plan
hdatune.tuning.plan.DEAREST_SECONDS = 0  # as in `quick_controls`

hdatune.trainable("zer-fac", method="lda")
assert not ray.is_initialized()
with hdatune.private_ray():
{first}
    grid = tuner.get_results()
(again,) = (each for each in run.result["best_by_method"] if each["role"] == "transfer")
found = dict(best=best, chosen=again["params"], verdict=run.result["verdict"], validation=again["validation"])
found |= dict(errors=grid.num_errors, folds=[each.metrics["folds"] for each in grid])
found["metrics"] = grid.get_best_result().metrics
{second}
import mlflow
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

found["scores"] = sorted(each.metrics["final_score"] for each in results)
found["mlflow"] = sorted(mlflow.search_runs(experiment_names=["mine"])["metrics.final_score"])
events = [EventAccumulator(each.path).Reload().Scalars("ray/tune/score") for each in results]
found["tensorboard"] = sorted(each[-1].value for each in events if len(each) == 5)
found["second"] = run.result["validation"]
pathlib.Path("found.json").write_text(json.dumps(found))
"""


def test_the_manuals_tuners(tables):
    first, second = blocks(ROOT / "docs/how-to/own-tuner.md", "py")
    Path("tuners.py").write_text(SCRIPT.format(first=textwrap.indent(first, "    "), second=second))
    variables = {"HDATUNE_EXECUTOR": "inline", "MLFLOW_DISABLE_TELEMETRY": "true", "PYTHONPATH": str(ROOT)}
    run_on_loopback_alone([sys.executable, "tuners.py"], os.environ | variables, seconds=600)

    found = json.loads(Path("found.json").read_text())
    assert (found["errors"], len(found["folds"]), max(found["folds"])) == (0, 40, 5)
    assert min(found["folds"]) < 5, "the scheduler stopped no trial"
    assert found["chosen"] == found["best"] and found["verdict"] != "unknown"
    assert found["metrics"].get("final_score", found["validation"]) == pytest.approx(found["validation"])
    assert len(found["scores"]) == 6 and max(found["scores"]) == found["second"]
    assert found["mlflow"] == pytest.approx(found["scores"]) == found["tensorboard"]
