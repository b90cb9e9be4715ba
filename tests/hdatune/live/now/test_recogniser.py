import json
import pickle
import subprocess
import sys
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import hdatune
from casas.simulation import EXAMPLE_ZONE, example_home
from hdatune import NO_EVIDENCE, InputError, Now, Recogniser
from hdatune.models.average import Average
from hdatune.models.heads.linear import Linear
from hdatune.models.predictor import Predictor
from hdatune.models.scaling import Scaler
from hdatune.tasks.homes.minutes import FeatureSet

SOFA, BED, KITCHEN = (f"binary_sensor.{name}" for name in ("sofa_occupancy", "bed_occupancy", "kitchen_motion"))


@pytest.fixture(scope="module")
def events():
    """Other days than the run's, over the night on which the clocks go forward, with a restart and an outage."""
    history = example_home(days=3, seed=5)[0].set_axis(["sensor", "value", "timestamp"], axis=1)
    history["timestamp"] = pd.to_datetime(history["timestamp"]) + pd.Timedelta(26, "D")
    history, extra = history.sort_values("timestamp", kind="stable"), []
    for at, minutes in ((300, 2), (900, 45)):
        lost, before = history["timestamp"].iloc[at] + pd.Timedelta(1, "ms"), history.iloc[: at + 1]
        back = lost + pd.Timedelta(minutes, "min")
        last = before.drop_duplicates("sensor", keep="last")
        extra += [last.assign(timestamp=lost, value="unavailable"), last.assign(timestamp=back)]
        history = history[~history["timestamp"].between(lost, back)]
    return pd.concat([history, *extra]).sort_values("timestamp", kind="stable")[["timestamp", "sensor", "value"]]


def with_model(run, model=None, **schema):
    changed = copy(run)
    changed._model = model or run._model[0], replace(run._model[1], **schema)
    return changed


def linear_model(run, events, feature_set):
    """Its weights are random, so that every feature counts."""
    rows = run._model[1].read(events, hdatune.config.FileOptions())
    width, random = rows.features(np.arange(2), feature_set).shape[1], np.random.default_rng(0)
    head = Linear(random.normal(size=(width, 3)), np.zeros(3))
    classes = np.array(["Cooking", "Sleeping", "TV"], dtype=object)
    return Predictor(Scaler(np.zeros(width), np.ones(width), 0), head, np.zeros(3), classes, 5.0, feature_set)


def by_minute(timeline):
    minutes = pd.date_range(timeline["start"].iloc[0], timeline["end"].iloc[-1], freq="min", inclusive="left")
    return pd.Series(timeline["activity"].to_numpy()[timeline["start"].searchsorted(minutes, "right") - 1], minutes)


def assert_same(timeline, predicted):
    """The recogniser keeps two days, so its first span is cut."""
    expected = predicted[predicted["end"] > timeline["start"].iloc[0]].reset_index(drop=True)
    pd.testing.assert_series_equal(by_minute(timeline), by_minute(expected)[timeline["start"].iloc[0] :])
    pd.testing.assert_frame_equal(timeline[1:], expected[1:], atol=2e-4, check_dtype=False)


def played(run, events, asked_every=40):
    recogniser = Recogniser(run)
    for number, (time, sensor, value) in enumerate(events.itertuples(index=False)):
        recogniser.add(time, sensor, value)
        if number % asked_every == 0:
            recogniser.now(time)
    return recogniser


