"""Turning the rows of a log, whatever its form, into sound events.

It puts them in order and in the home's time zone, repairs values and decides what "on" means, describes the sensors,
and gives each event its activity from labels or spans. What it changes or skips is noted as a fault.
"""

from casas.cleaning.kinds import kind_of_device
from casas.cleaning.meanings import Meaning
from casas.cleaning.timezones import find_zone, instants, local_days

__all__ = ["Meaning", "find_zone", "instants", "kind_of_device", "local_days"]
