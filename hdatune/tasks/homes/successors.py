"""Joining the events of a replaced or renamed sensor to those of its successor."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from casas import Home
from casas.cleaning import instants


def lineages(names: pd.Index, successors: Mapping[str, str]) -> dict[str, list[str]]:
    """Take the latest name of each sensor that has been succeeded to those of its names that are among ``names``."""
    found = {
        new: [name for name in names if successors.get(name, name) == new] for new in dict.fromkeys(successors.values())
    }
    return {new: own for new, own in found.items() if set(own) - {new}}


def with_successors(home: Home, successors: Mapping[str, str]) -> Home:
    """``successors`` takes each old name to the latest one.

    Each device counts until the next one's first event, since a dead one may go on reporting that it is unavailable.
    The joined sensor has the kind and the meaning of the device with the most events.
    """
    if not (groups := lineages(home.sensors.index, successors)):
        return home
    known = home.events[home.events["level"].notna()]
    counts, firsts = known["sensor"].value_counts(), known.drop_duplicates("sensor")
    starts = dict(zip(firsts["sensor"], instants(firsts["timestamp"]), strict=True))
    sensors, meanings = home.sensors.copy(), dict(home.meanings or {})
    handovers, silent = [], []
    for new, own in groups.items():
        heard = sorted((name for name in own if name in starts), key=starts.__getitem__) or own[:1]
        handovers += [(old, later, starts[later]) for old, later in pairwise(heard)]
        silent += [name for name in own if name not in heard]
        main = max(heard, key=counts.__getitem__)
        sensors = sensors.drop([name for name in own if name != main]).rename({main: new})
        if home.meanings:
            rest = sorted({state for name in own for state in meanings.pop(name).rest})
            meanings[new] = replace(home.meanings[main], rest=rest)
    sensors = sensors.sort_index()

    def joined(rows: pd.DataFrame) -> pd.DataFrame:
        names, times = rows["sensor"], instants(rows["timestamp"])
        is_out = names.isin(silent).to_numpy(copy=True)
        for old, later, moment in handovers:
            is_out |= np.where(times < moment, names == later, names == old)
        codes = sensors.index.get_indexer([successors.get(name, name) for name in names.cat.categories])
        renamed = pd.Categorical.from_codes(codes[names.cat.codes], sensors.index.rename(None))
        return rows.assign(sensor=renamed)[~is_out].reset_index(drop=True)

    states = None if home.states is None else joined(home.states)
    return replace(
        home, events=joined(home.events), states=states, sensors=sensors, meanings=home.meanings and meanings
    )