@pytest.mark.filterwarnings("ignore:.*restart")
class TestSameAsPredict:
    def test_event_by_event(self, run, events):
        timeline = played(run, events, asked_every=10).timeline()
        assert len(timeline) > 50
        assert_same(timeline, run.predict(events))

    def test_a_downloaded_history(self, run, live_log):
        recogniser = Recogniser(run)
        last = recogniser.play(live_log)
        assert_same(recogniser.timeline(), predicted := run.predict(live_log))
        assert timedelta(0) < predicted["end"].iloc[-1] - last <= timedelta(minutes=1)

    def test_an_average_with_smoothing_and_windows_of_events(self, run, events):
        events = events[:1000]
        views = [FeatureSet(look_ahead=False), FeatureSet("events", event_window=10, look_ahead=False)]
        members = [replace(run._model[0], smoothing=2.0), *(linear_model(run, events, view) for view in views)]
        mixed = with_model(run, Average(members))
        assert_same(played(mixed, events).timeline(), mixed.predict(events))

    @pytest.mark.filterwarnings("ignore:.*(No sensor gave|silent)")
    @pytest.mark.parametrize(("last", "hours"), [(KITCHEN, 30), ("binary_sensor.front_door", 80)])
    def test_a_long_silence(self, run, events, last, hours):
        events = events[: np.flatnonzero(events["sensor"] == last)[3] + 1]
        until, recogniser = events["timestamp"].iloc[-1].floor("min") + pd.Timedelta(hours, "h"), played(run, events)
        now = recogniser.now(until - pd.Timedelta(1, "s"))
        assert (now.activity, now.asleep, now.away, now.unusually_quiet) == (None, None, None, True)
        ours, theirs = by_minute(recogniser.timeline()), by_minute(run.predict(events, until=until))
        assert 0 < (ours == NO_EVIDENCE).mean() < 0.7
        assert (ours != theirs[ours.index]).sum() == 0

    def test_a_tracker_that_says_away_is_evidence(self, run, events):
        """Here the desk's sensor is a tracker. Nothing is known once it has been unavailable for long."""
        tracker = {"name": "binary_sensor.desk_presence", "meaning": {"rule": "presence"}}
        sensors = [each | tracker if each["name"] == tracker["name"] else each for each in run._model[1].sensors]
        tracked, events = with_model(run, sensors=sensors, silence_limit=12), events[:100]
        times = events["timestamp"].iloc[-1] + pd.to_timedelta([1, 20, 40], "h")
        said = {"timestamp": times, "sensor": tracker["name"], "value": ["not_home", "unavailable", "home"]}
        events = pd.concat([events, pd.DataFrame(said)])
        timeline = played(tracked, events).timeline()
        assert (by_minute(timeline) == NO_EVIDENCE).sum() == 8 * 60
        with pytest.warns(UserWarning, match="No sensor gave|silent"):
            assert_same(timeline, tracked.predict(events))

    def test_a_sensor_and_its_successor(self, run, events):
        events, is_late = events[:1000].copy(), np.arange(1000) > 400
        events.loc[(events["sensor"] == KITCHEN) & (~is_late | (events["value"] == "unavailable")), "sensor"] = "old"
        replaced = with_model(run, successors={"old": KITCHEN})
        assert_same(played(replaced, events).timeline(), replaced.predict(events))


def test_a_renamed_sensor_is_new_until_it_is_named(run):
    recogniser = Recogniser(run)
    recogniser.add("2026-04-01T15:00", "couch", "off")
    assert recogniser.sensor_changes().new == ["couch"]
    recogniser.rename(SOFA, "couch")
    recogniser.add("2026-04-01T15:01", "couch", True)
    assert recogniser.now("2026-04-01T15:02").because == (SOFA,)
    assert recogniser.sensor_changes().new == []
    with pytest.raises(InputError, match=f"Did you mean '{SOFA}'"):
        recogniser.rename("sofa_occupancy", "couch")


def test_a_sensor_is_dead_when_it_is_unavailable_or_silent_in_a_lived_in_home(run):
    recogniser, start = Recogniser(run), datetime(2026, 4, 1)
    recogniser.add(start, SOFA, None)
    recogniser.add(start, BED, "on")
    recogniser.now(start + timedelta(minutes=61))
    assert recogniser.sensor_changes().dead == [SOFA]
    recogniser.add(start + timedelta(hours=2), SOFA, "off")
    recogniser.add(start + timedelta(days=20), KITCHEN, "on")
    assert recogniser.sensor_changes().dead == []
    for hour in range(1, 72, 3):
        recogniser.add(start + timedelta(days=20, hours=hour), KITCHEN, hour % 2 == 0)
        recogniser.add(start + timedelta(days=20, hours=hour), SOFA, False)
    assert {BED, SOFA, KITCHEN} & {*recogniser.sensor_changes().dead} == {BED}


def test_an_answer_stands_in_its_own_minutes(run):
    recogniser = Recogniser(run)
    recogniser.add("2026-04-01T15:00", SOFA, "on")
    times = {"start": ["2026-04-01T15:10", "2026-04-01T15:00"], "end": ["2026-04-01T15:30", "2026-04-01T16:00"]}
    recogniser.correct(pd.DataFrame(times | {"activity": ["Nickerchen", ""]}))
    now = recogniser.now("2026-04-01T15:20")
    assert (now.activity, now.confidence, now.asleep, f"{now.since:%H:%M}") == ("Nickerchen", 1, True, "15:10")
    assert recogniser.now("2026-04-01T15:30").activity in ("Resting", "TV")
    assert (by_minute(recogniser.timeline()) == "Nickerchen").sum() == 20
    with pytest.raises(InputError, match="start, end and activity"):
        recogniser.correct([])


