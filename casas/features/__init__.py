"""Tables of features from a home: a row for each slice of time, or for each window of events."""

from casas.cleaning.timezones import DAY_SECONDS
from casas.features.following import Follower, minutes_of
from casas.features.slices import Signals

__all__ = ["DAY_SECONDS", "Follower", "Signals", "minutes_of"]
