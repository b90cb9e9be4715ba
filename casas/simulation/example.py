"""A simulated flat with one resident, whose log is written as Home Assistant's History panel would write it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from casas.simulation.habits import Habits, read_habits
from casas.simulation.households import FIRST_DAY, simulate
from casas.simulation.lives import Lives
from casas.simulation.observed import Manner, Rhythm, usual_rhythm
from casas.simulation.roles import Role

EXAMPLE_ZONE, START = "Europe/Berlin", pd.Timestamp("2026-03-02")
EXAMPLE_SENSORS = {
    **{
        f"binary_sensor.{name}_motion": Role(name.removesuffix("_room"), "", "motion")
        for name in ("bedroom", "bathroom", "kitchen", "living_room", "hall")
    },
    "binary_sensor.bed_occupancy": Role("bedroom", "bed", "pressure"),
    "binary_sensor.wardrobe_door": Role("bedroom", "wardrobe", "contact"),
    "binary_sensor.toilet_flush": Role("bathroom", "toilet", "vibration"),
    "binary_sensor.shower_flow": Role("bathroom", "shower", "flow"),
    "binary_sensor.fridge_door": Role("kitchen", "fridge", "contact"),
    "binary_sensor.dining_table_presence": Role("dining", "table", "presence"),
    "binary_sensor.sofa_occupancy": Role("living", "seat", "pressure"),
    "binary_sensor.desk_presence": Role("office", "desk", "presence"),
    "binary_sensor.front_door": Role("entrance", "front_door", "contact"),
    "sensor.stove_power": Role("kitchen", "stove", "power"),
    "sensor.tv_power": Role("living", "tv", "power"),
}


@dataclass(frozen=True)
class _Flat:
    roles: list[Role]
    people = 1

    def rhythm(self, habits: Habits) -> Rhythm:
        return usual_rhythm(habits)


def example_home(
    sensors: Mapping[str, Role] = EXAMPLE_SENSORS, days: int = 10, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return its history, with times in UTC, and what the resident did, under the plain names and in local time."""
    habits, roles, random = read_habits(), list(sensors.values()), np.random.default_rng(seed)
    manners = [Manner.flawless(role) for role in roles]
    home = simulate(Lives(_Flat(roles), habits, 1, 1, days, seed), list(sensors), roles, manners, seed)

    def local(times: pd.Series) -> pd.Series:
        return (START.tz_localize(EXAMPLE_ZONE) + (times - FIRST_DAY)).dt.floor("ms")

    entities, is_on = home.events["sensor"].astype(str), home.events["level"] > 0
    watts = np.where(is_on, random.uniform(90, 140, len(is_on)), random.uniform(0, 1, len(is_on))).round(1)
    is_meter = entities.map(lambda name: sensors[name].way == "power")
    history = {
        "entity_id": entities,
        "state": np.where(is_meter, watts.astype(str), np.where(is_on, "on", "off")),
        "last_changed": local(home.events["timestamp"]).dt.tz_convert("UTC").dt.strftime("%FT%T.%f").str[:-3] + "Z",
    }
    names = home.spans["activity"].map(lambda key: habits.activities[key].name)
    spans = pd.DataFrame(
        {side: local(home.spans[side]).dt.floor("s") for side in ("start", "end")} | {"activity": names}
    )
    goes_on = (spans["activity"] == spans["activity"].shift()) & (spans["start"] == spans["end"].shift())
    spans = spans.groupby((~goes_on).cumsum()).agg({"start": "first", "end": "last", "activity": "first"})
    # The simulation switches everything off at its end, which no real home does.
    log = pd.DataFrame(history)[home.events["timestamp"] < FIRST_DAY + days - np.timedelta64(1, "m")]
    return log.sort_values("entity_id", kind="stable"), spans[spans["activity"] != ""]
