"""Against a real Home Assistant Core and Mosquitto. The manual's automations are loaded as they are written."""

import json
import re
import time
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
import requests
import yaml
from paho.mqtt import publish

from casas import read_home
from casas.simulation import example_home
from hdatune.live.archive import Archive
from hdatune.live.home_assistant import Follower, LinkError, Server, fetch
from hdatune.live.learning.files import archive_folder
from hdatune.live.messages import Answer, LinkUp, Question
from hdatune.live.now.state import Night, Now
from hdatune.live.publishers import open_publisher
from tests.conftest import HDATUNE, OUTSIDE_DATA, ROOT, assert_one_message, wait_for
from tests.real_home_assistant import HASS, ZONE, Broker, Core, Program, private_network

pytestmark = [
    pytest.mark.core,
    pytest.mark.xdist_group("core"),
    pytest.mark.skipif(not HASS.exists(), reason="needs Home Assistant Core: run scripts/install_home_assistant"),
]
MANUAL = (ROOT / "docs" / "how-to" / "home-assistant.md").read_text(encoding="utf-8")
AUTOMATIONS = [yaml.safe_load(text) for text in re.findall(r"(?ms)^```yml\n(.*?)```", MANUAL)]
ACTIVITY, PAGE, DAYS = "sensor.hdatune_activity", "http://127.0.0.1:8321/api", 4
ON_THE_SOFA = ("Resting", "TV")


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    folder, helpers = tmp_path_factory.mktemp("servers"), {"input_button": {"exercise": None}}
    with (
        private_network(),
        Broker(folder / "broker") as broker,
        Core(folder / "core", automation=AUTOMATIONS, **helpers) as core,
    ):
        core.use(broker)
        yield core, broker


@pytest.fixture
def core(servers, monkeypatch):
    monkeypatch.setenv("HDATUNE_HA_TOKEN", servers[0].token)
    return servers[0]


@pytest.fixture
def broker(servers):
    return servers[1]


def send(broker, messages):
    publish.multiple([(*each, 1, True) for each in messages.items()], hostname="127.0.0.1", port=broker.port)


def notified(core, cause):
    """Return the notification that an action leads to."""
    count = core.state("phone.messages")
    cause()
    wait_for(lambda: core.state("phone.messages") != count, 20)
    return core.entity("phone.messages")["attributes"]["sent"][-1]


def asked_on_phone(core):
    trigger = {"entity_id": "automation.ask_hdatune_s_question", "skip_condition": False}
    return notified(core, lambda: core.api("services/automation/trigger", trigger))


def test_the_entities_drive_the_manuals_automations_with_and_without_a_broker(core, broker, archive):
    assert [each["state"] for each in core.api("states") if "automation." in each["entity_id"]] == ["on"] * 8
    assert len(AUTOMATIONS) == 8
    light = {"name": "Hall", "unique_id": "hall", "default_entity_id": "light.hall", "command_topic": "hall"}
    send(broker, {"homeassistant/light/hall/config": json.dumps(light)})
    wait_for(lambda: core.state("light.hall"), 20)
    server, heard, at = Server.at(core.url), [], datetime(2026, 3, 2, 7, 30, tzinfo=ZoneInfo(ZONE))
    question = Question(at, at + timedelta(minutes=20), "Cook", ('<b>"{{ 1 }}" 茶',))
    follower = Follower(server, archive, heard.append)
    follower.start()
    wait_for(lambda: LinkUp() in heard, 20)

    def show(now):
        publisher.publish(now)
        expected = [now.activity or "unknown", {True: "on", False: "off", None: "unknown"}[now.asleep]]
        wait_for(lambda: [core.state(ACTIVITY), core.state("binary_sensor.hdatune_asleep")] == expected, 20)

    def lights_up():
        core.api("services/light/turn_off", {"entity_id": "light.hall"})
        for state in ("off", "on"):
            core.api("states/binary_sensor.hall_motion", {"state": state})
        time.sleep(0.3)
        return core.state("light.hall") == "on"

    def answered(cause):
        heard.clear()
        cause()
        wait_for(lambda: any(isinstance(each, Answer) for each in heard), 20)
        return next(each for each in heard if isinstance(each, Answer))

    # Wherever it is eight in the morning.
    core.call("config/core/update", time_zone=f"Etc/GMT{(time.gmtime().tm_hour + 4) % 24 - 12:+}")
    for url, unused in ((None, ""), (broker.url, "_without_a_broker")):
        core.api("services/automation/turn_on", {"entity_id": "all"})
        core.api("services/automation/turn_off", {"entity_id": f"automation.pass_an_answer_to_hdatune{unused}"})
        with closing(open_publisher(server, url, heard.append)) as publisher:
            publisher.ask(question)
            publisher.set_available(True)
            show(Now("Sleep", 0.9, at, ("binary_sensor.bed",), asleep=True))
            shown = core.entity(ACTIVITY)["attributes"]
            assert (shown["confidence"], shown["since"], shown["because"]) == (
                0.9,
                at.isoformat(),
                ["binary_sensor.bed"],
            )
            assert not lights_up()
            show(morning := Now(last_night=Night(at, at, 7.46, 1)))
            wait_for(lights_up, 20)
            told = notified(core, lambda: show(Now("Cooking", last_night=morning.last_night)))
            assert told == {"message": "Breakfast is being made. The night had 7.5 hours of sleep."}
            assert "no sign of anyone" in notified(core, lambda: show(Now(unusually_quiet=True)))["message"]
            asked = asked_on_phone(core)
            assert asked["message"] == "What went on from 07:30 to 07:50 on Monday 2 March?"
            for button, activity in zip(asked["data"]["actions"], ("Cook", *question.choices, None), strict=True):
                tap = partial(core.api, "events/mobile_app_notification_action", {"action": button["action"]})
                assert answered(tap) == Answer(question.start, question.end, activity)
            (watch,) = AUTOMATIONS[-1]["triggers"]
            assert core.render(watch["value_template"]) == "False"
        wait_for(lambda: core.state(ACTIVITY) == "unavailable", 20)
        assert core.render(watch["value_template"]) == "True"
    label = answered(lambda: core.api("services/input_button/press", {"entity_id": "input_button.exercise"}))
    assert (label.activity, round((label.end - label.start).total_seconds())) == ("Exercise", 600)
    core.call("config/entity_registry/update", entity_id="light.hall", new_entity_id="light.corridor", name="Corridor")
    wait_for(lambda: ("light.hall", "light.corridor", "Corridor") in [each[:3] for each in archive.sensors()], 30)
    follower.stop()
    private = core.call("config/label_registry/create", name="No hdatune")["label_id"]
    core.call("config/entity_registry/update", entity_id="light.corridor", labels=[private])
    fetch(server, archive)
    assert "light.corridor" not in archive.names()
    core.call("config/core/update", time_zone=ZONE)
    assert [name for name in archive.names() if "hdatune" in name] == []
    assert [each["entity_id"] for each in core.api("states") if each["entity_id"].endswith("_2")] == []
    assert not re.search(r"(ERROR|WARNING).*(mqtt|automation|template)", core.output())


