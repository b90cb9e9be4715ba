"""Roles from behaviour, the file of `hdatune homes sensors`, and successors, in simulated homes."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from casas import read_home
from casas.simulation import Role
from hdatune import InputError
from hdatune.config import FileOptions, SearchOptions
from hdatune.tasks.homes.identity import home_fingerprints
from hdatune.tasks.homes.logs import read_homes, read_log
from hdatune.tasks.homes.roles.guesses import Guesser
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.sensor_names import role_similarity
from tests import simulated
from tests.conftest import assert_one_message


@pytest.fixture(autouse=True)
def no_encoder(monkeypatch):
    monkeypatch.setattr(Guesser, "_encoder", None)


def log(sensors=None, **options):
    if sensors is not None:
        Path("fixed.csv").write_bytes(sensors.encode())
    return read_log(Path("home"), SearchOptions(target="home", sensors=sensors and "fixed.csv", **options))


def roles(found):
    pairs = zip(found.minutes.sensors, found.roles, strict=True)
    return {name: " ".join(part or "-" for part in (role.room, role.object, role.way)) for name, role in pairs}


def test_behaviour_tells_roles_where_names_say_nothing():
    # Each sensor's holds, as hours of the day and minutes.
    holds = {
        "s1": [(0, 175), (3.1, 230), (23, 59)],
        "s2": [(17.5, 50), (20, 150)],
        "s3": [(9, 0.2), (16, 0.2)],
        "s4": [(hour, 0.1) for hour in (3, 7.2, 8.8, 16.2, 22.8)],
        "s5": [(hour + minute / 60, 0.1) for hour in (7.5, 8.2, 16.5, 19) for minute in range(20)],
        "fridge": [(7.51, 0.2), (8.21, 0.2), (16.51, 0.2), (19.01, 0.2)],
        "office motion": [(8.65, 0.1), (17.1, 0.1)],
        "s6": [(7.05, 15.8 * 60)],  # a door that stands open all day
    }
    random, rows = np.random.default_rng(0), []
    for day in pd.date_range("2020-03-02", periods=7) + pd.to_timedelta(random.uniform(0, 30, 7).round(), "min"):
        for name, own in holds.items():
            for hour, minutes in own:
                start = day + pd.Timedelta(seconds=round(3600 * hour))
                rows += [(start, name, "ON"), (start + pd.Timedelta(seconds=60 * minutes), name, "OFF")]
    Path("home").mkdir()
    table = pd.DataFrame(rows, columns=["timestamp", "sensor", "value"])
    table.sort_values("timestamp").to_csv("home/events.csv", index=False)
    found = log(keep="*")
    assert roles(found) == {
        "fridge": "kitchen fridge contact",
        "office motion": "office - motion",
        "s1": "bedroom bed pressure",
        "s2": "living seat pressure",
        "s3": "entrance front_door contact",
        "s4": "- - -",
        "s5": "kitchen - motion",
        "s6": "- - -",
    }
    assert "before and after 7 of the day's" in found.roles[4].evidence
    assert roles(log("sensor,object\ns1,none\n", keep="*"))["s1"] == "- - -"


def test_the_written_file_changes_nothing_until_it_is_corrected(cli):
    simulated.home("home", 0, days=4, sensors={"flush": "=1+1"})
    simulated.add_events("home", simulated.clutter(1, "2020-03-02", 4, 1))
    before, done = log(), cli("homes", "sensors", "home", "--out", "out.csv")
    assert "name: stove" in done.out and "1 of 6 sensors are left out" in done.out
    text = Path("out.csv").read_text()
    assert "\n'=1+1," in text and ",no,,left out as never changing suddenly" in text
    assert roles(log(text)) == roles(before)

    text = text.replace("living,seat,pressure", "Büro,,presence").replace(",no,,left out", ",yes,,left out")
    Path("home/sensors.csv").write_text(text)
    after = roles(log())
    assert after.pop("sofa") == "office - presence" and len(after) == 5
    assert_one_message(cli("homes", "sensors", "home", "--out", "home/sensors.csv"), "may hold corrections")
    assert_one_message(cli("homes", "sensors", "home", "--out", "home/events.csv", "--overwrite"), "is not replaced")
    cli("homes", "sensors", "home", "--out", "home/sensors.csv", "--overwrite")
    assert "sofa,office,,presence,yes,,your file" in Path("home/sensors.csv").read_text()


def test_a_partial_file_from_a_spreadsheet_overrules_only_what_it_says():
    simulated.home("home", 0, days=2)
    text = "\ufeffUse;Object;Sensor;Colour\r\n;Kühlschrank;SOFA;red\r\nFALSE;;bed;\r\n;;gone;\r\n;;;\r\n"
    found = log(text)
    assert roles(found)["sofa"] == "kitchen fridge contact" and found.schema.left_out == {"bed": "ignored"}
    assert roles(found)["flush"] == "bathroom toilet flow"
    assert "log lacks: gone" in found.notes[0] and "not read: Colour" in found.notes[1]
    assert not log(text, keep="bed").schema.left_out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,room\nbed,hall", "must have the column sensor"),
        ("sensor,room\nbed,moon", "line 2: 'moon' is not understood in the column room.*bedroom, closet"),
        ("sensor,use\n", "lists no sensor"),
        ("sensor,use\nbed,perhaps", "Write yes or no"),
        ("sensor,use\nbed,yes\nBed,no", "line 3: 'bed' has another use"),
        ("sensor,use\nother,no", "names none of the log's sensors"),
        ("sensor,successor_of\nbed,sofa\nsofa,bed", "in a circle"),
        ("sensor,successor_of\nbed,sofa\nstove,sofa", "'sofa' has another successor"),
    ],
)
def test_a_faulty_file_is_refused(text, message):
    simulated.home("home", 0, days=1)
    with pytest.raises(InputError, match=message):
        log(text)


def test_a_folders_list_may_have_any_rooms_and_its_kinds_win_over_names():
    simulated.home("home", 0, days=2)
    times = pd.date_range("2020-03-02", periods=40, freq="h")
    simulated.add_events(
        "home", pd.DataFrame({"timestamp": times, "sensor": "solar_kettle", "value": ["0", "900"] * 20})
    )
    Path("home/sensors.csv").write_text("sensor,room,kind\nsolar_kettle,Zone 3,power\nsofa,Study,\n")
    assert read_home("home").sensors["kind"]["solar_kettle"] == "power"
    found = log()
    assert roles(found)["sofa"] == "office desk -" and not [note for note in found.notes if "Zone" in note]


def test_successors_are_one_column_in_the_search_and_in_any_later_log():
    simulated.home("home", 0, days=4)
    whole, events = log(), pd.read_csv("home/events.csv")
    events.to_csv("old.csv", index=False)
    events.replace({"stove": "x3"}).to_csv("new.csv", index=False)
    for name, since in (("x2", "2020-03-03"), ("x3", "2020-03-04")):
        events.loc[events["sensor"].isin(["stove", "x2"]) & (events["timestamp"] > since), "sensor"] = name
    events.to_csv("home/events.csv", index=False)
    simulated.add_events(
        "home", pd.DataFrame([[pd.Timestamp("2020-03-04 12:40"), "stove", "unavailable"]], columns=events.columns)
    )

    joined, rows = log("sensor,successor_of\nx3,x2\nx2,stove\n"), np.arange(len(whole.minutes))
    assert joined.minutes.sensors == ["bed", "flush", "shower", "sofa", "x3"] and not joined.notes
    assert joined.roles[-1].object == "stove" and joined.schema.successors == {"stove": "x3", "x2": "x3"}
    stored = HomeSchema(**json.loads(json.dumps(asdict(joined.schema))))
    for minutes in (joined.minutes, *(stored.read(path, FileOptions()) for path in ("home", "old.csv", "new.csv"))):
        np.testing.assert_array_equal(minutes.features(rows), whole.minutes.features(rows))
    assert "worked at the same time" in log("sensor,successor_of\nsofa,bed\n").notes[0]


def test_a_fingerprint_notices_corrected_roles_but_no_others():
    def fingerprint(found):
        split = SimpleNamespace(problem=SimpleNamespace(features=found.minutes, labels=found.labels), held_out=None)
        return home_fingerprints(SimpleNamespace(schema=found.schema, sources=[], splits=[split], simulation=None))

    simulated.home("home", 0, days=1)
    assert fingerprint(log("sensor,way\nsofa,pir")) != fingerprint(log("sensor,way\nsofa,pressure"))
    for found in (log(), log(reading=1, no_simulation=True)):
        bare = [{key: value for key, value in sensor.items() if key != "role"} for sensor in found.schema.sensors]
        assert fingerprint(found) == fingerprint(replace(found, schema=replace(found.schema, sensors=bare)))


def test_roles_tie_sensors_across_languages_and_count_against_wrong_partners():
    simulated.home("old", 0, days=1)
    simulated.home("home", 1, days=1, sensors={"bed": "bett", "shower": "dusche", "stove": "herd", "flush": "klo"})
    for reading, diagonal in ((2, 1), (1, 0)):
        (source,), target, _ = read_homes([Path("old")], Path("home"), SearchOptions(target="home", reading=reading))
        assert (
            source.sensor_names[source.minutes.sensors.index("stove"), target.minutes.sensors.index("herd")] == diagonal
        )

    fridge = Role("kitchen", "fridge", "contact")
    others = [Role("kitchen", "", "motion"), Role("kitchen", "cupboard", "contact"), Role("bedroom", "bed"), Role()]
    (found,) = role_similarity([fridge], [fridge, *others], np.full((1, 5), 0.05))
    assert found[0] == 1 > 2 * found[1] > 0 > found[2] > found[3] and found[4] == 0.05
