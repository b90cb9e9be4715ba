"""A run while it is served, with real refits."""

import io
import json
import shutil
import stat
import time
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import hdatune
from casas import read_home
from hdatune.errors import InputError
from hdatune.live.export import exported
from hdatune.live.household.clock import DAY, HOUR, MINUTE
from hdatune.live.now.engine import looks_ahead
from hdatune.live.service import Service
from hdatune.runs.kept import kept_answers
from tests.conftest import ROOT, wait_for
from tests.served import at, client_of, put_in_history

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("by_hand")]
ACTIVITY, FRIDGE = "sensor.hdatune_activity", "binary_sensor.fridge_door"


def learn(service, fit=True):
    service.learner.work(fit)
    assert service.problems.all() == []
    return hdatune.load_run(service.run)


def export(service):
    package = zipfile.ZipFile(io.BytesIO(b"".join(exported(service.run, service.household, service.archive))))
    package.extractall("export")
    return sorted(package.namelist())


def test_the_days_are_those_of_predict(service, live_log):
    household = service.household
    stored = household.frame(household.days.between(*household.days.period()))
    pd.testing.assert_frame_equal(stored, hdatune.load_run(service.run).predict(live_log), check_dtype=False)


def test_answers_and_corrections_reach_the_run_and_leave_it_again(service, live_log):
    answer = service.answer(at("2026-03-03T10:00"), at("2026-03-03T11:00"), "=Piano", may_add=True)
    service.correct_sensor(FRIDGE, {"use": "no"})
    service.correct_sensor("binary_sensor.hall_motion", {"room": "office"})
    taught = learn(service)
    assert "=Piano" in taught.predict(live_log)["activity"].tolist()
    assert [each["sensor"] for each in taught.result["left_out_sensors"]] == [FRIDGE]
    assert (service.household.has_news, service.household.sensors.waiting()) == (False, {})

    assert export(service) == ["answers.csv", "labels.csv", "log.csv", "sensors.csv", "timeline.csv"]
    assert "'=Piano" in Path("export/answers.csv").read_text()
    assert len(read_home("export/log.csv").reports()) == len(read_home(live_log).reports())

    service.undo(answer.id)
    service.correct_sensor(FRIDGE, {})
    untaught, sensors = learn(service), service.household.sensors.surveyed()
    assert kept_answers(service.run).empty
    assert "=Piano" not in untaught.result["update"]["classes"]
    assert (sensors[FRIDGE]["use"], sensors["binary_sensor.hall_motion"]["room"]) == ("yes", "office")


def test_a_released_run_is_served_and_shares_its_answers_with_update():
    shutil.copytree(ROOT / "tests" / "stored" / "v1", ".", dirs_exist_ok=True)
    Path("new").rename("moved")
    with pytest.raises(InputError, match="--target"), Service(Path("linear-home-run")):
        pass
    with Service(Path("linear-home-run"), moved={"target": "moved"}) as service:
        assert any(each.is_given for each in service.household.days.between(*service.household.days.period()))
        service.answer(at("2020-03-02T10:00"), at("2020-03-02T11:00"), "Cook")
        given = pd.DataFrame({"start": ["2020-03-02 12:00"], "end": ["2020-03-02 13:00"], "activity": ["Sleep"]})
        hdatune.update(service.run, given)
        learn(service)
        assert kept_answers(service.run)["activity"].tolist() == ["Cook", "Sleep"]
        assert [each.activity for each in service.household.answers.all()] == ["Cook", "Sleep"]


def test_a_new_search_in_the_folder_leaves_the_households_data(service, live_log):
    service.answer(at("2026-03-03T10:00"), at("2026-03-03T11:00"), "Cooking")
    inode = service.household.store.path.stat().st_ino
    hdatune.search(target=live_log, timezone="Europe/Berlin", out=service.run, overwrite=True, progress=False)
    assert service.household.store.path.stat().st_ino == inode
    assert sorted(each.name for each in (service.run / "data").iterdir()) == ["kept.json", "live", "search"]
    assert len(service.household.answers.all()) == 1


def test_a_home_without_history_is_recognised_by_its_sensors_names(fake, live_log):
    put_in_history(fake, live_log, 0)
    with Service(Path("new/home"), fake.url) as service:
        wait_for(lambda: service.learner.is_ready)
        assert not service.learner._has_material()
        fake.set("binary_sensor.hall_motion", "on")
        wait_for(service.learner._has_material)
        result = learn(service, fit=False).result
        assert "binary_sensor.shower_flow" not in [each["sensor"] for each in result["left_out_sensors"]]
        assert {"Sleeping", "Showering"} <= set(service.household.activities.known())
        assert service.connection.loop.has_model
        assert not service.learner._is_fit_due()
        service.household.store.set(fitted_at=time.time() - DAY)
        assert service.learner._is_fit_due()


