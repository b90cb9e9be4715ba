"""Simulated lives in some sensors, as one `Home`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from casas.home import Home
from casas.simulation.firing import Sensor
from casas.simulation.lives import Lives
from casas.simulation.observed import Manner
from casas.simulation.roles import Role

# The minutes of the lives are then the numbers of their slices.
FIRST_DAY = np.datetime64("1970-01-01")


def simulate(lives: Lives, sensors: Sequence[str], roles: Sequence[Role], manners: Sequence[Manner], seed: int) -> Home:
    """Its sensors are switches, and its activities have the keys of the habits. Walking about has no span."""
    random, edges = np.random.default_rng([seed, 1]), []
    for number, (role, manner) in enumerate(zip(roles, manners, strict=True)):
        ordinal = sum(each.object == role.object for each in roles[:number])
        edges.append(np.column_stack(Sensor(lives, role, manner, random, ordinal).intervals()).ravel())
    times, sensor = np.concatenate(edges), np.repeat(np.arange(len(edges)), [len(each) for each in edges])
    order = times.argsort(kind="stable")
    is_on = 1 - order % 2
    events = {
        "line": np.arange(len(times)),
        "timestamp": _instants(times[order]),
        "sensor": pd.Categorical.from_codes(sensor[order], sensors),
        "value": pd.Categorical.from_codes(is_on, ["OFF", "ON"]),
        "level": is_on.astype(float),
    }
    bounds = {"start": _instants(lives.start), "end": _instants(lives.end), "activity": lives.names[lives.activity]}
    spans = pd.DataFrame(bounds)[~lives.is_walking].sort_values("start", ignore_index=True)
    table = pd.DataFrame({"room": [each.room for each in roles], "kind": "", "numeric": False}, pd.Index(sensors))
    return Home(pd.DataFrame(events), spans, table, FIRST_DAY + np.arange(lives.days), [], None)


def _instants(minutes: np.ndarray) -> np.ndarray:
    return FIRST_DAY + (minutes * 60e6).astype("m8[us]")
