"""How alike two homes' sensors are by what they watch, or else by their names, rooms and kinds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from casas.simulation import OBJECTS, Role
from hdatune.webdistance.encoder import Encoder
from hdatune.webdistance.words import label_words

EMPTY_WORDS = frozenset({"sensor", "binary"})
# Rooms, and objects, that serve the same activities.
NEIGHBOURS = ("bathroom toilet", "hall entrance", "bedroom closet", "living dining", "kitchen dining")
ALIKE = (
    *("stove microwave toaster pans", "fridge freezer", "food crockery pans cupboard", "sink dishwasher"),
    *("basin toothbrush grooming", "seat tv audio", "desk computer", "washer dryer iron", "front_door back_door"),
)


def _words(sensor: dict[str, Any]) -> list[str]:
    """An id, such as M014, describes nothing: the same one in another home is another sensor."""
    words = [word for part in ("name", "room", "kind") for word in label_words(sensor[part])]
    return [word for word in dict.fromkeys(words) if word not in EMPTY_WORDS and not any(map(str.isdigit, word))]


def sensor_similarity(
    source: list[dict[str, Any]], target: list[dict[str, Any]], encoder: Encoder | None
) -> np.ndarray:
    """Return the cosine between sets of words, or between their encodings; 0 for a sensor without words."""
    ours, theirs = ([_words(sensor) for sensor in home] for home in (source, target))
    sizes = np.outer([len(words) for words in ours], [len(words) for words in theirs])
    if encoder is not None:
        return encoder.similarity([" ".join(words) for words in ours], [" ".join(words) for words in theirs]) * (
            sizes > 0
        )
    return np.array([[len({*a} & {*b}) for b in theirs] for a in ours]) / np.sqrt(sizes.clip(1))


def _related(groups: Sequence[str], ours: str, theirs: str) -> bool:
    return any({ours, theirs} <= set(group.split()) for group in groups)


def _role_similarity(ours: Role, theirs: Role) -> float | None:
    """Return from 1 for the same role to −1 for clearly another, or None if too little is known to compare them."""
    has_rooms = bool(ours.room and theirs.room)
    is_near = not has_rooms or ours.room == theirs.room or _related(NEIGHBOURS, ours.room, theirs.room)
    is_apart = has_rooms and ours.room != theirs.room
    things = {ours.object, theirs.object}
    if "" not in things and len(things) == 1:
        if OBJECTS[ours.object] or ours.object in ("person", "back_door"):  # it does the same anywhere
            return 1.0 if is_near else 0.6
        return (0.4 if is_near else -0.6) if is_apart else 1.0 if has_rooms else 0.4
    if "" not in things and _related(ALIKE, ours.object, theirs.object) and is_near:
        return 0.4
    if not has_rooms:
        ways = {ours.way, theirs.way}
        return -0.6 if "" not in things or ("level" in ways and ways - {"level", ""}) else None
    if not is_near:
        return -1.0
    if things == {""}:
        is_same = ours.way == theirs.way or {ours.way, theirs.way} == {"motion", "presence"}
        return (1.0 if is_same else 0.4) - 0.6 * is_apart
    # Whoever is in a room passes its door, and switches on its light.
    whole = {"", "door", "light"}
    return (0.4 if things <= whole else 0.2 if things & whole else -0.2) - 0.3 * is_apart


def role_similarity(source: Sequence[Role], target: Sequence[Role], by_name: np.ndarray) -> np.ndarray:
    """Compare the roles of two homes' sensors. Where they say too little, the similarity ``by_name`` stands."""
    found = np.array([[_role_similarity(ours, theirs) for theirs in target] for ours in source], dtype=float)
    return np.where(np.isnan(found), by_name, found)
