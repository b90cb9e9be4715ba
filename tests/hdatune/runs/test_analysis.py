"""A run's candidates as a data frame and as an Optuna study."""

import json
import shutil
from pathlib import Path

import optuna
import pytest
from matplotlib import pyplot
from optuna.visualization import matplotlib as plots

from hdatune import load_run, search
from hdatune.errors import InputError
from tests.conftest import ROOT

STORED = ROOT / "tests" / "stored" / "v1"
QUICK = {"source": "source.csv", "target": "target.csv", "method": "scp-ecoc", "test_fraction": 0.3, "progress": False}


@pytest.mark.parametrize("name", ["table-run", "home-run", "linear-home-run"])
def test_a_released_run_has_its_candidates_a_ranking_and_a_study(name):
    run = load_run(STORED / name)
    lines = [json.loads(line) for line in (run.path / "candidates.jsonl").read_text().splitlines()]
    for line, row in zip(lines, run.candidates.to_dict("records"), strict=True):
        given = line | {f"params_{key}": value for key, value in line["params"].items()}
        assert row.items() >= {key: value for key, value in given.items() if value is not None}.items()
    assert list(run.importance) == ["method", "parameter", "importance", "is_clear"]
    searched = [line["score"] for line in lines if line["role"] != "shuffled_source"]
    assert [trial.value for trial in run.to_optuna().trials] == searched


def test_a_users_method_is_analysed_without_its_code():
    shutil.copytree(STORED / "table-run", "run")
    for file in map(Path, ["run/settings.json", "run/candidates.jsonl"]):
        file.write_text(file.read_text().replace('"lda"', '"absent:Mine"'))
    run = load_run("run")
    assert len(run.to_optuna("absent:Mine").trials) == (run.candidates["method"] == "absent:Mine").sum() == 16
    assert set(run.importance.query("method == 'absent:Mine'")["parameter"]) == {"shrinkage", "scaling"}
    with pytest.raises(InputError, match="Unknown method 'lda' in this run"):
        run.to_optuna("lda")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_a_study_with_conditional_parameters_is_stored_and_plotted(tables, quick_controls, small_budget):
    run = search(**QUICK, candidates=8, out="run")
    run.to_optuna(storage="sqlite:///optuna.db")
    run.to_optuna("scp-ecoc", storage="sqlite:///optuna.db")
    with pytest.raises(InputError, match="named 'run' already"):
        run.to_optuna(storage="sqlite:///optuna.db")
    whole, study = (
        optuna.load_study(study_name=name, storage="sqlite:///optuna.db") for name in ("run", "run/scp-ecoc")
    )
    own = run.candidates.query("role == 'transfer'")
    assert len(whole.trials) == len(run.candidates) - 1
    assert whole.trials[-1].params["scp-ecoc/beta"] == own["params_beta"].iloc[-1]
    assert [trial.params for trial in study.trials] == own["params"].tolist()
    assert 0 < own["params_code_length"].count() < len(own)
    assert study.best_value == run.result["validation"]
    assert len(plots.plot_intermediate_values(study).lines) == len(own)
    assert plots.plot_slice(study, params=["beta"]).get_xscale() == "log"
    pyplot.close("all")

    opened = load_run("run")
    search(**QUICK, candidates=1, out="run", overwrite=True)
    assert len(run.candidates.query("role == 'transfer'")) == 8
    with pytest.raises(InputError, match="has changed since it was opened"):
        _ = opened.candidates
