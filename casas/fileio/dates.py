"""Dates and times as they are written: the order of day, month and year, the clock, and an offset from UTC."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from casas.errors import LogError
from casas.fileio.files import File

WITH_MONTH_NAME = [
    form.format(month=month, year=year)
    for form in ("%d-{month}-{year}", "{month}-%d-{year}")
    for month in ("%b", "%B")
    for year in ("%Y", "%y")
]
CLEAR = ("%Y-%m-%d", "%Y-%b-%d", *WITH_MONTH_NAME)
ORDERS = {"day-first": "%d-%m-%Y", "month-first": "%m-%d-%Y"}
SHORT_ORDERS = {"day-first": "%d-%m-%y", "month-first": "%m-%d-%y", "year-first": "%y-%m-%d"}
# A weekday, and the ending of an ordinal.
PADDING = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b(?: of)?|(?<=sep)t\b")
# What a date looks like among other text, in any case.
DATE = (
    r"(?:[a-z]{3,9},? )??"
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?-[a-z]{3}-\d\d(?:\d\d)?"
    r"|(?:\d\d?[a-z.]{0,2} [a-z]{3,9}|[a-z]{3,9} \d\d?[a-z]{0,2}),? \d{4})"
)
# Fewer of a file's rows may be slips.
CREDIBLE_SHARE = 0.05
SPREADSHEET_EPOCH = "1899-12-30"
THREE_PARTS = re.compile(r"\w{1,9}-\w{1,9}-\d{1,4}")
TIME = (
    r"(?i)^'?(?P<date>.*?[\d日])(?:[ \x{a0}T,_]+(?P<hour>\d\d?)[:.](?P<minute>[0-5]\d)"
    r"(?:[:.](?P<second>[0-5]\d)(?:[.,](?P<fraction>\d+))?)?"
    r"[ \x{202f}]?(?:(?P<half>[AP])\.?M\.?)? ?(?P<offset>Z|UTC|GMT|[-+](?:0\d|1[0-4])(?::?[0-5]\d)?)?)?$"
)
SHORTEST_TIME = len("2011-06-15 00:06")
# A time may be a count: its least value, its unit in seconds, its start, and its offset from UTC. The first is a
# spreadsheet's, and the others are Unix time. Each ends at three times its least value, so they cannot be confused.
COUNTS = (
    (3e4, 86_400, SPREADSHEET_EPOCH, np.nan),
    *((9e8 * 1000**power, 1e-3**power, "1970-01-01", 0) for power in range(4)),
)
# Other years are slips or placeholders, such as 0211 and 9999.
EARLIEST, LATEST = np.datetime64("1900-01-01", "us"), np.datetime64("2200-01-01", "us")
BATCH_ROWS = 20_000


@dataclass(frozen=True)
class DateReader:
    """Reads the dates of one ``file``. ``order`` is the user's word, and ``period`` where they should mostly lie."""

    file: File
    order: str | None = None
    period: tuple[np.datetime64, np.datetime64] | None = None

    def read(self, texts: list[str], which: np.ndarray, lines: np.ndarray) -> np.ndarray:
        """Return the midnight of each of the distinct ``texts``, or NaT. Row i has ``texts[which[i]]``."""
        tidy = [_tidy_date(text) for text in texts]
        clear = _parse_dates(tidy, *CLEAR)
        # Among four-digit years, a short one is damage.
        is_short = np.array([bool(re.fullmatch(r"\d\d?-\d\d?-\d\d?", text)) for text in tidy])
        orders = SHORT_ORDERS if is_short[which].mean() > 0.5 else ORDERS
        readings = {order: _parse_dates(tidy, form) for order, form in orders.items()}
        is_valid = ~np.isnat(np.array(list(readings.values())))
        fitting = [order for order, valid in zip(orders, is_valid, strict=True) if (valid == is_valid.any(0)).all()]
        if len(fitting) == 1:
            fitting += [order for order in orders if _is_rival(readings[order], readings[fitting[0]], which)]
        possible = self._narrow({order: readings[order] for order in fitting}, readings)
        stacked = np.array(list((possible or readings).values())).view(np.int64)
        if (doubtful := (stacked != stacked[0]).any(axis=0)).any():
            row = doubtful[which].argmax()
            raise LogError(
                f"The dates in {self.file} do not show whether the day or the month comes first, as in "
                f"'{texts[which[row]]}' on line {lines[row]}. "
                f"Say which with {' or '.join(f'--dates {order}' for order in possible or readings)}."
            )
        return np.where(np.isnat(clear), stacked[0].view(clear.dtype), clear)

    def _narrow(self, fitting: dict[str, np.ndarray], readings: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        if self.order in (fitting or readings):
            return {self.order: readings[self.order]}
        # Of three short numbers, the year is the one that changes least.
        years = {
            order: len(np.unique(days[~np.isnat(days)].astype("datetime64[Y]"))) for order, days in fitting.items()
        }
        fitting = {order: days for order, days in fitting.items() if years[order] == min(years.values())}
        if self.period is None:
            return fitting
        first, last = (moment.astype("datetime64[D]") for moment in self.period)
        return {order: days for order, days in fitting.items() if ((first <= days) & (days <= last)).any()} or fitting


def _is_rival(days: np.ndarray, shown: np.ndarray, which: np.ndarray) -> bool:
    """Whether these days lie closer together than the ``shown`` ones, for which only a few rows speak."""
    both = ~np.isnat(days) & ~np.isnat(shown)
    is_slip = (np.isnat(days) & ~np.isnat(shown))[which].mean() < CREDIBLE_SHARE
    return bool(is_slip and both.any() and np.ptp(days[both]) < np.ptp(shown[both]))


def _tidy_date(text: str) -> str:
    if re.fullmatch("[3-8][0-9]{4}", text):
        return str(np.datetime64(SPREADSHEET_EPOCH) + np.timedelta64(int(text), "D"))
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", PADDING.sub("", text[:50].lower()))
    return re.sub(r"[-/.,\s年月日]+", "-", text).strip("-")


def _parse_dates(texts: list[str], *forms: str) -> np.ndarray:
    def parse(text: str) -> datetime | None:
        for form in forms if THREE_PARTS.fullmatch(text) else ():
            with suppress(ValueError):
                return datetime.strptime(text, form)
        return None

    return np.array([parse(text) for text in texts], dtype="datetime64[us]")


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
    parts = pa.concat_tables(map(_split_times, batches)).to_pandas()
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


def _split_times(texts: pd.Series) -> pa.Table:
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


def date_alone(texts: pd.Series) -> pd.Series:
    return texts.str.replace(r"[ T,]+\d\d?:\d\d.*$", "", regex=True)
