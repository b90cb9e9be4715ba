"""Small invented files in real forms, each with its right values, also when it is saved in other ways."""

import csv
import re
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from casas import EventWindows, TimeSlices, inspect_home, is_log, read_home
from tests.casas_files import on_spans, write
from tests.conftest import ROOT

UTC = "UTC"


def report(number, name="*"):
    (file,) = (ROOT / "tests" / "reports").glob(f"{number:02}-*/{name}")
    return file


def inspected(number, name="*", **options):
    assert is_log(report(number, name))
    return inspect_home(read_home(report(number, name), **options))


def counts(inspection):
    return {each.sensor: each.events for each in inspection.sensors}


def shares(inspection):
    return {each.sensor: each.active_share and round(100 * each.active_share, 1) for each in inspection.sensors}


def totals(inspection):
    return {each.activity: (each.spans, round(60 * each.hours)) for each in inspection.activities}


@pytest.mark.parametrize("name", ["events.log", "events-openhab2.log"])
def test_openhab(name):
    home = read_home(report(1, name))
    found = inspect_home(home)
    assert counts(found) == {"Front_Door": 8, "Hall_Motion": 16, "Kitchen_Light": 8, "Lounge_Temperature": 8}
    assert (found.events, found.activities, found.faults) == (40, [], [])
    readings = home.events["level"][home.events["sensor"] == "Lounge_Temperature"]
    assert (readings.min(), readings.max(), home.sensors["numeric"].tolist()) == (18, 20.3, [False] * 3 + [True])


def test_influxdb():
    home = read_home(report(2), timezone=UTC)
    found = inspect_home(home)
    assert (counts(found), found.faults) == ({"binary_sensor.hall_motion": 12, "sensor.study_temperature": 8}, [])
    motion, temperature = (own for _, own in home.events.groupby("sensor"))
    assert motion["value"].tolist() == ["ON", "OFF"] * 6
    assert round(motion["timestamp"].diff().dt.total_seconds()[1::2].sum()) == 609
    assert (temperature["level"].min(), temperature["level"].max()) == (19.1, 21.8)


@pytest.mark.parametrize("name", ["sensor.washing_machine_power", "sensor.pralka", "sensor.vaskemaskine_2"])
def test_a_washing_machine_is_on_through_its_pauses(name):
    home = read_home(write("log", report(3).read_text().replace("sensor.washing_machine_power", name)))
    assert on_spans(home, name) == [("12 09:00", "12 10:25"), ("12 18:30", "12 19:20"), ("13 10:00", "13 10:40")]
    assert TimeSlices(home).features()[f"fired:{name}"].sum() == 6


def test_labels_as_rows():
    found = inspected(4)
    assert (found.events, len(found.sensors), len(found.labelled_days), found.faults) == (40, 6, 2, [])
    assert totals(found) == {
        "Office|Computing": (4, 780),
        "Kitchen|Cooking": (2, 50),
        "Living_room|Eating": (2, 40),
        "Bathroom|Showering": (2, 30),
        "Entrance|Entering": (2, 6),
        "Entrance|Leaving": (2, 6),
    }


def test_the_table_of_states():
    found = inspected(5, timezone="Europe/Berlin")
    assert counts(found) == {"binary_sensor.back_door": 8, "binary_sensor.landing_motion": 20, "light.desk_lamp": 4}
    assert (f"{found.start:%F %X}", found.end.day, found.faults) == ("2022-11-14 07:09:20", 15, [])


@pytest.mark.parametrize(
    ("name", "odd"), [("*json.csv", "sensor.beacon_scan"), ("*breaks.csv", "sensor.shopping_note")]
)
def test_states_with_commas_and_line_breaks(name, odd):
    found = inspected(6, name, timezone=UTC)
    assert counts(found) == {"binary_sensor.kitchen_motion": 20, "binary_sensor.porch_door": 8, odd: 4}
    assert found.faults == []


@pytest.mark.parametrize(
    "words",
    [
        "ready run finished Disconnected Charging Complete",
        "Bereit Läuft Beendet Getrennt Lädt Voll",
        "készen fut vége leválasztva töltés kész",
        "待機 運転 終了 未接続 充電中 完了",
    ],
)
def test_states_in_words_of_any_language(words):
    text = report(7).read_text()
    for old, new in zip(
        ["ready", "run", "finished", "Disconnected", "Charging", "Complete"], words.split(), strict=True
    ):
        text = text.replace(f",{old},", f",{new},")
    expected = {
        "sensor.dishwasher_operation_state": 6.25,
        "sensor.car_charger_status": 10.4,
        "media_player.lounge_tv": 8.3,
        "vacuum.ground_floor": 4.2,
        "lock.front_door": 1.0,
        "cover.garage_door": 0.4,
    }
    found = shares(inspect_home(read_home(write("log", text))))
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=0.06)


def test_van_kasterens_files():
    found = inspected(8, "flatSenseData.txt", activities=report(8, "flatActData.txt"))
    doors = dict.fromkeys(["Kettle", "Larder door", "Shower door", "Street door", "Bedroom door"], 8)
    assert (counts(found), len(found.labelled_days), found.faults) == ({"Cistern": 16, **doors}, 2, [])
    assert totals(found) == {
        "go out": (2, 1080),
        "sleep": (2, 800),
        "make supper": (2, 70),
        "have shower": (2, 24),
        "visit toilet": (4, 12),
    }
    assert totals(inspect_home(read_home(report(8, "flatActData.txt").parent))) == totals(found)


