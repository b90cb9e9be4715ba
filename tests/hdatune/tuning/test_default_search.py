"""Which methods a default search tries, how they share its budget, and how its model is put together."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hdatune import Domain, load_run, search
from hdatune.config import SearchOptions
from hdatune.evaluation.finalists import companions
from hdatune.models.candidate import OK, TRANSFER, Trial
from hdatune.models.registry import METHODS
from hdatune.studies.study import create_study
from hdatune.tuning.plan import Budget
from hdatune.tuning.scheduler import Scheduler
from scripts import check_verdict
from searchspaces import load_space
from tests.conftest import assert_one_message

pytestmark = pytest.mark.usefixtures("tables")
TABLES = {"source": "source.csv", "target": "target.csv"}


def plan_of(space="default", method=(), **data):
    study = create_study(SearchOptions(space=space, method=method, **(data or TABLES)))
    return {each.method: each for each in study.plan}


def record(id_, method, *folds):
    return Trial(id_, TRANSFER, method, {}, OK, np.mean(folds), list(folds))


def test_companions_are_near_the_winner_and_of_other_methods_first():
    records = [record(0, "a", 0.8, 1), record(1, "a", 0.88), record(2, "b", 0.75), record(3, "b", 0.8)]
    records += [record(4, "c", 0.69), record(5, "control", 0.9)]
    assert [each.id for each in companions(records[0], records, "abc", 9)] == [3, 1, 2]
    assert [each.id for each in companions(records[0], records, "abc", 2)] == [3]


@pytest.mark.slow
def test_the_saved_average_makes_the_predictions_that_were_scored():
    run = search(**TABLES, test_fraction=0.4, candidates=5, out="run", progress=False)
    members = run.result["members"]
    assert len(members) == 4
    assert len({each["method"] for each in members}) > 1
    assert members[0]["params"] == run.result["params"]
    scored = pd.read_csv("run/folds/1/predictions.csv")
    again = load_run("run").predict("target.csv").iloc[scored["row"] - 1]
    assert again["prediction"].tolist() == scored["prediction"].tolist()
    np.testing.assert_allclose(again["confidence"], scored["confidence"])


def test_a_named_method_is_averaged_only_on_request(cli):
    command = ["search", "--target", "target.csv", "--method", "tb", "--candidates", 6, "--json"]
    assert json.loads(cli(*command).out)["members"] is None
    assert [each["method"] for each in json.loads(cli(*command, "--average", 3).out)["members"]] == ["tb"] * 3
    assert_one_message(cli(*command, "--average", 17), "--average must be a whole number from 1 to 16")


@pytest.mark.slow
def test_home_models_can_be_averaged(homes, quick_controls):
    Path("space.yaml").write_text("methods: {home: {trees: 12, source_share: [0.4, 0.5]}}")
    quick = {"method": "home", "space": "space.yaml", "test_fraction": 0.3, "progress": False}
    run = search(source="old", target="new", average=2, out="run", **quick)
    assert len(run.result["members"]) == 2
    assert run.result["sources"]
    assert "Shower" in set(load_run("run").predict("new")["activity"])


@pytest.mark.parametrize(
    ("space", "is_taught"),
    [
        ("default", False),
        ("self-trained", True),
        ("plain", False),
        ("paper", False),
        ("{self_training: 2}", True),
        ("{self_training: 0}", False),
    ],
)
def test_controls_use_unlabelled_rows_as_the_searched_methods_do(space, is_taught):
    if "{" in space:
        Path("space.yaml").write_text(f"methods: {{scp-ova: {space}}}")
        space = "space.yaml"
    assert ("self_training" in plan_of(space, ["scp-ova"])["lda"].space.dimensions) == is_taught


def test_the_amendments_to_the_default_spaces_are_valid():
    X = sparse.random_array((60, 2100), density=0.01, rng=0, format="csr")
    data = {"source": Domain(X[:30], np.arange(30) % 2), "target": Domain(X[30:], np.arange(30) % 3 - 1)}
    # The methods for homes and for shared columns do not self-train.
    names = [name for name in load_space("default").methods if "self_training" in METHODS[name].parameters]
    plan = plan_of("self-trained", names, **data)
    assert len([Budget.restore(each.describe()) for each in plan.values()]) == len(names)
    assert plan["tb"].space.defaults() == {"C": 0.3, "scaling": "norm", "self_training": 2, "priors": "estimated"}


@pytest.mark.slow
def test_dear_methods_are_left_out_with_a_note_but_never_those_of_the_papers(quick_controls):
    result = search(**TABLES, test_fraction=0.4, candidates=8, progress=False).result
    tried = {each["method"] for each in result["best_by_method"]}
    assert {"scp-ecoc", "scp-ova", "lsdhtl-wia"} <= tried
    assert "cdspp" not in tried
    assert any(note.startswith("Left out") and "cdspp" in note for note in result["notes"])


@pytest.mark.slow
def test_a_method_that_samples_its_rows_says_so():
    Path("space.yaml").write_text("methods: {hfa: {max_rows: 30}}")
    result = search(**TABLES, method="hfa", space="space.yaml", test_fraction=0.4, progress=False).result
    assert any("HFA samples the source's rows" in note for note in result["notes"])


def race(levels, seconds, known=None, workers=1, extended=False):
    """Run three methods whose folds score their level ± 0.02."""
    spaces = load_space("default").methods
    plan = [
        Budget(name, TRANSFER, spaces[name], True, True, 9, cost, ids=(range(9 * at, 9 * at + 9),), opening=3)
        for at, (name, cost) in enumerate(zip(levels, seconds, strict=True))
    ]
    if extended:
        plan = [
            replace(each, count=11, ids=(*each.ids, range(30 + 2 * at, 32 + 2 * at))) for at, each in enumerate(plan)
        ]
    scheduler, records = Scheduler(plan, [2], 0, [known or {}], np.inf), dict(known or {})
    while not scheduler.is_finished:
        for batch in reversed(list(filter(None, [scheduler.next_batch(workers) for _ in range(workers)]))):
            done = []
            for candidate in batch.candidates:
                level = levels[candidate.method]
                assert candidate.id not in records
                done.append(
                    replace(record(candidate.id, candidate.method, level - 0.02, level + 0.02), params=candidate.params)
                )
            records |= {each.id: each for each in done}
            scheduler.tell(batch, done)
    return records


@pytest.mark.parametrize(
    ("seconds", "expected"), [([1, 1, 1], [15, 9, 3]), ([9, 1, 1], [9, 15, 3]), ([9, 9, 1], [9] * 3)]
)
def test_a_method_that_trails_hands_its_candidates_to_the_best_that_costs_little_more(seconds, expected):
    levels = {"scp-ecoc": 0.9, "scp-ova": 0.89, "cdspp": 0.7}
    records = race(levels, seconds)
    assert sorted(records) == list(range(27))
    assert [Counter(each.method for each in records.values())[name] for name in levels] == expected
    assert race(levels, seconds, workers=4) == records
    assert race(levels, seconds, known=dict(list(records.items())[:17])) == records
    extended = race(levels, seconds, known=records, extended=True)
    assert len({str(each.params) + each.method for each in extended.values()}) == 33


def test_an_extension_cannot_lengthen_an_opening():
    assert all(each.opening <= each.count for each in plan_of(**TABLES, candidates=7).values())


@pytest.mark.slow
@pytest.mark.parametrize(("is_noise", "expected"), [(False, "helped"), (True, "no_difference")])
@pytest.mark.thorough
def test_the_verdict_tells_a_related_source_from_noise(is_noise, expected):
    assert check_verdict.judge(0, is_noise)[0] == expected


def test_a_method_without_a_default_space_is_told_which_file_it_lacks(monkeypatch, cli, no_search):
    monkeypatch.setitem(METHODS, "mine", replace(METHODS["lda"], name="mine"))
    assert_one_message(cli("search", "--task", "zer-fac", "--method", "mine"), "Add searchspaces/default/mine.yaml")
