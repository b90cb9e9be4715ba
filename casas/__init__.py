"""Smart-home logs in any form: events in, feature tables out."""

from casas.errors import LogError
from casas.forms import is_log
from casas.home import Home, read_home
from casas.inspection import inspect_home
from casas.slices import TimeSlices
from casas.spans import OTHER_ACTIVITY
from casas.windows import EventWindows

__all__ = ["OTHER_ACTIVITY", "EventWindows", "Home", "LogError", "TimeSlices", "inspect_home", "is_log", "read_home"]
