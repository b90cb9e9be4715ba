"""A data frame as a file, so that it gets the same readers, repairs and checks as one on disk."""

import zipfile
from functools import cached_property
from io import BytesIO
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from casas.fileio.files import File, PathLike, as_file
from casas.fileio.streams import text_encoding

Readable: TypeAlias = PathLike | pd.DataFrame


class FrameFile(zipfile.Path):
    """The CSV that a frame would be saved as, in an archive that is never on disk. Its header is line 1."""

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        super().__init__(zipfile.ZipFile(BytesIO(), "w"), name)
        if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
            frame = frame.rename_axis("timestamp")
        levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
        self.frame = frame.reset_index(levels) if levels else frame

    def __str__(self) -> str:
        return f"the {self.name} data frame"

    @property
    def timezone(self) -> str | None:
        """The named zone of its times, which their offsets alone would not tell."""
        zones = (getattr(dtype, "tz", None) for dtype in self.frame.dtypes)
        names = (getattr(zone, "key", None) or getattr(zone, "zone", None) for zone in zones)
        return next((name for name in names if name not in (None, "UTC")), None)

    @cached_property
    def _text(self) -> str:
        columns = dict(enumerate(_written(column) for _, column in self.frame.items()))
        return pd.DataFrame(columns).to_csv(index=False, header=[str(name) for name in self.frame.columns])

    def open(self, *_: Any, **__: Any) -> Any:
        return BytesIO(self._text.encode(text_encoding()))


def _written(column: pd.Series) -> Any:
    """pandas would leave out the time of day where all times are midnight."""
    is_naive = pd.api.types.is_datetime64_dtype(column)
    return np.datetime_as_string(column.to_numpy("datetime64[us]")) if is_naive else column.array


def file_of(data: Readable, name: str) -> File:
    """``name`` is what messages call a frame."""
    return FrameFile(data, name) if isinstance(data, pd.DataFrame) else as_file(data)
