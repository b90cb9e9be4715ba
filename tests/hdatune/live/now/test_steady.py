"""The steady states, through the recogniser. Some tests put a model with fixed votes in place of the fitted one."""

from copy import copy
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from hdatune import Recogniser
from hdatune.models.predictor import Model
from hdatune.tasks.homes.minutes import FeatureSet

SOFA, BED, SHOWER, DOOR, KITCHEN, BEDROOM = (
    f"binary_sensor.{name}"
    for name in ("sofa_occupancy", "bed_occupancy", "shower_flow", "front_door", "kitchen_motion", "bedroom_motion")
)
DAY = datetime(2026, 4, 20)


def at(hours, minutes=0, seconds=0):
    return DAY + timedelta(hours=hours, minutes=minutes, seconds=seconds)


def pulse(recogniser, sensor, time, seconds=5):
    recogniser.add(time, sensor, "on")
    recogniser.add(time + timedelta(seconds=seconds), sensor, "off")


@dataclass
class Scripted(Model):
    """``votes`` takes the hours since `DAY` began to some activities' probabilities."""

    votes: object
    classes = np.array(["Away", "Cooking", "Eating", "Resting", "Showering", "Sleeping"], dtype=object)
    temperature, feature_set = 1.0, FeatureSet(look_ahead=False)

    def scores(self, rows, which):
        hours = (rows.slices.starts.tz_localize(None) - DAY) / pd.Timedelta(1, "h")
        return np.log([[self.votes(hour).get(name, 0.001) for name in self.classes] for hour in hours[which]])


def scripted(run, votes):
    changed = copy(run)
    changed._model = Scripted(votes), run._model[1]
    return Recogniser(changed)


@pytest.mark.parametrize(("sensor", "expected"), [(SHOWER, {"Showering", "Washing"}), (SOFA, {"Resting", "TV"})])
def test_a_telling_sensor_changes_the_activity_at_any_hour_though_the_bed_stays_taken(run, sensor, expected):
    recogniser = Recogniser(run)
    recogniser.add(at(-1), BED, "on")
    for hour in range(24):
        assert recogniser.now(at(hour)).asleep
        recogniser.add(at(hour, 0, 20), sensor, "on")
        now = recogniser.now(at(hour, 0, 40))
        assert now.activity in expected
        assert (now.asleep, now.because[0], now.since.replace(tzinfo=None)) == (False, sensor, at(hour, 0, 20))
        assert recogniser.now(at(hour, 10)).activity == now.activity
        recogniser.add(at(hour, 10), sensor, "off")
        recogniser.add(at(hour, 11), BED, "off")
        recogniser.add(at(hour, 12), BED, "on")


def test_whoever_sits_still_for_hours_is_not_away(run):
    recogniser = scripted(run, lambda _: {"Away": 0.95})
    pulse(recogniser, DOOR, at(12))
    recogniser.add(at(12, 1), SOFA, "on")
    assert {recogniser.now(at(hour)).activity for hour in range(13, 18)} == {"Resting"}


def test_a_sensor_tells_only_until_someone_is_noticed_elsewhere(run):
    recogniser = scripted(run, lambda _: {"Cooking": 0.9})
    recogniser.add(at(12), SOFA, "on")
    assert recogniser.now(at(12, 5)).activity == "Resting"
    pulse(recogniser, KITCHEN, at(12, 6))
    now = recogniser.now(at(12, 7))
    assert (now.activity, now.because) == ("Cooking", (KITCHEN,))


def test_the_state_that_opens_a_connection_tells_too_and_without_any_sign_nothing_is_known(run):
    recogniser = Recogniser(run)
    recogniser.add(at(3), KITCHEN, "off", restated=True)
    now = recogniser.now(at(3, 0, 30))
    assert (now.activity, now.asleep, now.away, now.confidence) == (None, None, None, 0)
    recogniser.add(at(3, 0, 30), BED, "on", restated=True)
    assert recogniser.now(at(3, 0, 31)).asleep


@pytest.mark.parametrize("later", ["Away", "Cooking"])
def test_sleep_holds_while_nothing_moves_whatever_the_model_comes_to_say(run, later):
    recogniser = scripted(run, lambda hour: {"Sleeping" if hour < 23.1 else later: 0.9})
    pulse(recogniser, DOOR, at(22, 58))
    pulse(recogniser, BEDROOM, at(23))
    assert len({now := recogniser.now(at(hour)) for hour in range(24, 35)}) == 1
    assert (now.activity, now.asleep, now.away, now.confidence) == ("Sleeping", True, False, 1)
    pulse(recogniser, DOOR, at(35))
    assert recogniser.now(at(35, 2)).activity == later


def test_an_absence_needs_a_way_out_and_holds_through_the_night(run):
    recogniser = scripted(run, lambda hour: {"Away": 0.7, "Resting": 0.3} if hour < 20 else {"Sleeping": 0.9})
    pulse(recogniser, KITCHEN, at(10))
    assert recogniser.now(at(12)).away is False
    pulse(recogniser, DOOR, at(12))
    now = recogniser.now(at(27))
    assert (now.away, now.asleep, now.because, now.unusually_quiet) == (True, False, (DOOR,), False)


