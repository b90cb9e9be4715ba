"""What each of a home's sensors watches, and what the names of its activities speak of. No label is read."""

from dataclasses import replace
from typing import Any

from casas import Home
from casas.simulation import OBJECTS, USUAL_WAYS, Role
from hdatune.tasks.homes.roles.activities import activity_concepts
from hdatune.tasks.homes.roles.named import named_roles

__all__ = ["activity_concepts", "find_roles"]


def find_roles(home: Home, sensors: list[str], options: Any) -> list[Role]:
    roles = named_roles(home, sensors, sensors, options).values()
    return [
        replace(role, room=role.room or OBJECTS.get(role.object, ""), way=role.way or USUAL_WAYS.get(role.object, ""))
        for role in roles
    ]
