"""What all forms of Home Assistant's history share: how an entity's state and attributes become a value and a kind."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from casas.arrays import categorical_of
from casas.cleaning.kinds import kind_of_device

# The state of these is a mode, such as "heat". What they are doing is in this attribute.
ACTIONS = {"climate": "hvac_action", "humidifier": "action"}
# Zigbee2MQTT clears the state of such a sensor after each press.
CLEARED = re.compile(r"sensor\.\w+_(?:action|click)")


def with_actions(rows: pd.DataFrame, *columns: pd.Series) -> pd.DataFrame:
    """Make a thermostat's action, from one of the ``columns``, its value. A button that was cleared is idle."""
    sensors, values = rows["sensor"].cat, rows["value"].cat
    texts, codes = [*values.categories.tolist(), "idle"], values.codes.to_numpy(np.int32, copy=True)

    def of_sensors(condition: Any) -> np.ndarray:
        return np.array([bool(condition(name)) for name in sensors.categories.tolist()], dtype=bool)[sensors.codes]

    if (is_button := of_sensors(CLEARED.fullmatch)).any():
        codes[is_button & rows["value"].isin(["", "None"]).to_numpy()] = len(texts) - 1
    for actions in columns:
        acts = of_sensors(lambda name: name.partition(".")[0] in ACTIONS) & (actions != "").to_numpy()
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
