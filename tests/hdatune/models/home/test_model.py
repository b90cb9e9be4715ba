"""The home model in a search, on simulated homes whose true matches are known."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from casas import read_home
from hdatune import InputError, load_run, search
from hdatune.config import FileOptions
from hdatune.evaluation.finalists import leaders
from hdatune.models.candidate import OK, Trial
from hdatune.models.home.predictor import HomePredictor
from hdatune.models.saving import SavedModel, save_model
from hdatune.tasks.homes.minutes import FeatureSet
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.selection import select_sensors
from tests import simulated
from tests.conftest import NUMBERED, assert_one_message, read_candidates

pytestmark = pytest.mark.usefixtures("quick_controls", "homes")


def quick(spaces="home: {trees: 24}", **options):
    Path("space.yaml").write_text(f"methods: {{{spaces}, home-alone: {{trees: 24}}}}")
    given = {"source": "old", "target": "new", "space": "space.yaml", "method": spaces.partition(":")[0]}
    return search(**given | options, no_simulation=True, progress=False)


@pytest.mark.slow
@pytest.mark.thorough
def test_one_labelled_day_gives_a_timeline_with_an_activity_that_only_the_source_has_shown(cli, homes):
    done = cli("search", "--source", "old", "--target", "new", "--candidates", 4, "--out", "run")
    run = load_run("run")
    result = run.result
    assert (result["method"], result["borrowed"], result["basis"]) == ("home", ["Shower"], "outer_split")
    assert min(simulated.recalls(run.predict("new"), homes).values()) > 0.8
    assert {match["source"]: match["target"] for match in result["sources"][0]["sensors"]} == NUMBERED
    shown = ("Shower (borrowed)", "Precision", "scp-ecoc", "lsdhtl-wia", "source_share=")
    assert all(text in done.out for text in shown)
    assert all(text in Path("run/report.html").read_text() for text in (*shown, "alpha_s=", "alignment=raw"))

    held_out = pd.concat(pd.read_csv(f"run/folds/{fold}/predictions.csv") for fold in (1, 2, 3))
    assert held_out["minute"].is_unique
    right = held_out["label"] == held_out["prediction"]
    for each in (each for each in result["per_class"] if each["label"] != "Shower"):
        assert each["precision"] == pytest.approx(right[held_out["prediction"] == each["label"]].mean())
        assert each["recall"] == pytest.approx(right[held_out["label"] == each["label"]].mean())
    again = search(source="old", target="new", space="run/best.yaml", method="home", progress=False)
    pd.testing.assert_frame_equal(again.predict("new"), run.predict("new"))


@pytest.mark.slow
def test_without_labels_the_mappings_give_the_timeline_and_the_verdict_is_unknown(cli):
    truth = simulated.home("blank", 2, labelled=[], sensors=NUMBERED)
    done = cli("search", "--source", "old", "--target", "blank", "--out", "run")
    run = load_run("run")
    assert [run.result[key] for key in ("verdict", "basis", "validation")] == ["unknown", "none", None]
    assert "no labels" in done.out
    assert set(run.result["borrowed"]) == {*simulated.HABITS, "Other_Activity"}
    assert min(simulated.recalls(run.predict("blank"), truth).values()) > 0.8
    assert_one_message(cli("search", "--source", "old", "--target", "blank", "--method", "scp-ova"), "needs labels")


def test_without_a_source_precision_and_recall_come_from_validation():
    result = quick("home-alone: {trees: 24}, lda: {}", source=None, space="default", candidates=1).result
    assert (result["per_class_basis"], result["borrowed"], result["verdict"]) == ("validation", [], "unknown")
    assert sum(each["rows"] for each in result["per_class"]) == 1440


@pytest.mark.slow
@pytest.mark.thorough
def test_a_source_with_wrong_labels_gets_no_weight_and_changes_nothing():
    names = list(simulated.HABITS)
    simulated.home("wrong", 3, activities=dict(zip(names, np.roll(names, 1), strict=True)))
    both = quick(source=["wrong", "old"])
    assert [(each["source"], each["weight"]) for each in both.result["sources"]] == [("wrong", 0), ("old", 1)]
    assert any("wrong fits too poorly" in note for note in both.result["notes"])
    pd.testing.assert_frame_equal(both.predict("new"), quick().predict("new"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "space", ["home: {trees: 24, smoothing: 2}", "scp-ova: {alignment: mapped}", "lsdhtl-wia: {features: events}"]
)
def test_with_causal_later_events_change_no_earlier_prediction(space):
    run = quick(space, causal=True)
    assert "look_ahead: false" in (run.path / "best.yaml").read_text()
    for cut in pd.to_datetime(["2020-03-04 07:00", "2020-03-05 12:31", "2020-03-06 15:50"]):
        before, after = earlier_predictions(run, cut)
        assert before == after


@pytest.mark.slow
def test_without_causal_later_events_do():
    before, after = earlier_predictions(quick(), pd.Timestamp("2020-03-06 15:50"))
    assert before != after


def earlier_predictions(run, cut):
    """Each minute's activity and confidence before ``cut``, and the same with other events from then on."""
    events = pd.read_csv("new/events.csv", parse_dates=["timestamp"])
    later = events["timestamp"] >= cut
    events.loc[later, "sensor"] = events["sensor"][later].to_numpy()[::-1]
    events.loc[later, "timestamp"] -= events["timestamp"][later].min() - cut
    events.to_csv("changed.csv", index=False)
    model, schema = SavedModel(run.path).load()
    for log in ("new", "changed.csv"):
        minutes = schema.rows(read_home(log))
        earlier = minutes.slices.starts < cut
        yield [column[earlier].tolist() for column in model.predict(minutes, np.arange(len(minutes)))]


