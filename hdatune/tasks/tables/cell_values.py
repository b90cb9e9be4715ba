"""Labels and categories as people write them."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd


def plain_value(cell: Any) -> str | int | float | None:
    """Return a label or a category as a value that JSON keeps, or None if it is empty."""
    cell = cell.item() if isinstance(cell, np.generic) else cell
    if pd.isna(cell):
        return None
    if isinstance(cell, bytes):
        return plain_value(cell.decode(errors="backslashreplace"))
    if isinstance(cell, int | float) and abs(cell) != np.inf:
        # One missing label makes pandas turn a column of whole numbers into floats.
        return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
    return str(cell).rstrip("\0").strip() or None


def one_spelling(names: Sequence[str | None]) -> list[str | None]:
    """macOS stores é as two characters, and other systems as one. The form that comes first stands for both."""
    first: dict[str, str] = {}
    chosen = {name: first.setdefault(unicodedata.normalize("NFC", name), name) for name in dict.fromkeys(names) if name}
    return [chosen[name] if name else None for name in names]
