"""Lists of activities as people type them: a date now and then, and times of day."""

import re

import numpy as np
import pandas as pd

from casas.columns import map_distinct, tidy_name
from casas.dates import DATE
from casas.errors import Faults, LogError
from casas.files import NO_CONTENT, File, open_text

CLOCK = r"(?:\d\d?(?:[:.h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?|h| ?[ap]\.?m\b\.?)|noon|midnight)"
CLOCK_PARTS = re.compile(r"(\d+)[:.h]?(\d\d)?(:[\d.]+)? ?(?:([ap])\.?m\.?)?")
SPAN = (
    rf"(?:(?P<date>{DATE})[\s,;|T]+)?(?P<start>(?>{CLOCK})|\d\d?(?= ?(?:[-–—]|to)))(?:\s*(?:[-–—,;|]|to|until)\s*|\s+)"
    rf"(?:(?P<end_date>{DATE})[\s,;|T]+)?(?P<end>(?>{CLOCK}))"
)
ENTRIES = [
    re.compile(rf"[-*•\s]*{form}", re.IGNORECASE)
    for form in (rf"{SPAN}[-–—\s,;|:]+(?P<label>[^\s,;|].*)", rf"(?P<label>[^\W\d]\D*?)[\s,;|:]+(?:from )?{SPAN}")
]
HEADING = re.compile(rf"(?<!\w){DATE}(?!\w)", re.IGNORECASE)
WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
YEARLESS = re.compile(rf"\b(?:\d\d?[a-z.]{{0,2}} {MONTH}|{MONTH} \d\d?[a-z]{{0,2}})(?=\W*$)", re.IGNORECASE)
PART_OF_A_DATE = re.compile(
    rf"\W*(?:{WEEKDAY}|day \d|next day|\d\d?\w* {MONTH}\W*$|{MONTH} \d|\d\d?[/.]\d\d?\W*$)", re.IGNORECASE
)
LONGEST_ENTRY = 1000


def has_entries(opening: list[str]) -> bool:
    return any(map(_entry, opening))


def _entry(line: str) -> re.Match[str] | None:
    text = " ".join(line[:LONGEST_ENTRY].replace('"', "").split()).rstrip(",;| ")
    return next(filter(None, (form.fullmatch(text) for form in ENTRIES)), None)


def read_entries(file: File, year: int | None, faults: Faults) -> pd.DataFrame:
    """Read lines such as `7:00-7:30 Breakfast`, each under the last date before it, as a table of intervals.

    A date with a month's name may leave out the ``year``, if one is given.
    """
    rows, skipped, date = [], [], ""
    with open_text(file) as text:
        for number, line in enumerate(text, 1):
            if entry := _entry(line):
                date = entry["date"] or date
                start = entry["start"] + ":00" * entry["start"].isdigit()
                rows.append((number, date, start, _joined(entry["end_date"], entry["end"]), entry["label"]))
            elif heading := _heading(line[:LONGEST_ENTRY], year, bool(rows), f"Line {number} of {file}"):
                date = heading
                skipped += [number] * bool(re.search(r"\d:\d\d", line))
            elif not NO_CONTENT.match(line):
                skipped.append(number)
    faults.add("lines skipped for want of a start, an end and an activity", skipped)
    table = pd.DataFrame(rows, columns=["line", "date", "start", "end", "label"])
    return table.assign(label=map_distinct(table["label"], tidy_name))


def _heading(line: str, year: int | None, is_among_entries: bool, place: str) -> str | None:
    """Return the date that a line announces. Skipping one that is unclear would put its entries on the day before."""
    line = YEARLESS.sub(rf"\g<0> {year}", line) if year and not HEADING.search(line) else line
    date = HEADING.search(line)
    words = re.findall(r"[^\W\d]+", line.replace(date[0], "")) if date else []
    if is_among_entries and (len(words) > 1 if date else PART_OF_A_DATE.match(line)):
        raise LogError(f"{place} may begin a new day: {line.strip()[:60]!r}. Write only its date, as in 15 June 2011.")
    return date[0] if date else None


def _joined(date: str | None, clock: str) -> str:
    return f"{date} {_plain_clock(clock)}" if date else clock


def _plain_clock(text: str) -> str:
    text = {"noon": "12:00", "midnight": "0:00"}.get(text.lower(), text.lower())
    hour, minute, second, half = CLOCK_PARTS.fullmatch(text).groups()  # type: ignore[union-attr]
    return f"{hour}:{minute or '00'}{second or ''}{f' {half}m' if half else ''}"


def _with_halves(start: str, end: str) -> tuple[str, str]:
    """In 7:00-7:30 pm and in 7:00 pm-7:30, both times are in the evening."""
    found = re.fullmatch(r"([1-9]|1[0-2]):[\d:]+( pm)? ([1-9]|1[0-2]):[\d:]+( pm)?", f"{start} {end}")
    if found and (found[2] or found[4]) and int(found[1]) % 12 <= int(found[3]) % 12:
        return f"{start.removesuffix(' pm')} pm", f"{end.removesuffix(' pm')} pm"
    return start, end


def date_alone(texts: pd.Series) -> pd.Series:
    return texts.str.replace(r"[ T,]+\d\d?:\d\d.*$", "", regex=True)


def with_dates(table: pd.DataFrame, file: File) -> tuple[pd.Series, pd.Series, np.ndarray]:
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
    clocks = {bound: table[bound].where(bare, "0:00").map(_plain_clock) for bound, bare in is_bare.items()}
    clocks = pd.DataFrame(map(_with_halves, clocks["start"], clocks["end"]), table.index, list(is_bare))
    start, end = (table[bound].mask(bare, dates.fillna("") + " " + clocks[bound]) for bound, bare in is_bare.items())
    return start, end, had_no_date
