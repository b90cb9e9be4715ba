"""A user's own method in a search, in its run, and afterwards."""

import importlib.util
import json
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hdatune
from hdatune import InputError, TransferClassifier, load_run, resume, search
from hdatune.comparisons.records import Record
from hdatune.models.own.finding import find_method
from hdatune.tuning.search_space import read_search_space
from tests import own_methods, simulated
from tests.conftest import assert_one_message, outcome, read_candidates
from tests.simulated_sites import site

pytestmark = pytest.mark.usefixtures("tables", "my_file", "quick_controls", "small_budget")
DATA = {"source": "source.csv", "target": "target.csv", "test_fraction": 0.3, "progress": False}
FLAGS = ["--source", "source.csv", "--target", "target.csv", "--test-fraction", 0.3, "--out", "run"]


def lines_of(method, run="run"):
    return [line for line in read_candidates(run) if line["method"] == method and line["role"] != "shuffled_source"]


@pytest.fixture
def imported(monkeypatch):
    """A file that exists once the user's code has run in a process that is as good as new."""
    own_methods.forget()
    monkeypatch.setenv("IMPORT_MARKER", str(marker := Path("imported").absolute()))
    return marker


@pytest.fixture
def run():
    return search(method="my_file:Mine", candidates=3, out="run", **DATA)


def test_it_gets_the_controls_the_verdict_and_the_report(cli):
    done = cli("search", *FLAGS, "--method", "my_file:Mine", "--method", "scp-ova", "--candidates", 6, "--json")
    result = json.loads(done.out)  # though the method prints
    roles = {each["method"]: each["role"] for each in reversed(result["best_by_method"]) if each["role"] == "transfer"}
    assert set(roles) == {"my_file:Mine", "scp-ova"}
    assert result["verdict"] == "no_difference"
    assert len({line["params"]["sharpness"] for line in lines_of("my_file:Mine")}) == 3
    assert {len(line["fold_scores"]) for line in read_candidates("run")} == {5}
    assert "my_file:Mine" in Path("run/report.html").read_text()


def test_what_fit_is_given():
    seen = []

    class Spy(TransferClassifier):
        def fit(self, X, y, source=None):
            record(X.copy(), y.copy(), source, source.X.copy())
            self.classes_ = np.unique(y[y != -1])
            X[:], y[:], source.X[:] = 0, 0, 0
            return self

        def predict(self, X):
            return np.zeros(len(X), dtype=int)

    def record(*given):
        sys.modules[__name__].SEEN.append(given)

    sys.modules[__name__].SEEN = seen
    source = simulated.table(0, 10, 7, classes=("ape", "bee", "cat"))
    search(source=source, target="target.csv", test_fraction=0.3, method=Spy, progress=False)
    for X, y, source, rows in seen:
        assert set(y) == {-1, 0, 1, 2}
        assert np.allclose(X.std(axis=0), 1) and np.allclose(rows.std(axis=0), 1), "an earlier fit changed the rows"
        assert source.label_names == ["ant", "bee", "cat", "ape"]
    assert seen[0][2].y.tolist() == [3, 1, 2] * 10
    assert sum(source.y.tolist() != [3, 1, 2] * 10 for _, _, source, _ in seen) == 6, "five folds and a refit, shuffled"


def test_shared_columns_come_aligned_and_the_control_shuffles_them_too():
    class SourceAlone(TransferClassifier):
        def fit(self, X, y, source=None):
            assert source.shared_columns.tolist() == [0, 1, 2, 3, 4] and np.allclose(source.aligned.X[:, 5], 0)
            self.model_ = LogisticRegression().fit(source.aligned.X, source.aligned.y)
            self.classes_ = self.model_.classes_
            return self

        def predict(self, X):
            return self.model_.predict(X)

    data = {"source": site(0, 300, without=["height"]).iloc[:, ::-1], "target": site(1, 200), "test_fraction": 0.5}
    result = search(method=SourceAlone, progress=False, **data).result
    assert result["transfer"] > 0.75 > 0.65 > result["shuffled_source"]
    (split,) = hdatune.load_splits(**data)
    assert SourceAlone().fit(split.X, split.y, split.source).score(split.X_test, split.y_test) == result["transfer"]


