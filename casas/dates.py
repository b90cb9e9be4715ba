"""Dates as they are written, and the order of their day, month and year."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from casas.errors import LogError
from casas.files import File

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


@dataclass(frozen=True)
class DateReader:
    """Reads the dates of one ``file``. ``order`` is the user's word, and ``period`` where they should mostly lie."""

    file: File
    order: str | None = None
    period: tuple[np.datetime64, np.datetime64] | None = None

    def read(self, texts: list[str], which: np.ndarray, lines: np.ndarray) -> np.ndarray:
        """Return the midnight of each of the distinct ``texts``, or NaT. Row i has ``texts[which[i]]``."""
        tidy = [_tidy(text) for text in texts]
        clear = _parse(tidy, *CLEAR)
        # Among four-digit years, a short one is damage.
        is_short = np.array([bool(re.fullmatch(r"\d\d?-\d\d?-\d\d?", text)) for text in tidy])
        orders = SHORT_ORDERS if is_short[which].mean() > 0.5 else ORDERS
        readings = {order: _parse(tidy, form) for order, form in orders.items()}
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


def _tidy(text: str) -> str:
    if re.fullmatch("[3-8][0-9]{4}", text):
        return str(np.datetime64(SPREADSHEET_EPOCH) + np.timedelta64(int(text), "D"))
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", PADDING.sub("", text[:50].lower()))
    return re.sub(r"[-/.,\s年月日]+", "-", text).strip("-")


def _parse(texts: list[str], *forms: str) -> np.ndarray:
    def parse(text: str) -> datetime | None:
        for form in forms if THREE_PARTS.fullmatch(text) else ():
            with suppress(ValueError):
                return datetime.strptime(text, form)
        return None

    return np.array([parse(text) for text in texts], dtype="datetime64[us]")
