"""Time zones and daylight saving."""

import pandas as pd
import pytest

from casas import LogError
from tests.casas_files import activities_of, days_of, home_from

BERLIN = "Europe/Berlin"
DIARY = "2021-07-02 00:00,2021-07-02 01:00,Sleep\n"


def log(*times):
    return "".join(f"{time},A,ON\n" for time in times)


def clock_of(home):
    return [f"{time:%H:%M%z}" for time in home.events["timestamp"]]


def test_utc_events_meet_local_activities_on_the_local_day():
    home = home_from(log("2021-07-01T21:30:00Z", "2021-07-01T22:30:00Z"), DIARY, BERLIN)
    assert (clock_of(home), activities_of(home), days_of(home)) == (["23:30+0200", "00:30+0200"], ["?", "Sleep"], [2])
    assert home.spans["start"].dtype == home.events["timestamp"].dtype == f"datetime64[us, {BERLIN}]"
    assert (home.timezone, home.faults) == (BERLIN, [])


def test_the_repeated_hour_is_resolved_from_the_order_of_the_rows():
    times = ("01:50", "02:20:10", "02:20", "02:50", "02:10", "02:55", "03:05")
    home = home_from(log(*(f"2021-10-31 {time}" for time in times)), "2021-10-31 02:45,2021-10-31 02:15,Up\n", BERLIN)
    assert clock_of(home)[2:] == ["02:20+0200", "02:50+0200", "02:10+0100", "02:55+0100", "03:05+0100"]
    assert (home.spans["end"] - home.spans["start"]).tolist() == [pd.Timedelta(minutes=30)]
    assert activities_of(home).count("Up") == 2
    assert home.faults == ["steps back in time, put in order: 1 (log, line 3)"]


def test_times_that_daylight_saving_leaves_in_doubt_are_reported():
    home = home_from(log("2021-03-28 02:30", "2021-10-31 02:30"), timezone=BERLIN)
    assert clock_of(home) == ["03:00+0200", "02:30+0200"]
    assert home.faults == [
        "times in the hour that daylight saving skips, moved to its end: 1 (line 1)",
        "times in the hour that daylight saving repeats, taken as its first pass: 1 (line 2)",
    ]


@pytest.mark.parametrize(
    ("times", "activities", "zone", "clock", "fault"),
    [
        (["08:00"], None, None, ["08:00"], None),
        (["08:00:00-03:30"], None, "UTC-03:30", ["08:00-0330"], None),
        (["08:00:00Z"], None, "UTC", ["08:00+0000"], "times are in UTC"),
        (["08:00:00+01:00", "10:00:00+0200"], None, "UTC+01:00", ["08:00+0100", "09:00+0100"], "offsets vary"),
        (["08:00:00+02:00"], DIARY, "UTC+02:00", ["08:00+0200"], "only some times"),
        (["08:00Z"], "2021-07-01 08:00+02,2021-07-01 09:00+02,Eat", "UTC+02:00", ["10:00+0200"], "only some times"),
    ],
)
def test_offsets_without_a_zone(times, activities, zone, clock, fault):
    text = log(*(f"2021-07-01T{time}" for time in times))
    home = home_from(text, activities)
    assert (home.timezone, clock_of(home)) == (zone, clock)
    assert [each.startswith(fault) and "--timezone" in each for each in home.faults] == [True] * bool(fault)
    pd.testing.assert_frame_equal(home_from(text, activities, home.timezone).events, home.events)


@pytest.mark.parametrize("times", [["2021-07-01T08:00:00Z"], ["2021-01-01T08:00+01:00", "2021-07-01T08:00+02:00"]])
def test_local_activities_beside_events_of_an_unknown_zone_are_refused(times):
    with pytest.raises(LogError, match=r"diary has times without an offset.*--timezone"):
        home_from(log(*times), DIARY)


@pytest.mark.parametrize(("name", "message"), [("berlin", f"Did you mean {BERLIN}"), ("../x", "IANA"), ("", "IANA")])
def test_an_unknown_zone_is_refused(name, message):
    with pytest.raises(LogError, match=message):
        home_from(log("2021-07-01 08:00"), timezone=name)
