"""Which day a time of day falls on, in a list that gives dates only now and then."""

import numpy as np

from casas.errors import Faults

HOUR, DAY = np.timedelta64(1, "h"), np.timedelta64(1, "D")
# A longer one is likelier a slip in a time.
LONGEST_NIGHT = 16 * HOUR
# An entry follows on from another if it starts within this time of that one's end.
LONGEST_PAUSE = 3 * HOUR
AFTERNOON = 13 * HOUR


def settle_nights(times: np.ndarray, bare: np.ndarray, lines: np.ndarray, faults: Faults) -> None:
    """Move the (start, end) ``times`` that were ``bare`` of a date, and so have that of their entry, in place.

    23:00 to 7:00 ends on the next day, unless it opens its own day. What lies on a day that has no entry is cut off,
    since the rest of that day would count as labelled.
    """
    if not bare.any():
        return
    starts, ends = times.T
    days = starts.astype("datetime64[D]")
    is_late = (starts - days >= AFTERNOON) & (ends + DAY - starts <= LONGEST_NIGHT)
    is_night = bare[:, 1] & (ends < starts) & (is_late | (ends == days))
    ends[is_night] += DAY
    for night in np.flatnonzero(is_night & bare[:, 0] & (ends > days + DAY)).tolist():
        last = night
        while (
            last + 1 < len(times) and days[last + 1] == days[night] and bare[last + 1].all() and _follows(times, last)
        ):
            if not night or days[night - 1] != days[night]:
                times[night] -= DAY
                break
            last += 1
            times[last] += DAY

    steps_back = (days[1:] == days[:-1]) & (np.diff(starts) < -LONGEST_PAUSE)
    what = "times that step back, kept on their date; write 1pm or 13:00, and after midnight the new date"
    faults.add(what, lines[1:][steps_back & bare[1:, 0]])
    limits = np.column_stack([days - DAY * np.isin(days - DAY, days), days + DAY + DAY * np.isin(days + DAY, days)])
    kept = np.where(bare, times.clip(limits[:, :1], limits[:, 1:]), times)
    is_cut = ((kept < times) | (kept > times)).any(axis=1)
    faults.add("nights cut off at midnight, since the day beyond has no entry", lines[is_cut])
    times[:] = kept


def _follows(times: np.ndarray, row: int) -> bool:
    """Whether the next entry, were it a day later, would start soon after this one's end."""
    return bool(0 * HOUR <= times[row + 1, 0] + DAY - times[row, 1] <= LONGEST_PAUSE)