def test_a_live_home_from_its_first_model_to_its_deletion(fake, live_log):
    put_in_history(fake, live_log, 3 * DAY)
    with Service(Path("home"), fake.url) as service:
        household, now = service.household, int(time.time())
        wait_for(lambda: service.learner.is_ready)
        assert not looks_ahead(learn(service, fit=False))
        assert household.days.period()[1] >= now - MINUTE
        wait_for(lambda: "guess" in fake.posted.get("sensor.hdatune_question", {}).get("attributes", {}))

        # What is said holds for the entity at once, under the household's name for it.
        service.answer(now - 10 * MINUTE, now + HOUR, "Piano", may_add=True)
        service.rename_activity("Piano", "Klavier")
        wait_for(lambda: fake.posted[ACTIVITY]["state"] == "Klavier")
        old = {"start": now - 60 * HOUR, "end": now - 59 * HOUR, "activity": "Old secret"}
        fake.fire("hdatune_answer", old | {side: household.clock.iso(old[side]) for side in ("start", "end")})
        wait_for(lambda: len(household.answers.all()) == 2)

        # The clerk adds what the loop has told since the timeline's end.
        household.store.run("DELETE FROM spans WHERE start > ?", now - DAY)
        service.connection.record()
        assert household.days.period()[1] >= now - 2 * MINUTE

        service.keep(2)
        learn(service)
        assert kept_answers(service.run)["activity"].tolist() == ["Piano"]
        assert export(service) == ["answers.csv", "history.csv", "sensors.csv", "timeline.csv"]
        homes = [file.parent for file in service.run.rglob("home.json")]
        assert len(homes) == 1
        for home in (*homes, "export/history.csv"):
            assert read_home(home).reports()["timestamp"].min().timestamp() >= now - 2 * DAY
        files = [file for file in service.run.rglob("*") if file.is_file()]
        assert not [file for file in files if fake.token.encode() in file.read_bytes()]
        assert stat.S_IMODE(service.run.stat().st_mode) == 0o700

        service.delete_everything()
        wait_for(lambda: fake.posted[ACTIVITY]["state"] == "unknown")
        assert sorted(each.name for each in service.run.iterdir()) == [".hdatune.lock", "data"]
        assert [each.name for each in (service.run / "data").iterdir()] == ["live"]
        assert (service.archive.span(), household.answers.all(), household.days.period()) == (None, [], None)
        assert not [file for file in files if file.exists() and b"Piano" in file.read_bytes()]


def test_a_run_that_looks_ahead_keeps_its_model_and_gets_a_twin(fake, live_log):
    run = hdatune.search(target=live_log, timezone="Europe/Berlin", out="ahead", progress=False).path
    before = (run / "model.npz").read_bytes()
    put_in_history(fake, live_log, 0)
    with Service(run, fake.url) as service:
        wait_for(lambda: service.learner.is_ready)
        assert not service.connection.loop.has_model
        learn(service, fit=False)
        assert service.connection.loop.has_model
    (twin,) = (run / "data" / "live").glob("causal-*")
    assert json.loads((twin / "model.json").read_text())["view"]["look_ahead"] is False
    assert (run / "model.npz").read_bytes() == before


def test_answers_are_learnt_while_the_archive_has_nothing(fake, run, live_log):
    put_in_history(fake, live_log, 0)
    with Service(run, fake.url) as service:
        wait_for(lambda: service.learner.is_ready)
        service.answer(at("2026-03-03T10:00"), at("2026-03-03T11:00"), "Piano", may_add=True)
        assert "Piano" in learn(service).result["update"]["classes"]


def test_the_run_of_another_home_is_noticed(fake, run):
    fake.set("binary_sensor.elsewhere", "on")
    with Service(run, fake.url) as service:
        wait_for(lambda: service.learner.is_ready)
        with pytest.raises(InputError, match="has none of the model's sensors"):
            learn(service, fit=False)


def test_a_refused_answer_is_shown_until_one_is_taken_and_deleting_keeps_the_zone(fake, run):
    span, fake.timezone = {"start": "2026-03-03T10:00+01:00", "end": "2026-03-03T11:00+01:00"}, "Europe/Berlin"
    with Service(run, fake.url) as service:
        wait_for(lambda: service.learner.is_ready)
        for answer in (
            lambda: service.answer(at(span["start"]), at(span["end"]), "TV"),
            lambda: fake.fire("hdatune_answer", span | {"activity": "Cooking"}),
        ):
            fake.fire("hdatune_answer", span)
            wait_for(service.problems.all)
            answer()
            wait_for(lambda: not service.problems.all())
        service.delete_everything()
        assert service.household.clock.timezone == "Europe/Berlin"
        assert '<p class="hint">Today</p>' in client_of(service).get("/week").text


def test_a_run_is_served_once_at_a_time(service):
    with pytest.raises(InputError, match="Another `hdatune serve`"), Service(service.run):
        pass
