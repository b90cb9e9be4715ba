"""The ranking of parameters, on simulated scores and on a simulated table."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdatune import search
from hdatune.models.candidate import Trial
from hdatune.runs import importance
from hdatune.runs.importance import describe_parameters
from hdatune.runs.importance_wording import leaders_sentence, remarks
from hdatune.runs.report.candidates import Tried
from searchspaces import load_space

METHOD = "my_file:Mine"
SPACE = load_space("default").methods["scp-ecoc"]
PLAN = [{"method": METHOD, "space": SPACE.describe(), "eligible": True}]


def simulate(effect, count=60, noise=0.01):
    random, trials = np.random.default_rng(0), []
    for id_ in range(count):
        params = SPACE.draw(random)
        folds = (0.5 + 0.3 * effect(params) + noise * random.normal(size=4)).tolist()
        trials.append(Trial(id_, "transfer", METHOD, params, "ok", round(np.mean(folds), 12), folds))
    return trials


def ranking(trials):
    return describe_parameters(PLAN, trials, 0)["importance"][METHOD]


def rising(params):
    return math.log10(params["beta"]) / 2


@pytest.mark.parametrize(
    ("name", "effect"),
    [
        ("beta", rising),
        ("eta", lambda params: -((math.log10(params["eta"]) / 2) ** 2)),
        ("alpha_s", lambda params: params["alpha_s"] > 0.03),
        ("scaling", lambda params: params["scaling"] == "unit"),
        ("code", lambda params: params["code"] == "random"),
        ("code_length", lambda params: math.log(params.get("code_length", 70) / 70) / 2),
    ],
)
def test_the_only_parameter_that_matters_ranks_first(name, effect):
    found = ranking(simulate(effect))
    assert (next(iter(found["shares"])), found["is_clear"]) == (name, True)
    assert sum(found["shares"].values()) == pytest.approx(1, abs=0.01)
    assert "gamma_per_bit" not in found["shares"]


def test_in_a_search_of_a_table_whose_noise_drowns_it_unless_it_is_scaled_scaling_ranks_first(cli):
    random, labels = np.random.default_rng(0), np.arange(120) % 2
    columns = {"signal": labels + 0.1 * random.normal(size=120), "noise": 1e6 * random.normal(size=120)}
    pd.DataFrame(columns).assign(label=labels).to_csv("target.csv", index=False)
    scaling = {"choice": ["standard", "unit"]}
    space = {"methods": {"logistic": {"C": {"loguniform": [1, 10]}, "balanced": {"choice": [True, False]}}}}
    space["methods"]["logistic"]["scaling"] = scaling
    run = search(target="target.csv", space=space, candidates=20, out="run", progress=False)
    assert run.importance.loc[0, ["method", "parameter", "is_clear"]].tolist() == ["logistic", "scaling", True]
    assert "<small>against</small> scaling</h3>" in Path("run/report.html").read_text()
    printed = " ".join(cli("resume", "run").out.split())
    assert "logistic: scaling matters most." in printed
    assert "Validation cannot tell the leading candidates of logistic apart" in printed


def test_nothing_is_claimed_without_grounds():
    assert ranking(simulate(lambda _: 0))["is_clear"] is False
    for trials, cause in [
        (simulate(rising, count=12), "too_few"),
        (simulate(lambda _: 0, noise=0), "same_score"),
        ([replace(each, params=SPACE.defaults()) for each in simulate(rising)], "not_varied"),
    ]:
        assert (ranking(trials)["shares"], ranking(trials)["unranked"]) == ({}, cause)
    unscored = [Trial(0, "transfer", METHOD, SPACE.defaults(), "ok"), Trial(1, "transfer", METHOD, {}, "failed")]
    assert describe_parameters(PLAN, unscored, 0) == {"importance": {}, "leaders": None}


def test_pruned_candidates_show_what_does_not_work():
    trials = simulate(lambda params: params["scaling"] != "unit", noise=0)
    pruned = {"status": "pruned", "score": None, "fold_scores": [0.5, 0.5]}
    trials = [replace(each, **pruned) if each.score == 0.5 else each for each in trials]
    assert ranking(trials)["shares"]["scaling"] == 1


def test_a_sample_of_many_does_not_depend_on_their_order(monkeypatch):
    monkeypatch.setattr(importance, "SAMPLE", 40)
    trials = simulate(rising, count=300)
    assert describe_parameters(PLAN, trials, 0) == describe_parameters(PLAN, trials[::-1], 0)
    assert ranking(trials)["candidates"] == 40


def test_an_edge_is_named_only_if_all_of_the_best_lie_there():
    trials = simulate(rising, noise=0)
    largest = max(each.params["beta"] for each in trials)
    assert ranking(trials)["edges"] == [{"parameter": "beta", "value": largest, "end": "upper"}]
    (said,) = remarks({"method": METHOD, "validation": 0} | describe_parameters(PLAN, trials, 0))
    assert f"at the edge of its range for beta ({largest:g}, upper end)" in said
    assert ranking(simulate(lambda params: -rising(params), noise=0))["edges"][0]["end"] == "lower"
    assert ranking(simulate(lambda params: min(rising(params), 0.5), noise=0))["edges"] == []
    assert ranking(simulate(lambda params: -abs(rising(params) - 0.5), noise=0))["edges"] == []


def test_leaders_are_those_within_a_standard_error_of_the_best():
    folds = [[1.0, 0.8], [0.9, 0.9], [0.85, 0.85], [0.7, 0.7]]
    trials = [Trial(n, "transfer", METHOD, SPACE.defaults(), "ok", sum(own) / 2, own) for n, own in enumerate(folds)]
    trials.append(replace(trials[0], id=9, role="shuffled_source"))
    said = leaders_sentence(describe_parameters(PLAN, trials, 0)["leaders"])
    assert said.endswith("apart: 2 tie at 90.0%, and 1 more is within a standard error (10.0 points).")
    assert leaders_sentence(describe_parameters(PLAN, trials[2:], 0)["leaders"]) == ""


def test_the_chart_of_two_parameters_tells_leaders_apart_however_bad_the_worst_is():
    scores = [0.1, 0.97, 0.98, 0.99, 0.995, 1.0]
    trials = [Trial(n, "transfer", "m", {"a": 10.0**n, "b": 5 - n}, "ok", score) for n, score in enumerate(scores)]
    plane = Tried([*trials, Trial(6, "transfer", "m", {"a": 10.0, "b": 1}, "pruned")]).plane("m", "a", "b")
    assert list(plane.legend.values()) == ["100.0", "99.0–99.5", "98.0", "97.0", "10.0", "pruned"]
    paths = {series.style: series.path for series in plane.chart.series}
    assert (paths["spots ring"], paths["spots rank5"], paths["spots pruned"]) == (
        "M100 100h.01",
        "M0 0h.01",
        "M20 80h.01",
    )


def test_the_axis_of_scores_spreads_the_leaders_and_says_that_failures_rest_on_it():
    scores = [0.1, 0.2, 0.3, 0.97, 0.98, 0.99, 0.99, 1.0]
    (method,) = Tried(Trial(n, "transfer", "m", {"a": n}, "ok", each) for n, each in enumerate(scores)).by_parameter()
    assert [tick.label for tick in method.charts[0].y_ticks] == ["≤85", "90", "95", "100"]


@pytest.mark.parametrize(("score", "is_broken"), [(1.0, True), (0.8, False)])
def test_a_tie_is_called_broken_only_where_the_finer_score_counts(score, is_broken):
    trials = [replace(each, score=score, tie_break=0.9) for each in simulate(lambda _: 0, count=3)]
    result = describe_parameters(PLAN, trials, 0) | {"method": METHOD, "validation": score}
    assert ("A finer score broke the tie" in remarks(result)[0]) == is_broken
    assert remarks(result | {"validation": 0.7}) == [], "the winner had a head start"
