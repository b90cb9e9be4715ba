"""The arrays in model.npz. Inflating a large forest is much of the time of `predict`, so they are kept compact."""

import math
import zipfile
import zlib
from io import BytesIO
from typing import TypeAlias

import numpy as np
from numpy.lib.format import read_array

from hdatune.tasks import limits

Arrays: TypeAlias = dict[str, np.ndarray]

# A leaf votes for few of the classes, so only the votes that are not 0 are kept, with their places.
VOTES, PLACES, SHAPE = "_votes", ".places", ".shape"


def compacted(arrays: Arrays) -> Arrays:
    parts = dict(arrays)
    for name, array in arrays.items():
        if name.endswith(VOTES):
            places = np.flatnonzero(array)
            parts |= {name: array.take(places), name + PLACES: places, name + SHAPE: np.array(array.shape)}
    return {name: _narrowed(array) for name, array in parts.items()}


def _narrowed(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind != "i" or not array.size:
        return array
    return array.astype(np.min_scalar_type(-1 - np.abs(array).max()))


def expanded(stored: Arrays) -> Arrays:
    """Undo `compacted`. The arrays of release 0.1 pass as they are."""
    arrays = {
        name: array.astype(int, copy=False) if array.dtype.kind == "i" else array for name, array in stored.items()
    }
    for name in [name for name in arrays if name + PLACES in arrays]:
        values, shape = arrays[name], arrays.pop(name + SHAPE)
        limits.check_unpacked("model.npz", math.prod(shape.tolist()) * values.itemsize, "")
        arrays[name] = np.zeros(shape, values.dtype)
        arrays[name].put(arrays.pop(name + PLACES), values)
    return arrays


def read_arrays(content: bytes) -> Arrays:
    """Each is read to its end, where the archive compares its CRC."""
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            limits.check_unpacked("model.npz", sum(member.file_size for member in archive.infolist()), "")
            return {
                name.removesuffix(".npy"): read_array(BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
            }
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise ValueError("model.npz is cut short or garbled") from None
