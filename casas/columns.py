"""Categorical columns, which hold millions of rows of text compactly."""

import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd


def tidy_name(text: str) -> str:
    """macOS stores é as two characters, and other systems as one."""
    return unicodedata.normalize("NFC", text.rstrip("\0").strip())


def spread(texts: Sequence[str], codes: np.ndarray) -> pd.Categorical:
    """Return ``texts[codes]``, where the texts may repeat."""
    distinct = pd.Categorical(pd.array(texts, dtype="str"))
    return pd.Categorical.from_codes(distinct.codes[codes], dtype=distinct.dtype)


def map_distinct(column: pd.Series, change: Callable[[str], str]) -> pd.Categorical:
    """Apply a function once to each distinct text."""
    codes, texts = pd.factorize(column)
    return spread([change(text) for text in texts.tolist()], codes)


def without_unused(column: pd.Series | pd.Categorical) -> pd.Categorical:
    """As ``remove_unused_categories``, which sorts every row."""
    values = pd.Categorical(column)
    used = np.bincount(values.codes[values.codes >= 0], minlength=len(values.categories)) > 0
    return values.set_categories(values.categories[used])
