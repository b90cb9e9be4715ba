import random
import threading
import time
from datetime import datetime

import pytest

from hdatune.live.home_assistant import Follower, LinkError, check, fetch, following
from hdatune.live.messages import Answer, Backfilled, Change, LinkDown, LinkUp, SensorsChanged, Trouble
from tests.conftest import wait_for


class Heard(list):
    def of(self, kind):
        return [message for message in self if isinstance(message, kind)]

    def wait(self, kind, count=1):
        wait_for(lambda: len(self.of(kind)) >= count, 20)
        return self.of(kind)[count - 1]


@pytest.fixture
def follow(fake, archive, monkeypatch):
    quick = {"FIRST_RETRY": 0.02, "LONGEST_RETRY": 0.05, "SAVE_AFTER": 0.02, "REVIEW_AFTER": 0.05, "AFTER_FAILURE": 0.1}
    for name, seconds in (quick | {"SETTLE_AFTER": (0.4, 0.4)}).items():
        monkeypatch.setattr(following, name, seconds)
    fake.add("light.a")
    fake.set("light.a", "off", time.time() - 100)
    heard = Heard()
    heard.follower = Follower(fake.server, archive, heard.append)

    def start():
        heard.follower.start()
        heard.wait(LinkUp)
        return heard

    yield start
    heard.follower.stop()


def rows(changes):
    return sorted((change.sensor, change.time, change.state) for change in changes)


def recorded(fake):
    return sorted((name, round(at * 1e6), state) for name, own in fake.history.items() for state, at in own)


def test_changes_are_delivered_and_archived_but_repeats_and_diagnostics_are_not(fake, archive, follow):
    fake.add("sensor.uptime", category="diagnostic")
    fake.set("sensor.uptime", "1")
    heard = follow()
    assert [type(message) for message in heard] == [SensorsChanged, Backfilled, LinkUp]
    for entity, state in [("light.a", "on"), ("light.a", "on"), ("sensor.uptime", "2"), ("light.a", "off")]:
        fake.set(entity, state)
    heard.wait(Change, 2)
    heard.follower.stop()
    assert rows(archive.changes()) == recorded(fake)[:3]
    assert heard[3:] == archive.changes()[1:]


def test_a_change_at_the_time_of_the_one_before_holds(fake, archive, follow):
    heard, now = follow(), time.time()
    fake.set("light.a", "unavailable", now)
    fake.history["light.a"].append(("on", now))
    fake._tell("entities", {"c": {"light.a": {"+": {"s": "on"}}}})
    assert heard.wait(Change, 2) == Change(round(now * 1e6), "light.a", "on")
    heard.follower.stop()
    assert archive.states_at() == heard.of(Change)[1:]


def test_through_restarts_and_a_lagging_recorder_each_change_is_archived_once(fake, archive, follow):
    fake.lag, done, draws = 0.2, threading.Event(), random.Random(0)
    for name in "bc":
        fake.set(f"sensor.{name}", "0")

    def live():
        while not done.wait(0.002):
            fake.set(f"sensor.{draws.choice('bc')}", str(draws.randrange(3)))

    heard, resident = follow(), threading.Thread(target=live, daemon=True)
    resident.start()
    for count in range(2, 5):
        fake.stop()
        fake.start()
        heard.wait(LinkUp, count)
    done.set()
    resident.join()
    wait_for(lambda: set(recorded(fake)) <= set(rows(archive.changes())), 20)
    assert rows(archive.changes()) == recorded(fake)
    delivered = rows(heard.of(Change))
    assert 0 < len(set(delivered)) == len(delivered) < len(recorded(fake)) - 3
    assert heard.wait(Backfilled, 4) and heard.of(LinkDown)


def test_it_is_not_up_while_home_assistant_starts(fake, follow):
    heard = follow()
    fake.stop()
    fake.is_running, states, fake.states = False, fake.states, {}
    fake.start()
    time.sleep(0.3)
    assert len(heard.of(LinkUp)) == 1
    fake.states, fake.is_running = states, True
    heard.wait(LinkUp, 2)
    assert len(heard.of(SensorsChanged)) == 1