def test_falling_asleep_needs_the_bedroom(run):
    recogniser = scripted(run, lambda _: {"Sleeping": 0.7, "Resting": 0.3})
    pulse(recogniser, KITCHEN, at(21))
    assert recogniser.now(at(23)).activity == "Resting"
    pulse(recogniser, BEDROOM, at(23))
    assert recogniser.now(at(23, 2)).asleep
    pulse(recogniser, KITCHEN, at(25))
    assert recogniser.now(at(26)).asleep


def test_a_blip_does_not_wake_the_sleeper(run):
    recogniser = Recogniser(run)
    recogniser.add(at(-1), BED, "on")
    found = set()
    for hour, sensor in enumerate([SOFA, KITCHEN, SHOWER, BEDROOM]):
        for second in range(0, 200, 4):
            if second in (0, 4):
                recogniser.add(at(hour, 0, second), sensor, second == 0)
            found.add(recogniser.now(at(hour, 0, second)).activity)
    assert found == {"Sleeping"}


def test_a_model_that_wavers_does_not_flicker(run):
    def changes(votes):
        recogniser = scripted(run, votes)
        pulse(recogniser, KITCHEN, at(12))
        told = [recogniser.now(at(12, 1, second)).activity for second in range(0, 1800, 10)]
        return [10 * number for number, (a, b) in enumerate(pairwise(told)) if a != b]

    def swinging(high, low):
        return lambda hour: dict(zip(("Cooking", "Eating"), (high, low)[:: (-1) ** round(hour * 60)], strict=True))

    assert changes(swinging(0.55, 0.45)) == []
    assert np.diff(changes(swinging(0.9, 0.1))).min() >= 90


@pytest.mark.parametrize(("fourth", "asleep"), [("Showering", False), ("Sleeping", None)])
def test_it_is_unknown_while_the_model_is_unsure(run, fourth, asleep):
    unsure = {"Cooking": 0.2, "Eating": 0.2, "Resting": 0.25, fourth: 0.35}
    recogniser = scripted(run, lambda hour: unsure if 12.5 <= hour < 13 else {"Cooking": 0.9})
    pulse(recogniser, BEDROOM, at(12))
    assert recogniser.now(at(12, 31)).activity == "Cooking"
    now = recogniser.now(at(12, 34))
    assert (now.activity, now.confidence, now.since, now.asleep, now.away) == (None, 0, None, asleep, False)
    assert recogniser.now(at(13, 2)).activity == "Cooking"


def test_last_nights_sleep_comes_once_the_sleeper_is_up_and_follows_the_answers(run):
    recogniser = scripted(run, lambda _: {"Cooking": 0.9})
    pulse(recogniser, KITCHEN, at(20))
    for hour, value in ((23, "on"), (27, "off"), (27.5, "on"), (31, "off")):
        assert recogniser.now(at(hour)).last_night is None
        recogniser.add(at(hour), BED, value)
    assert recogniser.now(at(31, 10)).last_night is None
    night = recogniser.now(at(31, 20)).last_night
    assert (f"{night.bedtime:%H:%M}", night.rising.hour, night.interruptions) == ("23:00", 7, 1)
    assert night.hours == pytest.approx(7.5, abs=0.05)

    recogniser.correct(pd.DataFrame({"start": [at(23)], "end": [at(24)], "activity": ["Resting"]}))
    assert (night := recogniser.now(at(31, 21)).last_night).hours == pytest.approx(6.5, abs=0.05)
    pulse(recogniser, KITCHEN, at(40))
    recogniser.add(at(47), BED, "on")
    assert recogniser.now(at(52)).last_night == night
    recogniser.add(at(53), BED, "off")
    assert recogniser.now(at(55)).last_night.hours == pytest.approx(6, abs=0.05)
    assert recogniser.now(at(90)).last_night is None


class TestUnusuallyQuiet:
    def lived(self, run, days, until):
        """Someone stirs every half hour from 7 to 23 o'clock, up to that hour of the day of `DAY`."""
        patient = copy(run)
        patient._model = Scripted(lambda _: {"Resting": 0.9}), replace(run._model[1], silence_limit=18)
        recogniser = Recogniser(patient)
        recogniser._engine.expect(2**62)
        for hour in np.arange(-24 * days, until + 0.1, 0.5):
            if 7 <= hour % 24 <= 23:
                pulse(recogniser, KITCHEN, at(hour))
        return recogniser

    def first_hour(self, recogniser, start):
        return next(hour for hour in range(start, 100) if recogniser.now(at(hour, 1)).unusually_quiet)

    def test_by_day_it_takes_hours_and_lasts_until_the_next_sign(self, run):
        recogniser = self.lived(run, 8, until=12)
        assert self.first_hour(recogniser, 12) == 15
        assert recogniser.now(at(27)).unusually_quiet
        pulse(recogniser, KITCHEN, at(27, 5))
        assert not recogniser.now(at(27, 6)).unusually_quiet

    def test_a_night_is_ordinary_until_long_after_the_usual_rising(self, run):
        assert self.first_hour(self.lived(run, 8, until=23), 23) == 24 + 9

    def test_without_a_week_to_compare_with_it_takes_the_homes_limit(self, run):
        assert self.first_hour(self.lived(run, 3, until=12), 12) == 12 + 18

    def test_whoever_went_out_is_not_missed_for_three_days(self, run):
        recogniser = self.lived(run, 8, until=12)
        pulse(recogniser, DOOR, at(12, 5))
        assert self.first_hour(recogniser, 13) == 13 + 72
