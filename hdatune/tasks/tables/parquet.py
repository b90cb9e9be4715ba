"""A Parquet file, or a folder of them as Spark, Arrow and pandas write it, as a data frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa

from hdatune.errors import InputError, excerpt, listing
from hdatune.tasks import limits
from hdatune.tasks.reading import folder_files, is_parquet_part

NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# Such a folder keeps the files of rows that have been deleted or replaced.
VERSION_LOGS = ("_delta_log", ".hoodie", "metadata/*.metadata.json")


def read_parquet(path: Path) -> tuple[pd.DataFrame, list[str]]:
    """Return the table, with any index that pandas has saved, and notes."""
    if not path.is_dir():
        return _read_parts(path, [path])[0], []
    if any(any(path.glob(pattern)) for pattern in VERSION_LOGS):
        raise InputError(f"{path} is a Delta, Hudi or Iceberg table, which keeps old rows. Export it as plain Parquet.")
    files = list(folder_files(path))
    parts = [file for file in files if is_parquet_part(file)]
    folders = [file.parent.relative_to(path).parts for file in parts]
    remarks = {
        "these files are not Parquet, and are skipped": [file.name for file in files if not is_parquet_part(file)],
        "only folders named column=value give a column, so these do not": [
            *dict.fromkeys(name for names in folders for name in names if "=" not in name)
        ],
    }
    frames = [frame.assign(**_partition(names)) for frame, names in zip(_read_parts(path, parts), folders, strict=True)]
    for part, frame in zip(parts, frames, strict=True):
        if odd := set(frame.columns) ^ set(frames[0].columns):
            raise InputError(
                f"{part} and {parts[0]} differ in their columns: {listing(sorted(map(str, odd)))}. "
                "Name one file, or a folder that holds one table."
            )
    table = _joined([frame for frame in frames if len(frame)] or frames, list(_partition(folders[0])))
    return table, [f"{path}: {remark}: {listing(names)}." for remark, names in remarks.items() if names]


def _partition(folders: tuple[str, ...]) -> dict[str, str | None]:
    pairs = (name.split("=", 1) for name in folders if "=" in name)
    return {unquote(column): None if value == NO_PARTITION else unquote(value) for column, value in pairs}


def _joined(frames: list[pd.DataFrame], partition_columns: list[str]) -> pd.DataFrame:
    table = pd.concat(frames)
    # A folder's name has no type, and the label 01 must not become 1.
    whole = [name for name in partition_columns if table[name].dropna().str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all()]
    coded = frames[0].select_dtypes("category").columns
    return table.astype(dict.fromkeys(whole, "Int64") | dict.fromkeys(coded, "category"))


def _read_parts(table: Path, parts: list[Path]) -> list[pd.DataFrame]:
    """Each is read alone. Read as one, they would get the first part's columns, and a saved range in a wrong order."""
    from pyarrow import parquet

    n_rows, frames = 0, []
    for part in parts:
        with _damage(part):
            metadata = parquet.read_metadata(part)
        limits.check_shape(table, (n_rows := n_rows + metadata.num_rows, metadata.num_columns))
    for part in parts:
        with _damage(part):
            frames.append(pd.read_parquet(part, partitioning=None))
    return frames


@contextmanager
def _damage(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, pa.ArrowException) as error:
        cause = excerpt(str(error).partition("\n")[0], 200)
        raise InputError(f"Cannot read {file} as a Parquet file ({cause}). Save it again.") from None
