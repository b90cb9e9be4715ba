"""What "on" means for each sensor. It is settled once from a whole log, and can then be applied to any later one."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from casas.cleaning.meanings.meaning import Meaning
from casas.cleaning.meanings.readings import meaning_of_readings
from casas.cleaning.meanings.states import level_of, meaning_of_states
from casas.cleaning.restated import BySensor

__all__ = ["Meaning", "find_meanings", "with_levels"]


def find_meanings(rows: pd.DataFrame, sensors: pd.DataFrame) -> dict[str, Meaning]:
    """``rows`` are all that tell a sensor's state, in order of time."""
    grouped, values = BySensor.of(rows), rows["value"].cat
    codes, levels, names = values.codes.to_numpy(), rows["level"].to_numpy(), rows["sensor"].cat.codes.to_numpy()
    end = grouped.times.max() / 1e6
    described = list(zip(sensors.index, sensors["kind"].str.lower(), sensors["numeric"], strict=True))
    meanings = {}
    for start, stop in grouped.bounds():
        own, seconds = grouped.order[start:stop], grouped.times[start:stop] / 1e6
        name, kind, numeric = described[names[own[0]]]
        lasting, known = np.diff(seconds, append=end), ~np.isnan(levels[own])
        if numeric:
            meanings[name] = meaning_of_readings(kind, seconds[known], levels[own[known]], lasting[known])
        else:
            distinct, states = np.unique(codes[own[known]], return_inverse=True)
            meanings[name] = meaning_of_states(name, values.categories[distinct].tolist(), states, lasting[known])
    return meanings


def with_levels(rows: pd.DataFrame, meanings: Mapping[str, Meaning]) -> pd.DataFrame:
    """Give the rows of each sensor with states the level that its meaning gives their value."""
    names, texts = (rows[column].cat.categories for column in ("sensor", "value"))
    own = [meanings.get(name) for name in names.tolist()]
    sensors, values = (rows[column].cat.codes.to_numpy() for column in ("sensor", "value"))
    has_states = np.array([meaning is not None and meaning.has_states for meaning in own], dtype=bool)
    chosen = np.flatnonzero(has_states[sensors] & rows["level"].notna().to_numpy())
    which, pairs = pd.factorize(sensors[chosen].astype(np.int64) * len(texts) + values[chosen])
    words = texts[pairs % max(len(texts), 1)].tolist()
    found = np.array([level_of(word, own[pair // len(texts)]) for word, pair in zip(words, pairs, strict=True)])
    if (rows["level"].to_numpy()[chosen] == found[which]).all():
        return rows
    levels = rows["level"].to_numpy(copy=True)
    levels[chosen] = found[which]
    return rows.assign(level=levels)
