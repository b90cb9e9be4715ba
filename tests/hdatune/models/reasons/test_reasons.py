"""Reasons are faithful: they add up to what a head does, and find the rule that made simulated labels."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import logit
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.neighbors import KNeighborsClassifier

from hdatune import Domain, InputError, load_run, search, update
from hdatune.methods.baselines.kernel_ridge import KernelRidge
from hdatune.methods.baselines.svm_ecoc import SVMECOC
from hdatune.models.heads.extraction import extract_head
from hdatune.models.heads.forest import VOTE_FLOOR, Forest
from hdatune.models.reasons.heads import tracer_for
from hdatune.models.reasons.replacing import by_replacing
from hdatune.tasks.tables.named_columns import NamedColumns
from tests import simulated
from tests.conftest import ROOT, assert_one_message

STORED = ROOT / "tests" / "stored" / "v1"
pytestmark = pytest.mark.usefixtures("quick_controls")


def patients(seed, count):
    """The old and those of one ward are ill. Nothing else matters."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"ward": random.choice(["east", "north", "south", "=west"], count)})
    table[["pulse", "age", "height"]] = random.integers(20, 90, (count, 3)) + np.array([40, 0, 110])
    return table.assign(label=np.where((table["age"] > 65) | (table["ward"] == "=west"), "ill", "well"))


def searched(target, method, **options):
    options = {"candidates": None if isinstance(method, list) else 1, "test_fraction": 0.2} | options
    return search(target=target, method=method, out="run", progress=False, **options)


@pytest.mark.parametrize("estimator", [KernelRidge(), SVMECOC(), ExtraTreesClassifier(5, random_state=0)], ids=type)
def test_a_rows_effects_add_up_to_its_scores(estimator):
    table = simulated.table(0, 20, 4, noise=2)
    X = table.drop(columns="label").to_numpy() / 3
    head, directions = extract_head(estimator.fit(X, table["label"])), np.tile([1, -0.3, -0.7], (len(X), 1))
    typical = X.mean(axis=0, keepdims=True)
    moves = ((head.scores(X) - head.scores(typical)) * directions).sum(axis=1)
    slack = 1e-3 if isinstance(head, Forest) else 0.25 * moves.std()
    np.testing.assert_allclose(tracer_for(head, typical)(X, directions).sum(axis=1), moves, atol=slack)


def test_a_forest_on_a_projection_credits_the_features_that_make_it():
    stump = np.array([0]), np.array([0, -1, -1]), np.zeros(3), np.array([[1, 2], [0, 0], [1, 1]]), np.eye(2)
    head, typical = Forest(*stump, projection=np.array([[3.0], [1], [0]])), np.array([[1.0, 1, 1], [-1, -1, -1]])
    effects = tracer_for(head, typical)(np.array([[5.0, 5, 5]]), np.array([[-1.0, 1]]))
    np.testing.assert_allclose(effects[0], np.log(1 / VOTE_FLOOR) * np.array([0.75, 0.25, 0]), atol=0.01)


def test_the_strongest_of_many_columns_are_found_in_few_predictions():
    weights, calls = np.zeros((3000, 2)), []
    weights[[7, 1500, 2999], 1] = 1, -2, 3

    def scores(X):
        calls.append(len(X))
        return X @ weights

    X = np.random.default_rng(0).normal(size=(5, 3000))
    trace = by_replacing(scores, NamedColumns(3000, None, []), lambda count: np.zeros((1, 3000)))
    np.testing.assert_allclose(trace(X, np.tile([0, 1], (5, 1))), X * weights[:, 1], atol=1e-9)
    assert len(calls) < 120


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("logistic", {}),
        ("kernel-ridge", {}),
        ("extra-trees", {"space": {"methods": {"extra-trees": {"trees": 20}}}}),
        (["lda", "logistic"], {"candidates": 2, "average": 2}),
        ([KNeighborsClassifier(7)], {}),
        ("source-prior", {"source": patients(2, 200)}),
        ("pooled", {"source": patients(2, 200), "test_fraction": None, "target": patients(0, 99).iloc[:, :-1]}),
    ],
    ids=["linear", "kernel", "forest", "average", "own", "blend", "no labels"],
)
def test_any_model_gives_the_rule_as_its_reason(method, options):
    run, new = searched(**{"target": patients(0, 250), "method": method} | options), patients(1, 300)
    columns = {each["column"]: each for each in run.result["columns"]}
    assert set(list(columns)[:2]) == {"age", "ward"}
    assert (columns["age"]["higher_favours"], columns["ward"]["higher_favours"]) == ("ill", None)
    assert sum(each["share"] for each in columns.values()) == pytest.approx(1, abs=1e-4)

    told, in_ward = run.predict(new, explain=True), new["ward"] == "=west"
    for column, rows in (("age", (new["age"] > 78) & ~in_ward), ("ward", in_ward & new["age"].between(50, 60))):
        found = told[rows & (told["prediction"] == "ill")]
        is_right = (found["reason_1"] == column) & (found["reason_1_value"] == new[column][found.index])
        assert (is_right & (found["reason_1_effect"] > 0)).sum() >= 0.85 * rows.sum() > 5
    pd.testing.assert_frame_equal(run.predict(new[7:9], explain=True), told[7:9], check_dtype=False)


