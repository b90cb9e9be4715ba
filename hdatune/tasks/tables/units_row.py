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
    """The first row must have units above most numbers, or else words there and nothing that data would have."""
    first = table.cells.iloc[0].astype("str").fillna("").str.strip()
    # 1 is the unit of a pure number.
    written = first[~first.str.match(MISSING) & (first != "1")]
    cells = table.cells.iloc[: 1 + SAMPLE_ROWS][written.index]
    if (below := cells.iloc[1:]).empty or pd.to_numeric(written, errors="coerce").notna().mean() > 0.5:
        return False
    numbers = Numbers.leniently(table, cells, decimal)
    is_numeric = (~np.isnan(numbers.values[:, 1:])).sum(axis=1) > numbers.is_text[:, 1:].sum(axis=1)
    texts = written[is_numeric & numbers.is_text[:, 0]].tolist()
    n_units = sum(bool(UNIT.fullmatch(text)) and not MEASUREMENT.match(text) for text in texts)
    if n_units > max(is_numeric.sum() / 2, 1):
        return True
    has_number = len(texts) < is_numeric.sum() or any(map(MEASUREMENT.match, texts))
    is_like_data = has_number or (below.astype("str") == written).any(axis=None)
    return not is_like_data and (n_units > 0 or len(set(texts)) > 1)