def test_a_wrong_token_or_address_gets_one_message_and_an_ordinary_user_can_fetch(core, cli, monkeypatch):
    for url, expected in {
        f"{core.url}/lovelace/0": "with no page after them",
        core.url.replace("http", "https"): f"or try {core.url}",
        "http://127.0.0.1:8123": "connection refused",
    }.items():
        assert_one_message(cli("serve", "run", "--home-assistant", url, "--port", 0), expected)
    monkeypatch.setenv("HDATUNE_HA_TOKEN", "wrong")
    assert_one_message(cli("serve", "run", "--home-assistant", core.url, "--port", 0), "does not accept the token")
    assert not Path("run").exists()
    monkeypatch.setenv("HDATUNE_HA_TOKEN", core.ordinary_token())
    core.api("states/binary_sensor.shed", {"state": "on"})
    assert cli("homes", "fetch", "--home-assistant", core.url, "--out", "home").status == 0
    with pytest.raises(LinkError, match="Use an administrator's token"):
        open_publisher(Server.at(core.url), None, print)


def past_days():
    """Return the last days of Ordóñez's home A, or where that is not at hand of a simulated one, ending an hour ago."""
    if (file := OUTSIDE_DATA / "homes" / "ordonezA" / "events.csv").exists():
        rows = pd.read_csv(file).set_axis(["time", "name", "state"], axis=1)
        times = pd.to_datetime(rows["time"]).dt.tz_localize(ZONE)
    else:
        rows = example_home(days=DAYS + 2)[0].set_axis(["name", "state", "time"], axis=1)
        rows = rows[rows["name"].str.startswith("binary_sensor.")]
        rows, times = rows.assign(name=rows["name"].str[14:].str.replace("_", " ")), pd.to_datetime(rows["time"])
    end = pd.Timestamp.now("UTC") - pd.Timedelta(hours=1)
    times += pd.Timedelta(days=(end - times.max()).days + 1)
    rows = rows.assign(time=times.map(pd.Timestamp.timestamp), state=rows["state"].str.lower())
    return rows[times.between(end - pd.Timedelta(days=DAYS), end)].drop_duplicates(["name", "time"])


class Flat:
    """Sensors that Home Assistant has through MQTT. Their ids say nothing, so their friendly names must."""

    def __init__(self, core, broker, names):
        self._core, self._broker = core, broker
        self.ids = {name: f"binary_sensor.0x{number:04}" for number, name in enumerate(names)}
        self.topics, self.states = {name: f"flat/{own}" for name, own in self.ids.items()}, dict.fromkeys(names, "off")

    def named(self, word):
        return next(name for name in self.ids if re.search(word, name.lower()))

    def announce(self):
        for number, (name, own) in enumerate(self.ids.items()):
            device = {"identifiers": [f"d{number}"], "name": name, "suggested_area": "Ground floor"}
            config = {"name": None, "unique_id": f"s{number}", "default_entity_id": own, "device": device}
            config["state_topic"] = self.topics[name]
            send(self._broker, {f"homeassistant/binary_sensor/s{number}/config": json.dumps(config)})
        self.set(self.states)

    def set(self, states):
        self.states |= states
        send(self._broker, {self.topics[name]: state.upper() for name, state in states.items()})
        wait_for(lambda: all(self._core.state(self.ids[name]) == state for name, state in states.items()), 60)

    def use(self, word):
        for state in ("on", "off"):
            self.set({self.named(word): state})


