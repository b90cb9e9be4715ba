"""Objects that the first release pickled still load and work.

The stored file has a home of six events, what the release made of it, and the results of their methods.
"""

import pickle

import numpy as np
import pandas as pd
import pytest

from casas import EventWindows, Home, TimeSlices, inspect_home
from tests.conftest import ROOT


@pytest.fixture
def stored():
    return pickle.loads((ROOT / "tests/stored/pickles/casas.pickle").read_bytes())


def test_a_home_and_its_inspection(stored):
    assert type(stored["home"]) is Home
    assert inspect_home(stored["home"]) == stored["inspection"]


def test_time_slices(stored):
    old, new = stored["slices"], TimeSlices(stored["home"], seconds=6 * 3600)
    assert (type(old), vars(old).keys()) == (TimeSlices, vars(new).keys())
    for slices in (old, new):
        pd.testing.assert_frame_equal(slices.features(), stored["slice_features"])
        assert slices.activities(stored["home"]).equals(stored["slice_activities"])
        np.testing.assert_array_equal(slices.signals(np.arange(2)).since, stored["signals"].since)


def test_event_windows(stored):
    old, new = stored["windows"], EventWindows(stored["home"], size=3)
    assert (type(old), vars(old).keys()) == (EventWindows, vars(new).keys())
    for windows in (old, new):
        pd.testing.assert_frame_equal(windows.features(), stored["window_features"])
