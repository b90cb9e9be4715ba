"""Telling a home by its content."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_array

from casas.cleaning import instants
from casas.simulation import Role, read_habits
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.roles.survey import CORRECTED
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.identity import check_overlap, digest, fingerprints
from hdatune.tasks.task import Labels, Task

MOMENTS_IN_A_KEY = 12


def home_fingerprints(task: Task) -> dict[str, str]:
    """They cover the user's corrections, mappings and habits, but not what hdatune infers or brings itself.

    So a later hdatune, with better words and habits, can still resume the run.
    """
    assert isinstance(task.schema, HomeSchema)

    def content(minutes: Minutes, roles: list[Role]) -> list[Any]:
        events, sensors = minutes.home.events, minutes.home.sensors.reset_index().to_numpy(dtype=object)
        times, numbers = instants(events["timestamp"]), pd.Index(minutes.sensors).get_indexer(events["sensor"])
        parts = [sensors, times.view(np.int64), numbers, events["level"].fillna(-np.inf).to_numpy()]
        watched = [[role.room, role.object, role.way] * role.evidence.startswith(CORRECTED) for role in roles]
        return parts + [watched] * any(watched)

    sources = [
        [
            *content(s.minutes, s.roles),
            s.classes,
            s.labels.codes,
            [sorted(s.fixed_sensors.items()), sorted(s.fixed_activities)],
        ]
        for s in task.sources
    ]
    found = fingerprints(task, [*content(task.splits[-1].problem.features, task.schema.roles), None], sources)
    if task.simulation and (habits := task.simulation.names.habits) != read_habits():
        found["habits"] = digest([habits.model_dump()])
    return found


def check_homes_apart(source: tuple[Minutes, Labels], target: tuple[Minutes, Labels]) -> list[str]:
    """A moment is a second with events. Its key is the pauses and values that led up to it.

    Those stay the same in a copy with another time zone, or with other names for its sensors.
    """

    def keyed(minutes: Minutes, labels: Labels) -> pd.Series:
        events = minutes.home.events
        seconds, firsts = np.unique(instants(events["timestamp"]).astype("M8[s]").view(np.int64), return_index=True)
        values = np.add.reduceat(hash_array(events["level"].fillna(-1).to_numpy()), firsts)
        moments = hash_array(np.diff(seconds, prepend=seconds[0]).astype(np.uint64) + values)
        keys = np.convolve(moments, hash_array(np.arange(1, MOMENTS_IN_A_KEY + 1)))[: len(moments)]
        return pd.Series(labels.codes[minutes.slices.numbers.searchsorted(seconds // 60)], keys)

    return check_overlap(keyed(*source), keyed(*target), "moments")
