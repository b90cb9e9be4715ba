"""What is told of the present moment."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Night:
    """A night's sleep. Its ``hours`` leave out the ``interruptions``."""

    bedtime: datetime
    rising: datetime
    hours: float
    interruptions: int


@dataclass(frozen=True)
class Now:
    """What is going on in a home. Whatever is not known is None. Times are on the home's clock.

    Attributes
    ----------
    activity : str or None
        The current activity. It is None while the model is unsure, or the sensors give no evidence.
    confidence : float
        The belief in it, from 0 to 1, in steps of 0.05. It is 1 for an answer, and 0 for no activity.
    since : datetime or None
        When the activity began.
    because : tuple of str
        Up to three sensors: the one that tells of the activity, if any, and those that noticed someone last.
    asleep, away : bool or None
        Whether the household sleeps, or is out. Each is None if no activity's name is known to mean that.
    last_night : Night or None
        The ``bedtime``, ``rising``, ``hours`` and ``interruptions`` of the latest night that has ended.
    unusually_quiet : bool
        Whether the home has given no sign of anyone for far longer than is usual at this time of day.
    """

    activity: str | None = None
    confidence: float = 0.0
    since: datetime | None = None
    because: tuple[str, ...] = ()
    asleep: bool | None = None
    away: bool | None = None
    last_night: Night | None = None
    unusually_quiet: bool = False

    def to_dict(self) -> dict[str, Any]:
        """Give the same as JSON holds it.

        Returns
        -------
        dict
            The attributes by name, with times in ISO 8601.
        """
        return _plain(self)


@dataclass(frozen=True)
class SensorChanges:
    """``new`` sensors count from the next refit. ``dead`` ones are unavailable, or silent while the others are not."""

    new: list[str] = field(default_factory=list)
    dead: list[str] = field(default_factory=list)


def _plain(value: Any) -> Any:
    if isinstance(value, Now | Night):
        return {name: _plain(each) for name, each in vars(value).items()}
    return value.isoformat() if isinstance(value, datetime) else list(value) if isinstance(value, tuple) else value