def test_a_classifier_without_a_source_keeps_its_own_parameters_names():
    Path("space.yaml").write_text("methods:\n  my_file:Plain:\n    c: [1, 2]\n    C: 3\n    scaling: 0.9\n")
    found = search(space="space.yaml", out="run", **DATA)
    assert [line["params"] for line in read_candidates("run")] == [{"c": c, "C": 3, "own.scaling": 0.9} for c in (1, 2)]
    assert (found.result["role"], found.result["test"]) == ("target_only", 1)
    assert search(space="run/best.yaml", **DATA).result["params"] == found.result["params"]


def test_it_predicts_as_the_estimator_does():
    target, new = simulated.table(1, 30, 4, noise=4), simulated.table(2, 50, 4, noise=4).drop(columns="label")
    ours = search(target=target, method=KNeighborsClassifier(4), progress=False)
    theirs = make_pipeline(StandardScaler(), KNeighborsClassifier(4)).fit(target[new.columns], target["label"])
    assert ours.predict(new)["prediction"].tolist() == theirs.predict(new).tolist()


def test_classes_instances_and_names_of_ones_own():
    pipeline = make_pipeline(StandardScaler(), hdatune.SCP(code="ova"))
    methods = [GaussianNB, LogisticRegression(C=1), LogisticRegression(C=2), {"piped": pipeline}, "lda"]
    space = {"methods": {GaussianNB: {"priors": None}, "piped": {"scp__eta": [1, 2]}}}
    found = search(method=methods, space=space, out="run", **DATA).result
    roles = {each["method"]: each["role"] for each in found["best_by_method"] if each["role"] != "shuffled_source"}
    logistic = "sklearn.linear_model:LogisticRegression"
    assert roles == dict.fromkeys(
        ["sklearn.naive_bayes:GaussianNB", logistic, f"{logistic}#2", "lda", "kernel-ridge"], "target_only"
    ) | {"piped": "transfer"}
    assert [line["params"] for line in lines_of("piped")] == [{"scp__eta": 1}, {"scp__eta": 2}]
    assert any("only the defaults are tried" in note for note in found["notes"])


def test_the_seed_fixes_its_fits():
    def scores(seed, state):
        np.random.seed(state)
        target = simulated.table(1, 20, 4, noise=5)
        found = search(target=target, method=RandomForestClassifier(3), seed=seed, progress=False)
        return found.predict(target)["confidence"].tolist()

    assert scores(0, 1) == scores(0, 2) != scores(1, 1)


def test_one_that_raises_costs_only_its_own_candidates():
    found = search(space={"methods": {"my_file:Mine": {"mood": ["angry", "calm"]}}}, out="run", **DATA)
    assert [line["error"] for line in lines_of("my_file:Mine")] == [
        "MethodError: ZeroDivisionError: not today (my_file.py, line 28).",
        None,
    ]
    assert found.result["test"] == 1


def test_a_stored_run_loads_its_code_only_with_trust(run, imported, cli):
    for command in (["report", "run"], ["resume", "run"], ["compare", "run"]):
        assert cli(*command).status == 0
    assert len(load_run("run").candidates)
    Path("answers.csv").write_text("row,label\n60,cat\n")
    needing = [
        ["predict", "run", "new.csv", "--out", "out.csv"],
        ["score", "run", "new.csv"],
        ["ask", "run", "--out", "asked.csv"],
        ["update", "run", "--answers", "answers.csv"],
        ["resume", "run", "--candidates", 4],
    ]
    for command in needing:
        assert_one_message(cli(*command), "--trust")
    assert_one_message(cli("resume", "run", "--candidates", 4, "--method", "lda"), "--trust")
    assert not imported.exists()
    for command in needing:
        assert (done := cli(*command, "--trust")).status == 0, done.err
    assert imported.exists()
    assert load_run("run").result["update"]["answers"] == 1


@pytest.mark.filterwarnings("ignore:.*imports the run's own copy")
def test_a_run_predicts_and_learns_with_its_own_copy_of_the_code(run, imported):
    expected = run.predict("new.csv")
    own_methods.forget()
    Path("my_file.py").write_text("raise SystemExit('rewritten')")
    Path("my_helper.py").unlink()
    opened = load_run(shutil.copytree("run", "sent"), trust=True)
    pd.testing.assert_frame_equal(opened.predict("new.csv"), expected)
    assert hdatune.update(opened, pd.DataFrame({"row": [60], "label": ["cat"]})).score("new.csv")["accuracy"] > 0.9


