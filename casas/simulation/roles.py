"""What a sensor watches: a room, an object in it, and a way of sensing."""

from dataclasses import dataclass

# A closet is one to walk into, a toilet a separate WC, and other a guest room, a children's room, a cellar or an attic.
ROOMS = (
    *("bedroom", "closet", "bathroom", "toilet", "kitchen", "dining", "living", "office", "laundry"),
    *("hall", "entrance", "outside", "other"),
)
# Each object with the room in which it usually stands, if there is one. docs/how-to/sensors.md says what each covers.
OBJECTS = {
    **dict.fromkeys(["bed", "wardrobe"], "bedroom"),
    **dict.fromkeys(["toilet", "basin", "shower", "toothbrush", "grooming", "medicine"], "bathroom"),
    **dict.fromkeys(["sink", "fridge", "freezer", "stove", "microwave", "toaster", "kettle"], "kitchen"),
    **dict.fromkeys(["food", "crockery", "pans", "dishwasher", "bin"], "kitchen"),
    "table": "dining",
    **dict.fromkeys(["seat", "tv", "audio"], "living"),
    **dict.fromkeys(["desk", "computer"], "office"),
    **dict.fromkeys(["washer", "dryer", "iron"], "laundry"),
    "front_door": "entrance",
    **dict.fromkeys(["back_door", "door", "window", "blind", "light", "fan", "cupboard"], ""),
    **dict.fromkeys(["cleaning", "phone", "exercise", "water", "person"], ""),
}
# Motion pulses, and presence is held while someone is there. A level is one of light, CO2, noise or temperature.
WAYS = (
    *("motion", "presence", "contact", "pressure", "vibration", "button"),
    *("power", "switch", "flow", "humidity", "level", "location"),
)
# These are set off by someone nearby, who need touch nothing.
SEEING = ("motion", "presence", "level")
# What the name of an activity may speak of.
ACTIVITY_CONCEPTS = (
    *("sleep", "nap", "away", "leave", "enter", "toilet", "wash", "teeth", "shower", "dress"),
    *("cook", "eat", "meal", "drink", "snack", "dishes", "laundry", "clean", "medicine"),
    *("work", "tv", "rest", "read", "phone", "music", "guests", "exercise"),
    *("breakfast", "lunch", "dinner", "morning", "evening", "night"),
)


@dataclass(frozen=True)
class Role:
    """What one sensor watches. Each part is empty if it is unknown, and ``object`` also if it watches a whole room."""

    room: str = ""
    object: str = ""
    way: str = ""
    evidence: str = ""


def room_of(role: Role) -> str:
    """Return its room, or else that in which its object usually stands."""
    return role.room or OBJECTS.get(role.object, "") or "kitchen" * (role.object == "cupboard")
