"""What all forms of Home Assistant's history share: how an entity's state and attributes become a value and a kind."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from casas.arrays import categorical_of, holds_for
from casas.cleaning.kinds import kind_of_device

# The state of these is a mode, such as "heat". What they are doing is in this attribute.
ACTIONS = {"climate": "hvac_action", "humidifier": "action"}


def with_actions(rows: pd.DataFrame, *columns: pd.Series) -> pd.DataFrame:
    """Make a thermostat's action, from one of the ``columns``, its value. A state that was cleared is "none"."""
    values = rows["value"].cat
    texts, codes = [*values.categories.tolist(), "none"], values.codes.to_numpy(np.int32, copy=True)
    if not (is_empty := (rows["value"] == "").to_numpy()).all():
        codes[is_empty] = len(texts) - 1
    is_actor = holds_for(rows["sensor"], lambda name: name.partition(".")[0] in ACTIONS)
    for actions in columns:
        acts = is_actor & (actions != "").to_numpy()
        acts &= ~rows["value"].isin(["off", "unavailable", "unknown"]).to_numpy()
        codes[acts] = len(texts) + actions.cat.codes.to_numpy(np.int32)[acts]
        texts += actions.cat.categories.tolist()
    return rows.assign(value=categorical_of(texts, codes)) if (codes != values.codes.to_numpy()).any() else rows


def with_kinds(rows: pd.DataFrame, attributes: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    """Add the column ``kind``, from the device class and the unit among each entity's ``attributes``."""
    sensors = rows["sensor"].cat
    own = [attributes.get(name, {}) for name in sensors.categories.tolist()]
    kinds = [kind_of_device(each.get("device_class"), each.get("unit_of_measurement")) for each in own]
    return rows.assign(kind=categorical_of(kinds, sensors.codes))
