"""Simulated lives, the firings that they cause, and what is read back from those."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from casas import TimeSlices, read_home
from casas.simulation import EXAMPLE_SENSORS, EXAMPLE_ZONE, Lives, Manner, Observed, example_home, read_habits, simulate
from casas.simulation.observed import usual_rhythm

NAMES, ROLES = list(EXAMPLE_SENSORS), list(EXAMPLE_SENSORS.values())
HABITS = read_habits()


def lives(habits=HABITS, people=1, households=1, days=8, seed=0):
    flat = SimpleNamespace(roles=ROLES, people=people, rhythm=usual_rhythm)
    return Lives(flat, habits, people, households, days, seed)


def home_of(lived, manners=None):
    return simulate(lived, NAMES, ROLES, manners or [Manner.flawless(role) for role in ROLES], 0)


def observed(home):
    return Observed(TimeSlices(home, sensors=NAMES), ROLES)


@pytest.mark.parametrize("bedtime", [21, 23.25, 30])
def test_a_residents_episodes_fill_the_days_without_overlap(bedtime):
    lived = lives(HABITS.model_copy(update={"bedtime": bedtime, "rising": bedtime - 16}), households=3, days=2)
    assert (lived.start[0], lived.end[-1]) == (0, 6 * 1440)
    np.testing.assert_allclose(lived.start[1:], lived.end[:-1])


def test_every_activity_of_the_habits_is_lived():
    assert set(lives(households=20, days=3).names) >= set(HABITS.activities)


def test_the_seed_alone_decides_the_events():
    first, again, other = (home_of(lives(days=1, seed=seed)).events for seed in (0, 0, 1))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(("sensor", "activity"), [("bed_occupancy", "sleep"), ("shower_flow", "showering")])
def test_a_sensor_is_on_during_its_activity_and_seldom_otherwise(sensor, activity):
    home = home_of(lives(households=4, days=3))
    slices = TimeSlices(home, sensors=NAMES)
    is_on = slices.signals(np.arange(len(slices))).active[:, NAMES.index(f"binary_sensor.{sensor}")]
    is_doing = np.asarray(slices.activities(home) == activity)
    assert is_on[is_doing].mean() > 0.85 > 0.05 > is_on[~is_doing].mean()


def test_a_simulated_sensor_fires_more_often_if_the_real_one_does():
    def firings(share):
        manners = [Manner(np.array([0.1]), share, 0, 0.2, holds=False)] * len(ROLES)
        return (home_of(lives(), manners).events["sensor"] == "binary_sensor.fridge_door").sum()

    assert firings(0.05) > 2 * firings(0.003)


@pytest.mark.parametrize("people", [1, 2])
def test_a_couple_is_told_from_one_person(people):
    assert observed(home_of(lives(people=people))).people == people


def test_the_hour_of_rising_is_read_from_the_log():
    late = home_of(lives(HABITS.model_copy(update={"rising": 10, "bedtime": 25}), days=14))
    assert np.median(observed(late).rhythm(HABITS).risings) == pytest.approx(10, abs=0.75)


@pytest.mark.parametrize("hours", [0, 8, -7])
def test_a_log_on_another_clock_is_noticed(hours):
    events = home_of(lives(days=14)).events[["timestamp", "sensor", "value"]]
    moved = read_home(events.assign(timestamp=events["timestamp"] + pd.Timedelta(hours=hours)))
    assert observed(moved).clock_shift == pytest.approx(hours, abs=2 * bool(hours))


def test_the_example_reads_as_a_history_of_whole_days():
    history, truth = example_home(days=3)
    history.to_csv("history.csv", index=False)
    home = read_home("history.csv", timezone=EXAMPLE_ZONE)
    assert (set(home.sensors.index), home.faults) == (set(NAMES), [])
    assert home.events["timestamp"].dt.day.unique().tolist() == [2, 3, 4]
    assert {"Sleeping", "Cooking", "Toilet"} <= set(truth["activity"])
