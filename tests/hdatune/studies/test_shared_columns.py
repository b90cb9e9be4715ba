"""Searches on tables that share columns."""

import subprocess
import sys

import numpy as np
import pytest

import hdatune
from hdatune.config import SearchOptions
from hdatune.evaluation.finalists import companions, leaders
from hdatune.models.calibration import fit_temperature
from hdatune.models.candidate import OK, TARGET_ONLY, TRANSFER, Trial
from hdatune.studies.study import create_study
from tests.conftest import read_candidates
from tests.simulated_sites import site

TRANSFER_METHODS = {"source-prior", "pooled", "teacher", "feature-augmentation", "coral", "source-only"}
SOURCE, TEST = site(1, 300, without=["pressure"]), site(0, 500, without=["height"])
QUICK = {"method": "source-prior", "candidates": 1, "test_fraction": 0.25}


def target(labelled, rows=150):
    return site(2, rows, labelled, without=["height"])


def search(labelled, **options):
    return hdatune.search(**{"source": SOURCE, "target": target(labelled), "out": "run", "progress": False, **options})


def accuracy(run, test=TEST):
    return np.mean(run.predict(test.drop(columns="label"))["prediction"] == test["label"])


def plan(labelled, source=SOURCE, **options):
    study = create_study(SearchOptions(source=source, target=target(labelled, 2000), **options))
    return study.task, {each.method: each.count for each in study.plan}


def test_few_labels_get_one_candidate_of_each_method_and_many_get_a_search():
    (few, short), (many, long) = plan(20), plan(2000)
    assert short.keys() >= {*TRANSFER_METHODS, "bayes-logistic", "lda", "scp-ecoc"}
    assert set(short.values()) == {1}
    assert long.keys() - short.keys() >= {"extra-trees", "pooled-trees"}
    assert (few.margin, many.margin) == (0.2, 0.002)
    assert long["source-prior"] > 1
    assert plan(20, method="pooled")[1]["pooled"] > 1


def test_tables_that_share_no_column_are_searched_without_these_methods():
    other = SOURCE.rename(columns=lambda name: name if name == "label" else f"wing {len(name)}{name[::-1]}")
    task, counts = plan(20, other)
    assert (task.margin, task.effort) == (0, 1)
    assert not counts.keys() & {*TRANSFER_METHODS, "bayes-logistic"}
    with pytest.raises(hdatune.InputError, match="coral needs a source that has some of the target's columns"):
        plan(20, other, method="coral")


def test_a_lucky_fold_neither_displaces_the_default_nor_joins_it_until_labels_are_many():
    scores = [("bayes-logistic", TARGET_ONLY, 0.8), ("source-prior", TRANSFER, 0.7), ("coral", TRANSFER, 0.9)]
    trials = [
        Trial(number, role, name, {}, OK, score, [score - 0.05, score + 0.05])
        for number, (name, role, score) in enumerate(scores)
    ]
    assert [leaders(trials, margin)[0].method for margin in (0.2, 0.002)] == ["source-prior", "coral"]
    assert [len(companions(trials[1], trials, ["coral"], 4, margin)) for margin in (0.2, 0.002)] == [0, 1]


def test_few_rows_move_the_temperature_of_logits_little_and_many_move_it_fully():
    def temperature(rows):
        return fit_temperature([np.tile([0, np.log(9)], (rows, 1))], np.arange(rows) % 4 > 0, are_logits=True)

    assert 1 < temperature(12) < 1.4
    assert temperature(4000) == pytest.approx(2, rel=0.02)


@pytest.mark.slow
def test_the_default_search_on_twenty_labels_keeps_the_prior_and_its_control():
    run = search(20, test_fraction=0.25, metric="macro_f1")
    assert (run.result["method"], run.result["members"]) == ("source-prior", None)
    control = next(each for each in run.result["best_by_method"] if each["role"] == "target_only")
    assert control["method"] == "bayes-logistic"
    assert {line["status"] for line in read_candidates(run.path)} == {"ok"}
    assert accuracy(run) > 0.8
    assert run.predict(TEST.drop(columns="label"))["confidence"].mean() == pytest.approx(accuracy(run), abs=0.06)


