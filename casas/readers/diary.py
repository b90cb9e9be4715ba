"""A diary as people type it: lines such as `7:00-7:30 Breakfast`, with a date now and then."""

import re
from collections.abc import Sequence

import pandas as pd

from casas.arrays import map_distinct
from casas.errors import Faults, LogError
from casas.fileio.dates import DATE
from casas.fileio.files import FIRST_READING, NO_CONTENT, File, open_text
from casas.fileio.names import tidy_name
from casas.readers.intervals import CLOCK, plain_clock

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
BETWEEN = r'(?:[-–—*•\s,;|:&+/"]|\b(?:and|und|en|et|y|e|i|och|og|from)\b)+'
JOINT = re.compile(f"^{BETWEEN}|{BETWEEN}$")
CLOCK_WORD_BEFORE = re.compile(r"\b(?:kl|klo|godz|ore|las?)\b\.? ?(?=\d\d?[:.]\d\d|\d\d? ?[-–—])", re.IGNORECASE)
CLOCK_WORD_AFTER = re.compile(
    r"(?<![\w:.])(?P<clock>\d\d?(?P<minutes>[:.]\d\d(?::\d\d)?)?) ?"
    r"(?:uhr|uur|o['’]clock|(?(minutes)(?:h|u|hrs?|hs|heures?|horas?)|heures?))\b\.?",
    re.IGNORECASE,
)
FROM_TO = re.compile(
    rf"(?:\b(?:von|van|de|das|dalle|od|från|fra) )?(?<![\w:.])(?P<start>(?>{CLOCK})|\d\d?)"
    rf"(?: (?:bis|tot|à|a|às|até|hasta|alle|do|till?) | ?[-–—] ?)(?={CLOCK})",
    re.IGNORECASE,
)


def without_clock_words(text: str) -> str:
    """Turn "von 7.30 Uhr bis 8 Uhr" into "7.30-8:00", and likewise in other languages."""
    text = CLOCK_WORD_BEFORE.sub("", text)
    text = CLOCK_WORD_AFTER.sub(lambda found: found["clock"] + ":00" * (not found["minutes"]), text)
    return FROM_TO.sub(r"\g<start>-", text)


def _split_entries(line: str) -> list[str]:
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


def _entries(line: str, reading: int) -> list[re.Match[str]]:
    line = line[:LONGEST_ENTRY]
    return list(filter(None, map(_entry, _split_entries(line) if reading > FIRST_READING else [line])))


def has_entries(opening: Sequence[str], reading: int) -> bool:
    return any(_entries(line, reading) for line in opening)


def _entry(line: str) -> re.Match[str] | None:
    text = " ".join(line.replace('"', "").split()).rstrip(",;| ")
    return next(filter(None, (form.fullmatch(text) for form in ENTRIES)), None)


def read_diary(file: File, year: int | None, reading: int, faults: Faults) -> pd.DataFrame:
    """Read lines such as `7:00-7:30 Breakfast`, each under the last date before it, as a table of intervals.

    A date with a month's name may leave out the ``year``, if one is given.
    """
    rows, skipped, date = [], [], ""
    with open_text(file) as text:
        for number, line in enumerate(text, 1):
            if entries := _entries(line, reading):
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
