"""Read the log of a smart home, in any of its usual forms, and make tables of features from it.

`read_home` gives a `Home`: its events, its activities and its sensors. `inspect_home` says what looks wrong in it.
`TimeSlices` and `EventWindows` give features for a classifier. Bad input raises `LogError`.

Inside, `fileio` reads plain files, `readers` knows each form of log, `cleaning` repairs and labels the events,
`loading` puts those steps together, and `features` makes the tables.
Nothing here imports hdatune.
"""

import sys

from casas.cleaning.spans import OTHER_ACTIVITY
from casas.errors import LogError
from casas.features import slices, windows
from casas.features.slices import TimeSlices
from casas.features.windows import EventWindows
from casas.home import Home
from casas.inspection import inspect_home
from casas.loading import read_home
from casas.readers.registry import is_log

__all__ = ["OTHER_ACTIVITY", "EventWindows", "Home", "LogError", "TimeSlices", "inspect_home", "is_log", "read_home"]

# A pickle names the module of each class in it. These are the modules that have moved since the first release.
sys.modules.update({"casas.slices": slices, "casas.windows": windows})
