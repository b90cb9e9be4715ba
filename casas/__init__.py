"""Smart-home logs in the CASAS forms: events in, feature tables out."""

from casas.errors import LogError
from casas.home import OTHER_ACTIVITY, Home, read_home
from casas.lines import is_log
from casas.windows import EventWindows

__all__ = ["OTHER_ACTIVITY", "EventWindows", "Home", "LogError", "is_log", "read_home"]
