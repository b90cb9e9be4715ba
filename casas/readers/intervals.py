"""The start and the end of each row of a table, with the day that is meant where only a time of day is written."""

import re

import numpy as np
import pandas as pd

from casas.errors import Faults, LogError
from casas.fileio.dates import DateReader, date_alone, parse_times
from casas.fileio.files import File
from casas.readers.base import TIME_ADVICE, are_most, most_lack

CLOCK = r"(?:\d\d?(?:[:.h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?|h| ?[ap]\.?m\b\.?)|noon|midnight)"
CLOCK_PARTS = re.compile(r"(\d+)[:.h]?(\d\d)?(:[\d.]+)? ?(?:([ap])\.?m\.?)?")
HOUR, DAY = np.timedelta64(1, "h"), np.timedelta64(1, "D")
# A longer one is likelier a slip in a time.
LONGEST_NIGHT = 16 * HOUR
# An entry follows on from another if it starts within this time of that one's end.
LONGEST_PAUSE = 3 * HOUR
AFTERNOON = 13 * HOUR


def read_bounds(table: pd.DataFrame, dates: DateReader, faults: Faults, whole_days: bool = True) -> pd.DataFrame:
    """Return a row for each interval's start and then one for its end, with the columns timestamp and offset.

    With ``whole_days``, each day that an interval touches will count as labelled.
    """
    file, bounds = dates.file, table.drop(columns=["start", "end"]).iloc[np.arange(len(table)).repeat(2)]
    starts, ends, bare = _with_dates(table, file)
    clock, offset = parse_times(pd.concat([starts, ends]).sort_index(kind="stable"), bounds["line"], dates)
    _settle_nights(clock.reshape(-1, 2), bare, table["line"].to_numpy(), faults, whole_days)
    lacking = np.isnat(clock).reshape(-1, 2).any(axis=1)
    if are_most(lacking):
        raise most_lack("a valid start and end", table["line"][lacking], file, TIME_ADVICE)
    faults.add("lines skipped for want of a valid start and end", table["line"][lacking])
    return bounds.assign(timestamp=clock, offset=offset)[~lacking.repeat(2)].reset_index(drop=True)


def _with_dates(table: pd.DataFrame, file: File) -> tuple[pd.Series, pd.Series, np.ndarray]:
    """Return the starts and ends as full times, and which of each had no date. A date holds until the next one."""
    is_bare = {bound: table[bound].str.fullmatch(CLOCK, case=False) for bound in ("start", "end")}
    had_no_date = pd.DataFrame(is_bare).to_numpy(bool)
    if not had_no_date.any():
        return table["start"], table["end"], had_no_date
    dates = date_alone(table["start"].mask(is_bare["start"], table.get("date", "")))
    dates = dates.mask(dates == "").ffill()
    if (undated := dates.isna() & is_bare["start"]).any():
        raise LogError(
            f"Line {table['line'][undated].iloc[0]} of {file} has a time of day, but no date. "
            "Put one, with its year, above the first time or in a column 'date'."
        )
    clocks = {bound: table[bound].where(bare, "0:00").map(plain_clock) for bound, bare in is_bare.items()}
    clocks = pd.DataFrame(map(_with_halves, clocks["start"], clocks["end"]), table.index, list(is_bare))
    start, end = (table[bound].mask(bare, dates.fillna("") + " " + clocks[bound]) for bound, bare in is_bare.items())
    return start, end, had_no_date


def plain_clock(text: str) -> str:
    text = {"noon": "12:00", "midnight": "0:00"}.get(text.lower(), text.lower())
    hour, minute, second, half = CLOCK_PARTS.fullmatch(text).groups()  # type: ignore[union-attr]
    return f"{hour}:{minute or '00'}{second or ''}{f' {half}m' if half else ''}"


def _with_halves(start: str, end: str) -> tuple[str, str]:
    """In 7:00-7:30 pm and in 7:00 pm-7:30, both times are in the evening."""
    found = re.fullmatch(r"([1-9]|1[0-2]):[\d:]+( pm)? ([1-9]|1[0-2]):[\d:]+( pm)?", f"{start} {end}")
    if found and (found[2] or found[4]) and int(found[1]) % 12 <= int(found[3]) % 12:
        return f"{start.removesuffix(' pm')} pm", f"{end.removesuffix(' pm')} pm"
    return start, end


def _settle_nights(times: np.ndarray, bare: np.ndarray, lines: np.ndarray, faults: Faults, whole_days: bool) -> None:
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
    if not whole_days:
        return
    limits = np.column_stack([days - DAY * np.isin(days - DAY, days), days + DAY + DAY * np.isin(days + DAY, days)])
    kept = np.where(bare, times.clip(limits[:, :1], limits[:, 1:]), times)
    is_cut = ((kept < times) | (kept > times)).any(axis=1)
    faults.add("nights cut off at midnight, since the day beyond has no entry", lines[is_cut])
    times[:] = kept


def _follows(times: np.ndarray, row: int) -> bool:
    """Whether the next entry, were it a day later, would start soon after this one's end."""
    return bool(0 * HOUR <= times[row + 1, 0] + DAY - times[row, 1] <= LONGEST_PAUSE)
