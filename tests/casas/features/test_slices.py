"""Time slices, against values worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from casas import TimeSlices
from tests import simulated
from tests.casas_files import OTHER, home_from

LOG = """timestamp,sensor,value
2020-01-01 08:00:30,door,ON
2020-01-01 08:02:15,door,OFF
2020-01-01 08:05:00,tap,ON
2020-01-01 08:05:20,tap,OFF
"""


def signals_of(text, **options):
    slices = TimeSlices(home_from(text, **options))
    return slices, slices.signals(np.arange(len(slices)))


def test_states_firings_and_the_minutes_between():
    slices, signals = signals_of(LOG)
    assert slices.sensors == ["door", "tap"]
    assert slices.starts.strftime("%M").tolist() == ["00", "01", "02", "03", "04", "05"]
    assert signals.active.T.tolist() == [[1, 1, 1, 0, 0, 0], [0, 0, 0, 0, 0, 1]]
    assert signals.fired[:, 0].tolist() == [1, 0, 1, 0, 0, 0]
    np.testing.assert_allclose(signals.since[:, 0], [0, 0.5, 0, 0.75, 1.75, 2.75], atol=1e-6)
    np.testing.assert_allclose(signals.until[:, 1], [4, 3, 2, 1, 0, 0], atol=1e-6)
    np.testing.assert_allclose(np.concatenate(slices.seconds_on(np.arange(6))), [105, 20], atol=1e-4)
    row = slices.features().loc["2020-01-01 08:03"]
    assert row["after_3:door"] == pytest.approx(np.exp(-0.75 / 3))
    assert row[["last:door", "last:tap", "next:door", "next:tap"]].tolist() == [1, 0, 0, 1]
    assert row["quiet_until"] == pytest.approx(np.log(2))


def test_a_slice_takes_the_shortest_activity_and_an_unlabelled_day_none():
    spans = "start,end,activity\n2020-01-01 08:00,2020-01-01 08:04,long\n2020-01-01 08:01:50,2020-01-01 08:02,brief\n"
    home = home_from(LOG + "2020-01-02 00:00:10,tap,ON\n", spans)
    labels = TimeSlices(home).activities(home)
    assert list(labels[:6]) == ["long", "brief", "long", "long", OTHER, OTHER]
    assert labels[-2] == OTHER
    assert pd.isna(labels[-1])


def test_a_reading_is_on_above_the_middle_of_its_range_and_an_outage_is_no_firing():
    values = ["2", "3", "1800", "1900", "unavailable", "1850", "4"]
    lines = "".join(f"2020-01-01 08:0{minute}:00,kettle,{value}\n" for minute, value in enumerate(values))
    _, signals = signals_of("timestamp,sensor,value\n" + lines)
    assert signals.fired[3:, 0].tolist() == [0, 0, 0, 1]
    assert signals.active[[0, 3], 0].tolist() == [0, 1]


def test_slices_stop_three_days_into_a_silence():
    slices, _ = signals_of(LOG + "2031-01-01 00:00:00,tap,ON\n")
    assert len(slices) == 3 * 1440 + 6 + 1


def test_a_night_on_which_the_clocks_go_back_has_an_hour_twice():
    log = "timestamp,sensor,value\n2020-10-25 00:00:00,door,ON\n2020-10-25 03:59:00,door,OFF\n"
    slices, _ = signals_of(log, timezone="Europe/Amsterdam")
    assert np.bincount(slices.hours.astype(int)).tolist() == [60, 60, 120, 60]


@pytest.mark.parametrize("causal", [True, False])
def test_only_causal_features_ignore_later_events(causal):
    lines = simulated.home_log(0, days=1).splitlines(keepends=True)
    whole, part = (TimeSlices(home_from("".join(own))).features(causal=causal) for own in (lines, lines[:300]))
    assert whole.iloc[: len(part) - 1].equals(part.iloc[:-1]) == causal
