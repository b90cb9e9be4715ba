from casas.spans import local_days
from casas.zones import instants

__all__ = ["instants", "local_days"]
