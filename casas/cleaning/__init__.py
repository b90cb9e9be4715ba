from casas.cleaning.timezones import instants, local_days

__all__ = ["instants", "local_days"]
