import socket
import time
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from casas import read_home
from hdatune.live.archive import Archive
from hdatune.live.home_assistant import history
from tests.conftest import assert_one_message
from tests.fake_home_assistant import TOKEN, FakeHomeAssistant

HOUR, DAY = 3600, 86_400


def switch(fake, entity, times):
    for moment in times:
        fake.set(entity, "off" if fake.states.get(entity, ["off"])[0] == "on" else "on", moment)


def archived():
    with Archive(Path("home")) as archive:
        return sorted((each.sensor, each.state, each.time) for each in archive.changes())


def recorded(fake):
    return sorted((name, state, round(at * 1e6)) for name, rows in fake.history.items() for state, at in rows)


@pytest.fixture
def fetch(cli, fake):
    return lambda *flags, url=None: cli("homes", "fetch", "--home-assistant", url or fake.url, "--out", "home", *flags)


def test_it_brings_every_change_once_in_small_pieces_and_then_only_what_is_new(fake, fetch, monkeypatch):
    monkeypatch.setattr(history, "ROWS", 200)
    monkeypatch.setattr(history, "ENTITIES", 2)
    # The history's beginning is looked for at whole hours, and this one begins on one.
    start = time.time() // HOUR * HOUR - 40 * DAY
    switch(fake, "binary_sensor.borders", range(int(start), int(time.time()) - HOUR, HOUR))
    switch(fake, "binary_sensor.busy", (time.time() - DAY + 20.25 * step for step in range(4000)))
    switch(fake, "binary_sensor.rare", [start + 0.5, start + 20 * DAY])
    done = fetch()
    assert (done.status, done.err, archived()) == (0, "", recorded(fake))
    assert f"Added {len(recorded(fake)):,} states. home has 3 sensors" in done.out
    assert max(len(command["entity_ids"]) for command, _ in fake.asked) == 2
    assert max(rows for _, rows in fake.asked) < 4000 / 2
    switch(fake, "binary_sensor.rare", [None])
    switch(fake, "binary_sensor.new", [start + DAY, None])
    assert "Added 3 states" in fetch().out
    fake.asked.clear()
    assert "Added 0 states" in fetch().out
    assert (archived(), len(fake.asked)) == (recorded(fake), 2)
    assert TOKEN.encode() not in Path("home/archive.sqlite").read_bytes()


def test_a_change_on_the_very_border_of_two_pieces_is_not_missed(fake, fetch):
    switch(fake, "light.a", range(int(time.time()) - 2 * HOUR, int(time.time()) - HOUR + 5))
    fetch()
    assert archived() == recorded(fake)


def test_what_the_recorder_had_not_yet_written_comes_with_the_next_fetch(fake, fetch):
    switch(fake, "light.a", [time.time() - seconds for seconds in (900, 4, 3, 2)])
    fake.lag = 5
    fetch()
    fake.lag = 0
    fetch()
    assert archived() == recorded(fake)


def test_names_areas_and_classes_tell_what_each_sensor_watches(fake, fetch, cli):
    fake.devices = [{"id": "hub", "area_id": "Badezimmer"}, {"id": "part", "parent_device_id": "hub"}]
    fake.add("binary_sensor.0x01", "Fridge", "Kitchen", "door")
    fake.add("binary_sensor.0x02", "Sensor 2", device_class="motion", device_id="part")
    fake.add("binary_sensor.garden_motion", "Bedroom motion", device_class="motion")
    fake.add("light.0x04", "<b>=Lamp</b>", "Badezimmer")
    for number, entity in enumerate(fake.registry):
        switch(fake, entity, (time.time() - DAY + number + 997 * step for step in range(50)))
    fetch()
    assert read_home("home").timezone == "Europe/Berlin"
    assert cli("homes", "sensors", "home", "--out", "sensors.csv").status == 0
    roles = pd.read_csv("sensors.csv", keep_default_na=False)
    assert roles[["room", "object", "way"]].to_numpy().tolist() == [
        ["kitchen", "fridge", "contact"],
        ["bathroom", "", "motion"],
        ["bedroom", "", "motion"],
        ["bathroom", "light", "switch"],
    ]


def test_diagnostics_secrets_and_its_own_entities_are_left_out(fake, fetch):
    fake.devices = [{"id": "own", "identifiers": [["mqtt", "hdatune"]]}, {"id": "shy", "labels": ["no_hdatune"]}]
    fake.add("sensor.uptime", category="diagnostic")
    fake.add("switch.child_lock", category="config")
    fake.add("sensor.cell", device_class="battery")
    fake.add("sensor.renamed_activity", device_id="own")
    fake.add("sensor.private", labels=["no_hdatune"])
    fake.add("sensor.of_private_device", device_id="shy")
    for entity in [*fake.registry, "sensor.hdatune_activity", "input_text.password", "light.kept"]:
        fake.set(entity, "on")
    fetch()
    assert [row[0] for row in archived()] == ["light.kept"]
    assert {name for command, _ in fake.asked for name in command["entity_ids"]} == {"light.kept"}