@pytest.mark.slow
def test_the_mapped_space_has_only_matched_sensors():
    with Path("new/events.csv").open("a") as log:
        log.write("2020-03-07 23:58:00,attic,ON\n")
    widths = [
        len(SavedModel(quick(f"scp-ova: {{alignment: {alignment}}}").path).load()[0].scaler.offset)
        for alignment in ("raw", "mapped")
    ]
    assert widths == [10 + 8 * 6, 10 + 8 * 5]


@pytest.mark.slow
def test_predict_warns_of_new_and_silent_sensors(cli):
    run = quick()
    events = pd.read_csv("new/events.csv").replace({NUMBERED["stove"]: "hob"})
    gone = (events["sensor"] == NUMBERED["sofa"]) & (events["timestamp"] > "2020-03-04")
    events[~gone].to_csv("later.csv", index=False)
    done = cli("predict", run.path, "later.csv", "--out", "timeline.csv")
    assert done.status == 0
    assert "new sensors, which the model ignores: hob" in done.err
    assert f"silent throughout: {NUMBERED['stove']}" in done.err
    assert f"gone silent: {NUMBERED['sofa']} (for the last 4." in done.err
    assert cli("predict", run.path, "new", "--out", "timeline.csv").err == ""
    assert_one_message(cli("predict", run.path, "old", "--out", "timeline.csv"), "none of the model's sensors")


@pytest.mark.slow
def test_a_home_assistant_export_with_a_diary_gives_the_same_timeline_in_local_time(cli):
    events = pd.read_csv("new/events.csv", parse_dates=["timestamp"])
    utc = events["timestamp"].dt.tz_localize("Asia/Tokyo").dt.tz_convert("UTC").dt.strftime("%Y-%m-%dT%H:%M:%S.000Z")
    export = pd.DataFrame({"entity_id": events["sensor"], "state": events["value"].str.lower(), "last_changed": utc})
    export.sort_values("entity_id", kind="stable").to_csv("history.csv", index=False)
    run = quick(target="history.csv", activities="new/activities.csv", timezone="Asia/Tokyo")
    assert cli("predict", run.path, "history.csv", "--out", "timeline.csv").status == 0
    written, expected = pd.read_csv("timeline.csv"), quick().predict("new")
    assert written["start"].tolist() == expected["start"].dt.strftime("%Y-%m-%dT%H:%M:%S+09:00").tolist()
    assert written["activity"].tolist() == expected["activity"].tolist()


