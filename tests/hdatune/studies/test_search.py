"""Searches on tables."""

import json
from collections import Counter
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hdatune import Domain, InputError, SearchError, load_run, search
from hdatune.kinds import TABLES
from hdatune.models import registry
from hdatune.models.fitters.tables import TableFitter
from hdatune.models.method import OverlapMethod
from hdatune.tasks.datasets.digits import digits_task
from tests import simulated
from tests.conftest import DEFAULT_TABLE_METHODS, TABLE_METHODS, read_candidates
from tests.executors import OutOfOrder, failing_after

pytestmark = pytest.mark.usefixtures("tables")
quick = pytest.mark.usefixtures("quick_controls")


def own(**options):
    return search(**{"source": "source.csv", "target": "target.csv", "candidates": 3, "progress": False, **options})


def roles(run):
    return Counter(line["role"] for line in read_candidates(run.path))


@pytest.mark.slow
def test_a_search_on_own_tables_ends_in_a_model_and_a_verdict(cli, small_budget):
    done = cli(
        "search", "--source", "source.csv", "--target", "target.csv", "--candidates", 5, "--out", "run", "--json"
    )
    result, lines = json.loads(done.out), read_candidates("run")
    assert result == json.loads(Path("run/result.json").read_text())
    assert (result["format_version"], result["metric"], result["basis"], result["test"]) == (
        2,
        "accuracy",
        "outer_split",
        None,
    )
    assert result["verdict"] == "no_difference"
    assert 0.7 < result["target_only"] <= 1
    assert 0.7 < result["shuffled_source"] <= 1
    assert [line["id"] for line in lines] == list(range(len(lines)))
    for_shared_columns = {name for name, method in registry.METHODS.items() if isinstance(method, OverlapMethod)}
    assert {line["method"] for line in lines} == set(DEFAULT_TABLE_METHODS) - for_shared_columns
    assert Counter(line["role"] for line in lines)["transfer"] == 5
    assert all(line["score"] == pytest.approx(np.mean(line["fold_scores"])) for line in lines)

    *searched, control = lines
    standing = itemgetter("score", "tie_break")
    best = max(searched, key=standing)
    assert (result["method"], result["params"], result["validation"]) == (best["method"], best["params"], best["score"])
    best_transfer = max((line for line in lines if line["role"] == "transfer"), key=standing)
    assert (control["role"], control["params"]) == ("shuffled_source", best_transfer["params"])
    held_out = pd.concat(pd.read_csv(f"run/folds/{fold}/predictions.csv") for fold in range(1, 5))
    assert sorted(held_out["row"]) == list(range(1, 25))

    assert cli("predict", "run", "new.csv", "--out", "out/predicted.csv").status == 0
    predicted = pd.read_csv("out/predicted.csv")
    assert list(predicted) == ["prediction", "confidence"]
    assert (predicted["prediction"] == pd.read_csv("new.csv")["label"]).mean() > 0.85
    assert predicted["confidence"].between(1 / 3, 1).all()


@pytest.mark.slow
@quick
def test_the_table_shows_each_method_the_controls_and_the_verdict(small_budget, cli):
    done = cli("search", "--task", "fac-zer", "--candidates", 3)
    result = load_run("runs/fac-zer").result
    for text in (
        "scp-ova",
        "scp-ecoc",
        "lsdhtl-wia",
        f"  {result['method']}: {next(iter(result['params']))}=",
        "target-only",
        "shuffled source",
        f"{100 * result['test']:.1f}",
    ):
        assert text in done.out
    assert max(map(len, done.out.partition("* The model")[0].splitlines())) <= 80
    assert done.out.rstrip().endswith(result["summary"])
    assert "best validation" in done.err
    assert "Searched" not in done.out
    assert cli("search", "--task", "fac-zer", "--method", "lda").status == 0
    assert load_run("runs/fac-zer-2").result["method"] == "lda"