def test_what_it_remembers_does_not_grow(run, events):
    recogniser, sizes = Recogniser(run), []
    engine, day = recogniser._engine, events[events["timestamp"] < events["timestamp"].iloc[0] + pd.Timedelta(1, "D")]
    engine.expect(2**62)
    seconds = day["timestamp"].dt.as_unit("us").astype(int) / 1e6
    for number in range(40):
        for time, sensor, value in zip(seconds + number * 86400, day["sensor"], day["value"], strict=True):
            recogniser.add(time, sensor, value)
        sizes.append(len(pickle.dumps([engine.sensors, engine._signs])))
    assert sizes[-1] <= 1.02 * sizes[19] < 30_000


class TestTimes:
    def test_every_form_means_the_same(self, run):
        found = set()
        for time in ("2026-04-01 15:00", "2026-04-01T13:00Z", datetime(2026, 4, 1, 13, tzinfo=UTC), 1775048400):
            recogniser = Recogniser(run)
            recogniser.add(time, SOFA, 1)
            found.add(json.dumps(recogniser.now(pd.Timestamp("2026-04-01 15:02")).to_dict()))
        assert [json.loads(each)["since"] for each in found] == ["2026-04-01T15:00:00+02:00"]

    def test_the_present_is_the_default(self, run):
        recogniser = Recogniser(run)
        assert recogniser.now() == Now()
        assert recogniser.timeline().empty
        recogniser.add(datetime.now(UTC) - timedelta(minutes=10), BED, "on")
        assert recogniser.now().asleep

    @pytest.mark.parametrize("time", ["yesterday", None, pd.NaT, float("nan"), 1775048400000])
    def test_what_is_no_time_is_refused(self, run, time):
        with pytest.raises(InputError, match="is no time"):
            Recogniser(run).add(time, SOFA, "on")

    def test_an_event_may_be_a_little_late_and_no_more(self, run):
        recogniser = Recogniser(run)
        recogniser.add("2026-04-01T15:00", KITCHEN, "off")
        recogniser.add("2026-04-01T14:58", SOFA, "on")
        assert recogniser.now("2026-04-01T15:02").because[0] == SOFA
        with pytest.raises(InputError, match="order of time"):
            recogniser.add("2026-04-01T14:00", SOFA, "off")

    def test_the_zone_is_the_logs_unless_one_is_given(self, run, tmp_path):
        unzoned = with_model(run, timezone=None)
        assert str(Recogniser(unzoned)._clock.zone) == EXAMPLE_ZONE
        assert str(Recogniser(unzoned, "Asia/Tokyo")._clock.zone) == "Asia/Tokyo"
        with pytest.raises(InputError, match="Did you mean Asia/Tokyo"):
            Recogniser(unzoned, "Tokyo")
        unzoned.path = tmp_path
        Recogniser(unzoned).add("2026-04-01T15:00", SOFA, "on")
        for time in ("2026-04-01T15:00Z", 1775048400):
            with pytest.raises(InputError, match="no time zone"):
                Recogniser(unzoned).add(time, SOFA, "on")


def test_a_wrong_run_or_log_is_refused(run, events):
    with pytest.raises(InputError, match=r"looks ahead.*--causal"):
        Recogniser(with_model(run, replace(run._model[0], feature_set=FeatureSet())))
    table = copy(run)
    table.result = run.result | {"kind": "tables"}
    with pytest.raises(InputError, match="goes with homes"):
        Recogniser(table)
    with pytest.raises(InputError, match="none of the model's sensors"):
        Recogniser(run).play(events[:50].assign(sensor="other"))


def test_it_needs_neither_ray_nor_scikit_learn_nor_the_extra(live_run):
    heavy = {"ray", "sklearn", "websockets", "paho", "starlette"}
    code = f"import sys, hdatune; r = hdatune.Recogniser(sys.argv[1]); r.add(0, '{BED}', 1); r.now(99)"
    subprocess.run([sys.executable, "-c", f"{code}; assert not {heavy} & set(sys.modules)", live_run], check=True)
