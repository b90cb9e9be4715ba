"""A run's probabilities, and the metrics that need them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from hdatune import InputError, load_run, search
from tests import simulated
from tests.conftest import ROOT

STORED = ROOT / "tests" / "stored" / "v1"
pytestmark = pytest.mark.usefixtures("quick_controls")


def searched(target, **options):
    options = {"method": "tb", "candidates": 2} | options
    return search(target=target, out="run", progress=False, **options)


@pytest.mark.parametrize(("name", "data"), [("table-run", "new.csv"), ("home-run", "new"), ("linear-home-run", "new")])
def test_a_released_run_has_probabilities_that_agree_with_its_predictions(cli, name, data):
    run, data = load_run(STORED / name), STORED / data
    plain, shares = run.predict(data), run.predict_proba(data)
    assert shares.idxmax(axis=1).tolist() == plain.iloc[:, -2].tolist()
    np.testing.assert_allclose(shares.max(axis=1), plain["confidence"], atol=1e-4)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    cli("predict", run.path, data, "--out", "out.csv", "--probabilities")
    written = pd.read_csv("out.csv")
    assert written.columns.tolist() == [*plain, *(f"p_{label}" for label in shares)]
    np.testing.assert_allclose(written.iloc[:, plain.shape[1] :], shares)


def test_a_frames_probabilities_keep_its_index_and_the_type_and_order_of_its_labels(monkeypatch):
    table = simulated.table(0, 8, 3, classes=(10, 2, 33)).astype({"label": int})
    run, new = searched(table), table.set_axis(["twice", "twice", *range(22)]).assign(p_2="id")
    shares = run.predict_proba(new)
    assert shares.columns.tolist() == [2, 10, 33]
    pd.testing.assert_series_equal(shares.idxmax(axis=1), run.predict(new)["prediction"], check_names=False)
    monkeypatch.setattr("hdatune.tasks.task.CHUNK_ROWS", 5)
    pd.testing.assert_frame_equal(run.predict(new, probabilities=True).iloc[:, 2:], shares.add_prefix("p_"))
    with pytest.raises(InputError, match="column 'p_2' of their own"):
        run.predict(new, id_column="p_2", probabilities=True)


@pytest.mark.slow
@pytest.mark.parametrize("classes", [("no", "yes"), simulated.ANIMALS], ids=len)
@pytest.mark.parametrize("metric", ["roc_auc", "balanced_accuracy"])
def test_every_score_of_a_run_is_scikit_learns(cli, metric, classes):
    def expected(rows):
        if metric == "balanced_accuracy":
            return pytest.approx(balanced_accuracy_score(rows["label"], run.predict(rows)["prediction"]))
        shares = run.predict_proba(rows)
        return pytest.approx(roc_auc_score(rows["label"], shares.get("yes", shares), multi_class="ovr"))

    source, target, new = (simulated.table(seed, 30, 4 + (not seed), None, classes, noise=4) for seed in range(3))
    target = target.drop(target.index[: 30 : len(classes)])
    run = searched(target, source=source, method="scp-ova", metric=metric, test_fraction=0.4)
    result = run.result
    assert (
        result["test"]
        == result["transfer"]
        == expected(target.iloc[pd.read_csv("run/folds/1/predictions.csv").row - 1])
    )
    assert result["intervals"]["transfer"]["low"] < result["test"] < result["intervals"]["transfer"]["high"]
    assert result["gain_over"]["target_only"]["difference"] == pytest.approx(result["test"] - result["target_only"])
    new.to_csv("new.csv", index=False)
    assert json.loads(cli("score", "run", "new.csv", "--json").out)["score"] == expected(new)
    new[new["label"] == classes[0]].to_csv("one.csv", index=False)
    assert "no ROC AUC" in " ".join(cli("score", "run", "one.csv").out.split())


@pytest.mark.slow
@pytest.mark.parametrize(("n_rare", "n_folds"), [(3, 3), (1, 5)])
def test_folds_of_one_class_are_left_out_of_roc_auc(n_rare, n_folds):
    source, target = (simulated.table(seed, 20, 4 + seed, None, ("no", "yes"), noise=0.1) for seed in range(2))
    target = target.drop(target.index[1::2][n_rare:])
    result = searched(target, source=source, method="scp-ova", metric="roc_auc").result
    first = json.loads(Path("run/candidates.jsonl").read_text().splitlines()[0])
    assert len(first["fold_scores"]) == n_folds
    assert sum(fold["held_out"] is not None for fold in result["folds"]) == (3 if n_rare > 1 else 0)
    assert (result["validation"], result["outer_split"]) == ((1, 1) if n_rare > 1 else (0.5, None))
    assert ("only one class" in result["summary"]) == (n_rare == 1)
    assert ("Only 3 of the 5 validation folds" if n_rare > 1 else "as by chance") in " ".join(result["notes"])
    assert "ROC AUC" in Path("run/report.html").read_text()


@pytest.mark.slow
def test_a_home_is_searched_by_roc_auc_and_its_answers_are_certain(homes):
    day = pd.read_csv("new/events.csv")["timestamp"].max()[:10]
    Path("answers.csv").write_text(f"start,end,activity\n{day} 03:00,{day} 03:20,Read\n")
    run = searched("new", method="home-alone", candidates=1, metric="roc_auc", answers="answers.csv")
    assert 0.7 < run.result["validation"] <= 1
    timeline = run.predict("new", probabilities=True)
    assert timeline.filter(like="p_").idxmax(axis=1).tolist() == ("p_" + timeline["activity"]).tolist()
    assert timeline.loc[timeline["start"].dt.strftime("%H:%M") == "03:00", "p_Read"].iloc[-1] == 1
    assert "<html" in run.page(timeline)
