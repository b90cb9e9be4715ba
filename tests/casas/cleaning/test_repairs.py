"""What is repaired, skipped or refused."""

import gzip
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casas import LogError, inspect_home, read_home
from tests.casas_files import OTHER, activities_of, home_from, lines, spans_of, write

HEADER = "timestamp,sensor,value\n"


@pytest.mark.parametrize(
    ("written", "value", "level"),
    [
        *((each, "ON", 1) for each in ("ONf", "ONc", "ON0", "ON55", "ONM026", "ONM026 OFF")),
        *((each, "OFF", 0) for each in ("OFF5", "OFcF", "OF")),
        ("CLOSEc", "CLOSE", 0),
        ("21.5c", "21.5", 21.5),
    ],
)
def test_values_are_repaired(written, value, level):
    home = home_from(lines("01 08:00:00 M001 ON", "01 08:00:01 M001 OFF", f"01 08:00:02 M002 {written}"))
    assert home.events[["value", "level"]].iloc[-1].tolist() == [value, level]
    assert (home.faults, len(home.spans)) == (["values with stray characters, repaired: 1 (line 3)"], 0)


def test_other_states_are_not_repaired():
    states = {"ONLINE": 1, "Office": 1, "opening": 1, "Standby": 0, "not home": 0, "closed": 0, "ON_HOLD": 1}
    home = home_from(HEADER + lines(*(f"01 08:00:00,A,{state}" for state in states)))
    assert home.events[["value", "level"]].to_numpy().tolist() == [[key.upper(), states[key]] for key in states]
    assert home.faults == []


def test_measurements_are_numeric_but_zero_and_one_make_a_switch():
    rows = ("T;21,5", "T;1,234", "T;unavailable", "B;0", "B;1", "LS1;0", "M;ON", "M;OFF", "M;7", "P;1.0")
    home = home_from(lines(*(f"01 08:00:00;{row}" for row in rows)))
    assert home.sensors["numeric"].to_dict() == {"B": False, "LS1": True, "M": False, "P": False, "T": True}
    assert home.events["level"][:2].tolist() == [21.5, 1.234]


def test_the_faults_of_classic_logs():
    home = home_from(
        "% a comment\n\n"
        + lines(
            "01 08:00:00 M001 ON Meal prep begub",
            "01 08:01:00 system restarted now",
            "01 08:02:00 c OFF",
            "01 08:03:00 M002 O Meal prep end",
            "01 08:04:00 M002 ON Eat begin begin",
            "01 08:05:00 M002 OFF Eat end",
            "01 08:06:00 M002 ON Work end",
            "01 08:07:00 M002 OFF Read begin",
            "01 08:09:00 M002 ON",
            "01 08:08:00 M001 OFF",
            "01 25:00:00 M001 ON",
        )
    )
    assert home.events["line"].tolist() == [3, 7, 8, 9, 10, 12, 11]
    assert activities_of(home) == ["Meal prep", "Eat", "Eat", "Work", "Read", OTHER, OTHER]
    assert spans_of(home)[0] == ("01 08:00:00", "01 08:04:00", "Meal prep")
    assert home.sensors.index.tolist() == ["M001", "M002"]
    assert home.faults == [
        "comment lines, skipped: 1 (line 1)",
        "rows from 'system', skipped: 1 (line 4)",
        "lines skipped for want of a valid time, a sensor or a value: 3 (lines 5, 6, 13)",
        "steps back in time, put in order: 1 (line 12)",
        "garbled markers, repaired: 2 (lines 3, 7)",
        "begins without an end, which label their own event alone: 1 (line 10)",
        "ends without a begin, which label their own event alone: 1 (line 9)",
    ]


def test_damaged_lines_never_become_activities():
    joined, zeros = "01,08:02:00,A,ON2020-01-01,08:02:01,B,ON", "01,08:03:00,A,ON" + "\0" * 200_000
    home = home_from(lines('01,08:00:00,A,ON,Eat="', "01,08:01:00,A,ON,Eat=", joined, zeros, "01,08:04:00,,ON"))
    assert activities_of(home) == ["Eat", "Eat"]
    assert [fault.partition(": ")[2] for fault in home.faults] == ["3 (lines 3, 4, 5)", "2 (lines 1, 2)"]


def test_a_day_that_occurs_twice():
    day = ("01 08:00:00 A ON Eat begin", "01 09:00:00 A OFF", "01 09:00:00 A ON", "01 09:00:00 A OFF")
    day += ("01 21:00:00 B ON Eat end",)
    home = home_from(lines(*day, *day, "02 08:00:00 A ON"))
    assert home.events["line"].tolist() == [1, 2, 3, 4, 5, 11]
    assert home.faults == ["rows that repeat an earlier stretch, skipped: 5 (lines 6, 7, 8, 9, 10)"]
    other_events = home_from(lines(*day, "01 07:00:00 A ON"))
    assert other_events.faults == [
        "steps back of 12 hours or more, put in order, though a date may be wrong: 1 (line 6)"
    ]


def test_a_log_that_runs_backwards_keeps_the_order_of_ties():
    home = home_from(lines("03 08:00,A,ON", "02 08:00,A,OFF", "02 08:00,A,ON", "01 08:00,A,OFF"))
    assert home.events["line"].tolist() == [4, 3, 2, 1]
    assert home.faults == ["rows written newest first, put in order: 4 (lines 1, 2, 3, 4)"]