def edit(old, new):
    Path("my_file.py").write_text(Path("my_file.py").read_text().replace(old, new))


@pytest.mark.filterwarnings("ignore:.*imports the run's own copy")
def test_a_file_that_is_edited_during_the_search_is_saved_as_it_was_searched():
    spoil = partial(edit, "- self.sharpness", "+ self.sharpness")
    expected = search(method="my_file:Mine", out="run", callbacks=lambda _: spoil(), **DATA).predict("new.csv")
    own_methods.forget()
    pd.testing.assert_frame_equal(load_run("run", trust=True).predict("new.csv"), expected)


def test_code_that_has_changed_is_no_secret(run):
    edit("fitting", "changed")
    with pytest.raises(InputError, match="has changed since Python imported it"):
        search(method="my_file:Mine", **DATA)
    importlib.reload(sys.modules["my_file"])
    with pytest.warns(UserWarning, match="my_file is imported already"):
        load_run("run", trust=True).predict("new.csv")
    own_methods.forget()
    with pytest.warns(UserWarning, match="imports the run's own copy as my_file"):
        load_run("run", trust=True).predict("new.csv")
    with pytest.raises(InputError, match="restart Python"):
        search(method="my_file:Mine", **DATA)
    own_methods.forget()
    before = Record.read(Path("run")).entries[0].variant["code"]
    with pytest.warns(UserWarning, match="code of my_file:Mine has changed"):
        resume("run", candidates=4, trust=True, progress=False)
    assert any("changed during this search" in note for note in load_run("run").result["notes"])
    assert Record.read(Path("run")).entries[0].variant["code"] != before


def test_what_tells_two_versions_of_a_method_apart():
    def origin(old="", new="", **settings):
        exec(Path("my_file.py").read_text().replace(old, new), notebook := {"__name__": "__main__"})
        return find_method(notebook["Mine"](**settings)).origin

    assert origin() == origin("import os", "\n\nimport os") != origin("** 2", "** 4")
    assert origin(mood={0: np.ones(2)}) == origin(mood={0: np.ones(2)}) != origin(mood={0: np.zeros(2)})


def test_a_package_whose_folder_has_another_name_is_kept(monkeypatch):
    own_methods.install_package().joinpath("their_package").rename("src")
    spec = importlib.util.spec_from_file_location("their_package", Path("src/__init__.py").absolute())
    spec.loader.exec_module(sys.modules.setdefault("their_package", importlib.util.module_from_spec(spec)))
    search(method="their_package:Mine", out="run", **DATA)
    own_methods.forget()
    assert load_run("run", trust=True).score("new.csv")["accuracy"] > 0.9


def test_a_space_reaches_the_instances_and_the_nested_parameters_that_it_names():
    def built(space, *methods):
        found = read_search_space({"methods": space}, methods)
        return {name: found.method(name).build(7, **found.written(name).defaults()) for name in found.methods}

    first, second = built({KNeighborsClassifier(1): {"p": 1}, KNeighborsClassifier(9): {"p": 3}}).values()
    assert (first.n_neighbors, first.p, second.n_neighbors, second.p) == (1, 1, 9, 3)
    both = built({LogisticRegression: {"C": 5}}, {"a": LogisticRegression(tol=1), "b": LogisticRegression()})
    assert (both["a"].C, both["a"].tol, both["b"].C) == (5, 1, 5)
    (bag,) = built({BaggingClassifier(RandomForestClassifier()): {"estimator__max_features": 2}}).values()
    assert (bag.max_features, bag.estimator.max_features, bag.estimator.random_state) == (1, 2, 7)
    assert built({hdatune.SCP: {}})["hdatune:SCP"].random_state == 7


def test_a_variant_of_lsdhtl_gets_the_labels_similarities():
    class Variant(hdatune.LSDHTLWIA):
        def fit(self, X, y, **more):
            return super().fit(X, y, **more)

    source = simulated.table(0, 20, 7, classes=("x", "y", "z"))
    similarity = pd.DataFrame(np.eye(3)[[2, 0, 1]], list("xyz"), simulated.ANIMALS)
    found = search(**DATA | {"source": source}, method=Variant, space={"lambda": 0.1}, similarity=similarity)
    given = found._model[0].head.estimator.similarity
    assert (found.result["role"], given.idxmax(axis=1).to_dict()) == ("transfer", {3: 2, 4: 0, 5: 1})


