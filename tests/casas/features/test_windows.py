from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from casas import EventWindows, LogError
from tests import simulated
from tests.casas_files import home_from, lines


@pytest.mark.slow
def test_features_agree_with_a_plain_loop():
    text = simulated.home_log(0, days=2).replace("2020-03-03", "2020-03-06").replace("M007", "D007")
    home = home_from(text)
    rooms = {sensor: f"room{int(sensor[1:]) // 2}" for sensor in home.sensors.index}
    table = EventWindows(replace(home, sensors=home.sensors.assign(room=rooms)), size=10).features()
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
    whole, early = (EventWindows(replace(home, events=events)) for events in (home.events, home.events[:100]))
    pd.testing.assert_frame_equal(whole.features(np.arange(100)), early.features())


def test_measurements_and_unavailable_states_are_left_out():
    home = home_from(lines("01 08:00:00,M1,ON", "01 08:00:01,T1,21.5", "01 08:00:02,M1,unavailable"))
    assert EventWindows(home).events["line"].tolist() == [1]
    with pytest.raises(LogError, match="no switch"):
        EventWindows(home_from(lines("01 08:00:01,T1,21.5")))


def test_the_hour_is_local_and_durations_are_true_across_daylight_saving():
    home = home_from("2021-03-28 01:59:00,M1,ON\n2021-03-28 03:01:00,M1,OFF\n", timezone="Europe/Berlin")
    assert EventWindows(home).features()[["hour", "seconds_since_previous"]].to_numpy().tolist() == [[1, 0], [3, 120]]
