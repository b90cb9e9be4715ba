import json

import numpy as np
import pandas as pd
import pytest

from hdatune import NO_EVIDENCE
from hdatune.days.summary import summarise_days
from hdatune.days.topics import topics_of

TOPICS = {"Bed": "sleep", "WC": "toilet", "Cook": "meal", "Eat": "meal", "Out": "away"}
ROUTINE = {
    "03:00": "WC",
    "03:05": "Bed",
    "07:00": "Cook",
    "07:20": "Eat",
    "07:40": "Out",
    "17:00": "TV",
    "23:00": "Bed",
}


def timeline(count=14, changed=None, first="2021-03-01", zone=None, jitter=0):
    """Days of the routine, but for those ``changed``, by their number."""
    random, changes = np.random.default_rng(0), {pd.Timestamp(first): "Bed"}
    for number, day in enumerate(pd.date_range(first, periods=count)):
        shift = pd.Timedelta(minutes=round(random.normal(0, jitter)))
        changes |= {
            day + pd.Timedelta(f"{at}:00") + shift: name for at, name in (changed or {}).get(number, ROUTINE).items()
        }
    times = pd.DatetimeIndex([*changes, day + pd.Timedelta("1D")]).tz_localize(zone)
    return pd.DataFrame({"start": times[:-1], "end": times[1:], "activity": list(changes.values())})


def marks(summary):
    return [(day[-2:], measure) for day, measure in summary.unusual[["day", "measure"]].to_numpy()]


def test_a_day_has_its_times_and_the_night_that_ends_on_it():
    summary = summarise_days(timeline(3), TOPICS)
    first, day, _ = json.loads(json.dumps(summary.to_dict(), allow_nan=False))["days"]
    assert (day["bedtime"], day["rising"]) == ("2021-03-01T23:00:00", "2021-03-02T07:00:00")
    assert [day[key] for key in ("sleep_hours", "interruptions", "night_toilet_visits", "meals")] == [7.92, 1, 1, 1]
    bed = {"activity": "Bed", "minutes": 475, "count": 2, "first": "2021-03-02T03:05:00", "last": "2021-03-02T23:00:00"}
    assert day["activities"][0] == bed
    assert (first["whole_night"], day["whole_night"]) == (False, True)
    assert summary.table()["Out: minutes"].tolist() == [560] * 3
    assert "It takes 8 whole days" in summary.notes[0]


def test_spans_of_one_activity_that_touch_are_one_episode():
    summary = summarise_days(timeline(2, {1: {"03:00": "Bed", "07:00": "TV", "08:00": "TV"}}), TOPICS)
    assert summary.table().loc[1, ["TV: count", "Bed: count", "interruptions", "sleep_hours"]].tolist() == [1, 0, 0, 8]


@pytest.mark.parametrize(("first", "hours"), [("2021-03-27", 23), ("2021-10-30", 25)])
def test_a_change_of_the_clock_changes_the_length_of_the_night(first, hours):
    day = summarise_days(timeline(3, first=first, zone="Europe/Amsterdam"), TOPICS).days.iloc[1]
    assert (day["known_hours"], day["whole"]) == (hours, True)
    assert day["sleep_hours"] == pytest.approx(7.92 + hours - 24)


def test_a_steady_life_with_weekends_gets_no_mark():
    weekend = {"03:00": "WC", "03:05": "Bed", "09:30": "Cook", "09:50": "Eat", "10:10": "TV", "23:00": "Bed"}
    assert marks(summarise_days(timeline(60, {n: weekend for n in range(60) if n % 7 > 4}, jitter=15), TOPICS)) == []


def test_a_bad_night_and_a_day_without_meals_are_marked():
    visits = {f"0{hour}:{minute}": name for hour in range(1, 6) for minute, name in (("00", "WC"), ("05", "Bed"))}
    restless = dict(sorted((ROUTINE | visits).items()))
    hungry = {at: name for at, name in ROUTINE.items() if name != "Cook"} | {"07:20": "TV"}
    summary = summarise_days(timeline(14, {5: restless, 9: hungry}, jitter=10), TOPICS)
    assert marks(summary)[:3] == [("06", "interruptions"), ("06", "night_toilet_visits"), ("06", "toilet_visits")]
    assert marks(summary)[3:] == [("10", "meals"), ("10", "minutes"), ("10", "minutes")]
    assert "Toilet visits at night: 5, where 1 is usual." in summary.table()["unusual"][5]
    assert marks(summarise_days(timeline(7, {5: restless}), TOPICS)) == []


def test_a_night_without_sleep_is_marked_but_one_without_evidence_is_not():
    def night_of(name):
        changed = {5: ROUTINE | {"23:00": name}, 6: {at: each for at, each in ROUTINE.items() if at >= "07:00"}}
        return marks(summarise_days(timeline(14, changed), TOPICS))

    assert ("07", "sleep_hours") in night_of("TV")
    assert night_of(NO_EVIDENCE) == []


def test_names_that_mean_nothing_known_give_no_night():
    summary = summarise_days(timeline(3), {})
    assert summary.days[["sleep_hours", "toilet_visits", "meals"]].isna().all(axis=None)
    assert "known to mean sleep" in summary.notes[0]


def test_the_strongest_concept_gives_a_name_its_topic():
    concepts = {
        "Bed to toilet": {"sleep": 1, "toilet": 1},
        "Frühstück": {"breakfast": 1},
        "Dinner dishes": {"dinner": 1, "dishes": 1},
        "Night's rest": {"night": 1, "sleep": 0.8},
        "Doze": {"nap": 1, "sleep": 1},
        "Yoga": {"sleep": 0.3},
    }
    assert topics_of(concepts) == {"Bed to toilet": "toilet", "Frühstück": "meal", "Night's rest": "sleep"}
