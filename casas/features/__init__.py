from casas.slices import Signals
from casas.windows import DAY_SECONDS

__all__ = ["DAY_SECONDS", "Signals"]
