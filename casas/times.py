"""Times as they are written: a reading of the clock, and perhaps an offset from UTC."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from casas.dates import SPREADSHEET_EPOCH, DateReader

TIME = (
    r"(?i)^'?(?P<date>.*?[\d日])(?:[ \x{a0}T,_]+(?P<hour>\d\d?)[:.](?P<minute>[0-5]\d)"
    r"(?:[:.](?P<second>[0-5]\d)(?:[.,](?P<fraction>\d+))?)?"
    r"[ \x{202f}]?(?:(?P<half>[AP])\.?M\.?)? ?(?P<offset>Z|UTC|GMT|[-+](?:0\d|1[0-4])(?::?[0-5]\d)?)?)?$"
)
SHORTEST_TIME = len("2011-06-15 00:06")
# A time may be a count: its least value, its unit in seconds, its start, and its offset from UTC. The first is a
# spreadsheet's, and the others are Unix time. Each ends at three times its least value, so they cannot be confused.
COUNTS = ((3e4, 86_400, SPREADSHEET_EPOCH, np.nan), (9e8, 1, "1970-01-01", 0), (9e11, 1e-3, "1970-01-01", 0))
# Other years are slips or placeholders, such as 0211 and 9999.
EARLIEST, LATEST = np.datetime64("1900-01-01", "us"), np.datetime64("2200-01-01", "us")
BATCH_ROWS = 20_000


def parse_times(texts: pd.Series, lines: pd.Series, dates: DateReader) -> tuple[np.ndarray, np.ndarray]:
    """Return each clock time (NaT if invalid) and its offset in minutes (NaN if it has none)."""
    clock, offset = np.empty(len(texts), "datetime64[us]"), np.full(len(texts), np.nan, dtype=np.float32)
    is_plain = np.zeros(len(texts), dtype=bool)
    for first in range(0, len(texts), BATCH_ROWS):
        rows = slice(first, first + BATCH_ROWS)
        with suppress(ValueError):
            clock[rows], offset[rows] = _parse_plain(texts.iloc[rows])
            is_plain[rows] = True
    if not is_plain.all():
        clock[~is_plain], offset[~is_plain] = _parse_counts(texts[~is_plain]) or _parse_any(
            texts[~is_plain], lines[~is_plain], dates
        )
    clock[(clock < EARLIEST) | (clock >= LATEST)] = np.datetime64("NaT", "us")
    return clock, offset


def _parse_plain(texts: pd.Series) -> tuple[np.ndarray, float]:
    """The usual case, many times faster: nothing but ISO times, all naive or all in UTC. Else a ValueError."""
    if texts.str.len().min() < SHORTEST_TIME:
        raise ValueError("a time is cut short")
    in_utc = texts.str.endswith("Z").all()
    clock = pa.array(texts).cast(pa.timestamp("us", "UTC" if in_utc else None))
    return clock.to_numpy(zero_copy_only=False), 0 if in_utc else np.nan


def _parse_counts(texts: pd.Series) -> tuple[np.ndarray, np.ndarray] | None:
    """Return None unless most times are counts of one kind."""
    digits = texts.where(texts.str.fullmatch(r"[0-9]+(?:[.,][0-9]+)?")).str.replace(",", ".")
    counts = pa.array(digits).cast(pa.float64()).to_numpy(zero_copy_only=False)
    for least, unit, start, offset in COUNTS:
        if (is_valid := (least <= counts) & (counts < 3 * least)).mean() > 0.5:
            # A fraction of a day is seldom saved with digits enough for less than a second.
            seconds = (np.where(is_valid, counts, 0) * unit).round(0 if unit > 1 else 6)
            clock = np.datetime64(start, "us") + (seconds * 1e6).round().astype("timedelta64[us]")
            return np.where(is_valid, clock, np.datetime64("NaT", "us")), np.full(len(texts), offset)
    return None


def _parse_any(texts: pd.Series, lines: pd.Series, reader: DateReader) -> tuple[np.ndarray, np.ndarray]:
    batches = (texts.iloc[first : first + BATCH_ROWS] for first in range(0, len(texts), BATCH_ROWS))
    parts = pa.concat_tables(map(_split, batches)).to_pandas()
    dates, offsets = parts["date"].cat, parts["offset"].cat
    days = reader.read(dates.categories.tolist(), dates.codes.to_numpy(), lines.to_numpy())[dates.codes]
    # Spreadsheets drop the time of day at midnight. Dates without any are no times.
    if not parts["has_clock"].any():
        days[:] = np.datetime64("NaT", "us")
    minutes = np.array([offset_minutes(text) for text in offsets.categories], dtype=np.float32)
    return days + parts["microseconds"].to_numpy().astype("timedelta64[us]"), minutes[offsets.codes]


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
    morning, afternoon = (pc.equal(half, each).to_numpy(zero_copy_only=False) for each in "AP")
    hour = np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour)
    seconds = 3600 * hour + 60 * number(text("minute")) + number(text("second"))
    microseconds = 10**6 * seconds + number(pc.utf8_rpad(pc.utf8_slice_codeunits(text("fraction"), 0, 6), 6, "0"))
    date = pc.if_else(microseconds <= 86_400 * 10**6, text("date"), "")  # 24:00 is the end of its day
    coded = {"date": date.dictionary_encode(), "offset": text("offset").dictionary_encode()}
    return pa.table({**coded, "microseconds": microseconds, "has_clock": pc.not_equal(text("hour"), "")})
