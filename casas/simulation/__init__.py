"""What each sensor watches, and simulated residents who set it off."""

from casas.simulation.example import EXAMPLE_SENSORS, EXAMPLE_ZONE, example_home
from casas.simulation.habits import Habits, read_habits
from casas.simulation.households import simulate
from casas.simulation.lives import Lives
from casas.simulation.names import USUAL_WAYS, concepts_of_words, role_of_words, split_entity
from casas.simulation.observed import Manner, Observed
from casas.simulation.roles import ACTIVITY_CONCEPTS, OBJECTS, ROOMS, WAYS, Role, room_of
from casas.simulation.ties import tie
from casas.simulation.vocabulary import ACTIVITY_TABLES, SENSOR_TABLES, Vocabulary, Word
from casas.simulation.wishes import WISHES, minutes_active

__all__ = [
    "ACTIVITY_CONCEPTS",
    "ACTIVITY_TABLES",
    "EXAMPLE_SENSORS",
    "EXAMPLE_ZONE",
    "OBJECTS",
    "ROOMS",
    "SENSOR_TABLES",
    "USUAL_WAYS",
    "WAYS",
    "WISHES",
    "Habits",
    "Lives",
    "Manner",
    "Observed",
    "Role",
    "Vocabulary",
    "Word",
    "concepts_of_words",
    "example_home",
    "minutes_active",
    "read_habits",
    "role_of_words",
    "room_of",
    "simulate",
    "split_entity",
    "tie",
]
