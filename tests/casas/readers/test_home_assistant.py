"""Home Assistant's history in its forms, beyond the files of tests/reports."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from casas import LogError, read_home
from tests.casas_files import home_from, on_spans, write

HEADER, NOON = "entity_id,state,last_changed\n", 1773057600
SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE states_meta (metadata_id INTEGER PRIMARY KEY, entity_id);
CREATE TABLE state_attributes (attributes_id INTEGER PRIMARY KEY, shared_attrs);
CREATE TABLE states (state_id INTEGER PRIMARY KEY, state, last_changed_ts, last_updated_ts, attributes_id, metadata_id);
CREATE TABLE recorder_runs (run_id INTEGER PRIMARY KEY, "end");
INSERT INTO recorder_runs VALUES (1, NULL);
INSERT INTO states_meta VALUES (1, 'sensor.x'), (2, 'climate.hall');
INSERT INTO state_attributes VALUES (1, '{"unit_of_measurement": "W"}'), (2, '{"hvac_action": "idle"}'),
    (3, '{"hvac_action": "heating"}');
"""


def rows(*states):
    return "".join(f"{entity},{state},2026-03-09T{time}Z\n" for entity, state, time in states)


def values(home):
    return {name: own["value"].tolist() for name, own in home.events.groupby("sensor", observed=True)}


def test_a_database_in_use_gives_its_latest_rows_and_a_bare_copy_is_noted():
    insert = "INSERT INTO states VALUES (NULL, ?, ?, ?, ?, ?)"
    with closing(sqlite3.connect("my home?.db", isolation_level=None)) as database:
        database.executescript(SCHEMA)
        database.executemany(insert, [("3", None, NOON + 0.5, 1, 1), ("heat", None, NOON + 1.5, 2, 2)])
        database.execute("PRAGMA wal_checkpoint")
        database.executemany(insert, [("900", None, NOON + 2.5, 1, 1), ("heat", NOON + 1.5, NOON + 3.5, 3, 2)])
        database.execute(insert, ("900", NOON + 2.5, NOON + 4.5, 1, 1))
        database.execute("BEGIN IMMEDIATE")
        home = read_home("my home?.db", timezone="UTC")
        copy = read_home(shutil.copy("my home?.db", "copy.db"), timezone="UTC")
    assert (values(home), home.faults) == ({"climate.hall": ["IDLE", "HEATING"], "sensor.x": ["3", "900"]}, [])
    assert home.sensors["kind"].tolist() == ["climate", "power"]
    assert len(copy.events) == 2 and "copy.db-wal is not beside the database" in copy.faults[0]
    assert [file.name for file in Path().glob("copy*")] == ["copy.db"]


def test_a_database_of_2022_and_one_that_is_no_recorder():
    with closing(sqlite3.connect("old.db")) as database:
        database.executescript(
            "CREATE TABLE states (state_id INTEGER PRIMARY KEY, entity_id, state, last_changed, last_updated);"
            "INSERT INTO states VALUES (1, 'light.a', 'on', NULL, '2022-11-14 06:09:20.611'),"
            "(2, 'light.a', 'on', '2022-11-14 06:09:20.611', '2022-11-14 06:10:00.5')"
        )
    assert read_home("old.db").events["timestamp"].astype(str).tolist() == ["2022-11-14 06:09:20.611+00:00"]
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("CREATE TABLE t (x)")
    with pytest.raises(LogError, match="not Home Assistant's recorder"):
        read_home("other.db")


def test_a_reply_may_be_longer_than_a_line_but_must_be_whole(monkeypatch):
    monkeypatch.setattr("casas.fileio.limits.LINE_BYTES", 10)
    first = {"entity_id": "sensor.x", "state": "50", "last_changed": "2026-03-09T07:00:00.5+00:00"}
    text = json.dumps([[], [first | {"attributes": {"device_class": "humidity"}}, first | {"state": "51"}]])
    home = home_from(text)
    assert (values(home), home.sensors["kind"].tolist()) == ({"sensor.x": ["50", "51"]}, ["humidity"])
    with pytest.raises(LogError, match="not whole, valid JSON"):
        home_from(text[:-9])


@pytest.mark.parametrize(
    "state", ['5" of snow', '"unclosed', "oats\nrice, brown", '{"at":"2026-03-09T07:00:00Z","n":1}', "a,b,c,d,e,f,g"]
)
@pytest.mark.parametrize("more", ["", ",current_temperature,hvac_action"])
def test_an_odd_state_costs_no_row(state, more):
    odd = [("sensor.odd", f"{state}{number}", f"07:0{number}:00.5") for number in range(8)]
    text = rows(("light.a", "on", "08:00:00.5"), *odd, ("light.b", "on", "09:00:00.5"))
    home = home_from(HEADER.replace("\n", f"{more}\n") + text, timezone="UTC")
    assert {name: len(own) for name, own in values(home).items()} == {"light.a": 1, "light.b": 1, "sensor.odd": 8}
    assert home.events["line"].iloc[-1] == text.count("\n") + 1


def test_a_state_that_a_restart_writes_again_is_no_event_but_a_second_press_is():
    states = [("light.a", "on"), ("light.a", "on"), *(("sensor.b", state) for state in ("single", "") * 2)]
    home = home_from(HEADER + rows(*((*state, f"07:0{number}:00.5") for number, state in enumerate(states))))
    assert values(home) == {"light.a": ["ON"], "sensor.b": ["SINGLE", "NONE"] * 2}
    assert home.events["level"].tolist() == [1, 1, 0, 1, 0]


def test_a_sensor_that_always_reports_on_the_hour_has_no_statistics_unless_nothing_else_happens():
    hourly = [("sensor.t", 20 + hour, f"0{hour}:00:00.000") for hour in range(1, 9)]
    home = home_from(HEADER + rows(*hourly, ("light.a", "on", "00:10:00.5"), ("light.a", "off", "00:20:00.5")))
    assert len(values(home)["sensor.t"]) == 8
    with pytest.raises(LogError, match="only labels or hourly statistics"):
        home_from(HEADER + rows(*hourly))


def test_the_first_reading_takes_every_row_for_an_event():
    text = rows(
        ("light.a", "on", "00:00:00.000"), ("person.b", "Work", "00:00:00.000"), ("light.a", "on", "01:00:00.5")
    )
    home = read_home(write("log", HEADER + text), reading=1)
    assert (home.events["level"].tolist(), home.states, home.meanings) == ([1, 1, 1], None, None)


def test_a_history_of_opening_states_alone_is_refused():
    with pytest.raises(LogError, match="Nothing changes in this history"):
        home_from(HEADER + rows(*((f"light.{name}", "off", "02:00:00.000") for name in "abc")))


def test_a_name_overrules_a_generic_device_class_and_a_removed_entity_is_off():
    def state(entity, value, minute, device_class):
        time = f"2026-03-09T07:{minute:02}:00.5+00:00"
        return {"entity_id": entity, "state": value, "last_changed": time, "attributes": {"device_class": device_class}}

    removed = [state("binary_sensor.a", "on", 1, "door"), state("binary_sensor.a", None, 5, "door")]
    home = home_from(
        json.dumps([removed, [state("sensor.pv", "9", 2, "power")], [state("sensor.tv", "9", 50, "power")]])
    )
    assert (home.sensors["kind"].tolist(), len(home.events)) == (["door", "weather", "power"], 3)
    assert on_spans(home, "binary_sensor.a") == [("09 07:01", "09 07:05")]
