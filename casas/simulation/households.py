"""Simulated households that live in a real home's sensors, one after the other, as one `Home`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from casas.features.slices import TimeSlices
from casas.home import Home
from casas.simulation.firing import Lives, Manner, intervals
from casas.simulation.habits import Habits
from casas.simulation.knobs import K
from casas.simulation.residents import DAY, WALKING, Resident, Rhythm
from casas.simulation.roles import OBJECTS, Role

FIRST_DAY = np.datetime64("2001-01-01", "us")


def manners(slices: TimeSlices) -> list[Manner]:
    seconds = slices.seconds_on(np.arange(len(slices)))
    return [
        Manner(on / 60 if len(on) else np.array([0.05]), max(len(np.unique(firings // 1)), 0.5) * DAY / len(slices))
        for on, firings in zip(seconds, slices.firings(), strict=True)
    ]


def rhythm_of(slices: TimeSlices, roles: Sequence[Role], habits: Habits) -> Rhythm:
    signals = slices.signals(np.arange(len(slices)))
    def of(test): return np.array([bool(test(role)) for role in roles])
    holding = np.array([each.holds for each in manners(slices)])
    lively = ~of(lambda role: role.object == "bed" or (role.room == "bedroom" and role.way in ("motion", "presence", "level")))
    busy = signals.fired[:, lively].any(axis=1) | signals.active[:, holding & of(lambda role: role.object in ("seat", "desk", "table"))].any(axis=1)
    # Someone is up where firings are dense. A visit to the toilet does not end the night.
    is_up = busy & (np.convolve(np.convolve(busy, np.ones(7), "same") > 0, np.ones(61), "same") > 18)
    if (beds := holding & of(lambda role: role.object == "bed")).any():
        is_up = np.convolve(signals.active[:, beds].any(axis=1), np.ones(31), "same") == 0
    up = np.flatnonzero(is_up)
    risings, bedtimes = [], []
    for first, last in zip(up[:-1][gap := np.diff(up) > 4 * 60], up[1:][gap]):
        bed, rise = (slices.hours[first] - 12) % 24 + 12, slices.hours[last]
        if last - first < 14 * 60 and 19 < bed < 29 and 3.5 < rise < 14:
            risings.append(rise); bedtimes.append(bed)
    prior = [-1, 0, 1]
    if not K["rhythm"]: risings = bedtimes = []
    risings, bedtimes = [*risings, *(habits.rising + each for each in prior)], [*bedtimes, *(habits.bedtime + each for each in prior)]
    late = (np.median(risings) - habits.rising) * K["late"]
    hours = {name: each.hour + late for name, each in habits.routines.items() if each.hour is not None}
    if K["meals"]:
        kitchen = of(lambda role: (role.room or OBJECTS.get(role.object)) == "kitchen")
        cooking = signals.active[:, kitchen & holding & of(lambda r: r.object in ("stove", "microwave") and r.way != "contact")].any(axis=1) | signals.fired[:, kitchen].any(axis=1)
        weight = np.convolve(cooking, np.ones(21), "same") * cooking
        seen = np.bincount((slices.hours * 4).astype(int), weight, 96)
        grid = np.arange(96) / 4 + 0.125
        for name in ("lunch", "dinner"):
            smooth = np.exp(-0.5 * ((grid[:, None] - grid) / 0.6) ** 2) @ seen
            posterior = (smooth + smooth.mean() * 0.1) ** K["meals"] * np.exp(-0.5 * ((grid - hours[name]) / (1.3 if name == "lunch" else 1.8)) ** 2) * (grid > np.median(risings) + 2.5)
            hours[name] = (grid, posterior / posterior.sum())
    return Rhythm(risings, bedtimes, hours)


def simulate(slices: TimeSlices, roles: Sequence[Role], habits: Habits, seed: int) -> Home:
    random, rhythm = np.random.default_rng(seed), rhythm_of(slices, roles, habits)
    episodes, household = [], []
    for number in range(K["residents"]):
        for _ in range(1 + (random.random() < K["couples"])):
            shift = number * K["days"] * DAY
            own = Resident(habits, roles, rhythm, random).live(K["days"])
            episodes += [each._replace(start=each.start + shift, end=each.end + shift) for each in own]
            household += [number] * len(own)
    lives = Lives(episodes, np.array(household), habits, K["residents"] * K["days"])
    on = [np.column_stack(intervals(lives, role, manner, random)).ravel() for role, manner in zip(roles, manners(slices), strict=True)]
    times, sensor = np.concatenate(on), np.repeat(np.arange(len(on)), [len(each) for each in on])
    order = times.argsort(kind="stable")
    level = (1 - np.arange(len(times)) % 2)[order]
    events = pd.DataFrame(
        {
            "line": np.arange(len(times)),
            "timestamp": _instants(times[order]),
            "sensor": pd.Categorical.from_codes(sensor[order], slices.sensors),
            "value": pd.Categorical.from_codes(level, ["OFF", "ON"]),
            "level": level.astype(float),
        }
    )
    named = lives.activity != lives.names.index(WALKING)
    spans = pd.DataFrame({"start": _instants(lives.start), "end": _instants(lives.end), "activity": np.array(lives.names)[lives.activity]})[named]
    sensors = pd.DataFrame({"room": [each.room for each in roles], "kind": "", "numeric": False}, index=pd.Index(slices.sensors, name="sensor"))
    days = FIRST_DAY.astype("M8[D]") + np.arange(int(lives.days))
    return Home(events, spans.sort_values("start", ignore_index=True), sensors, days, [], None)


def _instants(minutes: np.ndarray) -> np.ndarray:
    return FIRST_DAY + (minutes * 60e6).astype("m8[us]")