def test_a_renamed_entity_goes_on_and_a_removed_one_ends(fake, fetch):
    for entity in ("light.old", "light.gone"):
        fake.add(entity)
        switch(fake, entity, [time.time() - 100, time.time() - 90])
    fetch()
    fake.rename("light.old", "light.new")
    for entity in ("light.new", "light.gone"):
        fake.set(entity, "on")
    fake.remove("light.gone")
    fetch()
    fetch()
    states = pd.DataFrame(archived()).sort_values(2).groupby(0)[1].agg(" ".join).to_dict()
    assert states == {"light.old": "on off on", "light.gone": "on off on unavailable"}


def test_only_the_days_to_keep_are_fetched_and_kept(fake, fetch):
    switch(fake, "light.a", (time.time() - (days + 0.5) * DAY for days in range(9, -1, -1)))
    fetch("--keep-days", 5)
    assert (len(read_home("home").events), len(archived())) == (5, 6)
    assert "from 2 to" in fetch("--keep-days", 1).err
    fetch("--keep-days", 2)
    fetch()
    assert (len(read_home("home").events), len(archived())) == (2, 3)


def test_after_a_pause_longer_than_the_days_to_keep_it_opens_with_the_true_state(fake, fetch):
    switch(fake, "light.a", [time.time() - 9 * DAY])
    fetch()
    switch(fake, "light.a", [time.time() - 5 * DAY, time.time() - DAY])
    fetch("--keep-days", 2)
    assert [state for _, state, _ in sorted(archived(), key=lambda row: row[2])] == ["off", "on"]


def test_a_clock_that_has_jumped_ahead_deletes_nothing(fake, fetch, monkeypatch):
    switch(fake, "light.a", [time.time() - DAY, None])
    fetch("--keep-days", 5)
    monkeypatch.setattr("hdatune.live.home_assistant.entities.time", SimpleNamespace(time=lambda: 2**32))
    assert (fetch().status, archived()) == (0, recorded(fake))


def test_days_that_home_assistant_has_forgotten_are_told_of(fake, fetch):
    switch(fake, "light.a", [time.time() - 30 * DAY, time.time() - 29 * DAY])
    fetch()
    switch(fake, "light.a", [time.time() - 9 * DAY])
    assert "so fetch more often" in fetch().err


def test_without_history_it_keeps_the_states_and_says_why(fake, fetch):
    fake.has_history = False
    fake.set("light.a", "on")
    done = fetch()
    assert (done.status, len(archived())) == (0, 1)
    assert "no changes yet" in done.out
    assert "Add the line 'history:'" in done.err


def test_another_home_is_not_mixed_in_but_a_new_address_is_followed(fake, fetch):
    fake.set("light.a", "on")
    fetch()
    with FakeHomeAssistant() as other:
        other.set("light.b", "on")
        assert_one_message(fetch(url=other.url), "Give each home a folder of its own")
        other.set("light.a", "off")
        assert fetch(url=other.url).status == 0


def test_a_wrong_token_or_address_gets_one_message_and_leaves_nothing(fake, fetch, monkeypatch, web_folder):
    (web_folder.folder / "moved/api/websocket").mkdir(parents=True)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        expected = {
            f"http://127.0.0.1:{unused.getsockname()[1]}": "connection refused. Check the address",
            f"{fake.url}/lovelace/0": "with no page after them",
            web_folder.url: "Home Assistant does not answer at",
            f"{web_folder.url}/moved": "Home Assistant does not answer at",
            fake.url.replace("http", "https"): f"or try {fake.url}",
            fake.url.removeprefix("http://"): "starts with http:// or https://",
            "http://127.0.0.1:port": "starts with http:// or https://",
            f"{fake.url}?token=s3cret": "starts with http:// or https://",
            fake.url.replace("//", "//me:s3cret@"): "Leave the user and the password out",
        }
        for url, message in expected.items():
            assert_one_message(done := fetch(url=url), message)
            assert "s3cret" not in done.err
    for token, message in (("s3cret", "does not accept the token"), (" ", "There is no token")):
        monkeypatch.setenv("HDATUNE_HA_TOKEN", token)
        assert_one_message(done := fetch(), message)
        assert "s3cret" not in done.err
    assert not Path("home").exists()


def test_a_certificate_is_checked_and_ones_own_can_be_trusted(fetch, certificate, monkeypatch):
    with FakeHomeAssistant(ssl_certfile=certificate[0], ssl_keyfile=certificate[1]) as secure:
        assert_one_message(fetch(url=secure.url), "is not trusted: self-signed certificate")
        assert_one_message(fetch(url=secure.url.replace("https", "http")), "with http or https")
        monkeypatch.setenv("SSL_CERT_FILE", certificate[0])
        assert_one_message(fetch(url=secure.url.replace("127.0.0.1", "localhost")), "Hostname mismatch")
        assert fetch(url=secure.url).status == 0


def test_another_log_is_not_touched_and_a_missing_extra_is_named(fetch, monkeypatch):
    Path("home").mkdir()
    Path("home/events.csv").touch()
    assert_one_message(fetch(), "holds something else already")
    monkeypatch.setattr("hdatune.live.extra.MODULES", ["not_installed"])
    assert_one_message(fetch(), 'pip install ".[live]"')