def test_new_renamed_and_removed_entities_are_noticed(fake, archive, follow):
    heard = follow()
    fake.set("light.unregistered", "on")
    fake.set("light.unregistered", "off")
    assert heard.wait(Change, 2)[1:3] == ("light.unregistered", "off")
    fake.rename("light.a", "light.b")
    fake.set("light.b", "on")
    assert heard.wait(Change, 3)[1:] == ("light.a", "on", False)
    fake.remove("light.unregistered")
    wait_for(lambda: archive.states_at(sensors=["light.unregistered"])[0].state == "unavailable", 20)
    # A fetch of the history that is under way may bring that state before a review notices the removal.
    wait_for(lambda: not all(each.is_present for each in heard.of(SensorsChanged)[-1].sensors), 20)
    sensors = heard.of(SensorsChanged)[-1].sensors
    assert [(each.entity_id, each.is_present) for each in sensors] == [("light.b", True), ("light.unregistered", False)]
    fake.set("light.unregistered", "off")
    assert heard.wait(Change, 4)[1:3] == ("light.unregistered", "off")
    heard.follower.stop()
    assert [change.state for change in archive.changes(sensors=["light.a"])] == ["off", "on"]


def test_on_a_full_disk_the_changes_go_on_and_are_saved_later(fake, archive, follow):
    fake.unrecorded = {"sensor.b"}
    fake.set("sensor.b", "0")
    heard = follow()
    with archive._lock:
        archive._database.execute("PRAGMA max_page_count = 1")
    for number in range(100):
        fake.set("sensor.b", f"{number:200}")
    assert "disk is full" in heard.wait(Trouble).text
    fake.stop()
    fake.set("light.a", "on")
    fake.start()
    assert heard.wait(Change, 101)[1:3] == ("light.a", "on")
    heard.wait(LinkUp, 2)
    assert len(heard.of(Trouble)) == 1
    with archive._lock:
        archive._database.execute("PRAGMA max_page_count = 100000")
    assert heard.wait(Trouble, 2) == Trouble("archive", None)
    wait_for(lambda: rows(archive.changes()) == recorded(fake), 20)


def test_it_follows_without_history_or_an_administrator_and_notices_a_wrong_clock(fake, follow):
    fake.has_history = fake.is_admin = False
    heard = follow()
    assert "has no history" in heard.wait(Trouble).text
    fake.set("light.a", "on", time.time() + 300)
    assert (heard.wait(Change).state, heard.wait(Trouble, 2).topic) == ("on", "clock")


def test_an_answer_arrives_as_an_event(fake, follow):
    heard, span = follow(), {"start": "2026-03-02T07:30+01:00", "end": "2026-03-02T07:50+01:00"}
    fake.fire("hdatune_answer", {"activity": "Cook"})
    fake.fire("hdatune_answer", span | {"activity": "Cook"})
    assert heard.wait(Answer) == Answer(*map(datetime.fromisoformat, span.values()), "Cook")
    assert ["not understood" in trouble.text for trouble in heard.of(Trouble)] == [True]


def test_a_revoked_token_is_told_once_and_not_tried_again_at_once(fake, follow):
    heard = follow()
    fake.stop()
    token, fake.token = fake.token, "another"
    fake.start()
    wait_for(lambda: heard.of(LinkDown) and "does not accept the token" in heard.of(LinkDown)[-1].reason, 20)
    fake.token = token
    time.sleep(0.3)
    assert isinstance(heard[-1], LinkDown)


def test_only_an_address_that_has_worked_is_waited_for(fake, archive):
    fake.stop()
    with pytest.raises(LinkError, match="Cannot reach"):
        check(fake.server, archive)
    fetch(fake.start().server, archive)
    assert check(fake.server, archive)
    fake.stop()
    assert not check(fake.server, archive)
