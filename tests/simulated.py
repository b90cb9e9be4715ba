"""Simulated tables, homes and candidates."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from hdatune.models.candidate import Trial
from searchspaces import load_space

ANIMALS = ("ant", "bee", "cat")
ROUTINE = {"Sleep": 0, "Bathe": 1, "Cook": 2, "Work": 3}


@st.composite
def domains(draw, n_classes):
    """Rows and labels: wide or tall, with unequal classes, and with or without unlabelled rows and constant columns."""
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    counts = [draw(st.integers(1, 7)) for _ in range(n_classes)]
    hidden = random.integers(0, n_classes, draw(st.sampled_from([0, 9])))
    width = draw(st.sampled_from([1, 3, 6, 30]))
    y = np.r_[np.repeat(np.arange(n_classes), counts), hidden]
    X = (
        2 * random.normal(size=(n_classes, width))[y]
        + random.normal(size=(len(y), width))
        + draw(st.sampled_from([0, 3]))
    )
    if width > 1 and draw(st.booleans()):
        X[:, 0] = draw(st.sampled_from([0, 5]))
    y[sum(counts) :] = -1
    order = random.permutation(len(y))
    return X[order], y[order]


def table(seed, per_class, width, labelled=None, classes=ANIMALS, noise=1.0):
    """Gaussian classes. Tables of one width share their class means."""
    means = 2 * np.random.default_rng(width).normal(size=(len(classes), width))
    codes = np.tile(np.arange(len(classes)), per_class)
    values = means[codes] + noise * np.random.default_rng(seed).normal(size=(len(codes), width))
    frame = pd.DataFrame(values.round(3), columns=[f"x{column}" for column in range(width)])
    frame["label"] = pd.Series([classes[code] for code in codes], dtype=object)
    if labelled is not None:
        frame.loc[labelled * len(classes) :, "label"] = None
    return frame


def home_log(seed, days=6, prefix="M"):
    """A log with a label on every event. Each activity has two sensors of its own, and comes round twice a day."""
    random = np.random.default_rng(seed)
    lines = []
    for day in pd.date_range("2020-03-02", periods=days):
        for slot, (activity, place) in enumerate([*ROUTINE.items()] * 2):
            for second in np.sort(random.choice(9000, 45, replace=False)):
                sensor = 2 * place + random.integers(2) if random.random() < 0.9 else random.integers(8)
                time = day + pd.Timedelta(hours=3 * slot, seconds=int(second))
                lines.append(f"{time},{prefix}{sensor:03},{random.choice(['ON', 'OFF'])},{activity}\n")
    return "".join(lines)


class Habit(NamedTuple):
    """An activity, with the one sensor that it sets off every so many seconds."""

    sensor: str
    hours: tuple[float, ...]
    minutes: int
    every: int
    seconds_on: int


HABITS = {
    "Sleep": Habit("bed", (0.5,), 380, 1500, 900),
    "Shower": Habit("shower", (7.6,), 15, 100, 60),
    "Cook": Habit("stove", (12.5, 18.5), 35, 90, 20),
    "Toilet": Habit("flush", (8.5, 15, 17.3, 23), 3, 70, 2),
    "Relax": Habit("sofa", (20,), 120, 400, 300),
}


def home(folder, seed, days=6, labelled=None, sensors=None, activities=None, unseen=()):
    """Write a home's folder, and return all its true spans.

    Only the days ``labelled`` (all by default) are annotated, and on those the activities ``unseen`` do not happen.
    ``sensors`` and ``activities`` rename.
    """
    random, events, spans = np.random.default_rng(seed), [], []
    for number, day in enumerate(pd.date_range("2020-03-02", periods=days)):
        is_labelled = labelled is None or number in labelled
        for activity, habit in HABITS.items():
            for hour in () if is_labelled and activity in unseen else habit.hours:
                start = day + pd.Timedelta(minutes=round(60 * hour + random.uniform(-15, 15)))
                end = start + pd.Timedelta(minutes=round(habit.minutes * random.uniform(0.9, 1.1)))
                spans.append((start, end, (activities or {}).get(activity, activity), is_labelled))
                sensor = (sensors or {}).get(habit.sensor, habit.sensor)
                for on in pd.date_range(start, end, freq=f"{habit.every}s", inclusive="left"):
                    off = min(on + pd.Timedelta(seconds=habit.seconds_on), end - pd.Timedelta(seconds=1))
                    events += [(on, sensor, "ON"), (off, sensor, "OFF")]
    Path(folder).mkdir(exist_ok=True)
    table = pd.DataFrame(events, columns=["timestamp", "sensor", "value"])
    table.sort_values("timestamp", kind="stable").to_csv(Path(folder, "events.csv"), index=False)
    truth = pd.DataFrame(spans, columns=["start", "end", "activity", "shown"])
    if (shown := truth.pop("shown")).any():
        truth[shown].to_csv(Path(folder, "activities.csv"), index=False)
    return truth


def recalls(timeline, truth):
    """The share of each activity's minutes that a timeline has right."""
    minutes = [(t, name) for start, end, name in truth.to_numpy() for t in pd.date_range(start, end, freq="min")[:-1]]
    times, names = (pd.Series(each) for each in zip(*minutes, strict=True))
    guess = timeline["activity"].to_numpy()[timeline["start"].searchsorted(times, side="right") - 1]
    return (names == guess).groupby(names).mean().to_dict()


