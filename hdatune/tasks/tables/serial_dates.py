"""Dates that were saved as numbers, told by a column's name and values together. The words are model-labelled."""

import re

import numpy as np

from casas.fileio import fold_name

DATE_NAME = re.compile(
    r"\b(?:dates?|dt|dob|fecha|tarihi?|tanggal|ngày|дата|ημερομηνία|تاريخ|תאריך|datetime|timestamp|zeitstempel"
    r"|zeitpunkt|horodatage|born|birth\w*|geboren|geburtstag|naissance|nacimiento|nascita|nascimento|urodzenia"
    r"|created|updated|modified|erstellt|deadline|expiry|stichtag|data (?:d[aeio]|del\w*))\b"
    r"|(?:d[aá]tum|dato|päivä|päivämäärä|pvm|(?<!up)(?<!candi)(?<!vali)(?<!man)date)\b"
    r"|^(?:data|day|tag|jour|d[ií]a|giorno|dag)$|ed (?:at|on)$|日期|日付|年月日|[^\W\d]日$|날짜|일자"
)
AMOUNT_NAME = re.compile(
    r"\b(?:per|pro|par|por|to date|since|total|sum|count|number|amount|value|price|costs?|pay|wages?|balance|sales"
    r"|weight|id|eur|usd|gbp|chf|prix|precio|prezzo|preço|renta|renda|loon|lön|lønn?)\b|[$€£¥]"
    r"|income|salar|salár|earning|revenu|einkommen|gehalt|lohn|umsatz|betrag|preis|salaire|montant|ingreso|sueldo"
    r"|reddito|stipendio|inkom|dochód|доход|зарплата|收入|年収|金额|金額|소득"
)
# A spreadsheet's days from 1913 to 2099, dates such as 20240131, and Unix time in seconds and in milliseconds.
DATE_RANGES = ((5_000, 73_050), (19_000_101, 20_991_231), (6e8, 4.1e9), (6e11, 4.1e12))
# A spreadsheet's days from 1990 to 2039.
RECENT_DAYS = (32_874, 51_135)
# The others may be placeholders, such as 0.
USUAL_SHARE = 0.9


def are_dates(name: str, values: np.ndarray) -> bool:
    words = _words(name)
    is_named = bool(DATE_NAME.search(words)) and not AMOUNT_NAME.search(words)
    return is_named and any(_lie_within(values, *bounds) for bounds in DATE_RANGES)


def may_be_dates(name: str, values: np.ndarray) -> bool:
    """Whether the values alone suggest it, which is too little to leave a column out."""
    return _lie_within(values, *RECENT_DAYS) and not AMOUNT_NAME.search(_words(name))


def _words(name: str) -> str:
    return fold_name(re.sub(r"(?<=[a-z])(?=[A-Z])|[-./()\[\]\d]", " ", name))


def _lie_within(values: np.ndarray, least: float, most: float) -> bool:
    within = np.count_nonzero((values >= least) & (values <= most))
    return bool(within and within >= USUAL_SHARE * np.count_nonzero(np.nan_to_num(values)))
