"""Sensors that are easy to buy, and what one would show if a home had it."""

import numpy as np

from casas.simulation.firing import Sensor
from casas.simulation.lives import Lives
from casas.simulation.observed import Manner
from casas.simulation.roles import Role

WISHES = {
    "a pressure mat on the bed": Role("bedroom", "bed", "pressure"),
    "a pressure mat on the sofa": Role("living", "seat", "pressure"),
    "a presence sensor at the dining table": Role("", "table", "presence"),
    "a presence sensor at the desk": Role("", "desk", "presence"),
    "a contact on the front door": Role("entrance", "front_door", "contact"),
    "a contact on the fridge": Role("kitchen", "fridge", "contact"),
    "a contact on the wardrobe": Role("bedroom", "wardrobe", "contact"),
    "a contact on the medicine box": Role("", "medicine", "contact"),
    "a sensor on the toilet's flush": Role("bathroom", "toilet", "vibration"),
    "a hygrometer by the shower": Role("bathroom", "shower", "humidity"),
    "a water sensor at the washbasin": Role("bathroom", "basin", "flow"),
    "a water sensor at the kitchen sink": Role("kitchen", "sink", "flow"),
    "a power meter on the stove": Role("kitchen", "stove", "power"),
    "a smart plug on the kettle": Role("kitchen", "kettle", "power"),
    "a smart plug on the TV": Role("living", "tv", "power"),
    "a smart plug on the washing machine": Role("", "washer", "power"),
    **{f"a motion sensor in the {room}": Role(room, "", "motion") for room in ("kitchen", "bathroom", "bedroom")},
    "a motion sensor in the living room": Role("living", "", "motion"),
}


def minutes_active(lives: Lives, role: Role, random: np.random.Generator) -> np.ndarray:
    """Return the minutes of the lives in which a flawless sensor of that role would be on."""
    starts, ends = Sensor(lives, role, Manner.flawless(role), random).intervals()
    edges = np.zeros(lives.days * 1440 + 1)
    np.add.at(edges, starts.astype(int).clip(0, len(edges) - 1), 1)
    np.add.at(edges, (ends.astype(int) + 1).clip(0, len(edges) - 1), -1)
    return np.flatnonzero(edges.cumsum() > 0)
