"""casas.inspect_home, and the command that prints it."""

import json

import pandas as pd
import pytest

from casas import inspect_home
from tests.casas_files import home_from, lines, write
from tests.conftest import assert_one_message

DIARY = lines(
    "01 08:00,2020-01-01 10:00,Work",
    "01 09:00,2020-01-01 11:00,Work",
    "02 08:00,2020-01-02 08:30,[b]Eat",
    "05 08:00,2020-01-05 08:30,[b]Eat",
)


def daily(sensor, days, values=("ON", "OFF")):
    return [f"{day:02} {8 + hour:02}:00:00,{sensor},{value}" for day in days for hour, value in enumerate(values)]


def log(*events):
    sound = [event for sensor in ("M1", "M2", "M3") for event in daily(sensor, range(1, 13))]
    return lines(*sorted([*sound, *events]))


def problems(text, activities=None):
    return [(each.problem, each.subject, each.message) for each in inspect_home(home_from(text, activities)).findings]


@pytest.mark.parametrize(
    ("events", "problem", "message"),
    [
        (
            [*daily("X", [1, 2]), *daily("X", [3, 7], ["ON"])],
            "stuck",
            "stayed active for 9.0 days from 2020-01-03 08:00",
        ),
        (daily("X", range(1, 6)), "silent", "has been silent since 2020-01-05 09:00"),
        (daily("X", range(6, 13)), "silent", "was silent until 2020-01-06 08:00"),
        (daily("X", [1, 2, 3, 10, 11, 12]), "silent", "was silent from 2020-01-03 09:00 to 2020-01-10 08:00"),
        (daily("X", range(1, 13), ["20.5"]), "constant", "always reads 20.5"),
        (daily("X", range(1, 13), ["OFF", "unavailable"]), "unavailable", "was unavailable for 95% of the time"),
        (
            [f"03 12:{second // 60:02}:{second % 60:02},X,{second % 2}" for second in range(701)],
            "chattering",
            "sent 600 events in the 10 minutes from 2020-01-03 12:00",
        ),
    ],
)
def test_what_looks_wrong_with_a_sensor(events, problem, message):
    assert problems(log(*events)) == [(problem, "X", message)]


def test_rare_use_a_button_and_an_empty_home_are_not_blamed():
    assert problems(log(*daily("Rare", [1, 5, 9]), *daily("Once", [2]), *daily("Button", range(1, 13), ["ON"]))) == []
    at_home = [event for sensor in "ABCD" for event in daily(sensor, [*range(1, 6), *range(11, 16)])]
    assert problems(lines(*sorted(at_home + daily("Fridge", range(1, 16))))) == []


def test_what_looks_wrong_with_spans():
    assert problems(log(), DIARY + lines("20 08:00,2020-01-30 08:00,Nap")) == [
        ("overlap", "", "spans that start before another has ended: 1, first Work during Work at 2020-01-01 09:00"),
        ("long_span", "Nap", "lasts 10.0 days from 2020-01-20 08:00"),
        ("no_events", "", "spans outside the period of the events: 1, first at 2020-01-20 08:00"),
    ]


def test_a_gap_counts_against_no_sensor():
    rows = ("01 00:00,A,ON", "01 12:00,A,OFF", "02 00:00,A,ON", "09 00:00,A,OFF", "09 12:00,T,3", "10 00:00,T,4")
    found = inspect_home(home_from(lines(*rows)))
    assert [(gap.start, gap.end) for gap in found.gaps] == [(pd.Timestamp("2020-01-02"), pd.Timestamp("2020-01-09"))]
    assert [(each.events_per_day, each.active_share) for each in found.sensors] == [(2, 0.25), (1, None)]
    assert found.findings == []


def test_the_command_prints_a_summary(cli):
    diary = write("diary", "start,end,activity\n" + DIARY)
    done = cli("homes", "inspect", write("log", "% note\n" + log()), "--activities", diary)
    printed = [" ".join(line.split()) for line in done.out.splitlines()]
    assert {
        "Period: 2020-01-01 08:00 to 2020-01-12 09:00 (11.0 days)",
        "Gaps of a day or more: none",
        "Labelled days: 3 (2020-01-01 to 2020-01-02, 2020-01-05)",
        "24 2.2 4.5% motion M1",
        "2 3.00 120.0 Work",
        "2 1.00 30.0 [b]Eat",
        "- comment lines, skipped: 1 (log, line 1)",
    } <= set(printed)


def test_the_command_prints_json(cli):
    done = cli("homes", "inspect", write("log", lines("01 08:00,D1,OPEN")), "--timezone", "Asia/Tokyo", "--json")
    found = json.loads(done.out)
    assert (found["start"], found["timezone"], found["activities"]) == ("2020-01-01T08:00:00+09:00", "Asia/Tokyo", [])
    assert (found["sensors"][0]["kind"], found["sensors"][0]["numeric"]) == ("door", False)


def test_the_command_names_a_mistake(cli):
    assert_one_message(cli("homes", "inspect", "absent"), "absent does not exist")
