"""The pages and the JSON, without a browser."""

import html
import json
import re
from datetime import date

import pytest

from hdatune.live.household.clock import DAY, HOUR
from hdatune.live.household.days import Span
from hdatune.live.household.store import Store, StoreError
from hdatune.live.web.strips import strip_of
from hdatune.live.web.visit import Visit
from tests.served import at, client_of

START, END, FRIDGE = at("2026-03-03T10:00"), at("2026-03-03T11:00"), "binary_sensor.fridge_door"
CORRECT, TIMES = f"correct?start={START}&end={END}", {"from": "2026-03-03T10:00", "to": "2026-03-03T11:00"}
PATHS = ["", "days", "day?date=2026-03-03", CORRECT, "questions", "week", "sensors", "activities", "data"]
HOSTILE = '"><script>x()</script>{{7*7}}'


def alert(reply):
    return reply.status_code, html.unescape(re.search(r'role="alert">(.*?)</p>', reply.text)[1])


def test_names_stay_text_and_every_link_is_relative(service):
    client, sensors = client_of(service, prefix="/a/b"), service.household.sensors.surveyed()
    service.household.store.set(sensors=sensors | {HOSTILE: sensors[FRIDGE]}, last_seen=[HOSTILE])
    service.answer(START, END, HOSTILE, may_add=True)
    service.rename_activity("Sleeping", f"{HOSTILE}z")
    for path in [*PATHS, f"sensor?name={HOSTILE}", f"sensors?find={HOSTILE}", f"day?date={HOSTILE}"]:
        reply = client.get(f"/a/b/{path}")
        assert reply.status_code == (400 if path.startswith('day?date="') else 200), path
        assert "<script>" not in reply.text
        assert "&lt;script&gt;x()&lt;/script&gt;{{7*7}}" in reply.text or path == "data"
        assert not re.search(r'(href|src|action)="(/|\w+:)', reply.text)
        assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert client.get("/a/b").url.path == "/a/b/"
    assert client.post(f"/a/b/{CORRECT}", data=TIMES | {"activity": "TV"}).url.path == "/a/b/day"
    assert client.get("/a/b/static/page.css").status_code == 200


@pytest.mark.parametrize(("form", "stored"), [("Other_Activity", "Other_Activity"), ("", ""), ("TV", "TV")])
def test_a_question_takes_one_tap_and_comes_back_when_that_is_undone(client, service, form, stored):
    first = service.household.questions.open()[0]
    reply = client.post("/questions", data={"question": first.id, "activity": form})
    (answer,) = service.household.answers.all()
    assert answer[1:] == (first.start, first.end, stored)
    assert "9 questions left" in reply.text
    assert f'name="undo" value="{answer.id}"' in reply.text
    assert "10 questions left" in client.post("/questions", data={"undo": answer.id}).text


def test_a_refused_form_says_why_and_keeps_what_was_typed(client, service):
    reply = client.post(f"/{CORRECT}", data={"from": "2026-03-03T12:34", "to": "2026-03-03T11:00", "new": "Piano"})
    assert alert(reply) == (400, "The end must be at least a minute after the start.")
    assert 'value="2026-03-03T12:34"' in reply.text
    assert 'value="Piano"' in reply.text
    assert alert(client.post(f"/{CORRECT}", data=TIMES | {"new": ""}))[1] == "Choose an activity, or type its name."
    assert "Piano" not in service.household.activities.all()


