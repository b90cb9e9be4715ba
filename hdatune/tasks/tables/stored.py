"""A table that has been read, as a run keeps it: arrays, JSON, and its cells in Parquet. Nothing is pickled."""

from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from hdatune.errors import InputError
from hdatune.tasks.reading import STORED_TABLE
from hdatune.tasks.tables.schema import TableSchema
from hdatune.tasks.task import Labels
from hdatune.utils.storage import read_versioned, write_json

FORMAT_VERSION = 1
DESCRIPTION, ARRAYS, CELLS = STORED_TABLE, "table.npz", "cells.parquet"
PLAIN_FIELDS = ("notes", "minus_one_is_unlabelled", "n_marked", "label_column")
SPARSE_PARTS, OPTIONAL_ARRAYS = ("data", "indices", "indptr"), ("numbers", "groups")


def is_stored_table(folder: object) -> bool:
    return isinstance(folder, Path) and (folder / DESCRIPTION).is_file() and (folder / ARRAYS).is_file()


def write_stored(folder: Path, fields: dict[str, Any]) -> None:
    """Write the ``fields`` of a LabelledTable."""
    features, labels, cells = fields["features"], fields["labels"], fields["cells"]
    arrays = {name: getattr(features, name) for name in SPARSE_PARTS} if sparse.issparse(features) else {"X": features}
    arrays |= {name: fields[name] for name in OPTIONAL_ARRAYS if fields[name] is not None}
    described = {"classes": labels.classes.tolist(), "schema": asdict(fields["schema"]), "has_cells": cells is not None}
    described |= {name: fields[name] for name in PLAIN_FIELDS}
    write_json(folder / DESCRIPTION, {"format_version": FORMAT_VERSION, **described})
    np.savez(folder / ARRAYS, codes=labels.codes, **arrays)
    if cells is not None:
        others = [
            name for name, own in cells.dtypes.items() if own.kind not in "biuf" or isinstance(own, pd.SparseDtype)
        ]
        texts = [name for name in others if cells.dtypes[name] != "str"]
        table = pa.Table.from_pandas(cells.astype(dict.fromkeys(texts, "str")), preserve_index=False)
        pq.write_table(table, folder / CELLS, write_statistics=False, use_dictionary=False)


def read_stored(folder: Path) -> dict[str, Any]:
    """Return the fields of a LabelledTable."""
    described = read_versioned(folder / DESCRIPTION, FORMAT_VERSION)
    try:
        with np.load(folder / ARRAYS) as archive:
            arrays = dict(archive)
        schema, codes = TableSchema(**described["schema"]), arrays["codes"]
        cells: Any = pd.read_parquet(folder / CELLS) if described["has_cells"] else None
        return {name: described[name] for name in PLAIN_FIELDS} | {
            "features": arrays["X"]
            if "X" in arrays
            else sparse.csr_array(tuple(arrays[name] for name in SPARSE_PARTS), (len(codes), schema.width)),
            "labels": Labels(np.array(described["classes"], dtype=object), codes),
            "schema": schema,
            **{name: arrays.get(name) for name in OPTIONAL_ARRAYS},
            "ids": {name: cells[name].array for name in schema.id_columns},
            "cells": cells,
        }
    except (OSError, EOFError, LookupError, TypeError, ValueError, BadZipFile, pa.ArrowException) as error:
        raise InputError(f"The stored table {folder} is damaged ({error!r:.100}). Restore it.") from None
