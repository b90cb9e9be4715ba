"""Millions of rows of text, held compactly."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

BATCH_ROWS = 20_000
# A comment, an empty line, or the rule under a header.
NO_CONTENT = re.compile(r'\s*(?:[%#]|[-\s,;|"\x1a]*$)')


def collect(rows: Iterator[Sequence[Any]], names: Sequence[str]) -> pd.DataFrame:
    """Gather rows of a line number and a text for each name. Only one batch at a time is held as Python objects."""
    schema = pa.schema([("line", pa.int64()), *((name, pa.large_string()) for name in names)])
    batches = []
    while batch := list(islice(rows, BATCH_ROWS)):
        batches.append(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))
    return pa.Table.from_batches(batches, schema).to_pandas()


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
