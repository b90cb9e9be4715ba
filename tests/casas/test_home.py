"""Homes from data frames and from several lists of activities, stored, and joined."""

import json
from pathlib import Path

import pandas as pd
import pytest

from casas import LogError, is_log, read_home
from tests import simulated


@pytest.fixture
def spans():
    return simulated.home("home", 0, days=3)


def assert_same(home, other, ignored=("line",)):
    pd.testing.assert_frame_equal(
        *(each.reports().drop(columns=list(ignored)).reset_index(drop=True) for each in (home, other)),
        check_categorical=False,
    )
    pd.testing.assert_frame_equal(home.spans, other.spans)
    pd.testing.assert_frame_equal(home.sensors, other.sensors)
    assert (home.meanings, home.timezone) == (other.meanings, other.timezone)
    assert list(home.labelled_days) == list(other.labelled_days)


def download(rows):
    return pd.DataFrame(
        [(sensor, state, f"2024-05-01T{time}Z") for sensor, state, time in map(str.split, rows)],
        columns=["entity_id", "state", "last_changed"],
    )


def test_data_frames_are_read_as_their_files_are(spans):
    events = pd.read_csv("home/events.csv", parse_dates=["timestamp"])
    zoned = events.set_index(events.pop("timestamp").dt.tz_localize("Europe/Lisbon").rename(None))
    assert is_log(zoned)
    assert not is_log(simulated.table(0, 2, 3))
    assert_same(read_home(zoned, [spans[:9], spans[9:]]), read_home("home", timezone="Europe/Lisbon"))


def test_several_lists_of_activities_are_joined_and_name_their_faults(spans):
    spans[:9].to_csv("first.csv", index=False)
    Path("second.csv").write_text(spans[9:].to_csv(index=False, sep=";") + "2020-03-03 9:00;2020-03-03 8:00;Tea\n")
    home = read_home("home", ["first.csv", "second.csv"])
    assert_same(home, read_home("home"))
    assert home.faults == [f"intervals that end before they start, skipped: 1 (second.csv, line {len(spans) - 7})"]


@pytest.mark.parametrize("activities", [["Cook", "Shower"], ["Sleep"]])
def test_a_partly_labelled_day_is_pointed_to_answers(spans, activities):
    day = spans[spans["start"].dt.day == 3]
    assert not read_home("home", day).faults
    (fault,) = read_home("home", day[day["activity"].isin(activities)]).faults
    assert "(2020-03-03)" in fault
    assert "--answers" in fault


@pytest.mark.parametrize("timezone", [None, "America/Chicago"])
def test_a_stored_home_is_read_like_its_log(spans, timezone):
    (home := read_home("home", timezone=timezone)).save("stored")
    assert is_log("stored")
    assert_same(read_home("stored"), home, ignored=())
    assert_same(read_home("stored", spans[:9], "America/Chicago"), read_home("home", spans[:9], "America/Chicago"))


def test_a_stored_home_that_is_damaged_or_too_new_is_refused(spans):
    read_home("home").save("stored")
    Path("stored/spans.parquet").write_bytes(b"PAR1")
    with pytest.raises(LogError, match="is damaged"):
        read_home("stored")
    Path("stored/home.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(LogError, match="Upgrade"):
        read_home("stored")


def test_overlapping_downloads_give_each_event_once():
    def opening(time, *states):
        names = ("binary_sensor.door", "binary_sensor.hall", "sensor.kettle_power")
        return [f"{name} {state} {time}" for name, state in zip(names, states, strict=True)]

    door = [f"binary_sensor.door {row}" for row in ("on 08:10:01.100", "off 08:10:01.400", "on 08:10:01.900")]
    later = [f"sensor.kettle_power {1800 * (n % 2)} 09:{n:02}:03.000" for n in range(1, 41)]
    later += ["binary_sensor.bed on 10:00:01.000"]
    first = read_home(download([*opening("08:00:00.000", "off", "off", 0), *door[:2]]))
    second = read_home(
        download([*opening("08:05:00.000", "off", "off", 0), *(f"{row}123" for row in door[:2]), door[2], *later])
    )
    whole = read_home(download([*opening("08:00:00.000", "off", "off", 0), *door, *later]))
    assert first.meanings["sensor.kettle_power"] != whole.meanings["sensor.kettle_power"]
    assert_same(first.joined(second), whole)
    assert_same(whole.joined(first), whole)


def test_only_logs_of_one_home_and_zone_are_joined(spans):
    home = read_home("home")
    with pytest.raises(LogError, match="no time zone"):
        home.joined(read_home("home", timezone="UTC"))
    with pytest.raises(LogError, match="none of the home's sensors"):
        home.joined(read_home(pd.read_csv("home/events.csv").assign(sensor="other")))
