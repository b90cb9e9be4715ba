"""Telling a row of units under a header from a first row of data. The list of units is model-labelled."""

import re

import numpy as np
import pandas as pd

from hdatune.tasks.tables.numbers import MISSING, Numbers
from hdatune.tasks.tables.table import Table

SAMPLE_ROWS = 200
UNIT = re.compile(
    r"[\[({].*[\])}]|.*[°℃℉%‰²³µμΩ$€£¥^].*|1?[^\W\d]*/[^\W\d]\S*|in \S+"
    r"|(?:[kmcdnuhMG]?(?:m[23]?|g|s|l|L|A|V|W|Wh|J|N|Nm|Pa|Hz|B|bar|mol|cal)|[CFKhdty])"
    r"|(?i:kg|cm|mm|km|min|sec|hrs?|yrs?|lbs?|oz|ft|in|mi|mph|kph|rpm|bpm|pp[mb]|psi|mmhg|db|lux|lx|px|deg ?[cf]?|rad"
    r"|pct|percent|eur|usd|gbp|chf|pcs|count|units?|points|(?:year|month|day|hour|minute|second)s"
    r"|jahre|tage|stück|anzahl|ans|jours|años|días|anni|anos|jaar|лет|кг|см|мм|岁|歳|元|円)\.?"
)
# Such as <0.5 or 12 kg, which is a measurement however it is written.
MEASUREMENT = re.compile(r"[<>≤≥~≈=\s]*[-+]?[\d.,]+(?![\d.,]*[/^*×x⁰-⁹²³])")


def has_units_row(table: Table, decimal: str | None) -> bool:
    """The first row must have no number and no value of another row, and text that is a unit above numbers."""
    first = table.cells.iloc[0].astype("str").fillna("").str.strip()
    # 1 is the unit of a pure number.
    written = first[~first.str.match(MISSING) & (first != "1")]
    if written.empty or pd.to_numeric(written, errors="coerce").notna().any():
        return False
    below = table.cells.iloc[1 : 1 + SAMPLE_ROWS][written.index]
    if below.empty:
        return False
    numbers = Numbers.leniently(table, below, decimal)
    texts = written[(~np.isnan(numbers.values)).sum(axis=1) > numbers.is_text.sum(axis=1)].tolist()
    if any(map(MEASUREMENT.match, texts)) or (below.astype("str") == written).any(axis=None):
        return False
    return any(map(UNIT.fullmatch, texts)) or len(set(texts)) > 1
