from casas.cleaning.timezones import DAY_SECONDS
from casas.features.slices import Signals

__all__ = ["DAY_SECONDS", "Signals"]