class Serve(Program):
    def is_ready(self):
        try:
            return requests.get(f"{PAGE}/now", timeout=30).ok
        except requests.ConnectionError:
            return False


def test_serve_starts_from_nothing_follows_and_returns_after_each_restart(core, broker, tmp_path):
    past = past_days()
    flat = Flat(core, broker, sorted(set(past["name"])))
    shower, sofa, fridge = flat.named("shower"), flat.named("seat|sofa"), flat.ids[flat.named("fridge")]
    flat.states[shower] = "on"
    flat.announce()
    core.stop()
    # The flat has been still for an hour, and now someone has been in the shower for some minutes.
    lately = [(own, "off", time.time() - 3000) for own in flat.ids.values()] + [
        (flat.ids[shower], "on", time.time() - 240)
    ]
    core.plant([(flat.ids[row.name], row.state, row.time) for row in past.itertuples()] + lately)
    core.start()
    flat.set(flat.states)
    run, began = tmp_path / "my-home", time.time()

    def shows(*states, within=120):
        wait_for(lambda: core.state(ACTIVITY) in states or serve.process.poll() is not None, within)
        assert core.state(ACTIVITY) in states, serve.output()

    def fetch_a_drink():
        """The sofa tells only until someone is noticed elsewhere, so the resident gets up and sits down again."""
        flat.set({sofa: "off"})
        flat.use("fridge")
        flat.set({sofa: "on"})

    with Serve(tmp_path / "serve", *HDATUNE, "serve", run, "--home-assistant", core.url, "--mqtt", broker.url) as serve:
        shows("Showering", within=300)
        flat.set({shower: "off"})
        flat.use("fridge")
        flat.set({sofa: "on"})
        shows(*ON_THE_SOFA)
        assert core.entity(ACTIVITY)["attributes"]["because"][0] == flat.ids[sofa]

        core.stop()
        core.start()
        fetch_a_drink()
        wait_for(lambda: serve.output().count("Connected to Home Assistant") == 2, 60)
        shows(*ON_THE_SOFA)

        broker.stop()
        shows("unavailable")
        broker.start()
        flat.announce()
        fetch_a_drink()
        shows(*ON_THE_SOFA)

        serve.kill()
        wait_for(lambda: core.state(ACTIVITY) == "unavailable", 20)
        flat.use("fridge")
        core.call("config/entity_registry/update", entity_id=flat.ids[sofa], new_entity_id="binary_sensor.renamed")
        first_ids, flat.ids = flat.ids, flat.ids | {sofa: "binary_sensor.renamed"}
        serve.start()
        fetch_a_drink()
        shows(*ON_THE_SOFA)

        wait_for(lambda: core.state("sensor.hdatune_question") not in ("unknown", "unavailable"), 60)
        button = asked_on_phone(core)["data"]["actions"][0]
        core.api("events/mobile_app_notification_action", {"action": button["action"]})
        wait_for(lambda: requests.get(f"{PAGE}/answers", timeout=30).json(), 20)
        assert requests.get(f"{PAGE}/answers", timeout=30).json()[0]["activity"] == button["action"].split("|")[-1]

        def differences():
            with Archive(archive_folder(run)) as archive:
                archived = {
                    (each.sensor, each.time, each.state) for each in archive.changes(sensors=[*first_ids.values()])
                }
            return archived ^ {(first_ids[name], *row) for name, own in flat.ids.items() for row in core.recorded(own)}

        # The recorder writes some seconds late, and until then both may lack the same changes.
        wait_for(lambda: sum(state == "on" and at > began * 1e6 for at, state in core.recorded(fridge)) == 5, 30)
        give_up = time.monotonic() + 30
        wait_for(lambda: not differences() or time.monotonic() > give_up)
        assert differences() == set()
        assert serve.stop() == 0
    wait_for(lambda: core.state(ACTIVITY) == "unavailable", 20)
    home = read_home(archive_folder(run))
    assert (home.timezone, *home.sensors.loc[fridge, ["room", "title"]]) == (ZONE, "Ground floor", flat.named("fridge"))
    events = home.events.dropna(subset="level")
    played = events[(events["sensor"] == fridge) & (events["timestamp"].map(pd.Timestamp.timestamp) > began)]
    assert played["value"].tolist() == ["ON", "OFF"] * 5
    assert "Traceback" not in serve.output()
    assert not any(core.token.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
