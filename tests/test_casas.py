from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from casas import EventWindows, LogError, is_log, read_home
from tests import simulated

OTHER = "Other_Activity"
EVENTS = [
    ("2011-06-15", "00:06:32.834414", "M1", "ON", "Sleep", 'Sleep="begin"'),
    ("2011-06-15", "00:06:33.98896", "M1", "OFF", "Sleep", ""),
    ("2011-06-15", "03:37:47.706", "M2", "OFF", "Sleep", 'Sleep="end"'),
    ("2011-06-15", "03:38:00", "D1", "OPEN", OTHER, ""),
    ("2011-06-15", "03:38:44.482092", "M2", "ON", "Bathe", "Bathe"),
]
FORMS = {
    "the CSV of 2025": lambda d, t, s, v, label, mark: f"{d},{t},{s},{v},{mark}".rstrip(","),
    "every event, commas": lambda d, t, s, v, label, mark: f"{d} {t},{s},{v},{label}",
    "every event, spaces": lambda d, t, s, v, label, mark: f"{d} {t} {s} {v} {label}",
    "UCI 506": lambda d, t, s, v, label, mark: f"{d} {t}\t{s}\tLiving Room\tBed\t{v}\tControl4-Motion\t{label}",
    "tabs and spaces": lambda d, t, s, v, label, mark: (
        f"{d}\t{t}\t{s} {v}  {mark.replace('=', ' ').replace(chr(34), '')}"
    ),
    "quoted, with tabs": lambda d, t, s, v, label, mark: "\t".join(
        f'"{field}"' for field in (d, t, s, v, mark.replace('"', '""'))
    ),
    "padded with tabs": lambda d, t, s, v, label, mark: "\t\t".join((f"{d} {t}", s, v, mark)),
    "semicolons": lambda d, t, s, v, label, mark: f"{d};{t};{s};{v.lower()};{mark}",
    "quoted": lambda d, t, s, v, label, mark: ",".join(f'"{field}"' for field in (d, t, s, v, mark.replace('"', '""'))),
}


def home_from(text):
    Path("log").write_text(text, encoding="utf-8", newline="")
    return read_home("log")


def lines(*events):
    return "".join(f"2020-01-{event}\n" for event in events)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("% a comment\r\r", "\r")])
def test_every_form_gives_the_same_events(form, start, newline):
    home = home_from(start + newline.join(FORMS[form](*event) for event in EVENTS))
    assert is_log(Path("log"))
    assert home.faults == []
    assert home.events[["timestamp", "sensor", "value", "activity"]].to_numpy().tolist() == [
        [pd.Timestamp(f"{date} {time}"), sensor, value, label] for date, time, sensor, value, label, _ in EVENTS
    ]
    assert home.switches()["D1"] == ("Living Room" if form == "UCI 506" else "D1")


def test_a_detail_column_tells_the_sensors_of_a_room_apart():
    events = home_from(lines("01 08:00:00 Kitchen Sink ON Cook", "01 08:00:05 Kitchen Stove OFF Cook")).events
    assert events[["sensor", "room", "value", "activity"]].to_numpy().tolist() == [
        ["Kitchen/Sink", "Kitchen", "ON", "Cook"],
        ["Kitchen/Stove", "Kitchen", "OFF", "Cook"],
    ]


def test_raw_uci_data_has_no_labels():
    assert home_from(lines("01 08:00:00\tM1\tHall\tHall\tON\tControl4-Motion")).events["activity"].isna().all()


def test_every_line_of_the_opening_of_hh102(outside_data):
    path = outside_data("logs/hh102-first-35-lines.csv")
    home = read_home(path)
    fields = [line.split(",") for line in path.read_text().splitlines()]
    assert home.events[["timestamp", "sensor", "value"]].to_numpy().tolist() == [
        [pd.Timestamp(f"{date} {time}"), sensor, value] for date, time, sensor, value, *_ in fields
    ]
    toilet = "Bed_Toilet_Transition"
    assert home.events["activity"].tolist() == ["Sleep"] * 4 + ["Wake_Up"] * 7 + [OTHER] * 20 + [
        toilet,
        OTHER,
        toilet,
        toilet,
    ]
    assert home.faults == ["begins without an end, which label their own event alone: 1 (line 35)"]


def test_a_week_of_hh111(outside_data):
    home = read_home(outside_data("logs/hh111-week1.csv"))
    assert (len(home.events), home.events["sensor"].nunique(), home.events["activity"].nunique()) == (35_064, 84, 13)
    assert {sensor.rstrip("0123456789") for sensor in home.switches()} == {"D", "L", "M", "MA"}


def test_the_shortest_span_wins_and_days_without_annotation_are_unlabelled():
    home = home_from(
        lines(
            '01,22:00:00,A,ON,Relax="begin"',
            '01,22:10:00,A,ON,Eat="begin"',
            "01,22:11:00,A,ON",
            "01,22:12:00,A,ON,Phone",
            '01,22:20:00,A,ON,Eat="end"',
            "01,23:00:00,A,ON",
            '02,01:00:00,A,ON,Relax="end"',
            "02,09:00:00,A,ON",
            "03,09:00:00,A,ON",
        )
    )
    activities = home.events["activity"].cat.add_categories("?").fillna("?").tolist()
    assert activities == ["Relax", "Eat", "Eat", "Phone", "Eat", "Relax", "Relax", OTHER, "?"]


