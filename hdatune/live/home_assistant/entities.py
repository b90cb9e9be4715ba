"""Which of Home Assistant's entities are archived, and what is known of each."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from casas.cleaning import kind_of_device
from hdatune.live.addresses import LinkError
from hdatune.live.archive import Archive, Entity
from hdatune.live.home_assistant.client import Link
from hdatune.live.messages import DAY, SECOND, Change

# The others hold settings, texts, pictures or forecasts: they tell nothing of what people do, and may be secret.
DOMAINS = frozenset(
    {"binary_sensor", "sensor", "event", "button", "input_button", "switch", "input_boolean", "light", "fan", "cover"}
    | {"lock", "valve", "media_player", "remote", "person", "device_tracker", "alarm_control_panel", "input_select"}
    | {"climate", "humidifier", "water_heater", "vacuum"}
)
DIAGNOSTIC_KINDS = frozenset({"battery", "battery charging", "signal", "diagnostic"})
OWN, LABEL = "hdatune", "no_hdatune"


@dataclass(frozen=True)
class Inventory:
    """``entities`` are those to archive, among all the ``ids``. ``latest`` is the time of the last update."""

    entities: list[Entity]
    ids: set[str]
    timezone: str
    latest: int
    states: list[Change]


def take_inventory(link: Link) -> Inventory:
    """The ``states`` have the entities' ids for sensors."""
    timezone, states = link.call("get_config")["time_zone"], link.call("get_states")
    registered, devices, areas = (
        {each[key]: each for each in link.call(f"config/{name}_registry/list")}
        for name, key in (("entity", "entity_id"), ("device", "id"), ("area", "area_id"))
    )
    entities, current = [], []
    for state in states:
        entity_id, attributes = state["entity_id"], state["attributes"]
        entry = registered.get(entity_id, {})
        device = devices.get(entry.get("device_id"), {})
        owners = [entry, device, devices.get(device.get("parent_device_id"), {})]
        area = next((areas[each["area_id"]]["name"] for each in owners if each.get("area_id") in areas), "")
        kind = kind_of_device(attributes.get("device_class"), attributes.get("unit_of_measurement"))
        if kind not in DIAGNOSTIC_KINDS and _is_wanted(entity_id, entry, device):
            entities.append(Entity(entity_id, str(attributes.get("friendly_name") or ""), area, kind, entry.get("id")))
            current.append(Change(_time(state["last_changed"]), entity_id, state["state"], is_restated=True))
    latest = max((_time(state.get("last_updated") or state["last_changed"]) for state in states), default=0)
    return Inventory(entities, {state["entity_id"] for state in states}, timezone, latest, current)


def microseconds(seconds: float) -> int:
    return round(seconds * SECOND)


def _time(text: str) -> int:
    return microseconds(datetime.fromisoformat(text).timestamp())


def has_telling_domain(entity_id: str) -> bool:
    return entity_id.partition(".")[0] in DOMAINS


def _is_wanted(entity_id: str, entry: dict[str, Any], device: dict[str, Any]) -> bool:
    is_own = f".{OWN}_" in entity_id or ["mqtt", OWN] in device.get("identifiers", ())
    is_labelled = any(LABEL in each.get("labels", ()) for each in (entry, device))
    return has_telling_domain(entity_id) and not (is_own or is_labelled or entry.get("entity_category"))


def check_same_home(link: Link, inventory: Inventory, archive: Archive) -> None:
    """At a new address, most of the archive's sensors must be found, or two homes would be mixed for good."""
    known = [sensor.entity_id for sensor in archive.sensors() if sensor.is_present]
    address, before = str(link.server.address), archive.setting("address")
    if address != before and 2 * len(inventory.ids.intersection(known)) < len(known):
        raise LinkError(
            f"{archive.folder} was fetched from {before}, and Home Assistant at {address} lacks most of its sensors. "
            "Give each home a folder of its own."
        )


def expire(inventory: Inventory, archive: Archive) -> None:
    """It takes both machines' clocks to delete: one that has jumped ahead must not empty the archive."""
    archive.expire(min(microseconds(time.time()), inventory.latest + DAY))


def record(link: Link, inventory: Inventory, archive: Archive) -> None:
    archive.describe(inventory.entities, inventory.timezone)
    archive.store(address=str(link.server.address))