@pytest.mark.slow
def test_a_target_without_labels_is_searched_asked_updated_and_resumed(tmp_path):
    SOURCE.to_csv("source.csv", index=False)
    target(0).drop(columns="label").to_csv("target.csv", index=False)
    run = search(0, source="source.csv", target="target.csv")
    assert (run.result["method"], run.result["verdict"]) == ("source-prior", "unknown")
    assert "day" not in run.result["summary"]
    assert accuracy(run) > 0.8
    assert (tmp_path / "run" / "report.html").stat().st_size

    (tmp_path / "run" / "model.npz").unlink()
    with pytest.warns(UserWarning, match="The model is refitted"):
        assert accuracy(hdatune.resume("run", progress=False)) == accuracy(run)

    # Here the source has its labels the wrong way round, which only answers can show.
    swap = {"ill": "well", "well": "ill"}
    questions = hdatune.ask("run", count=30)
    updated = hdatune.update(
        "run", answers=questions.assign(label=[*target(None)["label"].map(swap)[questions["row"] - 1]])
    )
    assert accuracy(updated, TEST.assign(label=TEST["label"].map(swap))) > 0.7


@pytest.mark.slow
def test_many_labels_let_validation_choose_a_forest_for_what_only_it_can_learn(quick_controls):
    def crossed(frame):
        return frame.assign(label=np.where((frame["weight"] > 50) == (frame["pressure"] < 50), "ill", "well"))

    tables = {"source": crossed(site(1, 300)).drop(columns="pressure"), "target": crossed(target(0, 500))}
    run = search(0, **tables, **QUICK | {"method": ["source-prior", "pooled-trees"], "candidates": 2})
    assert run.result["method"] == "pooled-trees"
    assert accuracy(run, crossed(TEST)) > 0.8


def test_a_method_that_needs_labels_says_so():
    with pytest.raises(hdatune.InputError, match="Label some rows, or use the method source-prior"):
        search(0, method="lda")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*missing numbers")
@pytest.mark.parametrize("towns", [3, 150], ids=["dense", "sparse"])
def test_categories_gaps_and_two_sources_reach_a_saved_model_that_needs_numpy_alone(towns):
    def messy(frame):
        town = [f"town {number % towns}" for number in range(len(frame))]
        heavy = np.where(frame["weight"] > 50, "heavy", "light")
        return frame.assign(town=town, weight=heavy, age=frame["age"].mask(frame.index % 9 == 0))

    sources = [messy(SOURCE), messy(site(3, 200, without=["pulse", "sugar"])).drop(columns="town")]
    run = search(0, source=sources, target=messy(target(0, 500)))
    assert {line["status"] for line in read_candidates(run.path)} == {"ok"}
    assert accuracy(run, messy(TEST)) > 0.77
    messy(TEST).to_csv("new.csv", index=False)
    code = "import hdatune, sys; hdatune.load_run('run').predict('new.csv'); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-W", "ignore", "-c", code], text=True).split())
    assert modules & {"sklearn", "scipy"} == ({"scipy"} if towns > 100 else set())


def test_a_validation_rows_label_never_reaches_its_fold():
    def scores(flip):
        study = create_study(SearchOptions(source=SOURCE, target=target(20), **QUICK))
        problem = study.task.splits[0].problem
        problem.labels.codes[problem.folds[0].validation] ^= flip
        candidate = Trial(0, TRANSFER, "source-prior", {}, OK)
        return [study.fitter().validation_scores(candidate, 0, fold)[0] for fold in (0, 1)]

    (own, other), (own_flipped, other_flipped) = scores(0), scores(1)
    assert np.array_equal(own, own_flipped)
    assert not np.allclose(other, other_flipped)
