from contextlib import closing
from datetime import datetime

import pytest

from hdatune.live.home_assistant import LinkError
from hdatune.live.now.state import Night, Now
from hdatune.live.publishers import open_publisher, rest
from tests.conftest import wait_for

AT = datetime.fromisoformat("2026-03-02T07:30+01:00")
COOKING = Now("Cook", 0.8, AT, ("sensor.stove",), asleep=False, last_night=Night(AT, AT, 7.5, 1))


def states(fake):
    return {entity.partition("hdatune_")[2]: state["state"] for entity, state in [*fake.posted.items()]}


def test_the_entities_follow_return_after_a_restart_and_end_unavailable(fake, monkeypatch):
    monkeypatch.setattr(rest, "AFTER_FAILURE", 0.05)
    heard = []
    expected = {"activity": "Cook", "asleep": "off", "away": "unknown", "unusually_quiet": "off"}
    expected |= {"last_night_sleep": "7.50", "question": "unknown"}
    with closing(open_publisher(fake.server, None, heard.append)) as publisher:
        assert states(fake) == dict.fromkeys(expected, "unavailable")
        publisher.publish(COOKING)
        publisher.set_available(True)
        wait_for(lambda: states(fake) == expected, 20)
        attributes = fake.posted["sensor.hdatune_activity"]["attributes"]
        assert (attributes["confidence"], attributes["since"]) == (0.8, "2026-03-02T07:30:00+01:00")
        fake.stop()
        publisher.publish(Now("x" * 300))
        wait_for(lambda: heard, 20)
        fake.start()
        wait_for(lambda: heard[-1].text is None, 20)
        assert (len(states(fake)), states(fake)["activity"]) == (6, "x" * 255)
    assert states(fake) == dict.fromkeys(expected, "unavailable")


def test_it_posts_again_though_nothing_changes(fake, monkeypatch):
    monkeypatch.setattr(rest, "HEARTBEAT", 0.05)
    with closing(open_publisher(fake.server, None, print)):
        for _ in range(2):
            fake.posted.clear()
            wait_for(lambda: "sensor.hdatune_activity" in fake.posted, 20)


def test_a_token_that_may_not_set_states_gets_one_message(fake):
    fake.is_admin = False
    with pytest.raises(LinkError, match="Use an administrator's token, or name a broker"):
        open_publisher(fake.server, None, print, patient=True)


def test_what_it_posted_makes_way_for_mqtt(fake):
    open_publisher(fake.server, None, print).close()
    fake.posted["sensor.hdatune_activity"]["attributes"] = {"friendly_name": "by MQTT"}
    rest.remove_posted(fake.server)
    assert [*states(fake)] == ["activity"]