def test_two_residents():
    home = read_home(report(9))
    tasks = [(1, 1), (1, 4), (1, 6), (2, 2), (2, 3), (2, 7)]
    assert sorted(home.spans["activity"]) == [f"resident {resident} task {task}" for resident, task in tasks]
    assert (len(home.events), home.faults) == (48, [])
    assert [finding.problem for finding in inspect_home(home).findings] == ["overlap"]
    assert read_home(write("log", re.sub(r"(,\d,\d,\d)(,\d)", r"\1.0\2.0", report(9).read_text()))).spans.equals(
        home.spans
    )
    rows = list(csv.reader(report(9).read_text().splitlines()))
    assert home.events["activity"].tolist() == [f"resident {row[4]} task {row[5]}" for row in rows]
    for start, end, activity in home.spans.to_numpy():
        own = [pd.Timestamp(" ".join(row[:2])) for row in rows if activity.split()[1::2] in (row[4:6], row[6:8])]
        assert (len(own), own[0], own[-1] < end) == (10, start, True)


@pytest.mark.parametrize("name", ["*.db", "*period.json", "*minimal.json", "*.xlsx"])
def test_the_recorder_the_api_and_a_workbook_of_lines(name):
    found = inspected(10, name, timezone=UTC)
    assert counts(found) == {"binary_sensor.fridge_door": 4, "binary_sensor.stairs_motion": 10, "light.reading_lamp": 2}
    assert (f"{found.start:%F %X}", f"{found.end:%X}", found.faults) == ("2026-03-09 06:08:34", "22:09:11", [])


@pytest.mark.parametrize("name", ["sensor.waffle_iron_power", "sensor.gofrownica"])
def test_an_appliance_after_days_at_rest(name):
    home = read_home(write("log", report(13).read_text().replace("sensor.waffle_iron_power", name)))
    assert on_spans(home, name) == [("07 08:00", "07 08:12"), ("09 17:30", "09 17:40"), ("12 09:00", "12 09:15")]


def test_hourly_statistics():
    home = read_home(report(14), timezone=UTC)
    found = inspect_home(home)
    assert (sorted(counts(found).values()), f"{found.start:%F %X}") == ([30, 40, 60], "2026-05-06 06:10:12")
    assert len(found.faults) == 1 and re.match(r"rows of hourly statistics.*: 106 ", found.faults[0])
    minutes = np.diff(TimeSlices(home, sensors=["sensor.kettle_power"]).firings()[0])[::2]
    assert (len(minutes), minutes.max() < 4) == (20, True)


@pytest.mark.parametrize("total", ["sensor.tumble_dryer_energy", "sensor.droger"])
def test_totals_climate_zones_buttons_and_a_restart(total):
    home = read_home(write("log", report(15).read_text().replace("sensor.tumble_dryer_energy", total)))
    features, found = TimeSlices(home).features(), shares(inspect_home(home))
    assert len(features) == 2880
    assert on_spans(home, total) == [("19 10:00", "19 11:00"), ("20 15:00", "20 16:00")]
    assert (found["climate.lounge"], features["fired:climate.lounge"].sum()) == (10.4, 8)
    assert (found["person.resident"], found["event.bedside_button"]) == (62.5, 0)
    pressed = features.index[features["active:event.bedside_button"] == 1].strftime("%d %H:%M")
    assert pressed.tolist() == ["19 06:15", "19 22:30", "20 06:15", "20 22:30"]
    assert not (EventWindows(home).events["timestamp"].dt.hour == 2).any()
    for causal in (False, True):
        assert on_spans(home, "binary_sensor.bed_occupancy", causal)[1] == ("19 22:24", "20 06:18")


def test_the_rows_that_open_a_period():
    home = read_home(report(16))
    found, features = inspect_home(home), TimeSlices(home).features()
    assert (f"{found.start:%F %X}", found.gaps, len(features) <= 2815) == ("2026-06-15 00:00:00", [], True)
    assert sorted(counts(found).values()) == [0, 4, 8, 8, 16]
    assert (found.events, len(EventWindows(home).events)) == (36, 36)
    assert features.filter(like="fired:").iloc[0].sum() == 0
    assert on_spans(home, "binary_sensor.bed_occupancy")[0] == ("15 00:00", "15 06:24")


def separated(separator, **dialect):
    def save(text):
        saved = StringIO()
        rows = csv.reader(StringIO(text), delimiter="\t" if "\t" in text else ",")
        csv.writer(saved, delimiter=separator, lineterminator="\n", **dialect).writerows(rows)
        return saved.getvalue()

    return save


def dated(form):
    def one(date):
        return pd.Timestamp(date[1]).strftime(form) + " " * bool(date[2])

    return lambda text: re.sub(r"(\d{4}-\d\d-\d\d|\d\d-Sep-\d{4})([ T]?)", one, text)


SAVED = {
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "bars": separated("|"),
    "quoted": separated(",", quoting=csv.QUOTE_ALL),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "day first": dated("%d.%m.%Y"),
    "month by name": dated("%d %b %Y"),
}
TEXTS = [
    (1, "events.log"),
    (1, "*2.log"),
    (6, "*breaks.csv"),
    (8, "*SenseData.txt"),
    *((n, "*") for n in (2, 4, 5, 9, 14, 15, 16)),
]


@pytest.mark.slow
@pytest.mark.parametrize("way", SAVED)
def test_a_form_is_read_alike_however_it_is_saved(way):
    for number, name in TEXTS:
        clean = read_home(file := report(number, name))
        saved = read_home(write("log", SAVED[way](Path(file).read_text())), dates="day-first")
        for table in ("events", "states"):
            ours, theirs = (getattr(home, table).drop(columns=["line", "value"]) for home in (saved, clean))
            pd.testing.assert_frame_equal(ours, theirs, obj=f"{file} {table}")
        assert saved.spans.equals(clean.spans) and saved.meanings == clean.meanings
        assert len(saved.faults) == len(clean.faults), file
