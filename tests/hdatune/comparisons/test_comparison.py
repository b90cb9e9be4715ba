"""`compare`, on runs with given scores, and on real ones."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdatune import InputError, compare, search
from hdatune.comparisons.statistics import corrected_t_test
from tests import simulated
from tests.conftest import ROOT, assert_one_message

STORED = ROOT / "tests" / "stored"
TEMPLATE = STORED / "v1" / "table-run"
ODD_NAME = '=[a]|b_c--50%<\\ "睡眠" ą#&$~^{é'


def write_run(scores, seed=0, task="t", split=None, target=None, metric="accuracy", count=4, **changes):
    """Write a released run in which each method has its ``scores``, one or a list for the folds."""
    settings, result = (json.loads((TEMPLATE / f"{name}.json").read_text()) for name in ("settings", "result"))
    by_fold = {method: np.atleast_1d(np.array(each, dtype=object)).tolist() for method, each in scores.items()}
    budget = settings["plan"][0] | {"eligible": True, "role": "target_only", "count": count}
    settings |= {"method": list(scores), "seed": seed, "average": None, "files": {"target.csv": target or task}}
    settings["inputs"] = {"target": f"{target or task} {seed if split is None else split}", "source 1": task}
    settings["plan"] = [budget | {"method": method} for method in scores]
    result["best_by_method"] = [{"method": m, "role": "target_only", "held_out_by_fold": s} for m, s in by_fold.items()]
    result["folds"] = [{"held_out": score, "rows": 1000} for score in next(iter(by_fold.values()))]
    folder = Path("runs", f"run-{len(list(Path().glob('runs/*')))}")
    folder.mkdir(parents=True)
    (folder / "settings.json").write_text(json.dumps(settings | changes))
    (folder / "result.json").write_text(json.dumps(result | {"task": task, "metric": metric}))
    return folder


def cells(comparison, column):
    return comparison.summary.set_index(["task", "method"])[column].to_dict()


def test_scores_are_paired_by_their_split_whatever_the_order_of_the_runs():
    ours, theirs = [0.6, 0.9, 0.7, 0.8, 0.5], [0.5, 0.81, 0.59, 0.7]
    runs = [write_run({"a": score}, seed) for seed, score in enumerate(ours)]
    runs += [write_run({"b": score}, seed) for seed, score in enumerate(theirs)][::-1]
    found = compare(runs)
    a, b = found.summary.itertuples()
    assert (a.runs, a.mean, a.deviation, a.rank) == pytest.approx((5, 0.7, np.std(ours, ddof=1), 1))
    assert (b.against, b.pairs, b.rank) == ("a", 4, 2)
    assert b.difference == pytest.approx(-0.1)
    assert b.p == b.p_holm == pytest.approx(corrected_t_test(np.subtract(ours[:4], theirs), 0.3, 1000))
    assert "Not every method was scored on the same splits" in found.to_text()
    assert "| b | 65.0 ± 13.4 (2)† \\[4 of 5 runs\\] |" in found.to_markdown()


def test_methods_on_different_splits_are_not_tested():
    for seed in range(8):
        write_run({"ab"[seed % 2]: 0.5 + seed % 2 * 0.4 + seed / 100}, seed)
    found = compare("runs")
    assert (found.tests["pairs"].tolist(), found.tests["p"].count()) == ([0], 0)
    assert "Too few runs for a paired test" in found.to_text()
    assert "too few runs" in found.to_latex()


def test_the_correction_is_over_all_pairs_or_over_those_with_one_method():
    for seed in range(5):
        write_run({"a": 0.9 - seed / 100, "b": 0.8, "c": 0.7 + seed / 50}, seed)
    every, one = compare("runs").tests, compare("runs", against="b").tests
    assert every["p_holm"].min() == pytest.approx(3 * every["p"].min())
    assert one["p_holm"].min() == pytest.approx(2 * one["p"].min())
    assert one[["method", "against"]].to_numpy().tolist() == [["a", "b"], ["c", "b"]]
    with pytest.raises(InputError, match="Unknown method 'd' in these runs"):
        compare("runs", against="d")


def test_seeds_that_leave_the_folds_as_they_are_add_no_evidence():
    scores = {"a": [0.6, 0.7, 0.8, 0.9], "b": [0.5, 0.7, 0.7, 0.7]}
    one = compare(write_run(scores, split=0, test_fraction=None))
    for seed in range(1, 5):
        write_run(scores, seed, split=0, test_fraction=None)
    many = compare("runs")
    pd.testing.assert_frame_equal(many.tests, one.tests)
    assert many.tests["p"].item() == pytest.approx(corrected_t_test(np.array([0.1, 0, 0.1, 0.2]), 1 / 4, 1000))
    assert cells(many, "deviation")["t", "a"] == pytest.approx(np.std(scores["a"], ddof=1))
    assert "The seeds did not change the splits" in many.to_text()


def test_tasks_with_one_target_count_as_one_data_set():
    for number in range(6):
        write_run({"a": 0.8 + number / 100, "b": 0.7}, task=f"t{number}", target=f"target {min(number, 4)}")
    assert "it needs 6 different targets, and has 5" in compare("runs").to_text()
    write_run({"a": 0.9, "b": 0.7}, task="t6")
    found = compare("runs")
    assert cells(found, "p_holm")["all tasks", "b"] == pytest.approx(2 / 2**6)
    assert cells(found, "rank")["all tasks", "b"] == 2


def test_a_run_counts_once_however_it_is_given():
    runs = [write_run({"a": 0.6 + seed / 10, "b": 0.5}, seed) for seed in range(3)]
    expected = compare(runs)
    found = compare(runs, runs[0], shutil.copytree(runs[1], "copy"), write_run({"b": 0.5}, 2))
    pd.testing.assert_frame_equal(found.summary, expected.summary)
    assert "count as one" in found.to_text()


def test_other_metrics_test_parts_data_and_budgets_are_never_mixed():
    write_run({"a": 0.1})
    write_run({"a": 0.2}, metric="macro_f1")
    write_run({"a": 0.3}, split="other", test_fraction=0.5)
    write_run({"a": 0.4}, target="other")
    write_run({"a": 0.5}, count=9)
    found = compare("runs")
    assert found.summary["mean"].dropna().tolist() == [0.1, 0.5, 0.2, 0.3, 0.4]
    assert found.summary["method"].unique().tolist() == ["a (4 candidates)", "a (9 candidates)"]
    assert found.summary["task"][2].startswith("t (macro_f1, test fraction 0.3")
    assert "The metrics differ" in found.to_text()
    assert "fewer candidates than others" in found.to_text()


def test_a_method_that_failed_is_shown_so_and_ranks_last():
    for seed in range(4):
        write_run({"a": [0.5, 0.6], "sometimes": [0.9, 0.8 if seed else None], "always": [None, None]}, seed)
    found = compare("runs")
    assert found.summary[["runs", "failed", "rank"]].to_numpy().tolist() == [[4, 0, 2], [3, 1, 1], [0, 4, 3]]
    assert cells(found, "mean")["t", "sometimes"] == pytest.approx(0.85)
    assert found.tests["pairs"].tolist() == [6]
    assert "| always | failed (3) |" in found.to_markdown()


def test_a_fold_on_which_the_metric_is_not_defined_is_no_failure():
    found = compare(write_run({"a": [0.6, None, 0.8], "b": [0.5, None, 0.6]}, metric="roc_auc"))
    assert found.summary["mean"].tolist() == pytest.approx([0.7, 0.55])
    assert found.tests["pairs"].tolist() == [2]


def test_names_stay_text_in_every_form(cli):
    write_run({"my_file:Mine": 0.75, "@b": 0.5}, task=ODD_NAME)
    latex = cli("compare", "runs", "--format", "latex").out
    assert r"{my\_file:Mine} & \textbf{75.0 (1)} \\" in latex
    assert r"=[a]\textbar{}b\_c-{}-50\%\textless{}\textbackslash{}" in latex
    assert r"{\ifdefined\Umathchar 睡眠\else U+7761 U+7720\fi}" in latex
    assert r"=\[a\]\|b\_c--50%\<\\" in cli("compare", "runs", "--format", "markdown").out
    done = cli("compare", "runs", "--format", "csv")
    table = pd.read_csv(io.StringIO(done.out))
    assert table[["task", "method", "mean"]].to_numpy().tolist()[1] == [f"'{ODD_NAME}", "'@b", 0.5]
    assert table["difference"][1] == -0.25
    assert "Note: Too few runs" in done.err


def test_what_cannot_be_compared_is_named(cli):
    assert_one_message(cli("compare", "nowhere"), "nowhere does not exist")
    assert_one_message(cli("compare", "."), "is not a run, and holds none")
    good, damaged, interrupted = (write_run({"a": 0.5}, seed) for seed in range(3))
    (damaged / "settings.json").write_text('{"format_version": 1}')
    assert_one_message(cli("compare", damaged), "is damaged")
    result = json.loads((interrupted / "result.json").read_text())
    (interrupted / "result.json").write_text(json.dumps(result | {"tried": 1}))
    assert (
        f"Left out, as they were interrupted before their last candidate (`hdatune resume` goes on): {interrupted}"
        in (cli("compare", good, interrupted).out)
    )


def test_released_runs_meet_later_ones_of_the_same_data():
    found = compare(STORED / "v1", [STORED / "v2" / run.name for run in (STORED / "v1").glob("*-run")])
    assert found.summary["task"].unique().tolist() == ["old-new", "source-target"]
    assert cells(found, "runs")["source-target", "whole search"] == 1
    assert cells(found, "mean")["source-target", "scp-ecoc"] == pytest.approx(1 / 3)
    assert cells(found, "mean")["old-new", "home (no simulation)"] == pytest.approx(0.97268907563)


@pytest.mark.slow
def test_plain_searches_are_grouped_by_their_data_and_never_by_validation(quick_controls):
    source, targets = simulated.table(0, 20, 5), [simulated.table(seed, 12, 4, noise=3).round(3) for seed in (1, 2)]
    source.to_csv("source.csv", index=False)
    for name in ("target.csv", "renamed.csv"):
        targets[0].to_csv(name, index=False)
    options = {"source": "source.csv", "candidates": 1, "progress": False, "test_fraction": 0.3, "method": "lda"}
    inputs = [("target.csv", 0), ("renamed.csv", 1), (targets[0], 2), (targets[1], 3), (targets[1], 4)]
    runs = [search(target=target, seed=seed, **options) for target, seed in inputs]
    untested = search(target="target.csv", **options | {"test_fraction": None})
    found, scores = compare(runs, untested), [run.result["test"] for run in runs]
    assert found.summary["runs"].tolist()[:2] == [3, 2]
    assert found.summary["mean"].tolist()[:2] == pytest.approx([np.mean(scores[:3]), np.mean(scores[3:])])
    assert "Left out, as they have validation scores but no held-out" in found.notes[0]
    with pytest.raises(InputError, match=r"no run to compare.*--test-fraction"):
        compare(untested)


def test_matches_that_change_with_the_seed_make_no_other_task():
    def inputs(seed):
        return {"target": f"split {seed}", "source 1": "same", "the matches of source 1": f"matches {seed}"}

    runs = [write_run({"a": 0.5, "b": 0.6}, seed, inputs=inputs(seed)) for seed in range(3)]
    assert set(compare(runs).summary["runs"]) == {3}


def test_tasks_with_one_seed_have_every_format_and_keep_their_order():
    for name in ("t", "t#2"):
        Path("study", name).mkdir(parents=True)
        write_run({"a": 0.5, "b": 0.6}, task=name).rename(Path("study", name, "seed-0"))
    table = pd.read_csv(io.StringIO(compare("study").to_csv()))
    assert table["task"].unique().tolist() == ["t", "t#2", "all tasks"]
    assert table["deviation_over"].isna().all()
    with pytest.raises(InputError, match="Unknown method 'Path'"):
        compare("study", against=Path)