def records(count):
    """Candidates of every method, with scores at random, which spreads them over the whole of each chart."""
    random = np.random.default_rng(0)
    points = {
        method: [space.draw(random) for _ in range(1000)] for method, space in load_space("plain").methods.items()
    }
    methods, scores = random.choice(list(points), count).tolist(), (0.9 * random.random(count)).tolist()
    for id_, (method, score) in enumerate(zip(methods, scores, strict=True), 1000):
        yield Trial(
            id_, "transfer", method, points[method][id_ % 1000], "ok", score, [score] * 5, None, 0.01, id_ / 100
        )


def clutter(seed, start, days, count):
    """Events of sensors that know nothing of people: daily waves, drifts, thermostats, random switches and blips."""
    random, parts = np.random.default_rng(seed), []
    for number in range(count):
        kind, gap = ("wave", "drift", "thermostat", "switch", "blip")[number % 5], random.uniform(15, 80)
        size = round(days * 1440 / gap)
        steps = {"switch": random.exponential(2 * gap, size), "blip": random.exponential(4 * gap, size)}
        minutes = np.cumsum(steps.get(kind, gap * random.uniform(0.95, 1.05, size)))
        minutes = np.sort(np.append(minutes, minutes + 0.5)) if kind == "blip" else minutes
        minutes = minutes[minutes < days * 1440 - 120]
        noise = random.normal(size=len(minutes))
        wave = 20 + 2 * np.cos(minutes / 1440 * 2 * np.pi + random.uniform(0, 6)) + noise / 10
        values = {"wave": wave.round(1), "drift": (500 + noise.cumsum()).round(1)}.get(kind, ["ON", "OFF"])
        times = pd.Timestamp(start) + pd.to_timedelta((60 * minutes).round(), "s")
        rows = {"timestamp": times, "sensor": f"{kind} {number}", "value": np.resize(values, len(minutes)).astype(str)}
        parts.append(pd.DataFrame(rows))
    return pd.concat(parts)


def add_events(folder, *events):
    file = Path(folder, "events.csv")
    joined = pd.concat([pd.read_csv(file, parse_dates=["timestamp"]), *events])
    joined.sort_values("timestamp", kind="stable").to_csv(file, index=False)


def measured_home(folder, seed, hygrometer, plug, days=8, labelled=(1, 2)):
    """A home whose only sign of a shower is a hygrometer, and of laundry a plug. Return all its true spans.

    Both happen at any time of the day, so the clock does not give them away.
    """
    truth = home(folder, seed, days, unseen=["Shower"])
    random, start, minutes = np.random.default_rng(seed), pd.Timestamp("2020-03-02"), np.arange(days * 1440 - 120)
    humidity, watts = 50 + 3 * np.sin(minutes / 230) + random.normal(0, 0.3, len(minutes)), np.full(len(minutes), 0.8)
    spans = []
    for day in range(days):
        shower, wash = 1440 * day + random.permutation([540, 810, 930])[:2] + random.integers(0, 25, 2)
        since = np.arange(len(minutes) - shower)
        humidity[shower:] += 35 * (1 - np.exp(-since.clip(max=14) / 3)) * np.exp(-(since - 14).clip(0) / 20)
        watts[wash : wash + 60] = np.where(np.arange(60) % 9 == 7, 1.1, random.choice([40, 120, 400, 1900], 60))
        spans += [(shower, shower + 15, "Shower"), (wash, wash + 60, "Laundry")]
    times, changed = start + pd.to_timedelta(minutes, "min"), np.diff(watts, prepend=0) != 0
    add_events(
        folder,
        pd.DataFrame({"timestamp": times, "sensor": hygrometer, "value": humidity.round(1)})[::2],
        pd.DataFrame({"timestamp": times, "sensor": plug, "value": watts})[changed],
    )
    truth = pd.concat(
        [truth, pd.DataFrame([(times[a], times[b], name) for a, b, name in spans], columns=truth.columns)]
    )
    truth[(truth["start"] - start).dt.days.isin(labelled)].to_csv(Path(folder, "activities.csv"), index=False)
    return truth[~(truth["start"] - start).dt.days.isin(labelled)]
