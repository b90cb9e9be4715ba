"""What each sensor watches, and simulated residents who set it off."""

from casas.simulation.names import USUAL_WAYS, concepts_of_words, role_of_words, split_entity
from casas.simulation.roles import ACTIVITY_CONCEPTS, OBJECTS, ROOMS, WAYS, Role
from casas.simulation.vocabulary import ACTIVITY_TABLES, SENSOR_TABLES, Vocabulary, Word

__all__ = [
    "ACTIVITY_CONCEPTS",
    "ACTIVITY_TABLES",
    "OBJECTS",
    "ROOMS",
    "SENSOR_TABLES",
    "USUAL_WAYS",
    "WAYS",
    "Role",
    "Vocabulary",
    "Word",
    "concepts_of_words",
    "role_of_words",
    "split_entity",
]
