import threading
import time
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from casas.simulation import EXAMPLE_SENSORS, EXAMPLE_ZONE
from hdatune import InputError, Now
from hdatune.live.archive import Archive, ArchiveError, Entity
from hdatune.live.messages import HOUR, MINUTE, Backfilled, Change, LinkDown, LinkUp, SensorsChanged
from hdatune.live.now import loop as module
from hdatune.live.now.engine import Engine
from hdatune.live.now.loop import Loop
from hdatune.tasks.homes.minutes import FeatureSet

SOFA, BED, SHOWER = (f"binary_sensor.{name}" for name in ("sofa_occupancy", "bed_occupancy", "shower_flow"))
ENTITIES = [Entity(name, registry_id=name) for name in EXAMPLE_SENSORS]


class Entities:
    """Notes what would have been seen in Home Assistant."""

    def __init__(self):
        self.now, self.is_available, self.seen = Now(), False, []

    def publish(self, now):
        self.now = now
        self.set_available(self.is_available)

    def set_available(self, is_available):
        self.is_available = is_available
        if self.seen[-1:] != [state := self.now.activity if is_available else "unavailable"]:
            self.seen.append(state)


def ago(minutes):
    return time.time_ns() // 1000 - round(minutes * MINUTE)


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path / "archive", create=True) as archive:
        archive.describe(ENTITIES, EXAMPLE_ZONE)
        archive.add([Change(ago(60), BED, "on")])
        yield archive


@pytest.fixture
def entities():
    return Entities()


@pytest.fixture
def troubles():
    return []


@pytest.fixture
def loop(archive, entities, troubles, run, monkeypatch):
    monkeypatch.setattr(module, "TICK", 0.02)
    monkeypatch.setattr(module, "RETRY", 0.05)
    loop = Loop(archive, troubles.append)
    loop.start(entities)
    loop.deliver(LinkUp())
    until(lambda: entities.is_available)
    assert entities.now == Now()
    loop.use(run)
    yield loop
    loop.stop()


def test_a_model_starts_from_the_archive(loop, entities):
    assert entities.now == loop.now
    assert loop.now.asleep
    assert abs(loop.now.since - (datetime.now(UTC) - timedelta(hours=1))) < timedelta(minutes=1)
    assert (loop.timeline()["end"].iloc[-1] - datetime.now(UTC)).total_seconds() == pytest.approx(-32, abs=40)


def test_the_passing_time_alone_brings_a_change(loop, entities, monkeypatch):
    monkeypatch.setattr("hdatune.live.now.steady.SHORT_WAIT", 0.005)
    monkeypatch.setattr(module, "IN_TRANSIT", 0)
    loop.deliver(Change(ago(0), SOFA, "on"))
    until(lambda: entities.now.activity in ("Resting", "TV"))


def test_a_swap_keeps_the_changes_that_the_archive_lacks_and_shows_nothing_in_between(loop, entities, run):
    loop.deliver(Change(ago(-10), SOFA, "on"))
    loop.deliver(Change(ago(-11), "sensor.other", "1"))
    until(lambda: not entities.now.asleep)
    before, seen = entities.now, [*entities.seen]
    loop.use(run.path)
    assert (entities.now.activity, entities.now.since, entities.seen) == (before.activity, before.since, seen)


def test_a_replay_ends_with_the_last_of_the_states_of_one_time(archive, run):
    loop, (saved,) = Loop(archive), archive.changes()
    for change in (saved, saved._replace(state="off")):
        loop._take(change)
    *_, engine = loop._replay(loop._engine_of(run))
    assert (engine.sensors.followers[BED].value, engine.sensors.followers[BED].events) == ("OFF", 2)


def test_the_old_model_goes_on_while_the_new_one_catches_up(loop, entities, run, monkeypatch):
    is_free, replay = threading.Event(), Loop._replay

    def slow_replay(self, engine):
        while not is_free.is_set():
            yield None
        yield from replay(self, engine)

    monkeypatch.setattr(Loop, "_replay", slow_replay)
    (swap := threading.Thread(target=loop.use, args=[run])).start()
    until(lambda: loop._next)
    loop.deliver(Change(ago(0), SOFA, "on"))
    loop.deliver(Change(ago(-1), "sensor.other", "1"))
    until(lambda: not entities.now.asleep)
    is_free.set()
    swap.join()
    assert entities.now.because[0] == SOFA