@pytest.mark.slow
@quick
def test_changing_the_test_labels_changes_no_parameter_and_no_prediction(monkeypatch):
    def with_wrong_labels(name, seed):
        task = digits_task(name, seed)
        (split,) = task.splits
        return replace(
            task, splits=[replace(split, held_out=replace(split.held_out, labels=split.held_out.labels[::-1]))]
        )

    options = {"method": ["scp-ecoc", "lda"], "candidates": 40, "progress": False}
    first = search("fac-zer", **options)
    monkeypatch.setattr("hdatune.tasks.datasets.digits.digits_task", with_wrong_labels)
    second = search("fac-zer", **options)
    assert first.result["test"] > 0.6 > 0.1 > second.result["test"]
    assert read_candidates(first.path) == read_candidates(second.path)
    for name in ("best.yaml", "model.json"):
        assert (first.path / name).read_text() == (second.path / name).read_text()
    tables = [pd.read_csv(run.path / "folds/1/predictions.csv").drop(columns="label") for run in (first, second)]
    pd.testing.assert_frame_equal(*tables)


@quick
def test_test_rows_reach_neither_the_scaling_nor_the_fit():
    first = own(test_fraction=0.25, method="scp-ova")
    target = pd.read_csv("target.csv")
    rows = pd.read_csv(first.path / "folds/1/predictions.csv")["row"] - 1
    target.loc[rows, "x0"] += 1000
    second = own(target=target, test_fraction=0.25, method="scp-ova")
    assert (first.result["basis"], len(rows)) == ("test", 6)
    pd.testing.assert_frame_equal(first.predict("new.csv"), second.predict("new.csv"))


@pytest.mark.slow
@quick
def test_the_order_of_batches_changes_nothing():
    options = {
        "target": simulated.table(1, 20, 4, noise=4),
        "method": "scp-ecoc",
        "candidates": 80,
        "test_fraction": 0.2,
    }
    alone = read_candidates(own(**options).path)
    assert read_candidates(own(**options, executor=OutOfOrder).path) == alone
    assert read_candidates(own(**options, seed=1).path) != alone
    pruned = [line for line in alone if line["status"] == "pruned"]
    assert pruned
    assert all(line["score"] is None and 2 <= len(line["fold_scores"]) < 5 for line in pruned)
    assert all(("code_length" in line["params"]) == (line["params"].get("code") == "random") for line in alone)


@pytest.mark.slow
@quick
def test_later_rounds_move_towards_what_scored_well():
    Path("space.yaml").write_text("methods: {scp-ova: {alpha_t: {loguniform: [1e-3, 1e9]}, beta: {uniform: [1, 2]}}}")
    run = search("fac-zer", space="space.yaml", candidates=48, progress=False)
    means = [np.mean(line["fold_scores"]) for line in read_candidates(run.path) if line["role"] == "transfer"]
    assert np.mean(means[24:]) > np.mean(means[:24]) + 0.1


@pytest.mark.slow
@quick
def test_the_random_sampler_never_prunes():
    Path("space.yaml").write_text("sampler: random\nmethods: {scp-ova: {alpha_t: {loguniform: [1e-3, 1e9]}}}")
    run = search("fac-zer", space="space.yaml", candidates=60, progress=False)
    assert [line["status"] for line in read_candidates(run.path) if line["role"] == "transfer"] == ["ok"] * 60


@pytest.mark.slow
@quick
def test_a_grid_runs_whole_or_as_a_sample_without_repeats():
    Path("space.yaml").write_text("methods: {scp-ova: {alpha_t: [0.1, 1, 10, 100, 1000], beta: [1, 2, 5, 10, 20, 50]}}")
    for candidates, expected in [(None, 30), (7, 7), (99, 30)]:
        run = own(space="space.yaml", candidates=candidates, test_fraction=0.2)
        lines = [line for line in read_candidates(run.path) if line["role"] == "transfer"]
        assert len(lines) == len({json.dumps(line["params"]) for line in lines}) == expected
        assert {line["status"] for line in lines} == {"ok"}


