"""A list of activities: a table with a header, or a diary as people type it, with a date now and then."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from casas.arrays import map_distinct
from casas.errors import Faults, LogError
from casas.fileio.columns import read_columns
from casas.fileio.dates import DATE, DateReader
from casas.fileio.files import FIRST_READING, NO_CONTENT, File, Notation, open_text, scan_file
from casas.fileio.headers import find_header
from casas.fileio.names import tidy_name
from casas.readers.base import check_text
from casas.readers.intervals import CLOCK, plain_clock, read_bounds
from casas.readers.kasteren import find_legend, read_numbered

COLUMNS = ("start", "end", "label")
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
SPAN_AMONG_WORDS = re.compile(rf"(?<![\w:.]){SPAN}(?!\w)", re.IGNORECASE)
# The words of several languages round a time of day. They are model-labelled.
JOINT = re.compile(
    r'^(?:[-–—*•\s,;|:&+/"]|\b(?:and|und|en|et|y|e|i|och|og|from)\b)+|(?:[-–—\s,;|:&+/"]|\b(?:and|und|en|et|y|e|i|och|og|from)\b)+$'
)
CLOCK_WORD_BEFORE = re.compile(r"\b(?:kl|klo|godz|ore|las?)\b\.? ?(?=\d\d?[:.]\d\d|\d\d? ?[-–—])", re.IGNORECASE)
CLOCK_WORD_AFTER = re.compile(
    r"(?<![\w:.])(?P<clock>\d\d?(?P<minutes>[:.]\d\d(?::\d\d)?)?) ?(?:uhr|uur|o['’]clock|(?(minutes)(?:h|u|hrs?|hs|heures?|horas?)|heures?))\b\.?",
    re.IGNORECASE,
)
FROM_TO = re.compile(
    rf"(?:\b(?:von|van|de|das|dalle|od|från|fra) )?(?<![\w:.])(?P<start>(?>{CLOCK})|\d\d?)"
    rf"(?: (?:bis|tot|à|a|às|até|hasta|alle|do|till?) | ?[-–—] ?)(?={CLOCK})",
    re.IGNORECASE,
)


def read_activities(file: File, events: pd.DataFrame, notation: Notation, faults: Faults) -> pd.DataFrame:
    """Return two rows for each activity, as ``read_bounds`` does. The ``events``' period helps to read its dates."""
    is_latest = notation.reading > FIRST_READING
    split = entries_of if is_latest else lambda line: [line]

    def has_entries(lines: list[str]) -> bool:
        return any(_entry(entry) for line in lines for entry in split(line[:LONGEST_ENTRY]))

    file, opening, _ = scan_file(file, lambda lines: find_header(lines, COLUMNS) or has_entries(lines))
    times = events["timestamp"].to_numpy()
    period = times.min(), times.max()
    if header := find_header(opening, COLUMNS):
        table = read_columns(file, header, faults)
        for bound in ("start", "end") if is_latest else ():
            table[bound] = (
                table[bound]
                .map({text: without_clock_words(text).strip() for text in table[bound].unique()})
                .astype("str")
            )
    elif is_latest and (legend := find_legend(opening)):
        if legend.is_of_sensors:
            raise LogError(
                f"{file} lists sensors, not activities. Name it as the log, and the other file as --activities."
            )
        table = read_numbered(file, legend, "label", faults)
    elif has_entries(opening):
        first, last = (pd.Timestamp(moment).year for moment in period)
        table = _read_entries(file, first if first == last else None, split, faults)
    else:
        check_text(file)
        raise LogError(
            f"{file} is not a list of activities. Start it with the line 'start,end,activity', "
            "or write a date and then lines such as '7:00-7:30 Breakfast'."
        )
    bounds = read_bounds(table, DateReader(file, notation.dates, period), faults)
    faults.add("spans without an activity, skipped", bounds["line"][bounds["label"] == ""])
    return bounds[bounds["label"] != ""]


def refuse_activities(file: File, opening: Sequence[str]) -> None:
    """A list of activities is easily given in place of the log, and its lines start with a time too."""
    if find_header(opening, COLUMNS) or find_legend(opening):
        raise LogError(f"{file} lists activities, not events. Name the sensors' log, and give this as --activities.")


def without_clock_words(text: str) -> str:
    """Turn "von 7.30 Uhr bis 8 Uhr" into "7.30-8:00", and likewise in other languages."""
    text = CLOCK_WORD_BEFORE.sub("", text)
    text = CLOCK_WORD_AFTER.sub(lambda found: found["clock"] + ":00" * (not found["minutes"]), text)
    return FROM_TO.sub(r"\g<start>-", text)


def entries_of(line: str) -> list[str]:
    """Return a line for each span, as in "8:00-9:00, 10:00-11:00 Work" or "Work 8:00-9:00; Gym 10:00-11:00"."""
    line = without_clock_words(line)
    spans = list(SPAN_AMONG_WORDS.finditer(line))
    if len(spans) < 2:
        return [line]
    bounds = [0, *(place for span in spans for place in span.span()), len(line)]
    texts = [JOINT.sub("", line[start:end]) for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
    # The names stand all before their spans, or all after them. Anything else is one entry with a time in its name.
    if bool(texts[0]) == bool(texts[-1]):
        return [line] if texts[0] else []
    step, name, entries = (1 if texts[0] else -1), "", []
    for span, text in zip(spans[::step], texts[::step], strict=False):
        name = text or name
        entries.append(f"{span[0]} {name}")
    return entries[::step]


def _entry(line: str) -> re.Match[str] | None:
    text = " ".join(line[:LONGEST_ENTRY].replace('"', "").split()).rstrip(",;| ")
    return next(filter(None, (form.fullmatch(text) for form in ENTRIES)), None)


def _read_entries(file: File, year: int | None, split: Callable[[str], list[str]], faults: Faults) -> pd.DataFrame:
    """Read lines such as `7:00-7:30 Breakfast`, each under the last date before it, as a table of intervals.

    A date with a month's name may leave out the ``year``, if one is given.
    """
    rows, skipped, date = [], [], ""
    with open_text(file) as text:
        for number, line in enumerate(text, 1):
            if entries := list(filter(None, map(_entry, split(line[:LONGEST_ENTRY])))):
                for entry in entries:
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
    return f"{date} {plain_clock(clock)}" if date else clock
