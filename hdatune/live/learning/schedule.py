"""When a live home's model is fitted again, if nobody has told it anything."""

from datetime import datetime, time, timedelta

from hdatune.live.household.clock import MINUTE, Clock

# Most people sleep then, and Home Assistant cleans its own database at 04:12.
NIGHT = time(3, 30)
SHORTEST_PAUSE = 10 * MINUTE


def next_refit(fitted_at: float, history_start: float | None, clock: Clock) -> float:
    """It is on the next night, or sooner for a young model: when its history has become twice as long."""
    today = clock.time(fitted_at).date()
    nights = (datetime.combine(today + timedelta(days), NIGHT, clock.zone).timestamp() for days in (0, 1))
    night = next(each for each in nights if each > fitted_at)
    if history_start is None:
        return night
    return min(night, fitted_at + max(fitted_at - history_start, SHORTEST_PAUSE))