@pytest.mark.slow
@quick
def test_best_yaml_repeats_the_model():
    first = own(method="scp-ecoc", candidates=10)
    second = own(method="scp-ecoc", space=first.path / "best.yaml", candidates=None)
    assert roles(second)["transfer"] == 1
    assert (second.result["params"], second.result["validation"]) == (
        first.result["params"],
        first.result["validation"],
    )
    pd.testing.assert_frame_equal(first.predict("new.csv"), second.predict("new.csv"))


@quick
def test_only_a_named_method_supplies_the_model_and_a_bad_one_hurts():
    Path("space.yaml").write_text("methods: {scp-ova: {alpha_t: 1e6, fit_intercept: false, scaling: none}}")
    target = simulated.table(1, 40, 4).assign(x0=lambda frame: frame["x0"] + 1000)
    named, free = (own(target=target, space="space.yaml", method=method).result for method in ("scp-ova", None))
    assert (named["method"], named["verdict"]) == ("scp-ova", "hurt")
    assert (free["role"], free["verdict"]) == ("target_only", "hurt")


@quick
def test_a_source_that_carries_the_answer_helped(monkeypatch):
    """With a method that reads the source directly, on a target whose few labels cover a fraction of the space."""

    class NearestSourceMean(registry.ShrinkageLDA):
        def _fit(self, target, source):
            super()._fit(source, None)

    method = replace(registry.METHODS["scp-ova"], build=lambda seed, **_: NearestSourceMean())
    monkeypatch.setitem(registry.METHODS, "scp-ova", method)
    source, target = simulated.table(0, 500, 60, noise=9), simulated.table(1, 200, 60, noise=9)
    result = own(source=source, target=target, method="scp-ova", candidates=1, test_fraction=0.98).result
    assert result["verdict"] == "helped"
    assert result["transfer"] > result["target_only"] > result["shuffled_source"]
    assert result["summary"].startswith("The source helped")


def test_without_a_source_the_search_is_target_only():
    run = own(source=None, candidates=6)
    assert roles(run) == {"target_only": 6}
    assert [run.result[key] for key in ("verdict", "basis", "shuffled_source")] == ["unknown", "none", None]


@pytest.mark.slow
@pytest.mark.parametrize("method", TABLE_METHODS)
@pytest.mark.parametrize(("labelled", "folds", "basis"), [(1, 0, "none"), (2, 2, "outer_split")])
@quick
def test_few_labels_mean_fewer_folds(method, labelled, folds, basis):
    source, target = simulated.table(0, 40, 7), simulated.table(1, 10, 4, labelled=labelled, noise=0.1)
    if isinstance(registry.METHODS[method], OverlapMethod):
        names = {"x0": "age", "x1": "weight", "x2": "pulse", "x3": "sugar"}
        source, target = simulated.table(0, 40, 4, noise=0.1).rename(columns=names), target.rename(columns=names)
    run = own(source=source, target=target, method=method, candidates=2)
    assert {len(line["fold_scores"]) for line in read_candidates(run.path)} == {folds}
    assert run.result["basis"] == (basis if registry.METHODS[method].transfers else "none")
    assert (run.result["validation"] is None) == (folds == 0)
    new = simulated.table(2, 5, 4, noise=0.1).set_axis(target.columns, axis=1)
    assert len(set(run.predict(new)["prediction"])) == 3


@quick
def test_a_failed_candidate_is_recorded_and_the_search_goes_on():
    Path("space.yaml").write_text("methods: {scp-ecoc: {code: random, code_length: [1, 8]}}")
    run = own(space="space.yaml", method="scp-ecoc")
    (failed,) = [line for line in read_candidates(run.path) if line["status"] == "failed"]
    assert failed["score"] is None
    assert "cannot tell 3 classes apart" in failed["error"]
    assert run.result["params"]["code_length"] == 8
    assert "Failed candidates" in run.result["notes"][-1]

    Path("space.yaml").write_text("methods: {scp-ecoc: {code: random, code_length: 1}}")
    with pytest.raises(SearchError, match=r"Every candidate failed.*cannot tell"):
        own(space="space.yaml", method="scp-ecoc", out="failed")
    with pytest.raises(InputError, match="has not finished"):
        load_run("failed")


