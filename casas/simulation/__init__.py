"""What each sensor watches, and simulated residents who set it off."""

from casas.simulation.roles import ACTIVITY_CONCEPTS, OBJECTS, ROOMS, WAYS, Role

__all__ = ["ACTIVITY_CONCEPTS", "OBJECTS", "ROOMS", "WAYS", "Role"]
