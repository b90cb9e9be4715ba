"""Where the timeline says that it has no evidence. The model here tells of sleep whatever the sensors do."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from hdatune import NO_EVIDENCE, InputError
from hdatune.config import SearchOptions
from hdatune.days.timeline import Told, end_of
from hdatune.tasks.homes.logs import read_log
from hdatune.tasks.homes.minutes import FeatureSet

HALL, KITCHEN, DOOR = "binary_sensor.hall_motion", "binary_sensor.kitchen_motion", "binary_sensor.front_door"
LAST, NEXT = "2021-03-04 10:01", "2021-03-05 18:00"


def events(days=8, without=((LAST, NEXT),)):
    """Someone moves on each hour from 7 to 23."""
    hours = [time for time in pd.date_range("2021-03-01", periods=24 * days, freq="h") if time.hour >= 7]
    hours = [time for time in hours if not any(pd.Timestamp(a) < time < pd.Timestamp(b) for a, b in without)]
    return [*pulse(DOOR, "2021-03-01 08:30"), *(row for t in hours for row in pulse([HALL, KITCHEN][t.hour % 2], t))]


def pulse(sensor, time):
    return [(pd.Timestamp(time), sensor, "on"), (pd.Timestamp(time) + pd.Timedelta("20s"), sensor, "off")]


def read(rows, exits=(), timezone=None):
    table = pd.DataFrame(rows, columns=["timestamp", "sensor", "value"])
    table.sort_values("timestamp", kind="stable").to_csv("log.csv", index=False)
    log = read_log(Path("log.csv"), SearchOptions(target="log.csv", keep="*", timezone=timezone))
    sensors = [
        each | {"role": {"object": "front_door"} if each["name"] in exits else {}} for each in log.schema.sensors
    ]
    return replace(log.schema, sensors=sensors), log.minutes


def tell(schema, minutes, causal=False):
    def predict(_, rows):
        return np.full(len(rows), "Sleep", dtype=object), np.full(len(rows), 0.9)

    timeline = Told.by(SimpleNamespace(feature_set=FeatureSet(look_ahead=not causal), predict=predict), schema, minutes)
    timeline = timeline.timeline()
    assert timeline["start"][1:].tolist() == timeline["end"][:-1].tolist()
    silent = timeline[timeline["activity"] == NO_EVIDENCE]
    assert (silent["confidence"] == 0).all()
    return [tuple(f"{time:%Y-%m-%d %H:%M}" for time in span) for span in silent[["start", "end"]].to_numpy(object)]


@pytest.mark.parametrize("has_left", [True, False], ids=["holiday", "outage"])
def test_a_spans_probabilities_agree_with_its_activity_and_confidence(has_left):
    def predict(_, rows):
        return np.full(len(rows), "Sleep", dtype=object), np.full(len(rows), 0.9), np.tile([0.1, 0.9], (len(rows), 1))

    doors = pulse(DOOR, "2021-03-04 09:59") + pulse(DOOR, "2021-03-12 17:58")
    schema, minutes = read(events(14, [(LAST, "2021-03-12 18:00")]) + doors * has_left)
    model = SimpleNamespace(feature_set=FeatureSet(), classes=["Cook", "Sleep"], predict_with_probabilities=predict)
    given = np.full(len(minutes), None)
    given[100:110], given[6000:6010] = "Read", "Cook"
    told = Told.by(model, schema, minutes, probabilities=True).corrected(given)
    timeline = told.timeline()
    shares, is_silent = told.span_probabilities(timeline), timeline["activity"] == NO_EVIDENCE
    assert shares.columns.tolist() == ["Cook", "Read", "Sleep"]
    assert is_silent.any() != has_left
    assert shares[is_silent].isna().all(axis=None)
    shares, timeline = shares[~is_silent], timeline[~is_silent]
    assert shares.idxmax(axis=1).tolist() == timeline["activity"].tolist()
    np.testing.assert_allclose(shares.max(axis=1), timeline["confidence"])
    np.testing.assert_allclose(shares.sum(axis=1, skipna=False), 1)


def test_an_ordinary_night_is_left_to_the_model():
    assert tell(*read(events(without=()))) == []


@pytest.mark.parametrize(
    ("sensor", "values"),
    [("sensor.fridge_power", [1, 90]), ("switch.heater", ["on", "off"]), (HALL, ["on"]), ("person.ann", ["home"])],
    ids=["compressor", "thermostat", "stuck", "tracker at home"],
)
def test_what_reports_in_an_empty_home_is_no_evidence(sensor, values):
    times = pd.date_range("2021-03-04 10:00:40", "2021-03-05 17:59", freq="20min")
    rows = [(time, sensor, values[number % len(values)]) for number, time in enumerate(times)]
    assert tell(*read(events() + rows)) == [(LAST, NEXT)]


@pytest.mark.parametrize("has_limit", [True, False], ids=["own limit", "first release"])
def test_two_outages_do_not_become_the_normal(has_limit):
    outages = [("2021-03-02 10:01", "2021-03-03 18:00"), (LAST, NEXT)]
    schema, minutes = read(events(without=outages))
    assert schema.silence_limit == 12
    assert tell(schema if has_limit else replace(schema, silence_limit=None), minutes) == outages


def test_a_home_that_is_quiet_for_long_each_day_gets_a_longer_limit():
    schema, _ = read([row for row in events(without=()) if row[0].hour <= 11])
    assert schema.silence_limit == pytest.approx(1.5 * 20, abs=0.02)
    assert tell(schema, read(events(without=[(LAST, "2021-03-05 12:00")]))[1]) == []


def test_from_the_past_alone_it_is_known_once_the_limit_has_passed():
    assert tell(*read(events()), causal=True) == [("2021-03-04 22:01", NEXT)]


@pytest.mark.parametrize("exits", [[DOOR], []], ids=["known", "guessed"])
def test_a_weekend_between_two_contacts_of_a_door_is_left_to_the_model(exits):
    leaving, returning = pulse(DOOR, "2021-03-04 09:59"), pulse(DOOR, "2021-03-05 17:58")
    assert tell(*read(events() + leaving + returning, exits)) == []
    assert tell(*read(events() + leaving, exits)) == [(LAST, NEXT)]


def test_from_the_past_alone_someone_who_left_is_away_for_three_days():
    rows = events(12, [(LAST, "2021-03-10 18:00")]) + pulse(DOOR, "2021-03-04 09:59")
    assert tell(*read(rows, [DOOR]), causal=True) == [("2021-03-07 10:01", "2021-03-10 18:00")]


def test_a_tracker_that_says_away_is_evidence_but_one_that_is_unavailable_is_not():
    def tracked(state):
        states = {"2021-03-01 07:00": "home", "2021-03-04 10:00": state, NEXT: "home"}
        return events() + [(pd.Timestamp(time), "person.ann", value) for time, value in states.items()]

    assert tell(*read(tracked("not_home"))) == []
    assert tell(*read(tracked("unavailable"))) == [(LAST, NEXT)]


def test_a_gap_of_weeks_is_covered_whether_it_is_an_outage_or_a_holiday():
    rows = events(30, [(LAST, "2021-03-25 18:00")])
    assert tell(*read(rows)) == [(LAST, "2021-03-25 18:00")]
    assert tell(*read(rows + pulse(DOOR, "2021-03-04 09:59") + pulse(DOOR, "2021-03-25 17:58"))) == []


@pytest.mark.parametrize(
    ("until", "silent"),
    [
        ("2021-03-09T06:00", []),
        ("2021-03-10 07:00:30", [("2021-03-08 23:01", "2021-03-10 07:00")]),
        ("2021-04-10T07:00Z", [("2021-03-08 23:01", "2021-04-10 09:00")]),
    ],
)
def test_the_timeline_is_carried_on_past_the_log(until, silent):
    schema, minutes = read(events(without=()), timezone="Europe/Amsterdam")
    assert tell(schema, minutes.until(end_of(minutes, until))) == silent


@pytest.mark.parametrize(
    ("until", "cause"),
    [
        ("03/04/2021", "is no time"),
        ("2020-01-01", "not after"),
        ("2201-03-09", "its year"),
        ("2021-03-09T06:00Z", "offset"),
    ],
)
def test_a_time_that_cannot_end_the_timeline_is_refused(until, cause):
    with pytest.raises(InputError, match=cause):
        end_of(read(events())[1], until)