@pytest.mark.slow
@quick
def test_a_time_limit_still_leaves_each_methods_defaults():
    run = own(candidates=100_000, time_limit=1e-6)
    assert roles(run) == {"transfer": 4, "target_only": 1, "shuffled_source": 1}
    assert "time limit" in run.result["notes"][-1]


@quick
def test_several_sources_are_a_parameter():
    run = own(source=["source.csv", simulated.table(5, 9, 2)], method="scp-ova", candidates=12, test_fraction=0.2)
    assert {line["params"]["source"] for line in read_candidates(run.path) if line["role"] == "transfer"} == {1, 2}


@pytest.mark.slow
@quick
def test_classes_that_cannot_be_predicted_are_announced():
    extra, foreign = (simulated.table(0, 9, 3, classes=names) for names in (("ant", "bee", "dog"), ("x", "y")))
    assert "never predicted: dog" in own(source=extra, method="scp-ova").result["notes"][-1]
    assert "No label of the source" in own(source=foreign, method="scp-ova").result["notes"][-1]


@pytest.mark.slow
def test_sparse_domains_and_whole_number_labels(small_budget):
    y = np.arange(90) % 3 + 10
    X = sparse.hstack(
        [sparse.csr_array(np.eye(3)[y - 10]), sparse.random_array((90, 40), density=0.1, rng=0)], format="csr"
    )
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    run = own(source=Domain(X[:, :30], y), target=Domain(X[:45], np.r_[y[:30], [-1] * 15]), test_fraction=0.2)
    assert {line["status"] for line in read_candidates(run.path)} == {"ok"}
    predictions = load_run(run.path).predict(X[45:])["prediction"]
    assert predictions.dtype == y.dtype
    assert (predictions == y[45:]).mean() > 0.8
    with pytest.raises(InputError, match="has 5 columns, but the model was fitted on 43"):
        run.predict(X[:, :5])


def test_predict_matches_columns_by_name_and_ignores_the_rest():
    run, new = own(source=None, method="lda"), pd.read_csv("new.csv")
    expected = run.predict("new.csv")
    new.iloc[:, ::-1].rename(columns=str.upper).assign(remark="text").to_csv("other.csv", sep=";", decimal=",")
    pd.testing.assert_frame_equal(run.predict("other.csv"), expected)
    pd.testing.assert_frame_equal(run.predict(new.drop(columns="label").to_numpy()), expected)
    pd.testing.assert_frame_equal(run.predict(new[5:9]), expected[5:9])


@quick
def test_users_text_stays_text(cli):
    classes = ("=1+1", "-1", "NA", "@cmd", "007")
    simulated.table(1, 6, 9, classes=classes, noise=0.1).to_csv("<b>.csv", index=False)
    source = simulated.table(0, 6, 3, classes=(*classes, "<script>[bold]\x1b[2J"))
    source.to_csv("source.csv", index=False)
    done = cli(
        "search",
        "--source",
        "source.csv",
        "--target",
        "<b>.csv",
        "--method",
        "scp-ova",
        "--candidates",
        1,
        "--out",
        "run",
    )
    assert "<script>[bold]\\x1b[2J" in done.out
    report = Path("run/report.html").read_text()
    assert "&lt;script&gt;" in report
    assert "<b>" not in report
    cli("predict", "run", "<b>.csv", "--out", "out.csv")
    written = pd.read_csv("out.csv", dtype=str, keep_default_na=False)["prediction"]
    assert written[:5].tolist() == ["'=1+1", "-1", "NA", "'@cmd", "007"]
    assert load_run("run").predict("<b>.csv")["prediction"][:5].tolist() == list(classes)