def test_a_model_that_is_refused_leaves_the_old_one(loop, run):
    ahead = copy(run)
    ahead._model = replace(run._model[0], feature_set=FeatureSet()), run._model[1]
    with pytest.raises(InputError, match="looks ahead"):
        loop.use(ahead)
    assert loop.now.asleep


def test_after_an_outage_the_entities_return_with_what_happened_meanwhile(loop, archive, entities):
    loop.deliver(LinkDown("gone"))
    until(lambda: not entities.is_available)
    assert loop.now == Now()
    archive.add([Change(ago(20), BED, "off"), Change(ago(10), SOFA, "on")])
    loop.deliver(Backfilled(ago(20)))
    loop.deliver(LinkUp())
    until(lambda: entities.is_available)
    assert entities.seen[-2:] in (["unavailable", "Resting"], ["unavailable", "TV"])


def test_a_clock_that_is_set_back_does_not_stop_the_time(loop, entities):
    loop.deliver(Change(ago(0) + 5 * HOUR, "sensor.other", "1"))
    until(lambda: loop._engine.time > ago(-60))
    for number in range(20):
        loop.deliver(Change(ago(0), "sensor.other", str(number)))
    until(lambda: loop._engine.time < ago(0))
    assert entities.now.asleep


def test_answers_and_names_reach_the_entities_and_outlast_a_swap(loop, entities, run):
    now = datetime.now(UTC)
    span = {"start": [now - timedelta(minutes=30)], "end": [now + timedelta(hours=1)]}
    loop.correct(pd.DataFrame(span | {"activity": ["Cooking"]}))
    loop.rename_activities({"Cooking": "Kochen"})
    loop.use(run)
    assert (loop.now.activity, entities.now.activity, entities.now.confidence) == ("Cooking", "Kochen", 1)
    assert loop.timeline()["activity"].iloc[-1] != "Cooking"


def test_new_renamed_and_dead_sensors(loop, archive, entities):
    renamed = [each._replace(entity_id="binary_sensor.cot") if each.entity_id == BED else each for each in ENTITIES]
    archive.describe([*renamed, Entity("binary_sensor.piano")], EXAMPLE_ZONE)
    loop.deliver(SensorsChanged(archive.sensors()))
    loop.deliver(Change(ago(0), SHOWER, "unavailable"))
    loop.deliver(Change(ago(-62), "sensor.other", "1"))
    until(lambda: loop.sensor_changes.dead and entities.now.because == ("binary_sensor.cot",))
    assert (loop.sensor_changes.new, loop.sensor_changes.dead) == (["binary_sensor.piano"], [SHOWER])
    assert entities.now.asleep


def test_what_was_deleted_is_forgotten(loop, archive, entities):
    archive.add([Change(ago(5), BED, "off")])
    archive.forget(ago(0))
    loop.rebuild()
    until(lambda: entities.now.activity is None)
    loop.use(None)
    assert (loop.has_model, loop.timeline(), entities.now) == (False, None, Now())


def test_a_fault_is_told_once_and_shows_as_unknown_until_it_passes(loop, entities, troubles, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Engine, "now", lambda *_: 1 / 0)
        until(lambda: troubles and entities.now.activity is None)
    until(lambda: entities.now.asleep)
    assert "ZeroDivisionError" in troubles[0].text
    assert [each.text for each in troubles[1:]] == [None]


def test_an_archive_that_cannot_be_read_fails_the_swap_alone(loop, archive, run, monkeypatch):
    def refuse(*_):
        raise ArchiveError("Damaged.")

    monkeypatch.setattr(archive, "changes", refuse)
    with pytest.raises(ArchiveError, match="Damaged"):
        loop.use(run)
    assert loop.timeline() is not None
    assert loop.now.asleep
