import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hdatune
from hdatune import InputError
from hdatune.config import ResumeOptions, SearchOptions
from hdatune.kinds import load_data, load_task
from hdatune.runs.folder import RunFolder
from hdatune.runs.kept import Contents
from hdatune.studies.study import load_study
from hdatune.studies.update import latest_options
from hdatune.tasks.datasets import heart
from tests.conftest import assert_one_message

SOURCE, TARGET = (pd.read_csv(heart.FOLDER / f"{name}.csv") for name in ("cleveland", "hungary"))
ODD_NAME = 'on: "#1"\n- x'


@pytest.fixture(autouse=True)
def files(isolated):
    written = SOURCE.assign(cholesterol=SOURCE["cholesterol"] * 2.54, sex=SOURCE["sex"].map({0: "F", 1: "M"}))
    written.rename(columns={"max_heart_rate": "Max HR", "thal": ODD_NAME}).to_csv("old.csv", index=False)
    TARGET.assign(label=TARGET["label"][:30]).to_csv("new.csv", index=False)


def load(text, source="old.csv"):
    Path("mine.yaml").write_text(text)
    return load_task(SearchOptions(source=source, target="new.csv", mapping="mine.yaml"))[1]


def column(task, name):
    return task.shared[0].X[:, task.schema.feature_names.index(name)]


def test_the_file_as_written_changes_nothing(cli):
    done = cli("tables", "map", "old.csv", "new.csv", "--out", "map.yaml")
    assert re.search(r"Max HR +max_heart_rate +abbreviated name", done.out)
    unmapped = load_task(SearchOptions(source="old.csv", target="new.csv"))[1]
    np.testing.assert_array_equal(load(Path("map.yaml").read_text()).shared[0].X, unmapped.shared[0].X)
    assert_one_message(cli("tables", "map", "old.csv", "new.csv", "--out", "map.yaml"), "may hold corrections")
    assert_one_message(cli("tables", "map", "old.csv", "new.csv", "--out", "new.csv", "--overwrite"), "not replaced")
    described = json.loads(cli("tables", "map", "old.csv", "new.csv", "--json").out)
    assert described["columns"][4]["conversion"]["factor"] == pytest.approx(1 / 2.54)


def test_corrections_are_fixed_and_the_rest_is_matched():
    task = load(
        """
        Columns:
          AGE: null
          vessels: ecg
          cholesterol: {to: cholesterol, factor: 1/2, offset: -1}
          sex: {to: sex, categories: {f: 1, m: 0}}
          chest_pain: {to: chest_pain, categories: {4: 1, 3: null}}
        labels: {disease: Healthy, healthy: disease}
        """
    )
    assert np.isnan(column(task, "age")).all()
    expected = {
        "ecg": SOURCE["vessels"],
        "cholesterol": SOURCE["cholesterol"] * 1.27 - 1,
        "sex": 1 - SOURCE["sex"],
        "chest_pain": SOURCE["chest_pain"].map({1: 1, 2: 2, 4: 1}),
        "max_heart_rate": SOURCE["max_heart_rate"],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(column(task, name), values)
    assert task.shared[0].labels.names(np.arange(2)).tolist() == ["disease", "healthy"]


def test_a_file_from_before_the_first_labels_leaves_them_open(cli):
    TARGET.drop(columns="label").to_csv("blank.csv", index=False)
    TARGET.replace("disease", "sick").to_csv("new.csv", index=False)
    task = load(cli("tables", "map", "old.csv", "blank.csv", "--out", "-").out)
    assert task.shared[0].labels.classes.tolist() == ["healthy", "sick"]


def test_renumbered_labels_are_suggested_and_used_once_confirmed(cli):
    SOURCE.assign(label=(SOURCE["label"] == "disease") + 0).to_csv("old.csv", index=False)
    TARGET.assign(label=(TARGET["label"] == "disease") + 1).to_csv("new.csv", index=False)
    shown = " ".join(cli("tables", "map", "old.csv", "new.csv", "--out", "map.yaml").out.split())
    assert re.search(r"1 \(unmatched\) .* CHECK: not matched, but may be '2'", shown)
    assert "unmatched labels: 1, 2." in shown
    assert "cannot be used as such" in shown
    written = Path("map.yaml").read_text()
    assert load(written).shared == [None]
    assert load(written.replace('  # "', '  "')).shared[0].labels.names(np.arange(2)).tolist() == ["1", "2"]


def test_a_forgotten_factor_gets_a_doubt():
    assert "hardly overlap" in load("columns: {cholesterol: cholesterol}").notes[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("columns: {agee: age}", "Did you mean 'age'"),
        ("columns: {age: age, slope: age}", "'age' several times"),
        ("columns: {age: {factor: 2}}", "has no 'to:'"),
        ("columns: {age: {to: age, scale: 2}}", "Unknown key 'scale'"),
        ("columns:\n  age:\n    to: age\n    factor: 2,54", "line 4: '2,54' is no number"),
        ("columns: {age: {to: age, factor: 2,54}}", "Unknown key '54'"),
        ("columns: {age: {to: age, factor: 0}}", "factor of 0"),
        ("columns: {age: {to: age, factor: 1e300}}", "too large"),
        ("columns: {sex: {to: sex, factor: 2}}", "for amounts"),
        ("columns: {sex: sex}", "none of their categories match"),
        ("columns: {sex: {to: sex, categories: {X: 1}}}", "Unknown category 'X' of 'sex' in mine.yaml"),
        ("columns: {sex: {to: sex, categories: {M: male}}}", "holds numbers"),
        ("labels: {disease: healthy}", "fewer than two classes"),
        ("labels: {disease: diseaes}", "Unknown label of the target 'diseaes' in mine.yaml. Did you mean 'disease'"),
        ("sensors: {a: b}", "hdatune tables map"),
        ("format_version: 2\ncolumns:", "Upgrade hdatune"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_each_source_has_its_own():
    SOURCE[:200].to_csv("other.csv", index=False)
    task = load("source: other\ncolumns: {age: null}", ["old.csv", "other.csv"])
    assert [0 in each.shared for each in task.shared] == [True, False]


@pytest.mark.slow
def test_a_run_keeps_its_mapping_and_notices_a_change():
    Path("mine.yaml").write_text("source: old\ncolumns: {age: null}")
    hdatune.search(source="old.csv", target="new.csv", mapping="mine.yaml", method="lda", candidates=1, out="run")
    folder, resumed = RunFolder(Path("run")), ResumeOptions(run="run")
    assert 0 not in load_study(folder, resumed).task.shared[0].shared
    Path("mine.yaml").write_text("columns: {ecg: null}")
    with pytest.raises(InputError, match=r"has changed.*the matches of source 1"):
        load_study(folder, resumed)
    kept = load_data(latest_options(folder, Contents.of(Path("run"))))[1].task
    assert kept.shared[0].matching.own_columns == ["age"]
