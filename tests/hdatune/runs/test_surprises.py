"""The warnings of a search and of `predict`, and the forms in which `predict` takes rows."""

import json
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import betabinom
from sklearn.metrics import brier_score_loss, log_loss

from hdatune import InputError, load_run, search
from hdatune.runs.surprises import _chance_of_so_many
from hdatune.tasks.tables.profile import Spread
from tests.conftest import ROOT
from tests.simulated_sites import site

STORED = ROOT / "tests" / "stored" / "v1"


def people(seed, count):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": random.integers(30, 80, count),
            "height": random.normal(170, 9, count).round(3),
            "income": (random.lognormal(10, 0.8, count) * (random.random(count) < 0.3)).round(2),
            "sex": random.choice(["f", "m"], count),
        }
    )
    return table.assign(label=np.where(table["age"] + random.normal(0, 8, count) > 60, "ill", "well"))


def searched(target, out="run", **options):
    options = {"method": "logistic", "candidates": 1, "executor": "inline"} | options
    return search(target=target, out=out, progress=False, **options)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return searched(people(0, 400), tmp_path_factory.mktemp("people") / "run")


def warned(run, data, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        run.predict(data, **options)
    return [str(each.message) for each in caught]


def test_rows_like_the_targets_get_no_warning(run):
    assert [text for seed in range(1, 13) for text in warned(run, people(seed, [1, 10, 300][seed % 3]))] == []
    assert run.result["warnings"] == []


def test_far_values_are_named_with_their_rows_and_the_usual_range(run, cli):
    new = people(1, 30).set_axis(range(100, 130)).assign(key=[f"p{number}" for number in range(30)])
    new.loc[[102, 107], "age"] = 400, -1
    (text,) = warned(run, new)
    assert "'age' is far outside its usual range of 30 to 79 in rows 102 (400), 107 (-1)." in text
    new.to_csv("new.csv", index=False)
    done = cli("predict", run.path, "new.csv", "--out", "out.csv", "--id-column", "key")
    assert (done.status, len(pd.read_csv("out.csv"))) == (0, 30)
    assert "rows 3 [key p2] (400), 8 [key p7] (-1)" in " ".join(done.err.split())


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"height": lambda new: new["height"] / 2.54}, "'height' is about 0.39"),
        ({"height": lambda new: new["height"] + 9}, "'height' is typically 178"),
        ({"sex": "f"}, "'sex' is 'f' in 100%, not "),
        ({"income": 0}, "'income' is above"),
    ],
    ids=["unit", "shift", "category", "skewed"],
)
def test_a_batch_that_has_drifted_is_told_how(run, change, expected):
    text = warned(run, people(1, 200).assign(**change))[-1]
    assert "have drifted" in text
    assert expected in text
    assert "'age'" not in text


def test_one_class_surprises_only_in_a_large_batch(run):
    young = people(1, 200).query("age < 45")
    assert warned(run, young[:5]) == []
    assert f"one class, 'well', for {len(young)} of these {len(young)} rows" in warned(run, young)[-1]
    assert _chance_of_so_many(28, 30, 14, 8) == pytest.approx(betabinom.sf(27, 30, 14, 8))


def test_a_model_of_one_class_is_warned_of_everywhere(cli):
    table = people(0, 120)
    table.assign(label=table["label"].where(table.index < 40)).to_csv("target.csv", index=False)
    Path("space.yaml").write_text("methods: {logistic: {C: 1e-9, balanced: false}}")
    done = cli("search", "--target", "target.csv", "--space", "space.yaml", "--out", "run")
    run, page = load_run("run"), Path("run/report.html").read_text()
    one_class, guessing = run.result["warnings"]
    assert "one class, 'well', for 100% of the target's unlabelled rows" in one_class
    assert "The model is no better than guessing" in guessing
    assert run.result["notes"][:2] == [one_class, guessing]
    assert done.out.count("Warning: The model") == page.count('class="warning"') == 2
    assert "one class, 'well', for 120 of these 120 rows" in warned(run, table)[-1]


def test_a_model_keeps_no_value_of_any_row(run):
    profile, table = json.loads((run.path / "model.json").read_text())["profile"], people(0, 400)
    height = profile["numbers"][1]
    assert not {height["low"], height["high"], *height["means"]} & set(table["height"])
    assert len(json.dumps(profile)) < 1000


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_a_spread_holds_its_values_at_any_scale(scale):
    values = scale * np.append(np.random.default_rng(0).normal(5, 1, 100), np.nan)
    spread = Spread.of(values)
    assert 0 < spread.low <= np.nanmin(values) < np.nanmax(values) <= spread.high < 10 * scale
    assert np.mean(spread.means) == pytest.approx(np.nanmean(values), rel=1e-4, abs=0)
    assert Spread.of(np.full(20, scale)) is None


