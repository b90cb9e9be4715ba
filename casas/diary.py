"""Lists of activities as people type them: a date now and then, and times of day."""

import re

import numpy as np
import pandas as pd

from casas.columns import map_distinct, tidy_name
from casas.errors import Faults, LogError
from casas.files import NO_CONTENT, File, open_text

CLOCK = r"(?:\d\d?(?:[:.h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?|h| ?[ap]\.?m\b\.?)|noon|midnight)"
CLOCK_PARTS = re.compile(r"(\d+)[:.h]?(\d\d)?(:[\d.]+)? ?(?:([ap])\.?m\.?)?")
DATE = (
    r"(?:[a-z]{3,9},? )??"
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|(?:\d\d?[a-z]{0,2}[- ][a-z]{3,9}|[a-z]{3,9} \d\d?[a-z]{0,2}),?[- ]\d{4})"
)
ENTRY = re.compile(
    rf"[-*•\s]*(?:(?P<date>{DATE})[\s,;|T]+)?(?P<start>(?>{CLOCK}))(?:\s*(?:[-–—,;|]|to|until)\s*|\s+)"
    rf"(?:(?P<end_date>{DATE})[\s,;|T]+)?(?P<end>(?>{CLOCK}))[-–—\s,;|:]+(?P<label>[^\s,;|].*)",
    re.IGNORECASE,
)
HEADING = re.compile(rf"(?<!\w){DATE}(?!\w)", re.IGNORECASE)
LONGEST_ENTRY = 1000
# A longer one is likelier a slip in a time than a night.
LONGEST_NIGHT = np.timedelta64(16, "h")


def has_entries(opening: list[str]) -> bool:
    return any(map(_entry, opening))


def _entry(line: str) -> re.Match[str] | None:
    return ENTRY.fullmatch(" ".join(line[:LONGEST_ENTRY].replace('"', "").split()).rstrip(",;| "))


def read_entries(file: File, faults: Faults) -> pd.DataFrame:
    """Read lines such as `7:00-7:30 Breakfast`, each under the last date before it, as a table of intervals."""
    rows, skipped, date = [], [], ""
    with open_text(file) as text:
        for number, line in enumerate(text, 1):
            if entry := _entry(line):
                date = entry["date"] or date
                rows.append((number, date, entry["start"], _joined(entry["end_date"], entry["end"]), entry["label"]))
            elif heading := HEADING.search(line[:LONGEST_ENTRY]):
                date = heading[0]
                skipped += [number] * bool(re.search(r"\d:\d\d", line))
            elif not NO_CONTENT.match(line):
                skipped.append(number)
    faults.add("lines skipped for want of a start, an end and an activity", skipped)
    table = pd.DataFrame(rows, columns=["line", "date", "start", "end", "label"])
    return table.assign(label=map_distinct(table["label"], tidy_name))


def _joined(date: str | None, clock: str) -> str:
    return f"{date} {_plain_clock(clock)}" if date else clock


def _plain_clock(text: str) -> str:
    text = {"noon": "12:00", "midnight": "0:00"}.get(text.lower(), text.lower())
    hour, minute, second, half = CLOCK_PARTS.fullmatch(text).groups()  # type: ignore[union-attr]
    return f"{hour}:{minute or '00'}{second or ''}{f' {half}m' if half else ''}"


def _with_half_of(start: str, end: str) -> str:
    """The start of 7:00-7:30 pm is in the evening too."""
    hours = re.fullmatch(r"([1-9]|1[0-2]):[\d:]+ (\d+):[\d:]+ pm", f"{start} {end}")
    return f"{start} pm" if hours and int(hours[1]) % 12 <= int(hours[2]) % 12 else start


def date_alone(texts: pd.Series) -> pd.Series:
    return texts.str.replace(r"[ T,]+\d\d?:\d\d.*$", "", regex=True)


def with_dates(table: pd.DataFrame, file: File) -> tuple[pd.Series, pd.Series, np.ndarray]:
    """Return the starts and ends as full times, and which ends had no date. A date holds until the next one."""
    is_bare = {bound: table[bound].str.fullmatch(CLOCK, case=False) for bound in ("start", "end")}
    if not (is_bare["start"] | is_bare["end"]).any():
        return table["start"], table["end"], is_bare["end"].to_numpy()
    dates = date_alone(table["start"].mask(is_bare["start"], table.get("date", "")))
    dates = dates.mask(dates == "").ffill()
    if (undated := dates.isna() & is_bare["start"]).any():
        raise LogError(
            f"Line {table['line'][undated].iloc[0]} of {file} has a time of day, but no date. "
            "Add a column 'date', or write the start in full, as in 2011-06-15 07:30."
        )
    clocks = {bound: table[bound].where(bare, "0:00").map(_plain_clock) for bound, bare in is_bare.items()}
    clocks["start"] = clocks["start"].combine(clocks["end"], _with_half_of)
    start, end = (table[bound].mask(bare, dates.fillna("") + " " + clocks[bound]) for bound, bare in is_bare.items())
    return start, end, is_bare["end"].to_numpy()


def over_midnight(starts: np.ndarray, ends: np.ndarray, had_no_date: np.ndarray) -> np.ndarray:
    """Move the end of 23:00 to 7:00 on to the next day."""
    later = ends + np.timedelta64(1, "D")
    return np.where(had_no_date & (ends < starts) & (later - starts <= LONGEST_NIGHT), later, ends)


def note_afternoons(starts: np.ndarray, had_no_date: np.ndarray, lines: np.ndarray, faults: Faults) -> None:
    """After 12:30, a start at 1:15 on the same day was probably meant as 13:15."""
    days, hour = starts.astype("datetime64[D]"), np.timedelta64(1, "h")
    steps_back = (days[1:] == days[:-1]) & (np.diff(starts) < -3 * hour) & ((starts - days)[:-1] < 13 * hour)
    what = "times that step back to the early morning, kept; in the afternoon write 13:00 or 1pm"
    faults.add(what, lines[1:][steps_back & had_no_date[1:]])
