"""Each night's sleep. A night belongs to the day on which it ends."""

import pandas as pd

from casas.cleaning import local_days
from hdatune.days.spans import HOUR, MINUTE, joined, pauses

# Sleep that resumes within these hours of the clock, or within an hour at any time, is the same night's.
EVENING, MORNING = 21, 6
# Sleep by day is a night's, as after a shift, only if it lasts so long.
LEAST_DAYTIME_MINUTES = 180


def nights(sleep: pd.DataFrame, toilet: pd.DataFrame) -> pd.DataFrame:
    """Return, by day, the longest sleep that ends on it. Both arguments are spans in order of time."""

    def at_night(times: pd.Series) -> pd.Series:
        return (times.dt.hour >= EVENING) | (times.dt.hour < MORNING)

    sleep = joined(sleep, pauses(sleep) < MINUTE)
    is_same_night = at_night(sleep["start"]) & at_night(sleep["end"].shift()) & (pauses(sleep) < 10 * HOUR)
    found = joined(sleep, (pauses(sleep) <= HOUR) | is_same_night)
    found = found[at_night(found["start"]) | at_night(found["end"]) | (found["minutes"] >= LEAST_DAYTIME_MINUTES)]
    found = found.set_axis(local_days(found["end"]).astype(str)).sort_values("minutes")
    found = found[~found.index.duplicated(keep="last")].sort_index()
    return pd.DataFrame(
        {
            "bedtime": found["start"],
            "rising": found["end"],
            "sleep_hours": (found["minutes"] / 60).round(2),
            "interruptions": found["pieces"] - 1,
            "night_toilet_visits": toilet["start"].searchsorted(found["end"])
            - toilet["start"].searchsorted(found["start"]),
        }
    )
