"""Times as callers give them, and as the recogniser counts them: in microseconds, or in minutes, since 1970."""

import math
from datetime import UTC, datetime, timedelta, tzinfo
from numbers import Real

from hdatune.errors import InputError, excerpt
from hdatune.live.messages import EPOCH

MICROSECOND = timedelta(microseconds=1)
# Beyond this, a number is likelier to count milliseconds.
LAST_SECOND = 10**10

Time = datetime | str | float


class Clock:
    """In a home without a ``zone``, the times on its clock are counted as if they were UTC."""

    def __init__(self, zone: tzinfo | None) -> None:
        self.zone = zone

    def read(self, time: Time) -> int:
        if isinstance(time, Real) and 0 <= time < LAST_SECOND and self.zone:
            return round(float(time) * 10**6)
        try:
            moment = time if isinstance(time, datetime) else datetime.fromisoformat(str(time).strip())
            is_zoned = moment.utcoffset() is not None
        except ValueError:
            if not (isinstance(time, Real) and 0 <= time < LAST_SECOND):
                raise InputError(
                    f"{excerpt(time)} is no time. Give a datetime, ISO 8601 text or the seconds since 1970."
                ) from None
            is_zoned = True
        if is_zoned and not self.zone:
            raise InputError(
                f"The time {time} is not one on the home's clock, and the run has no time zone by which to convert it. "
                'Give the Recogniser one, as in timezone="Europe/Amsterdam".'
            )
        return ((moment if is_zoned else moment.replace(tzinfo=self.zone or UTC)) - EPOCH) // MICROSECOND

    def present(self) -> int:
        return self.read(datetime.now(self.zone))

    def shown(self, minutes: float) -> datetime:
        """It is cut to the second. The end of a minute, which lies just before the next, counts as the next."""
        moment = EPOCH + timedelta(seconds=math.floor(minutes * 60 + 1e-5))
        return moment.astimezone(self.zone) if self.zone else moment.replace(tzinfo=None)
