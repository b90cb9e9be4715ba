"""The sensors, with those first that need a look."""

from typing import Any

from hdatune.live.web.visit import Visit

# Of the sensors that are left out there may be a thousand, which a search narrows down.
MOST_LISTED = 60
WORDS = {"tv": "TV", "living": "living room", "dining": "dining room", "none": ""}


def words_for(key: str) -> str:
    return WORDS.get(key, key.replace("_", " "))


def rows_of(visit: Visit) -> dict[str, dict[str, Any]]:
    """Give each sensor its row, with the corrections that still wait, and the ``flags`` that call for a look."""
    sensors, connection = visit.household.sensors, visit.service.connection
    surveyed, waiting = sensors.surveyed(), sensors.waiting()
    dead = connection.loop.sensor_changes.dead if connection else []
    rows = {}
    for name in surveyed | {name: each for name, each in visit.entities.items() if each.is_present}:
        row = surveyed.get(name, {"use": "", "why": ""}) | {k: v for k, v in waiting.get(name, {}).items() if v}
        entity, role = visit.entities.get(name), [words_for(row.get(part, "")) for part in ("room", "object", "way")]
        flags = {
            "new": name not in surveyed,
            "removed": entity and not entity.is_present and row["use"] == "yes",
            "silent": name in dead,
            "place unknown": row["use"] == "yes" and not any(role[:2]),
        }
        rows[name] = row | {
            "sensor": name,
            "title": visit.sensor_title(name),
            "entity_id": entity.entity_id if entity else name,
            "role": " · ".join(filter(None, role)),
            "flags": [flag for flag, holds in flags.items() if holds],
            "is_waiting": name in waiting,
        }
    return rows


def show(visit: Visit) -> dict[str, Any]:
    sought = visit.text("find").strip().casefold()
    rows = [
        row
        for row in sorted(rows_of(visit).values(), key=lambda row: (not row["flags"], row["title"].casefold()))
        if sought in " ".join(row[key] for key in ("sensor", "entity_id", "title", "role")).casefold()
    ]
    headings = {"": "New", "yes": "In use", "no": "Not in use"}
    return {
        "groups": {heading: [row for row in rows if row["use"] == use] for use, heading in headings.items()},
        "most": MOST_LISTED,
    }