def test_faults_are_counted_with_their_lines():
    home = home_from(
        "date,time,sensor,value\n"
        + lines(
            '01,08:00:00,A,ON,Eat="end"', "01,08:02:00,A,ON", "01,08:01:00,B,ON", "01,08:03:00,,ON", "01,25:00:00,A,ON"
        )
        + lines('01,09:00:00,A,ON,Work="begin"', "01,09:01:00,A,ON")
    )
    assert home.events["line"].tolist() == [2, 4, 3, 7, 8]
    assert home.events["activity"].tolist() == ["Eat", OTHER, OTHER, "Work", OTHER]
    assert [fault.partition(": ")[2] for fault in home.faults] == [
        "3 (lines 1, 5, 6)",
        "1 (line 4)",
        "1 (line 7)",
        "1 (line 2)",
    ]


def test_measurements_are_not_switches_but_zero_and_one_are():
    home = home_from(
        lines(*(f"01 08:00:00,{each}" for each in ("T,21.5", "T,0", "B,0", "B,1", "Dark,0", "M,ON", "P,1.0")))
    )
    assert list(home.switches()) == ["B", "M", "P"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no events"),
        (b"15/06/2011,00:06:32,M1,ON\n", "year first"),
        (b"2011-06-15,00:06:32\n2011-06-15,00:06:32,M1\n", "lack a valid time, a sensor or a value"),
        ("2011-06-15,00:06:32,Küche,ON\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_unreadable_logs_are_refused(content, message):
    Path("log").write_bytes(content)
    with pytest.raises(LogError, match=message):
        read_home("log")


def test_a_table_with_a_time_column_is_no_log():
    Path("table").write_text(",x,label\n2020-01-01 08:00:00,1.5,open\n")
    Path("log").write_text("time,sensor,value,label\n2020-01-01 08:00:00,D1,open,Eat\n")
    assert (is_log("table"), is_log("log")) == (False, True)


def test_damaged_lines_never_become_activities():
    joined, zeros = "01,08:02:00,A,ON2020-01-01,08:02:01,B,ON", "01,08:03:00,A,ON" + "\0" * 200_000
    home = home_from(lines('01,08:00:00,A,ON,Eat="begub"', '01,08:01:00,A,ON,Eat="be', joined, zeros))
    assert home.events["activity"].tolist() == ["Eat", "Eat"]
    assert [fault.partition(": ")[2] for fault in home.faults] == ["2 (lines 3, 4)", "2 (lines 1, 2)"]
    states = ("ON", "OFF", "ABSENT")
    home = home_from(lines(*(f"01 08:00:00\tI1\tLiving Room\tShelf\t{state}\tControl4-Item\tCook" for state in states)))
    assert home.events["activity"].tolist() == ["Cook"] * 3


def test_which_days_are_annotated():
    long_span = '01,23:00:00,A,ON,Sleep="begin"', '03,00:00:00,A,ON,Sleep="end"'
    home = home_from(lines(*long_span, "03,09:00:00,A,ON", f"04,09:00:00,A,ON,{OTHER}"))
    assert home.events["activity"].notna().tolist() == [True, False, False, True]
    assert home.faults[0].startswith("spans of over a day")


def test_features_agree_with_a_plain_loop():
    text = simulated.home_log(0, days=2).replace("2020-03-03", "2020-03-06").replace("M007", "D007")
    home = home_from(text)
    rooms = {sensor: f"room{int(sensor[1:]) // 2}" for sensor in home.switches()}
    table = EventWindows(home.events, rooms, size=10).features()
    for row in [0, 1, 5, 9, 10, 200, 359, 360, 362, 400, 719]:
        restart = 0 if row < 360 else 360
        window = home.events.iloc[max(restart, row - 9) : row + 1]
        seconds = (window["timestamp"] - window["timestamp"].iloc[0]).dt.total_seconds().to_numpy()
        sensors, now = window["sensor"].tolist(), window["timestamp"].iloc[-1]
        shares = pd.Series(sensors).value_counts(normalize=True)
        motion = [(index, name) for index, name in enumerate(home.events["sensor"][: row + 1]) if name[0] == "M"]
        moves = [after[0] for before, after in pairwise(motion) if before[1] != after[1]]
        expected = {
            "hour": now.hour,
            "seconds_past_midnight": (now - now.normalize()).total_seconds(),
            "weekday": now.weekday(),
            "window_seconds": seconds[-1],
            "seconds_since_previous": seconds[-1] - seconds[-2:][0],
            "entropy": -(shares * np.log2(shares)).sum(),
            "first_half_share": seconds[(len(seconds) - 1) // 2] / (seconds[-1] or 1),
            "motion_transitions": sum(index > window.index[0] for index in moves),
        }
        for sensor in rooms:
            expected[f"count:{sensor}"] = sum(1 - age / 10 for age, name in enumerate(sensors[::-1]) if name == sensor)
            fired = home.events["timestamp"][: row + 1][home.events["sensor"] == sensor]
            expected[f"seconds_since:{sensor}"] = (
                min((now - fired.max()).total_seconds(), 86_400) if len(fired) else 86_400
            )
        assert table.loc[row, list(expected)].to_dict() == pytest.approx(expected)
        assert table.loc[row, ["last_sensor", "last_room"]].tolist() == [sensors[-1], rooms[sensors[-1]]]
        assert table.loc[row, "last_motion_room"] == rooms[motion[-1][1]]
        if row + 2 < 720 and row != 359:
            counts = pd.Series(sensors).value_counts()
            assert (
                counts[table.loc[row + 1, "dominant_sensor_1"]]
                == counts[table.loc[row + 2, "dominant_sensor_2"]]
                == counts.max()
            )


def test_features_use_no_later_event():
    home = home_from(simulated.home_log(0, days=1))
    whole, early = (EventWindows(events, home.switches()) for events in (home.events, home.events[:100]))
    pd.testing.assert_frame_equal(whole.features(np.arange(100)), early.features())