def test_a_released_run_notices_far_values_by_its_scaling():
    run, new = load_run(STORED / "table-run"), pd.read_csv(STORED / "new.csv").fillna(0)
    assert warned(run, new) == []
    (text,) = warned(run, new.assign(x1=new["x1"].where(new.index != 2, 4000)))
    assert "'x1' is far outside its usual" in text
    assert "in row 2 [id r2] (4000)" in text


def test_dicts_are_predicted_as_their_frame_is(run):
    new = people(1, 4)
    for data in (new.to_dict("records"), tuple(new.to_dict("records")), new.to_dict("list"), new.to_dict()):
        pd.testing.assert_frame_equal(run.predict(data, explain=True), run.predict(new, explain=True))
    for row in (new.to_dict("records")[0], new.iloc[0]):
        pd.testing.assert_frame_equal(run.predict_proba(row), run.predict_proba(new[:1]))
    assert "missing numbers" in warned(run, {"Age": "61", "height": None, "income": 0, "sex": "m"})[0]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"age": 50}, "lacks 3 of the model's 4 columns"),
        ({}, "lacks 4 of the model's 4 columns"),
        ({"age": [50, 60], "height": [170]}, "equally long lists"),
        ([{"age": 50}, [50]], "Item 1 of the input is a list"),
    ],
)
def test_a_faulty_dict_is_refused(run, data, expected):
    with pytest.raises(InputError, match=expected):
        run.predict(data)


def test_a_score_and_the_report_have_the_reliability(run, cli):
    new = people(1, 200)
    found, chances = run.score(new)["reliability"], run.predict_proba(new)
    assert found["log_loss"] == pytest.approx(log_loss(new["label"], chances), abs=1e-5)
    assert found["brier"] == pytest.approx(2 * brier_score_loss(new["label"] == "ill", chances["ill"]), abs=1e-5)
    assert found["confidence"] == pytest.approx(chances.max(axis=1).mean(), abs=1e-5)
    new.to_csv("new.csv", index=False)
    assert f"The log loss is {found['log_loss']:.3f}" in " ".join(cli("score", run.path, "new.csv").out.split())
    assert sum(band["rows"] for band in run.result["reliability"]["bands"]) == 400
    assert 'id="reliability"' in (run.path / "report.html").read_text()


def test_a_slip_in_the_target_is_named_and_does_not_become_usual():
    target = site(1, 120, labelled=30)
    target.loc[50, "age"], target.loc[60:64, "pulse"] = 400, -9
    run = search(target=target, method="lda", candidates=1, progress=False)
    assert [note.split("'")[1] for note in run.result["notes"] if "far outside" in note] == ["age", "pulse"]
    with pytest.warns(UserWarning, match="'age' is far outside"):
        run.predict(target[50:51])


def test_the_shares_that_a_warning_of_drift_gives_are_true():
    def with_dose(table, factor):
        return table.assign(dose=factor * np.where(np.arange(len(table)) % 3, 0, 1 + np.arange(len(table)) % 4))

    target, new = with_dose(people(0, 400), 1), with_dose(people(1, 300), 10)
    text = warned(searched(target), new)[-1]
    level, *shares = map(float, re.search(r"'dose' is above ([\d.]+) in (\d+)%, not (\d+)%", text).groups())
    assert shares == [round(100 * (each["dose"] > level).mean()) for each in (new, target)]


def test_missing_categories_are_warned_of(run):
    (text,) = warned(run, {"age": 50, "height": 170, "income": 0, "sex": None})
    assert "missing categories, each taken as none of its column's: 1 in sex." in text
    new = people(1, 200)
    assert "'sex' is missing or unknown in 90%, not 0%" in warned(run, new.assign(sex=new["sex"][:20]))[-1]


def test_an_empty_row_that_would_shift_the_predictions_is_warned_of(run):
    header, *rows = people(1, 3).to_csv(index=False).splitlines()
    Path("gap.csv").write_text("\n".join([header, rows[0], "", rows[1], ",,,,", rows[2], ",,,,"]))
    assert warned(run, "gap.csv") == ["gap.csv: these lines between the rows are skipped, as empty: 5."]
