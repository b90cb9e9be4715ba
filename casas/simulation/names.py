"""What the words of a name say: of a sensor, its role, and of an activity, its concepts."""

from collections.abc import Sequence

from casas.cleaning.meanings import Meaning
from casas.cleaning.sensors import ENTITY_ID
from casas.simulation.roles import OBJECTS, Role
from casas.simulation.vocabulary import Word

# The object and the way that the domain of a Home Assistant entity tells. Some tell the object only if no word does.
DOMAINS = {
    "light": ("light", "switch"),
    "fan": ("fan", "switch"),
    "person": ("person", "location"),
    "device_tracker": ("person", "location"),
    "media_player": ("tv", "switch"),
    "remote": ("tv", "switch"),
    "cover": ("blind", "switch"),
    "lock": ("front_door", "contact"),
    **dict.fromkeys(["switch", "input_boolean"], ("", "switch")),
    **dict.fromkeys(["button", "input_button", "event"], ("", "button")),
}
AUTOMATIC_DOMAINS = ("vacuum", "lawn_mower", "climate", "water_heater", "humidifier", "automation", "script", "update")
# Of several that are named, the later in each list gives way: a desk lamp is a light, and a fridge door a fridge.
FITTINGS, PARTS = ("light", "blind", "window"), ("seat", "table", "fan", "cupboard", "door", "water", "person")
INNER_ROOMS, PASSAGES = ("toilet", "bathroom", "closet"), ("other", "outside", "entrance", "hall")
IN_ROOM = {
    **{("sink", room): "basin" for room in ("bathroom", "toilet", "bedroom")},
    **{("water", room): "basin" for room in ("bathroom", "toilet")},
    **{("cupboard", room): "wardrobe" for room in ("bedroom", "closet")},
    **{("wardrobe", room): "cupboard" for room in ("kitchen", "dining", "bathroom")},
    **{("seat", room): "table" for room in ("dining", "kitchen")},
    **{(thing, "office"): "desk" for thing in ("seat", "table")},
    **{(thing, "kitchen"): "sink" for thing in ("basin", "water")},
    ("cupboard", "bathroom"): "grooming",
    ("fan", "kitchen"): "stove",
    ("door", "entrance"): "front_door",
}
WET = ("toilet", "basin", "shower", "sink", "water")
USUAL_WAYS = {
    **dict.fromkeys(["front_door", "back_door", "door", "window", "cupboard", "wardrobe", "medicine"], "contact"),
    **dict.fromkeys(["fridge", "freezer", "food", "crockery", "pans", "bin"], "contact"),
    **dict.fromkeys(["bed", "seat"], "pressure"),
    **dict.fromkeys(["light", "fan", "blind"], "switch"),
    **dict.fromkeys(["tv", "audio", "computer", "toaster", "kettle", "iron"], "power"),
    **dict.fromkeys(WET, "flow"),
    "person": "location",
}
OF_A_ROOM = ("motion", "presence", "humidity", "level")
FOODS = {"eat", "meal", "breakfast", "lunch", "dinner", "snack", "drink"}
# Two concepts that together mean something else.
JOINED = {
    ("sleep", "toilet"): ("toilet", "night"),
    ("sleep", "nap"): ("nap",),
    ("work", "clean"): ("clean",),
    ("away", "clean"): ("clean",),
    **{(verb, thing): (thing,) for verb in ("wash", "clean") for thing in ("dishes", "teeth", "laundry")},
    **{(place, "tv"): ("tv",) for place in ("sleep", "rest")},
    **{(place, "clean"): ("clean",) for place in ("toilet", "shower", "sleep")},
}
ACTIVITY_AT = {
    **dict.fromkeys(["kitchen", "stove", "microwave", "toaster"], "cook"),
    **dict.fromkeys(["bathroom", "basin", "grooming"], "wash"),
    **dict.fromkeys(["office", "desk", "computer"], "work"),
    **dict.fromkeys(["living", "seat"], "rest"),
    **dict.fromkeys(["dining", "table"], "eat"),
    **dict.fromkeys(["closet", "wardrobe"], "dress"),
    **dict.fromkeys(["laundry", "washer", "dryer", "iron"], "laundry"),
    **{"bedroom": "sleep", "kettle": "drink", "dishwasher": "dishes", "audio": "music", "outside": "away"},
}


def split_entity(name: str) -> tuple[str, str]:
    """Return a Home Assistant entity's domain and the rest of its id. Any other name has no domain."""
    entity = ENTITY_ID.fullmatch(name)
    is_known = entity and (entity[1] in (*DOMAINS, *AUTOMATIC_DOMAINS) or entity[1].endswith("sensor"))
    return (entity[1], entity[2]) if entity and is_known else ("", name)


