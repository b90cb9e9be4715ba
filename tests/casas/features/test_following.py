import numpy as np
import pandas as pd
import pytest

from casas import TimeSlices, read_home
from casas.cleaning import Meaning
from casas.features import Follower, minutes_of

START = pd.Timestamp("2026-03-02 08:00", tz="UTC")
WORDS = ["on", "off", "Open", "idle", "unavailable", "unknown"]
CASES = {
    "switch": (Meaning("switch"), WORDS),
    "words": (Meaning("switch", rest=["PARKED"]), ["presence", "parked", "none", "unavailable"]),
    "presence": (Meaning("presence"), ["home", "not_home", "Work", "unavailable"]),
    "press": (Meaning("press"), ["single", "double", "unavailable"]),
    "cycle": (Meaning("cycle", 5, 300), ["0.4", "1", "80", "120.5", "unavailable", "restarting"]),
    "rise": (Meaning("rise", 8, 900), ["40", "42", "45", "49", "60", "75", "unavailable"]),
    "range": (Meaning("range"), ["1", "2", "3", "7", "9.5", "unavailable"]),
    "total": (Meaning("total", 0.5, 120, creep=1.5), None),
    "first release's switch": (None, WORDS),
    "first release's reading": (None, ["1", "2", "3", "7", "9.5", "unavailable"]),
}


def random_log(values, seed):
    """Pauses of seconds to hours, some of them exactly as long as a rule's limits."""
    random = np.random.default_rng(seed)
    pauses = random.choice([0, 1, 20, 60, 180, 300, 600, 900, 4000, 25000], 200, p=[0.01, *[0.12] * 8, 0.03])
    seconds = np.cumsum(pauses + (seed % 2) * random.random(200).round(3))
    if values is None:
        totals = np.cumsum(random.choice([0, 0.2, 1, 3], 200)).round(1).astype(str)
        states = np.where(random.random(200) < 0.1, "unavailable", totals)
    else:
        states = np.append(values[0], random.choice(values, 199))
    return pd.DataFrame({"timestamp": START + pd.to_timedelta(seconds, "s"), "sensor": "thing", "value": states})


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("case", CASES)
def test_a_follower_that_forgets_gives_the_signals_of_the_whole_log(case, seed):
    meaning, values = CASES[case]
    log = random_log(values, seed)
    home = read_home(log, reading=2 if meaning else 1)
    slices = TimeSlices(home.with_meanings({"thing": meaning}) if meaning else home)
    expected = slices.signals(np.arange(len(slices)), causal=True)

    follower, found, first = Follower(meaning, home.sensors["numeric"].iloc[0]), [], slices.numbers[0]
    times = log["timestamp"].dt.as_unit("us").astype(int).tolist()
    for time, value in [*zip(times, log["value"], strict=True), ((slices.numbers[-1] + 1) * 60 * 10**6, "")]:
        if (minute := time // (60 * 10**6)) > first:
            minutes = minutes_of({"thing": follower}, np.arange(first, minute), None)
            found.append(minutes.signals(np.arange(len(minutes)), causal=True))
            follower.forget(first := minute)
        follower.add(time, value)

    assert expected.fired.sum() > 5
    for name in ("active", "fired", "since"):
        np.testing.assert_allclose(np.vstack([vars(each)[name] for each in found]), vars(expected)[name], atol=1e-4)
    assert len(follower.track().firings) + len(follower.track().changes) < 12


@pytest.mark.parametrize(("meaning", "value"), [(Meaning("switch"), "on"), (Meaning("cycle", 5, 300), "80")])
def test_the_state_that_a_sensor_already_had_is_on_and_has_not_fired(meaning, value):
    follower = Follower(meaning, numeric=not meaning.has_states)
    follower.add(630 * 10**6, value, is_event=False)
    signals = minutes_of({"thing": follower}, np.array([10]), None).signals(np.array([0]), causal=True)
    assert (signals.active.item(), signals.fired.item(), follower.signs) == (True, False, [])


def test_a_reading_that_changes_nothing_needs_no_new_prediction():
    follower = Follower(Meaning("cycle", 5, 300), numeric=True)
    changes = [follower.add(second * 10**6, value) for second, value in enumerate(["0.3", "90", "95", "0.2", "0.4"])]
    assert changes == [False, True, False, True, False]