def test_an_answer_that_cannot_be_stored_is_not_confirmed(client, service, monkeypatch):
    def fail(_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(Store, "note_change", fail)
    reply = client.post(f"/{CORRECT}", data=TIMES | {"activity": "TV"})
    assert alert(reply) == (507, "Nothing was saved. The disk is full.")
    assert service.household.answers.all() == []


@pytest.mark.parametrize(
    "path",
    ["day?date=0001-01-01", "week?until=x", "correct", "correct?start=-9999999999&end=²", "sensor?name=x", "?saved=x"],
)
def test_a_wrong_address_gets_a_message(client, path):
    assert alert(client.get(f"/{path}"))[0] == 400


@pytest.mark.parametrize(
    "body",
    ["[]", "{", "{}", '{"activity": 1}', '{"activity": "\\ud800"}', '{"activity": "TV", "question": 999}'],
)
def test_wrong_json_gets_a_message(client, body):
    reply = client.post("/api/answers", content=body)
    assert (reply.status_code, [*reply.json()]) == (400, ["error"])


def test_the_json(client):
    now = client.get("/api/now").json()
    assert (now["activity"], now["live"]) == ("Sleeping", False)
    assert 0 < now["confidence"] <= 1
    assert now["since"] < now["time"]
    client.post("/activities", data={"activity": "Sleeping", "name": "Zzz"})
    assert client.get("/api/now").json()["activity"] == "Zzz"
    question = client.get("/api/questions").json()[0]
    answer = client.post("/api/answers", json={"question": question["id"], "activity": "zzz"}).json()
    assert answer == {"id": 1, "start": question["start"], "end": question["end"], "activity": "Zzz"}
    assert client.get("/api/answers").json() == [answer]
    assert client.get("/api/status").json()["pending"]
    assert client.delete("/api/answers/1").json() == answer
    assert client.get("/api/answers").json() == []


def test_only_what_is_changed_of_a_sensor_is_a_correction(client, service):
    form = {"use": "yes", "room": "dining", "object": "fridge", "way": "contact", "successor_of": ""}
    assert "being learnt" in client.post(f"/sensor?name={FRIDGE}", data=form).text
    assert service.household.sensors.waiting() == {FRIDGE: {"room": "dining"}}
    assert "Unknown room" in alert(client.post(f"/sensor?name={FRIDGE}", data={"room": "moon"}))[1]
    assert "measures" in alert(client.post(f"/sensor?name={FRIDGE}", data={"successor_of": "sensor.tv_power"}))[1]
    others = service.household.sensors.surveyed().keys() - {FRIDGE}
    for name in others:
        service.correct_sensor(name, {"use": "no"})
    assert "last sensor" in alert(client.post(f"/sensor?name={FRIDGE}", data={"use": "no"}))[1]


def test_the_week_tells_what_was_unusual(client, service):
    first, days = at("2026-02-01T00:00"), service.household.days
    for number, start in enumerate(range(first, first + 20 * DAY, DAY)):
        rising = start + (3 if number == 15 else 7) * HOUR
        spans = (
            (start, rising, "Sleeping"),
            (rising, start + 23 * HOUR, "TV"),
            (start + 23 * HOUR, start + DAY, "Sleeping"),
        )
        days.replace([Span(*each, 0.9) for each in spans])
    text = html.unescape(client.get("/week?until=2026-02-18").text)
    assert re.search(r"Mon 16 Feb 2026</b>\s*<span class=.line.>The night's sleep: 4 h, where 8 h is usual", text)
    assert "Nothing stood out" in client.get("/week?until=2026-02-14").text


def test_what_the_model_does_not_tell_is_offered_with_the_reason(client, service):
    result = json.loads((file := service.run / "result.json").read_text())
    result["ties"].append({"activity": "Piano", "simulated": [], "concepts": {}})
    file.write_text(json.dumps(result))
    service.learner.work(fit=False)
    page = client.get("/activities").text
    assert re.findall(r'<button name="new" value="(.*?)"', page) == result["untold"]
    assert re.search(r"Piano</bdi>[^\n]*\s*<small>No simulated activity", page)
    assert 'name="activity" value="Piano"' in client.get("/questions").text
    assert "Medicine" not in client.get("/questions").text
    page = client.post("/activities", data={"new": "Medicine"}).text
    assert re.search(r"Medicine</bdi>[^\n]*\s*<small>The sensors show too little", page)
    assert 'name="new" value="Medicine"' not in page
    assert 'name="activity" value="Medicine"' in client.get("/questions").text
    assert page.count('name="remove"') == 1
    service.household.store.set(order=["Medicine"])  # a model has told it since
    assert 'name="remove"' not in client.get("/activities").text


def test_a_day_of_23_hours_fills_its_strip(service):
    strip = strip_of(Visit(service), date(2026, 3, 29))
    assert (strip.hours[3], strip.hours[24]) == (round(200 / 23, 2), 100)
    assert strip.place(Span(strip.start, strip.end, "", 1)) == "left:0.00%;width:100.00%"


def test_deleting_needs_its_word_and_leaves_pages_that_work(client, service):
    assert "Nothing was deleted" in alert(client.post("/data", data={"confirmation": "yes"}))[1]
    assert "--home-assistant" in alert(client.post("/data", data={"days": "30"}))[1]
    assert (service.run / "model.npz").exists()
    assert "Everything is deleted" in client.post("/data", data={"confirmation": "Delete"}).text
    assert not (service.run / "model.npz").exists()
    for path in [*PATHS, "export.zip", "api/now"]:
        reply = client.get(f"/{path}")
        assert (reply.status_code, "Sleeping" in reply.text) == (200, False)
