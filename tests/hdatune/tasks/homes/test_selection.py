"""Which sensors a model keeps, in simulated homes."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from casas import read_home
from hdatune import InputError, search
from hdatune.config import SearchOptions
from hdatune.kinds import load_task
from hdatune.tasks.homes.selection import select_sensors
from tests import simulated
from tests.conftest import assert_one_message

START, USEFUL = "2020-03-02", ["bed", "flush", "shower", "sofa", "stove"]


def events(sensor, minutes, values=("ON", "OFF")):
    times = pd.Timestamp(START) + pd.to_timedelta(np.round(60 * np.array(minutes)), "s")
    return pd.DataFrame({"timestamp": times, "sensor": sensor, "value": np.resize(values, len(times)).astype(str)})


def cluttered(*more, count=40, days=10):
    truth = simulated.home("home", 0, days=days, labelled=[1])
    simulated.add_events("home", *([simulated.clutter(1, START, days, count)] if count else []), *more)
    return truth


def quick(**options):
    Path("space.yaml").write_text("methods: {home-alone: {trees: 24}}")
    return search(target="home", space="space.yaml", method="home-alone", progress=False, **options)


def test_waves_drifts_timers_and_chance_are_left_out_each_for_its_reason():
    cluttered()
    selection = select_sensors(read_home("home"))
    assert selection.kept == USEFUL
    reasons = {(name.split()[0], why) for name, why in selection.left_out.items()}
    assert reasons == {
        ("wave", "gradual"),
        ("drift", "gradual"),
        ("thermostat", "timer"),
        ("switch", "chance"),
        ("blip", "chance"),
    }


def test_a_lamp_is_kept_unless_it_follows_the_clock_and_a_rare_door_by_its_company():
    evenings, random = 1440 * np.arange(10)[:, None] + [1140, 1380], np.random.default_rng(0)
    cooking = simulated.home("twin", 0, days=10).query("activity == 'Cook'")["start"].iloc[[1, 6, 12]]
    cooking = (cooking - pd.Timestamp(START)).dt.total_seconds().to_numpy() / 60
    cluttered(
        events("light.porch", evenings.ravel()),
        events("light.dusk", (evenings + 2 * np.arange(10)[:, None] * [1, 0]).ravel()),
        events("light.lounge", (evenings + random.uniform(-30, 30, (10, 2))).ravel()),
        events("larder", (cooking[:, None] + [1, 1.2]).ravel()),
    )
    selection = select_sensors(read_home("home"))
    assert set(selection.kept) == {*USEFUL, "light.lounge", "larder"}
    assert [selection.left_out[name] for name in ("light.porch", "light.dusk")] == ["timer", "timer"]


def test_names_tell_of_devices_and_the_weather_whatever_their_behaviour():
    minutes = (1440 * np.arange(10)[:, None] + np.random.default_rng(0).uniform(-40, 40, (10, 1)) + [700, 760]).ravel()
    expected = {
        "sensor.kitchen_motion_linkquality": "device",
        "sensor.flur_bewegung_batteriestand": "device",
        "Hall_Motion_Battery": "device",
        "sensor.solar_power": "outside",
        "sensor.sun_lounge_illuminance": None,
        "sensor.rain_shower_pump_power": None,
        "sensor.battery_cupboard_power": None,
    }
    cluttered(*(events(name, minutes, [200, 2]) for name in expected), count=0)
    left_out = select_sensors(read_home("home")).left_out
    assert {name: left_out.get(name) for name in expected} == expected


def test_with_no_sign_of_people_every_switch_is_kept():
    simulated.clutter(0, START, 5, 10).sort_values("timestamp").to_csv("log.csv", index=False)
    assert {name.split()[0] for name in select_sensors(read_home("log.csv")).kept} == {"thermostat", "switch", "blip"}


@pytest.mark.parametrize("name", ["kasterenA", "kasterenB", "ordonezA", "ordonezB", "hh111"])
def test_a_published_home_loses_no_switch(name, outside_data):
    home = read_home(outside_data(f"homes/{name}"))
    assert set(home.sensors.index[~home.sensors["numeric"]]) <= set(select_sensors(home).kept)


@pytest.mark.parametrize(
    ("ignore", "keep", "expected"),
    [
        (["S*"], ["wave 0"], ["bed", "flush", "wave 0"]),
        (["*"], ["b?d", "sofa"], ["bed", "sofa"]),
        (["stove"], ["s[ot]*"], ["bed", "flush", "shower", "sofa"]),
    ],
)
def test_patterns_overrule_and_the_longest_decides(ignore, keep, expected):
    cluttered(count=5, days=4)
    selection = select_sensors(read_home("home"), ignore, keep)
    assert (selection.kept, selection.notes) == (expected, [])


def test_inspect_says_what_is_left_out_and_why(cli):
    cluttered(count=5, days=4)
    done = cli("homes", "inspect", "home", "--json", "--ignore", "sofa", "--keep", "nothing")
    described = json.loads(done.out)
    assert len(described["sensors"]) == 10
    assert {each["sensor"]: each["reason"] for each in described["left_out_sensors"]}["sofa"] == "ignored"
    assert "--keep 'nothing' matches no sensor" in done.err
    assert "As following a timer: thermostat 2" in cli("homes", "inspect", "home").out


def test_clutter_changes_no_prediction_and_the_result_names_it(quick_controls):
    cluttered(count=0, days=5)
    clean = quick().predict("home")
    last = pd.read_csv("home/events.csv", parse_dates=["timestamp"])["timestamp"].iloc[[0, -1]]
    added = simulated.clutter(1, START, 5, 20)
    simulated.add_events("home", added[added["timestamp"].between(*last)])
    run = quick()
    with warnings.catch_warnings(action="error"):
        pd.testing.assert_frame_equal(run.predict("home"), clean)
    assert len(run.result["left_out_sensors"]) == 20
    assert any("20 of 25 sensors are left out" in note and "--keep" in note for note in run.result["notes"])


def test_the_limit_counts_the_sensors_that_are_kept(monkeypatch, cli, no_search):
    cluttered(count=5, days=4)
    monkeypatch.setattr("hdatune.tasks.limits.SENSORS", 5)
    assert load_task(SearchOptions(target="home"))[1].rows.sensors == USEFUL
    assert_one_message(cli("search", "--target", "home", "--keep", "wave*"), "limit of 5 sensors")
    assert_one_message(cli("search", "--target", "home", "--ignore", "*"), "no sensor that tells of people")


def test_a_mapping_keeps_the_sensors_that_it_names():
    cluttered(count=5, days=4)
    simulated.home("old", 1, days=2)
    Path("mapping.yaml").write_text("sensors: {bed: Wave 0}")
    task = load_task(SearchOptions(source="old", target="home", mapping="mapping.yaml"))[1]
    assert task.rows.sensors == [*USEFUL, "wave 0"]
    with pytest.raises(InputError, match="Unknown sensor of the target"):
        load_task(SearchOptions(source="old", target="home", mapping="mapping.yaml", ignore="wave*"))


def test_the_first_reading_keeps_every_sensor_but_batteries():
    cluttered(events("sensor.hall_battery", [10, 20], [90, 80]), count=5, days=4)
    schema = load_task(SearchOptions(target="home", reading=1))[1].schema
    assert (len(schema.sensors), list(schema.left_out)) == (10, ["sensor.hall_battery"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hygrometer", "plug", "causal"),
    [("sensor.bathroom_humidity", "sensor.washer_power", False), ("S1", "S2", False), ("S1", "S2", True)],
)
def test_a_hygrometer_tells_of_showers_and_a_plug_of_laundry(hygrometer, plug, causal, quick_controls):
    truth = simulated.measured_home("home", 0, hygrometer, plug)
    simulated.add_events("home", simulated.clutter(1, START, 8, 30))
    timeline = quick(causal=causal).predict("home")
    recalls = simulated.recalls(timeline, truth)
    told = (timeline["end"] - timeline["start"]).groupby(timeline["activity"]).sum() / pd.Timedelta(minutes=8)
    assert min(recalls["Shower"], recalls["Laundry"]) > 0.8
    assert told["Shower"] < 2 * 15 and told["Laundry"] < 1.3 * 60
