"""Rows as a program holds them: in dicts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from hdatune.errors import InputError, excerpt
from hdatune.tasks.tables.schema import TableSchema
from hdatune.tasks.task import Schema


def as_frame(data: Any, schema: Schema) -> Any:
    """Make a data frame of one row's dict or Series, a dict of columns, or a list of rows. Leave all else as it is."""
    if isinstance(data, pd.Series):
        return pd.DataFrame([data.to_dict()], index=[0 if data.name is None else data.name])
    if isinstance(data, list | tuple) or (isinstance(data, np.ndarray) and data.ndim):
        _check_rows(data, schema)
    is_rows = isinstance(data, list | tuple) and any(isinstance(row, Mapping) for row in data)
    if not (is_rows or isinstance(data, Mapping)):
        return data
    if isinstance(schema, TableSchema) and schema.columns is None:
        raise InputError("This model was fitted on an array without column names. Give it an array, not a dict.")
    if not is_rows:
        return _from_columns(data) if any(map(is_list_like, data.values())) else pd.DataFrame([dict(data)])
    if odd := [(at, row) for at, row in enumerate(data) if not isinstance(row, Mapping)]:
        raise InputError(f"Item {odd[0][0]} of the input is a {type(odd[0][1]).__name__}. Make every row a dict.")
    return pd.DataFrame([dict(row) for row in data])


def _check_rows(rows: Any, schema: Schema) -> None:
    if not len(rows):
        raise InputError("The input has no rows.")
    if isinstance(schema, TableSchema) and not any(map(is_list_like, rows)):
        raise InputError("The input is one flat list of values. Give a list of rows, even if there is only one.")


def _from_columns(columns: Mapping[Any, Any]) -> pd.DataFrame:
    try:
        return pd.DataFrame(dict(columns))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The dict makes no table ({excerpt(error, 100)}). Give each column one value, or equally long lists."
        ) from None