def test_names_that_look_alike_are_kept_apart_and_reported():
    home = home_from(lines("01 08:00,Tap,ON,Café", "01 08:01,Tap,ON,Cafe\u0301", "01 08:02,tap,ON,café"))
    assert (len(home.sensors), len(home.spans)) == (2, 2)
    assert [fault.partition(", but ")[2] for fault in home.faults] == ["is kept apart: 1 (line 3)"] * 2


def test_years_that_cannot_be_meant_are_invalid():
    home = home_from("0211-01-01 08:00,A,ON\n2011-01-01 08:00,A,ON\n9999-12-31 23:59,A,ON\n", timezone="Asia/Tokyo")
    assert home.faults == ["lines skipped for want of a valid time, a sensor or a value: 2 (lines 1, 3)"]


def test_faults_in_tables():
    home = home_from(HEADER + lines("01 08:00,A,ON", "01 08:01,Bath,Tap,ON", "01 08:02,A,OFF,,", "01") + ",,\n% note\n")
    assert home.events["line"].tolist() == [2, 4]
    assert home.faults == [
        "rows with more fields than the header, skipped: 1 (line 3)",
        "lines skipped for want of a valid time, a sensor or a value: 1 (line 5)",
    ]
    home = home_from("start,end,sensor\n" + lines("01 08:00,2020-01-01 07:00,A", "01 09:00,2020-01-01 09:00,B"))
    assert home.events[["sensor", "value"]].to_numpy().tolist() == [["B", "ON"], ["B", "OFF"]]
    assert home.faults == ["intervals that end before they start, skipped: 1 (line 2)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no events"),
        (HEADER, "only a header"),
        ("entity_id,last_changed\na.b,2020-01-01T08:00:00Z\n", "no column for the value. Name it value or state"),
        ("01/02/2011,00:06:32,M1,ON\n", "day or the month comes first, as in '01/02/2011' on line 1"),
        ("13/02/2011,00:06:32,M1,ON\n02/14/2011,00:06:32,M1,ON\n", "day or the month comes first"),
        (HEADER + "831.5,A,ON\n", "lack a valid time, such as line 2: '831.5,A,ON'"),
        (HEADER + "2020-01-01,A,ON\n", "lack a valid time"),
        (HEADER + "2020-01-01 08:00,A,\n", "lack a value"),
        (HEADER + '2020-01-01 08:00,A,"1,234"\n', "'1,234', on line 2 of log, may mark decimals or thousands"),
        (HEADER + lines('01 08:00,"A,ON', "01 08:01,B,ON"), "Line 2 of log is not valid CSV"),
        (HEADER + lines('01 08:00,"A,ON', '01 08:01,B",ON'), "line 2 of log runs on into the next line"),
        (HEADER + "2020-01-01 08:00,Bath,Tap,ON\n", "more fields than its header"),
        ("timestamp,sensor,value,Value\n", "two columns named 'value'"),
        ("start,end,activity\n", "give this as --activities"),
        ("start,end,sensor\n2020-01-02 08:00,2020-01-01 08:00,A\n", "ends before it starts"),
    ],
)
def test_unreadable_logs_are_refused(text, message):
    with pytest.raises(LogError, match=message):
        home_from(text)


def test_unreadable_files_and_folders_are_refused():
    text = "2011-06-15,00:06:32,Küche,ON\n"
    Path("wide").write_bytes(text.encode("utf-16"))
    Path("latin").write_bytes(text.encode("latin-1"))
    Path("cut.gz").write_bytes(gzip.compress(text.encode())[:-12])
    write("two/A_Sensors.txt", text), write("two/B_Sensors.txt", text)
    for arguments, message in {
        ("wide",): "not UTF-8",
        ("latin",): "not UTF-8",
        ("cut.gz",): "Cannot read cut.gz",
        ("absent",): "absent does not exist",
        (".",): "has no events.csv",
        ("two",): "both A_Sensors.txt and B_Sensors.txt",
        (write("log", text), "log"): "start,end,activity",
    }.items():
        with pytest.raises(LogError, match=message):
            read_home(*arguments)


TIMES = ["2021-10-31 02:30:00", "2021-10-31 02:10:00", "2021-11-01 00:00:00", "2021-03-28 02:30", "0001-01-01 00:00"]
TIMES += ["2021-10-31T01:00:00Z", "9999-12-31 23:59:59", "31/10/2021 08:00", ""]
FIELDS = ["A", "c", "M1", "system", "ON", "O", "1", "unavailable", 'X="begin"', "X end", "X", '"', "", "%", "é\t"]


@pytest.mark.slow
@given(
    st.sampled_from(["", HEADER, "time,sensor,value,label\n", "start,end,sensor\n"]),
    st.lists(st.tuples(st.sampled_from(TIMES), st.lists(st.sampled_from(FIELDS + TIMES[:2]), max_size=4)), max_size=8),
    st.sampled_from([",", " ", "\t"]),
    st.sampled_from([None, "Europe/Berlin"]),
)
def test_any_text_gives_a_sound_home_or_a_message(header, rows, separator, timezone):
    text = header.replace(",", separator) + "\n".join(separator.join([time, *fields]) for time, fields in rows)
    with suppress(LogError):
        home = home_from(text, timezone=timezone)
        assert home.events["timestamp"].is_monotonic_increasing
        assert (home.spans["start"] < home.spans["end"]).all()
        assert inspect_home(home).events == len(home.events) > 0


def test_rows_that_are_grouped_by_sensor_in_each_of_two_downloads_are_no_fault():
    rows = [
        f"0{day} {hour}:0{n}:00,M{n},ON" for days in ("12", "34") for n in range(3) for day in days for hour in (10, 20)
    ]
    home = home_from(lines(*rows))
    assert (len(home.events), home.faults) == (24, [])
