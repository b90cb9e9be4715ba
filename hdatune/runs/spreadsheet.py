"""CSV that is safe to open in a spreadsheet."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from hdatune.errors import InputError

NUMBER = re.compile(r"[-+]\d*\.?\d+([eE][-+]?\d+)?")


def as_text(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@＝＋－＠")) and len(value) > 1
    return f"'{value}" if is_formula and not NUMBER.fullmatch(value) else value


def _safe(table: pd.DataFrame) -> pd.DataFrame:
    safe = table.copy(deep=False)
    for name, column in table.items():
        if pd.api.types.is_datetime64_any_dtype(column):
            safe[name] = column.map(pd.Timestamp.isoformat, na_action="ignore")
        elif not pd.api.types.is_numeric_dtype(column):
            formulas = {each: text for each in column.unique() if (text := as_text(each)) is not each}
            if formulas:
                safe[name] = column.astype(object).mask(column.isin(formulas), column.map(formulas).astype(object))
    return safe.set_axis([as_text(name) for name in safe], axis=1)


def csv_text(table: pd.DataFrame) -> str:
    return _safe(table).to_csv(index=False)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _safe(table).to_csv(path, index=False)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