def test_a_runs_space_loads_neither_an_instance_nor_code_from_the_run():
    search(method=KNeighborsClassifier(1), out="run", **DATA)
    with pytest.raises(InputError, match="Give that method again"):
        search(space="run/best.yaml", **DATA)
    assert search(space="run/best.yaml", method=KNeighborsClassifier(1), **DATA).result["test"] == 1
    own_methods.write_file("run")
    for name in ("run/my_file.py:Mine", "run.my_file:Mine"):
        Path("run/best.yaml").write_text(json.dumps({"methods": {name: {}}}))
        Path("run/settings.json").write_text(
            json.dumps({"format_version": 2, "own_methods": {name: {"reference": name}}})
        )
        with pytest.raises(InputError, match="cannot load"):
            search(space="run/best.yaml", **DATA)


def test_a_method_that_predicts_at_random_is_saved():
    edit("return np.log(self.counts_)", "return np.random.rand() * np.log(self.counts_ + np.arange(3))")
    found = search(method="my_file:Mine", **DATA)
    pd.testing.assert_frame_equal(found.predict_proba("new.csv"), found.predict_proba("new.csv"))


def test_a_model_of_ours_needs_no_trust():
    space = {"methods": {"my_file:Mine": {"mood": "angry"}, "scp-ova": {}}}
    assert len(load_run(search(space=space, **DATA).path).predict("new.csv")) == 90


@pytest.mark.parametrize("again", [["--trust"], ["--method", "../methods/my_file.py:Mine"]])
def test_it_is_resumed_from_another_folder(again, cli, monkeypatch):
    own_methods.write_file("methods")
    assert cli("search", *FLAGS, "--method", "methods/my_file.py:Mine", "--candidates", 4).status == 0
    whole, journal = outcome("run"), Path("run/candidates.jsonl")
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-3]))
    own_methods.forget()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert cli("resume", "../run", *again).status == 0
    assert outcome("../run") == whole


def test_a_notebooks_class_must_be_passed_again():
    own_methods.write_file()
    sys.path.append(str(Path.cwd()))
    exec(Path("my_file.py").read_text(), notebook := {"__name__": "__main__"})
    Mine = notebook["Mine"]
    space = {"methods": {"Mine": {"sharpness": {"uniform": [1, 2]}}}}
    expected = search(method=Mine, space=space, candidates=2, out="run", **DATA).predict("new.csv")
    pd.testing.assert_frame_equal(load_run("run", trust=True).predict("new.csv"), expected)
    with pytest.raises(InputError, match=r"__main__:Mine came from a notebook.*Pass it again"):
        resume("run", candidates=3, trust=True)
    with pytest.raises(InputError, match="with mood='calm', which it no longer has"):
        resume("run", candidates=3, method=Mine(mood="angry"))
    with pytest.raises(InputError, match="has no method my_file:Plain"):
        resume("run", candidates=3, method=[Mine, "my_file:Plain"])
    assert len(resume("run", candidates=3, method=Mine, progress=False).predict("new.csv")) == 90
    assert len(lines_of("__main__:Mine")) == 3


def test_an_installed_package_registers_one(cli, imported):
    sys.path.append(str(own_methods.install_package()))
    assert "theirs" not in {line["method"] for line in read_candidates(search(candidates=3, **DATA).path)}
    assert not imported.exists()
    listed = {each["name"]: each for each in json.loads(cli("methods", "--json").out)}
    assert listed["theirs"]["summary"] == "The nearest class mean, with the source's class shares"
    assert_one_message(cli("search", *FLAGS, "--method", "thiers"), "Did you mean 'theirs'?")
    assert cli("search", *FLAGS, "--method", "theirs").status == 0
    assert resume("run", candidates=5, trust=True, progress=False).result["method"] == "theirs"


@pytest.mark.slow
def test_it_works_on_homes(homes, cli):
    space = {"methods": {"my_file:Mine": {}, "home-alone": {"trees": 2}}}
    found = search(
        source="old", target="new", method="my_file:Mine", space=space, causal=True, out="run", progress=False
    )
    assert "Sleep" in set(found.predict("new")["activity"])
    assert hdatune.Recogniser(found).activities
    assert_one_message(cli("serve", "run"), "runs hdatune's methods alone")


