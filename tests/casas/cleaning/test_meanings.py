"""What "on" means for each kind of sensor, on simulated readings."""

import numpy as np
import pandas as pd
import pytest

from casas import EventWindows, TimeSlices, inspect_home, read_home
from tests.casas_files import home_from, on_spans, write
from tests.conftest import ROOT

MINUTES = np.arange(0, 3 * 1440, 5)
DAYLIGHT = (-400 * np.cos(MINUTES * np.pi / 720)).clip(0)
NOISE = np.random.default_rng(0).normal(size=len(MINUTES))


def home_of(name, minutes, values):
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta(minutes, "min")
    return home_from(pd.DataFrame({"timestamp": times, "sensor": name, "value": values}).to_csv(index=False))


def during(start, end):
    return (start <= MINUTES % 1440) & (end > MINUTES % 1440)


@pytest.mark.parametrize(
    ("name", "readings", "rule"),
    [
        ("x", 20 + 3 * np.sin(MINUTES / 229) + NOISE / 5, "range"),
        ("x", 5 + NOISE.cumsum(), "range"),
        ("x", 100 - MINUTES // 500, "range"),
        ("x", DAYLIGHT, "range"),
        ("sensor.hall_illuminance", DAYLIGHT, "range"),
        ("sensor.lounge_humidity", 50 + NOISE, "range"),
        ("sensor.hall_helligkeit", DAYLIGHT + 120 * during(1200, 1320), "rise"),
        (
            "x",
            20
            + NOISE / 5
            + 9 * during(1200, 1205)
            + 18 * during(1205, 1230)
            + 12 * during(1230, 1240)
            + 6 * during(1240, 1250),
            "rise",
        ),
        ("x", 0.002 + 1.8 * during(600, 610), "cycle"),
        ("x", 40 + NOISE + 45 * during(0, 420), "cycle"),
        ("x", (8 * during(420, 440)).cumsum() + 1000, "total"),
        ("sensor.oven_energy", np.tile((during(420, 440) / 4)[:288].cumsum(), 3), "total"),
    ],
)
def test_the_rule_follows_from_the_name_or_the_readings(name, readings, rule):
    assert home_of(name, MINUTES, readings.round(3)).meanings[name].rule == rule


def test_a_lamp_shows_in_the_light_level_and_dawn_does_not():
    home = home_of("sensor.hall_lux", MINUTES, (DAYLIGHT + 120 * during(1200, 1320)).round())
    assert on_spans(home, "sensor.hall_lux") == [(f"0{day} 20:00", f"0{day} 22:00") for day in (1, 2, 3)]


def test_a_television_is_off_at_a_high_standby_and_a_total_as_it_creeps():
    watts = np.where(MINUTES == 100, 0, 14 + NOISE / 2 + 80 * during(1200, 1320))
    assert on_spans(home_of("sensor.tv_power", MINUTES, watts), "sensor.tv_power")[0] == ("01 20:00", "01 22:00")
    total = (0.01 * (MINUTES % 300 == 0) + 0.2 * during(605, 665)).cumsum().round(2)
    assert on_spans(home_of("x", MINUTES, total), "x") == [(f"0{day} 10:00", f"0{day} 11:00") for day in (1, 2, 3)]


@pytest.mark.parametrize(
    ("cycle", "active"),
    [
        ({"aa": 1000, "bb": 440}, {"BB"}),
        ({"off": 500, "bb": 940}, {"BB"}),
        ({"aa": 1300, "bb": 60, "cc": 30, "dd": 10, "ee": 40}, {"BB", "CC", "DD"}),
        ({"aa": 1340, "bb": 60, "cc": 30, "dd": 10}, {"BB", "CC", "DD"}),
        ({"aa": 700, "bb": 20, "cc": 90, "dd": 630}, {"BB", "CC"}),
        ({"aa": 1345, "bb": 5, "cc": 90}, {"BB", "CC"}),
    ],
)
def test_unknown_states_are_told_by_how_long_they_last_and_what_follows(cycle, active):
    minutes = np.cumsum([0, *cycle.values(), *cycle.values(), *cycle.values()])
    events = home_of("sensor.x", minutes, np.resize(list(cycle), len(minutes))).events
    assert set(events["value"][events["level"] == 1]) == active


def test_a_later_log_is_understood_as_the_first():
    first = home_of("sensor.x", [0, 600, 660, 1440], ["aa", "bb", "aa", "aa"])
    later = home_of("sensor.x", [0, 50, 55], ["bb", "aa", "aa"])
    assert later.events["level"].tolist() == [0, 1, 1]
    assert later.with_meanings(first.meanings).events["level"].tolist() == [1, 0, 0]


def test_a_long_outage_is_off_and_its_end_no_event():
    home = home_of("x", [0, 10, 60, 70], ["on", "unavailable", "on", "off"])
    assert on_spans(home, "x") == [("01 00:00", "01 00:10"), ("01 01:01", "01 01:10")]
    assert on_spans(home, "x", causal=True)[0] == ("01 00:00", "01 00:20")
    assert (EventWindows(home).events["value"].tolist(), inspect_home(home).events) == (["ON", "OFF"], 3)


@pytest.mark.slow
@pytest.mark.parametrize("report", ["03", "07", "13", "15"])
def test_causal_features_do_not_change_when_the_log_goes_on(report):
    (file,) = (ROOT / "tests" / "reports").glob(f"{report}-*/*")
    header, *rows = file.read_text().splitlines(keepends=True)
    rows.sort(key=lambda row: row.split(",")[2].strip())
    whole = read_home(file)
    features = TimeSlices(whole).features(causal=True)
    for stop in range(15, len(rows), 7):
        part = read_home(write("log", header + "".join(rows[:stop]))).with_meanings(whole.meanings)
        early = TimeSlices(part).features(causal=True).iloc[:-1]
        pd.testing.assert_frame_equal(early, features.loc[early.index, early.columns])


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        ("sensor.kitchen_motion_linkquality", 87, "signal"),
        ("sensor.kitchen_motion_something", 87, "sensor"),
        ("binary_sensor.kitchen_motion_battery_low", "off", "battery"),
        ("binary_sensor.power_room_motion", "on", "motion"),
        ("binary_sensor.motion_loft_conversion", "on", "motion"),
        ("binary_sensor.door_sun_lounge", "on", "door"),
        ("sensor.power_extension_lead", 55, "power"),
        ("sensor.bad_luftfeuchtigkeit", 55, "humidity"),
        ("LoungeTemperature", 21, "temperature"),
        ("switch.hall_power", "on", "switch"),
    ],
)
def test_the_last_word_that_names_a_kind_decides(name, value, kind):
    assert home_of(name, [1], [value]).sensors["kind"].tolist() == [kind]


