"""The parts of a search, as a researcher takes them into code of their own."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import hdatune
from hdatune import InputError, load_splits, param_space, search
from hdatune.executors.ray_tune import own_tuner
from hdatune.tuning.search_space import read_search_space
from searchspaces import load_space
from tests import simulated
from tests.conftest import read_candidates

pytestmark = pytest.mark.usefixtures("quick_controls", "small_budget")
DATA = {"source": "source.csv", "target": "noisy.csv", "test_fraction": 0.3, "seed": 3}


@pytest.fixture(autouse=True)
def noisy(tables):
    simulated.table(1, 30, 4, labelled=15, noise=4).to_csv("noisy.csv", index=False)


@pytest.fixture
def objective(monkeypatch):
    """What `trainable` would send to the workers."""
    monkeypatch.setattr(own_tuner, "as_trainable", lambda objective: pickle.loads(pickle.dumps(objective)))
    return hdatune.trainable


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc"])
def test_a_trial_scores_as_a_search_does(objective, metric):
    config = {"alpha_t": np.float64(3), "code": "exhaustive", "code_length": np.int64(40), "scaling": "maxabs"}
    reports = list(objective(method="scp-ecoc", metric=metric, **DATA).reports(config))
    search(space={"methods": {"scp-ecoc": config}}, metric=metric, out="run", progress=False, **DATA)
    (line,) = (each for each in read_candidates("run") if each["role"] == "transfer")
    assert [each["fold_score"] for each in reports] == line["fold_scores"]
    assert [each["score"] for each in reports] == pytest.approx(np.cumsum(line["fold_scores"]) / np.arange(1, 6))
    assert [each.get("final_score") for each in reports] == [None] * 4 + [line["score"]]


def test_a_misspelt_parameter_fails_its_trial(objective):
    with pytest.raises(InputError, match="Did you mean 'alpha_t'"):
        next(objective(method="scp-ecoc", **DATA).reports({"alphat": 1}))


def test_a_trainable_that_sees_every_label_says_so(objective):
    with pytest.warns(UserWarning, match="will be optimistic. Give this and that search the same test_fraction"):
        objective(method="scp-ova", source="source.csv", target="target.csv")
    with pytest.raises(InputError, match="too few labels"):
        objective(method="lda", target=simulated.table(1, 5, 4, labelled=1))
    with pytest.raises(InputError, match="one method"):
        objective(method=["lda", "tb"], **DATA)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", ["home", "lsdhtl-wia"])
def test_a_homes_trial(objective, homes, method):
    data = {"source": "old", "target": "new", "causal": True}
    space = param_space(method, **data)
    assert space["look_ahead"] is False
    config = {
        name: getattr(each, "sample", lambda each=each, **_: each)(random_state=0) for name, each in space.items()
    }
    *_, last = objective(method=method, **data).reports(config | ({"trees": 4} if method == "home" else {}))
    assert last["final_score"] > 0.3


@pytest.mark.parametrize("method", load_space("default").methods)
def test_param_space_has_each_default_space_whole(method):
    def ranges(space):
        return {
            name: set(each.values.extremes()[: 2 if hasattr(each.values, "low") else None])
            for name, each in space.dimensions.items()
        }

    back = read_search_space({"methods": {method: param_space(method)}}, []).written(method)
    assert ranges(back) == ranges(load_space("default").methods[method])


def test_only_a_whole_grid_stays_one(my_file):
    assert param_space("scp-ova", space="paper")["beta"] == {"grid_search": [1, 2, 5, 10, 100]}
    assert param_space("my_file:Mine")["sharpness"].upper == 10
    assert param_space("scp-ecoc")["code_length"].upper == 501


def test_the_splits_are_a_searchs():
    (split,) = load_splits(scaling="none", **DATA)
    space = {"logistic": {"scaling": "none"}}
    run = search(space={"methods": space}, out="run", progress=False, **DATA)
    assert (
        cross_val_score(LogisticRegression(), split.X, split.y, cv=split.labelled_folds).tolist()
        == read_candidates("run")[0]["fold_scores"]
    )
    tested = pd.read_csv("run/folds/1/predictions.csv")
    assert [split.label_names[label] for label in split.y_test] == tested["label"].tolist()
    assert run.predict(split.X_test)["prediction"].tolist() == tested["prediction"].tolist()
    assert json.loads(Path("run/settings.json").read_text())["space"] == "<dict>"


def test_the_digits_split_fits_an_estimator():
    (split,) = load_splits("zer-fac")
    assert (split.X.shape, int((split.y != -1).sum()), len(split.y_test)) == ((800, 216), 100, 200)
    assert hdatune.SCP().fit(split.X, split.y, source=split.source).score(split.X_test, split.y_test) > 0.85
    assert len(load_splits(target="target.csv")) == 4


def test_a_homes_splits(homes):
    for split in load_splits(source="old", target="new"):
        assert split.X.shape[1] == split.X_test.shape[1] and len(split.source.labelled)
        assert all(
            (split.y[validation] != -1).all() and not set(training) & set(validation)
            for training, validation in split.folds
        )
