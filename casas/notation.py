"""What the user says of how dates and numbers are written. It counts only where a file does not show it."""

from dataclasses import dataclass

from casas.errors import LogError

DATE_ORDERS = ("day-first", "month-first", "year-first")
DECIMAL_MARKS = ("point", "comma")


@dataclass(frozen=True)
class Notation:
    dates: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        for name, allowed in (("dates", DATE_ORDERS), ("decimal", DECIMAL_MARKS)):
            if (given := getattr(self, name)) not in (None, *allowed):
                raise LogError(f"--{name} must be {' or '.join(allowed)}, not {given!r:.40}.")