@pytest.mark.slow
def test_the_saved_model_is_the_fitted_one():
    run = quick(test_fraction=0.3)
    assert json.loads((run.path / "model.json").read_text())["head"] == "home"
    model, schema = SavedModel(run.path).load()
    tested = pd.read_csv(run.path / "folds/1/predictions.csv", parse_dates=["minute"])
    minutes = schema.read("new", FileOptions())
    guess, confidence = model.predict(minutes, minutes.slices.starts.get_indexer(tested["minute"]))
    assert guess.tolist() == tested["prediction"].tolist()
    np.testing.assert_allclose(confidence, tested["confidence"], atol=1e-6)
    save_model(Path(), model, SimpleNamespace(schema=schema, rows=minutes))
    assert Path("model.json").read_text() == (run.path / "model.json").read_text()


@pytest.mark.slow
def test_a_folds_validation_labels_do_not_reach_its_fit():
    """The first two hours are scored by the first fold, whose model must not know what they are called."""
    spans = Path("new/activities.csv").read_text()
    Path("new/activities.csv").write_text(spans + "2020-03-03 00:40:00,2020-03-03 01:40:00,Dream\n")
    run = quick()
    first = pd.read_csv(run.path / "folds/1/predictions.csv")
    assert (first["label"] == "Dream").sum() == 60
    assert "Dream" not in set(first["prediction"])
    assert read_candidates(run.path)[-2]["fold_scores"][0] < 0.85
    assert "Dream" in set(run.predict("new")["activity"])


@pytest.mark.parametrize(("look_ahead", "expected"), [(False, [1, 1 / 3, 1 / 7]), (True, [11 / 14, 1 / 6, 1 / 14])])
def test_smoothing_weighs_minutes_by_their_distance(look_ahead, expected):
    model = HomePredictor(
        FeatureSet(look_ahead=look_ahead), np.array(["a"]), None, [], 0.5, np.zeros(24), 1 / np.log(2), 1
    )
    np.testing.assert_allclose(model.smoothed(np.array([[1.0], [0], [0]]))[:, 0], expected)


@pytest.mark.parametrize(
    ("scores", "margin", "winner"),
    [
        ([0.69, 0.5, 0.5, 0.59], 0.1, 2),
        ([0.69, 0.5, 0.5, 0.61], 0.1, 3),
        ([0.71, 0.5, 0.5, 0.59], 0.1, 0),
        ([0.69, 0.61, 0.5, 0.59], 0.1, 1),
        ([0.5, 0.5, 0.5, 0.51], 0, 3),
        ([None] * 4, 0.1, 2),
    ],
)
def test_the_home_models_defaults_stay_unless_they_are_clearly_beaten(scores, margin, winner):
    methods = ["lda", "home-alone", "home", "home"]
    records = [Trial(id_, "", name, {}, OK, scores[id_]) for id_, name in enumerate(methods)]
    assert leaders(records, margin)[0].id == winner


def test_a_timeline_joins_equal_minutes_and_leaves_long_gaps_out():
    Path("log").write_text("2020-01-01 08:00:10,M1,ON\n2020-01-09 08:00:00,M1,OFF\n")
    home = read_home("log")
    minutes = HomeSchema.of(home, select_sensors(home), None, FileOptions()).rows(home)
    guess, confidence = np.full(len(minutes), "b"), np.full(len(minutes), 0.5)
    guess[:2], confidence[:2] = "a", [1, 0.6]
    timeline = minutes.present(guess, confidence)
    assert [(f"{start:%d %X}", f"{end:%d %X}", *rest) for start, end, *rest in timeline.itertuples(index=False)] == [
        ("01 08:00:00", "01 08:02:00", "a", 0.8),
        ("01 08:02:00", "04 08:01:00", "b", 0.5),
        ("09 08:00:00", "09 08:01:00", "b", 0.5),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"causal": True}, "--causal goes with homes"),
        ({"activities": "new/activities.csv"}, "--activities goes with homes"),
        ({"method": "home"}, "is for homes, not tables"),
        ({"space": "windows.yaml"}, "short_window, which only homes have"),
    ],
)
def test_what_is_for_homes_is_refused_on_tables(tables, no_search, options, message):
    Path("windows.yaml").write_text("methods: {lda: {short_window: 2}}")
    with pytest.raises(InputError, match=message):
        search(source="source.csv", target="target.csv", **options)