@pytest.mark.slow
def test_it_is_sent_to_a_cluster_that_has_the_data_and_lacks_the_code(server, cli):
    data = [str(Path(each).absolute()) if str(each).endswith(".csv") else each for each in FLAGS[:-2]]
    options = ["--method", "my_file:Mine", "--candidates", 2, "--executor", "inline", "--space", "quick.yaml"]
    Path("quick.yaml").write_text("methods: {lda: , kernel-ridge: , logistic: , tb: , extra-trees: {trees: 2}}")
    server.prelude = f"import pathlib; [file.unlink() for file in pathlib.Path({str(Path.cwd())!r}).glob('my_*.py')]"
    done = cli(
        "submit", "--dashboard", server.url, "--out", "run", "--data-on-cluster", "--", "search", *data, *options
    )
    assert done.status == 0, done.err
    own_methods.write_file()
    done = cli("resume", "run", "--dashboard", server.url, "--candidates", 3, "--trust", "--executor", "inline")
    assert done.status == 0, done.err
    assert [line["status"] for line in lines_of("my_file:Mine")] == ["ok"] * 3


class Stubborn(TransferClassifier):
    def __init__(self, size):
        self.size = size


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("no_file:Mine", "has no no_file.py, and no such module is installed"),
        ("my_file:Mien", "has no Mien. Its estimators: Mine, Plain"),
        ("folder/my_file.py:Mine", "does not exist"),
        ("my file:Mine", "not of the form module:Class"),
        ("my_file.Mine", "A method of your own is named module:Class"),
        ("broken:Mine", r"cannot be imported. ModuleNotFoundError: No module named 'absent' \(broken.py, line 1\)"),
        ("random:Mine", "has the name of another module"),
        ("os:getcwd", "is no scikit-learn classifier: it has no fit"),
        (3, "must be a name, a class or an estimator"),
        (LinearRegression, "is a regressor, not a classifier"),
        (Stubborn, "must give each parameter a default"),
        ({"lda": GaussianNB()}, "cannot name a method"),
    ],
)
def test_what_is_no_method_is_refused_before_the_search(method, expected, no_search):
    Path("broken.py").write_text("import absent")
    Path("random.py").touch()
    with pytest.raises(InputError, match=expected):
        search(method=method, **DATA)


def test_a_misspelt_parameter_is_refused(no_search):
    with pytest.raises(InputError, match=r"'sharpnes' of my_file:Mine. Did you mean 'sharpness'\?"):
        search(method="my_file:Mine", space={"sharpnes": 1}, **DATA)


class Shifted(RidgeClassifier):
    def predict(self, X):
        scores = self.decision_function(X)
        return np.where(scores > 0.6, 1, 0) if scores.ndim == 1 else (scores + np.eye(3)[0]).argmax(axis=1)


@pytest.mark.parametrize(("classes", "metric"), [(["a", "b"], "accuracy"), (["a", "b", "c"], "roc_auc")])
def test_a_threshold_in_predict_leaves_the_roc_auc_alone(classes, metric):
    def scores(method):
        run = search(target=site(0, 120, classes=classes), method=method, metric=metric, progress=False)
        return load_run(run.path, trust=True).score(site(1, 300, classes=classes))

    plain, shifted = scores(RidgeClassifier), scores(Shifted)
    assert shifted["roc_auc"] == pytest.approx(plain["roc_auc"], abs=1e-9)
    assert (shifted["accuracy"] == plain["accuracy"]) == (metric == "roc_auc")


def test_a_classs_space_does_not_vary_what_an_instance_has_changed():
    class Tunable(LogisticRegression):
        search_space = {  # noqa: RUF012
            "fit_intercept": {"choice": [True, False]},
            "intercept_scaling": {"uniform": [1, 2], "when": {"fit_intercept": True}},
            "C": {"loguniform": [0.1, 10]},
        }

    def varied(method):
        return set(find_method(method).default_space.dimensions)

    assert varied(Tunable) == varied(Tunable()) == {"fit_intercept", "intercept_scaling", "C"}
    assert varied(Tunable(C=5)) == {"fit_intercept", "intercept_scaling"}
    assert varied(Tunable(fit_intercept=False)) == {"C"}


def test_a_space_that_is_for_another_method_is_warned_of():
    with pytest.warns(UserWarning, match="The space has scp-ova, but nothing for scp-ecoc"):
        read_search_space({"methods": {"scp-ova": {"beta": [7, 8]}}}, ["scp-ecoc"])
