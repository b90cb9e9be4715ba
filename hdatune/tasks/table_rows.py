"""A table's rows as a model's input and output."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from hdatune.errors import InputError, listing
from hdatune.methods.domain import Domain, Matrix
from hdatune.tasks.array_file import is_array_file, open_arrays
from hdatune.tasks.svmlight import is_svmlight, read_svmlight
from hdatune.tasks.table_file import open_table


@dataclass(frozen=True)
class TableRows:
    matrix: Matrix
    label_values: dict[str, Any]
    index: pd.Index | None = None

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def features(self, rows: np.ndarray) -> Matrix:
        return self.matrix[rows]

    def identify(self, rows: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({"row": rows + 1})

    def present(self, predictions: np.ndarray, confidence: np.ndarray) -> pd.DataFrame:
        values = [self.label_values.get(name, name) for name in predictions]
        return pd.DataFrame({"prediction": values, "confidence": confidence}, index=self.index)


@dataclass(frozen=True)
class TableSchema:
    """``columns`` is None for a model fitted on an array. ``label_values`` holds the labels that were not text.

    ``first_index`` is the number of the first column in the svmlight file that it was fitted on, if any.
    """

    width: int
    columns: list[str] | None
    label_values: dict[str, Any]
    first_index: int | None = None

    def read(self, data: Any) -> TableRows:
        index = data.index if isinstance(data, pd.DataFrame) else None
        if isinstance(data, str | os.PathLike):
            data = Path(data)
            if is_array_file(data):
                return TableRows(self._array(open_arrays(data).features(), str(data)), self.label_values)
            if is_svmlight(data):
                return TableRows(read_svmlight(data).features_for(self.width, self.first_index), self.label_values)
        elif self.columns is None or index is None:
            return TableRows(self._array(data.X if isinstance(data, Domain) else data), self.label_values, index)
        if self.columns is None:
            raise InputError(
                "This model was fitted on an array without column names. "
                "Give it an svmlight, NPZ or MATLAB file, or an array from Python."
            )
        table = open_table(data, "input", self.columns)
        found = table.find(self.columns)
        if missing := [name for name, match in zip(self.columns, found, strict=True) if match is None]:
            raise InputError(
                f"{table.name} lacks {len(missing)} of the model's {self.width} columns: {listing(missing)}. "
                f"It has: {listing(table.cells.columns)}. Give it the columns of the target that the search had."
            )
        return TableRows(table.numbers([match for match in found if match is not None]), self.label_values, index)

    def _array(self, data: Any, name: str = "The input") -> Matrix:
        try:
            matrix = check_array(data, accept_sparse="csr", dtype=np.float64, input_name="input")
        except (TypeError, ValueError) as error:
            raise InputError(f"The input is not a matrix of finite numbers: {error}") from None
        if matrix.shape[1] != self.width:
            raise InputError(f"{name} has {matrix.shape[1]} columns, but the model was fitted on {self.width}.")
        return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix
