"""Times as they are written: a reading of the clock, and perhaps an offset from UTC."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from casas.errors import LogError
from casas.files import File

TIME = (
    r"(?i)^'?(?P<date>.*?\d)[ \x{a0}T,_]+(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d+))?)?"
    r"[ \x{202f}]?(?P<half>[AP]M)? ?(?P<offset>Z|UTC|GMT|[-+](?:0\d|1[0-4])(?::?[0-5]\d)?)?$"
)
SHORTEST_TIME = len("2011-06-15 00:06")
CLEAR_DATES = ("%Y-%m-%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y")
DAY_FIRST, MONTH_FIRST = "%d-%m-%Y", "%m-%d-%Y"
# Other years are slips or placeholders, such as 0211 and 9999.
EARLIEST, LATEST = np.datetime64("1900-01-01", "us"), np.datetime64("2200-01-01", "us")
BATCH_ROWS = 20_000


def parse_times(texts: pd.Series, lines: pd.Series, file: File) -> tuple[np.ndarray, np.ndarray]:
    """Return each clock time (NaT if invalid) and its offset in minutes (NaN if it has none)."""
    clock, offset = np.empty(len(texts), "datetime64[us]"), np.full(len(texts), np.nan, dtype=np.float32)
    is_plain = np.zeros(len(texts), dtype=bool)
    for first in range(0, len(texts), BATCH_ROWS):
        rows = slice(first, first + BATCH_ROWS)
        with suppress(ValueError):
            clock[rows], offset[rows] = _parse_plain(texts.iloc[rows])
            is_plain[rows] = True
    if not is_plain.all():
        clock[~is_plain], offset[~is_plain] = _parse_any(texts[~is_plain], lines[~is_plain], file)
    clock[(clock < EARLIEST) | (clock >= LATEST)] = np.datetime64("NaT", "us")
    return clock, offset


def _parse_plain(texts: pd.Series) -> tuple[np.ndarray, float]:
    """The usual case, many times faster: nothing but ISO times, all naive or all in UTC. Else a ValueError."""
    if texts.str.len().min() < SHORTEST_TIME:
        raise ValueError("a time is cut short")
    in_utc = texts.str.endswith("Z").all()
    clock = pa.array(texts).cast(pa.timestamp("us", "UTC" if in_utc else None))
    return clock.to_numpy(zero_copy_only=False), 0 if in_utc else np.nan


def _parse_any(texts: pd.Series, lines: pd.Series, file: File) -> tuple[np.ndarray, np.ndarray]:
    batches = (texts.iloc[first : first + BATCH_ROWS] for first in range(0, len(texts), BATCH_ROWS))
    parts = pa.concat_tables(map(_split, batches)).to_pandas()
    dates, offsets = parts["date"].cat, parts["offset"].cat
    days = _parse_dates(dates.categories.tolist(), dates.codes.to_numpy(), lines, file)
    minutes = np.array([offset_minutes(text) for text in offsets.categories], dtype=np.float32)
    return days[dates.codes] + parts["microseconds"].to_numpy().astype("timedelta64[us]"), minutes[offsets.codes]


def offset_minutes(text: str) -> float:
    if not text:
        return np.nan
    if text[0] not in "+-":
        return 0
    digits = text[1:].replace(":", "")
    return int(f"{text[0]}1") * (60 * int(digits[:2]) + int(digits[2:] or 0))


def _split(texts: pd.Series) -> pa.Table:
    parts = pc.extract_regex(pa.array(texts), TIME)

    def text(name: str) -> pa.Array:
        return pc.struct_field(parts, name).fill_null("")

    def number(digits: pa.Array) -> np.ndarray:
        return pc.utf8_lpad(digits, 1, "0").cast(pa.int64()).to_numpy()

    hour, half = number(text("hour")), pc.utf8_upper(text("half"))
    morning, afternoon = (pc.equal(half, each).to_numpy(zero_copy_only=False) for each in ("AM", "PM"))
    hour = np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour)
    seconds = 3600 * hour + 60 * number(text("minute")) + number(text("second"))
    microseconds = 10**6 * seconds + number(pc.utf8_rpad(pc.utf8_slice_codeunits(text("fraction"), 0, 6), 6, "0"))
    date = pc.if_else(microseconds <= 86_400 * 10**6, text("date"), "")  # 24:00 is the end of its day
    return pa.table(
        {"date": date.dictionary_encode(), "microseconds": microseconds, "offset": text("offset").dictionary_encode()}
    )


def _parse_dates(texts: list[str], which: np.ndarray, lines: pd.Series, file: File) -> np.ndarray:
    """Where the year comes last, the file's own dates must show whether the day or the month is first."""
    clear, day_first, month_first = (
        np.array([_parse_date(text, formats) for text in texts], dtype="datetime64[us]")
        for formats in (CLEAR_DATES, (DAY_FIRST,), (MONTH_FIRST,))
    )
    only_day, only_month = ~np.isnat(day_first) & np.isnat(month_first), np.isnat(day_first) & ~np.isnat(month_first)
    either = ~np.isnat(day_first) & ~np.isnat(month_first) & (day_first != month_first)
    doubtful = only_day | only_month if only_day.any() else either
    if only_day.any() == only_month.any() and doubtful.any():
        row = doubtful[which].argmax()
        raise LogError(
            f"The dates in {file} do not show whether the day or the month comes first, as in "
            f"'{texts[which[row]]}' on line {lines.iloc[row]}. Write them year first, as in 2011-06-15."
        )
    return np.where(np.isnat(clear), month_first if only_month.any() else day_first, clear)


def _parse_date(text: str, formats: tuple[str, ...]) -> datetime | None:
    for each in formats:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"[-/., ]+", "-", text), each)
    return None