@pytest.mark.slow
@quick
def test_a_run_is_replaced_only_when_asked_and_other_files_stay():
    own(out="run")
    Path("run/folds/notes.txt").write_text("mine")
    before = Path("run/result.json").read_text()
    with pytest.raises(InputError, match="already holds a run"):
        own(out="run")
    with pytest.raises(InputError, match="does not exist"):
        own(out="run", overwrite=True, target="missing.csv")
    with pytest.raises(SearchError):
        own(out="run", overwrite=True, executor=failing_after(0, SearchError("Ray did not start")))
    Path("space.yaml").write_text("methods: {scp-ecoc: {code: random, code_length: 1}}")
    with pytest.raises(SearchError):
        own(out="run", overwrite=True, space="space.yaml", method="scp-ecoc")
    assert Path("run/result.json").read_text() == before
    assert own(out="run", overwrite=True, source=None, method="lda").result["verdict"] == "unknown"
    assert Path("run/folds/notes.txt").read_text() == "mine"
    assert [path.name for path in Path("run").glob("folds/*")] == ["notes.txt"]
    assert not Path("run/similarity.csv").exists()


@quick
def test_whole_numbers_that_pandas_saved_as_floats_match_the_sources():
    simulated.table(0, 9, 3, classes=(1, 2, 3)).to_csv("source.csv", index=False)
    simulated.table(1, 9, 4, labelled=4, classes=(1, 2, 3)).astype(float).to_csv("target.csv", index=False)
    run = own(method="scp-ova")
    assert run.result["notes"][0] == "Source labels are taken to be the target's: 1 as 1.0, 2 as 2.0, 3 as 3.0."
    assert set(run.predict("new.csv")["prediction"]) == {"1.0", "2.0", "3.0"}


def test_a_class_that_no_score_covers_is_named():
    target = pd.concat([simulated.table(1, 9, 4), simulated.table(1, 1, 4, classes=("rare",))])
    assert own(source=None, target=target, method="lda", test_fraction=0.3).result["notes"][0].endswith("them: rare.")


@quick
def test_a_test_part_gives_no_verdict_on_models_that_nothing_chose():
    result = own(target=simulated.table(1, 2, 4), method="scp-ova", test_fraction=0.5).result
    assert (result["verdict"], result["validation"]) == ("unknown", None)
    assert result["test"] is not None


def test_a_domain_made_from_a_data_frame_keeps_its_columns():
    table = simulated.table(1, 9, 4)
    run = own(source=None, target=Domain(table.drop(columns="label"), table["label"]), method="lda")
    pd.testing.assert_frame_equal(run.predict(table.iloc[:, ::-1]), run.predict(table))


@quick
def test_a_control_that_fails_on_its_refit_does_not_cost_the_model(monkeypatch):
    class RefitsOnlyTransfer(TableFitter):
        def fit(self, candidate, split, fold=None):
            return super().fit(candidate, split, fold) if candidate.role == "transfer" or fold is not None else 1 / 0

    monkeypatch.setattr(TABLES, "fitter", RefitsOnlyTransfer)
    with pytest.warns(UserWarning, match="left out of the comparison"):
        result = own(method="scp-ova").result
    assert (result["method"], result["verdict"]) == ("scp-ova", "unknown")


@pytest.mark.parametrize(
    "options", [{"task": pd.DataFrame()}, {"space": 3}, {"similarity": np.eye(3)}, {"source": np.eye(3)}]
)
def test_an_argument_of_the_wrong_type_is_named(options):
    with pytest.raises(InputError, match=f"{next(iter(options))} must be"):
        own(**options)


@quick
def test_spellings_that_a_table_keeps_apart_are_not_taken_for_the_others():
    source, target = (simulated.table(n, 6, 3, classes=("cat", name, "Dog ")) for n, name in enumerate(["Cat", "CAT"]))
    notes = own(source=source.replace("Dog ", "dog"), target=target, method="scp-ova", candidates=1).result["notes"]
    assert "Source labels are taken to be the target's: dog as Dog." in notes
    assert notes[-1].endswith("never predicted: Cat.")