def test_a_word_among_readings_is_no_reading():
    home = home_of("x", range(1, 8), [400, 401, "restarting", 402, 403, 404, 405])
    assert (home.events["level"].isna().sum(), home.meanings["x"].rule) == (1, "total")


EVENINGS = [(f"0{day} 20:00", f"0{day} 22:00") for day in (1, 2, 3)]


@pytest.mark.parametrize(
    ("name", "readings"),
    [
        ("sensor.tv_power", np.where(MINUTES == 100, 0, 28 + 22 * during(1200, 1320))),
        ("sensor.tv_power", 14 * during(480, 1440) + 80 * during(1200, 1320)),
        (
            "sensor.tv_power",
            np.where(np.isin(MINUTES, [100, 200, 300]), 65535, 1 + NOISE / 9 + 80 * during(1200, 1320)),
        ),
        ("sensor.hall_lux", (DAYLIGHT + 120 * during(1200, 1320)).round()),
        ("sensor.tv_energy", ((MINUTES % 360 == 180) + 2 * during(1205, 1325)).cumsum() / 100),
    ],
)
def test_standby_glitches_and_long_silences_hide_no_evening(name, readings):
    changed = np.diff(readings, prepend=-1) != 0
    home = home_of(name, [*MINUTES[changed], 4319], [*readings[changed], readings[-1]])
    assert [span for span in on_spans(home, name) if span[0] > "01 06"] == EVENINGS


def test_a_soak_is_a_part_of_a_wash_but_two_kettles_stay_two():
    home = home_of(
        "x", [1, 60, 90, 102, 140, 300, 303, 315, 318, 900], np.resize([1, 900], 10).clip(max=[900] * 9 + [1])
    )
    assert on_spans(home, "x") == [("01 01:00", "01 02:20"), ("01 05:00", "01 05:03"), ("01 05:15", "01 05:18")]
