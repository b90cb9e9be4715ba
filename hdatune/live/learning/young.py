"""In a home's first days, a sensor that has not fired yet is believed by its name."""

import pandas as pd

from casas import Home
from casas.simulation import OBJECTS
from hdatune.config import SearchOptions
from hdatune.tasks.homes.roles.named import named_roles
from hdatune.tasks.homes.selection import reason_of_kind

YOUNG = pd.Timedelta(days=7)


def expected_sensors(home: Home, options: SearchOptions) -> list[str]:
    """Return the switches that watch a room, or a thing with a room of its own. What a meter means takes readings."""
    if home.events["timestamp"].iloc[-1] - home.events["timestamp"].iloc[0] > YOUNG:
        return []
    sensors = home.sensors
    return [
        name
        for name, role in named_roles(home, [], options).items()
        if (OBJECTS.get(role.object) or (role.room and role.way in ("motion", "presence")))
        and not (sensors["numeric"][name] or reason_of_kind(sensors["kind"][name]))
    ]