def test_a_linear_models_effects_are_its_log_odds_and_are_written_as_text(cli):
    run, new = searched(patients(0, 150).drop(columns="height"), "logistic"), patients(1, 40)
    new.assign(age=new["age"].where(new.index > 0), ward=new["ward"].where(new.index != 1, "new")).to_csv("new.csv")
    assert cli("predict", "run", "new.csv", "--out", "out.csv", "--explain", "--probabilities").status == 0
    written = pd.read_csv("out.csv")
    reasons = [f"reason_{place}{suffix}" for place in "123" for suffix in ("", "_value", "_effect")]
    assert written.columns.tolist() == ["prediction", "confidence", *reasons, "p_ill", "p_well"]
    assert {"'=west", "(missing or unknown)"} <= set(written.filter(like="_value").to_numpy().ravel())
    towards_ill = written.filter(like="_effect").sum(axis=1) * np.where(written["prediction"] == "ill", 1, -1)
    unsaturated = written["confidence"] < 1
    assert np.ptp((logit(written["p_ill"]) - towards_ill)[unsaturated]) < 0.01
    assert "higher favours <bdi>ill" in Path("run/report.html").read_text()
    with pytest.raises(InputError, match="column 'reason_1' of their own"):
        run.predict(new.assign(reason_1=1), id_column="reason_1", explain=True)


def test_many_categories_are_one_column_and_numbers_keep_their_unit():
    table = pd.concat([patients(0, 330)] * 2).assign(town=[f"town {number % 110}" for number in range(660)])
    run = searched(table, "lda")
    assert {each["column"] for each in run.result["columns"]} == {"age", "ward", "town", "pulse", "height"}
    with pytest.warns(UserWarning, match=r"'age' is far outside its usual range of 20 to 89 in row 0 \(400\)"):
        told = run.predict(dict(table.iloc[0]) | {"age": 400}, explain=True)
    assert told.loc[0, ["prediction", "reason_1", "reason_1_value"]].tolist() == ["ill", "age", 400]


def test_the_columns_of_a_sparse_array_go_by_their_numbers():
    X = sparse.random_array((80, 500), density=0.01, format="lil", rng=0)
    X[:40, 123] = 1
    run = searched(Domain(X.tocsr(), ["a"] * 40 + ["b"] * 40), "logistic")
    assert run.result["columns"][0]["column"] == "column 123"
    assert set(run.predict(X.tocsr()[:5], explain=True)["reason_1"]) == {"column 123"}


def test_an_update_looks_at_the_model_anew():
    table = patients(0, 120)
    first = searched(table.assign(label=table["label"].where(table.index < 30)), "logistic").result
    answers = pd.DataFrame({"row": range(31, 121), "label": np.where(table["pulse"][30:] > 95, "ill", "well")})
    updated = update("run", answers=answers)
    assert first["columns"][0]["column"] != "pulse" == updated.result["columns"][0]["column"]
    with pytest.warns(UserWarning, match="'age' is far outside its usual range"):
        updated.predict(table.assign(age=400)[:1])


def test_a_released_run_gives_what_reasons_it_can_and_a_home_refuses(cli):
    run, new = load_run(STORED / "table-run"), pd.read_csv(STORED / "new.csv").fillna(0)
    with pytest.warns(UserWarning, match="too old to know how its columns' values are spread"):
        told = run.predict(new, explain=True)
    assert set(told["reason_1"]) <= set(new)
    assert (told["reason_1_effect"] > 0).mean() > 0.8
    done = cli("predict", STORED / "home-run", STORED / "new", "--out", "out.csv", "--explain")
    assert_one_message(done, "--explain goes with tables")