def role_of_words(
    name: Sequence[Word], area: Sequence[Word], kind: Sequence[Word], domain: str, meaning: Meaning | None
) -> Role:
    """Return what a sensor's name, area and kind say. The room stays empty if no word names one."""
    sources = {"name": name, "area": area, "kind": kind}
    quoted = {label: ", ".join(w.text for w in words if _tells(w)) for label, words in sources.items()}
    evidence = [
        f"{label}: {text}" for label, text in (quoted | {"domain": domain * (domain in DOMAINS)}).items() if text
    ]
    way = _way(name, kind, domain, meaning)
    rooms, things = _rooms_and_objects([*name, *kind], area, way)
    thing = _object(things, domain, way)
    if domain in AUTOMATIC_DOMAINS or any("automatic" in word.keys("grammar") for word in name):
        thing = thing * (thing in FITTINGS)
    if thing == "door" and "outside" in rooms:
        thing = "back_door"
    # An area is kept up to date when a device is moved, but a door stands in one room and leads into another.
    rooms = rooms + _keys(area, "rooms") if thing == "door" else _keys(area, "rooms")[:1] + rooms
    ranks = [_rank(room, PASSAGES, INNER_ROOMS * ("bedroom" in rooms)) for room in rooms]
    room = rooms[ranks.index(min(ranks))] if rooms else ""
    if not room and thing in (*FITTINGS, ""):
        room = next(filter(None, map(OBJECTS.get, things)), "")
    thing = IN_ROOM.get((thing, room), thing)
    if meaning and meaning.rule in ("cycle", "total") and not way:
        way = "flow" if thing in WET else USUAL_WAYS[thing] if thing in ("bed", "seat") else "power"
    if thing in ("bed", "seat") and way in ("button", "contact") and not (meaning and meaning.rule == "press"):
        way = "pressure"  # a mat is often wired to such a device
    if thing == "water" and way == "power":
        way = "flow"
    return Role(room, thing, way, "; ".join(evidence))


def _tells(word: Word) -> bool:
    return any(key != "plain" for _, key in word.senses)


def _keys(words: Sequence[Word], table: str) -> list[str]:
    return [key for word in words for key in word.keys(table)]


def _rank(key: str, last: Sequence[str], first: Sequence[str]) -> int:
    return first.index(key) - len(first) if key in first else last.index(key) + 1 if key in last else 0


def _way(name: Sequence[Word], kind: Sequence[Word], domain: str, meaning: Meaning | None) -> str:
    # An entity's id begins with its device's name, so its last word is the nearest to what it reports.
    ways = _keys(kind, "ways") * (domain not in DOMAINS) + _keys(name, "ways")[::-1]
    if meaning and not meaning.has_states:
        measured = ("humidity", "level") if meaning.rule in ("rise", "range") else ("power", "flow", "level")
        found = [way for way in ways if way in (*measured, "humidity", "pressure", "vibration")]
        return found[0] if found else "level" * (meaning.rule in ("rise", "range"))
    if domain in DOMAINS:
        return "power" if domain == "switch" and "power" in ways else DOMAINS[domain][1]
    if meaning and meaning.rule == "presence":
        return "location"
    # Zigbee2MQTT calls the pulses of every motion sensor occupancy.
    if ways[:1] == ["presence"] and "motion" in ways:
        return "motion"
    return next((way for way in ways if way not in ("level", "humidity")), ways[0] if ways else "")


def _rooms_and_objects(words: Sequence[Word], area: Sequence[Word], way: str) -> tuple[list[str], list[str]]:
    """A word such as "toilet" is the room in "toilet door" and "toilet motion", unless another room is named."""
    double = [word for word in words if word.keys("rooms") and word.keys("objects")]
    single = [word for word in words if word not in double]
    rooms, things = _keys(single, "rooms"), _keys(single, "objects")
    elsewhere = set(rooms + _keys(area, "rooms")) - {*PASSAGES, *_keys(double, "rooms")}
    is_room = set(things) - {"seat", "water", *_keys(double, "objects")} or (way in OF_A_ROOM and not elsewhere)
    return (rooms + _keys(double, "rooms"), things) if is_room else (rooms, _keys(double, "objects") + things)


def _object(things: list[str], domain: str, way: str) -> str:
    implied = DOMAINS.get(domain, ("", ""))[0]
    if implied in ("light", "person") or way == "location":
        return implied or "person"
    if way in OF_A_ROOM:  # a light or a window is then only the device that it is part of
        hosts = (*FITTINGS, "fan", "person", "door" * (way not in ("motion", "presence")))
        things = [each for each in things if each not in hosts]
    if implied == "tv":
        things = [each for each in things if each in ("tv", "audio", "computer", "phone")]
    if implied == "front_door" and things in ([], ["door"]):
        return implied
    return min(things, key=lambda each: _rank(each, PARTS, FITTINGS), default=implied)


def concepts_of_words(words: Sequence[Word], places: Sequence[Word]) -> list[str]:
    """Return what an activity's name speaks of. ``places`` are the same name's words for rooms and objects."""
    found = dict.fromkeys(_keys(words, "activities"))
    if "making" in _keys(words, "grammar") and FOODS & set(found):
        found = dict.fromkeys(["cook", *("meal" if concept == "eat" else concept for concept in found)])
    for pair, meant in JOINED.items():
        if set(pair) <= set(found):
            found = dict.fromkeys([*meant, *(concept for concept in found if concept not in pair)])
    at = [ACTIVITY_AT[key] for key in _keys(places, "objects") + _keys(places, "rooms") if key in ACTIVITY_AT]
    if set(found) <= {"morning", "evening", "night"}:
        found |= dict.fromkeys(_keys(words, "hints")[:1] or at[:1])
    return list(found)
