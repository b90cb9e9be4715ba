"""A home with no labels, whose only source is simulated residents."""

import shutil
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

import hdatune
from casas.simulation import EXAMPLE_SENSORS, EXAMPLE_ZONE, example_home
from hdatune.tasks.homes.simulation import HOUSEHOLDS
from tests import simulated
from tests.conftest import assert_one_message

QUICK = {"progress": False, "executor": "inline", "timezone": EXAMPLE_ZONE}
HISTORY, TRUTH = example_home(days=4, seed=0)
PIANO = """\
format_version = 1
[activities.piano]
name = "Piano"
rooms = { living = 1 }
throughout = { audio = 1 }
[routines.piano]
hour = 17
steps = [["piano", 1]]
"""

pytestmark = pytest.mark.xdist_group("first day")


@pytest.fixture(scope="module")
def unlabelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first-day")
    HISTORY.to_csv(folder / "history.csv", index=False)
    with patch("hdatune.tasks.homes.simulation.HOUSEHOLDS", HOUSEHOLDS):
        return hdatune.search(target=folder / "history.csv", out=folder / "run", **QUICK)


@pytest.fixture
def history():
    HISTORY.to_csv("history.csv", index=False)
    return "history.csv"


def ties(run):
    return {each["activity"]: set(each["simulated"]) for each in run.result["ties"]}


def test_it_gives_a_timeline_that_is_called_unchecked(unlabelled, history):
    timeline, result = unlabelled.predict(history), unlabelled.result
    recalls = simulated.recalls(timeline, TRUTH)
    assert min(recalls[name] for name in ("Sleeping", "Showering", "Cooking", "TV")) > 0.6
    assert len(timeline) < 1.5 * len(TRUTH)
    assert (result["verdict"], result["validation"], result["per_class_basis"]) == ("unknown", None, "none")
    assert "unchecked" in (unlabelled.path / "report.html").read_text(encoding="utf-8")


def test_what_no_sensor_shows_is_left_out_and_a_sensor_is_suggested(unlabelled):
    assert "Medicine" in unlabelled.result["untold"]
    assert "Medicine" not in ties(unlabelled)
    assert unlabelled.result["next_sensor"]["helps"]


def test_questions_cover_many_activities_and_are_not_repeated(unlabelled):
    run = shutil.copytree(unlabelled.path, "run")
    first = hdatune.ask(run, 10)
    assert first["guess"].nunique() >= 6
    hdatune.update(run, first.assign(activity=["", *first["guess"][1:]]))
    asked = pd.concat([first, hdatune.ask(run, 10)]).sort_values("start")
    assert (asked["start"].to_numpy()[1:] >= asked["end"].to_numpy()[:-1]).all()


def test_a_refit_keeps_the_names_that_a_search_would_now_leave_out(unlabelled, monkeypatch):
    monkeypatch.setattr("hdatune.models.home.blind_spots.LEAST_F1", 0.99)
    run = hdatune.update(shutil.copytree(unlabelled.path, "run"), TRUTH[:1])
    assert {"Cooking", "Eating", "Toilet", "Showering"} <= set(run.result["update"]["classes"])


@pytest.mark.filterwarnings("ignore:New to the model")
def test_answers_teach_a_new_activity_and_spoil_no_other(unlabelled, history):
    truth = TRUTH.replace({"activity": {"Showering": "Singing"}})
    answers = truth[truth["activity"] == "Singing"]
    run = hdatune.update(shutil.copytree(unlabelled.path, "run"), answers[:-1])
    before, after = (simulated.recalls(each.predict(history), truth) for each in (unlabelled, run))
    assert simulated.recalls(run.predict(history), answers[-1:])["Singing"] > 0.5
    assert all(after[name] > before[name] - 0.1 for name in ("Sleeping", "Cooking", "TV", "Away"))


def test_the_users_names_are_tied_by_meaning_in_any_language(history, cli):
    run = hdatune.search(target=history, recognise=["Schlafen", "Prendre une douche", "Zxqv"], **QUICK)
    assert ties(run)["Schlafen"] == {"sleep", "nap"}
    assert (ties(run)["Prendre une douche"], ties(run)["Zxqv"]) == ({"showering"}, set())
    assert set(run.predict(history)["activity"]) == {"Schlafen", "Prendre une douche", "Other_Activity"}
    assert "Zxqv" in cli("ask", run.path, "--out", "questions.csv").out


def test_a_causal_timeline_does_not_change_when_later_events_come(history):
    run = hdatune.search(target=history, causal=True, **QUICK)
    HISTORY[HISTORY["last_changed"] < "2026-03-04T11"].to_csv("earlier.csv", index=False)
    whole, part = (run.predict(log, until="2026-03-04T12:00") for log in (history, "earlier.csv"))
    pd.testing.assert_frame_equal(whole, part)


def test_motion_alone_tells_sleep_cooking_and_absence():
    motion = HISTORY[HISTORY["entity_id"].map(lambda name: EXAMPLE_SENSORS[name].way == "motion")]
    motion.to_csv("motion.csv", index=False)
    with patch("hdatune.tasks.homes.simulation.HOUSEHOLDS", HOUSEHOLDS):
        run = hdatune.search(target="motion.csv", recognise=["Sleeping", "Cooking", "Away", "TV", "Resting"], **QUICK)
    recalls = simulated.recalls(run.predict("motion.csv", until="2026-03-06"), TRUTH[1:])
    assert min(recalls[name] for name in ("Sleeping", "Cooking", "Away")) > 0.6
    assert ["Resting", "TV"] in [each["activities"] for each in run.result["alike"]]


def test_a_users_habits_add_an_activity_and_are_held_fixed_for_resuming(history, cli):
    Path("habits.toml").write_text(PIANO)
    run = hdatune.search(target=history, habits="habits.toml", recognise=["Piano", "Sleep"], out="run", **QUICK)
    assert ties(run)["Piano"] == {"piano"}
    Path("habits.toml").write_text(PIANO.replace("17", "9"))
    assert_one_message(cli("resume", "run", "--candidates", 9), "has changed since the search in")


@pytest.mark.filterwarnings("ignore:.*times are in UTC")
@pytest.mark.parametrize("events", [1, 12])
def test_a_tiny_log_in_utc_gives_a_timeline_and_a_warning(events):
    HISTORY.sort_values("last_changed")[:events].to_csv("tiny.csv", index=False)
    run = hdatune.search(target="tiny.csv", progress=False)
    assert len(run.predict("tiny.csv")) >= 1
    assert any("in UTC" in note and "--timezone" in note for note in run.result["notes"])


def test_without_the_simulation_it_is_refused(history, cli):
    assert_one_message(cli("search", "--target", history, "--no-simulation"), "has no labels")


def test_the_demo_makes_a_timeline_and_calls_its_home_simulated(cli):
    done = cli("homes", "demo", "--out", "demo")
    assert (done.status, "simulated home" in done.out) == (0, True)
    assert "Sleeping" in set(pd.read_csv("demo/timeline.csv")["activity"])
    assert_one_message(cli("homes", "demo", "--out", "demo"), "exists already")
