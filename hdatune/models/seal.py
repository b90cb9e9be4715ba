"""What ties a model's two files together: model.npz holds a copy of model.json, and a checksum of all that it holds."""

import hashlib
import json
from typing import Any

import numpy as np

from hdatune.errors import listing
from hdatune.models.archive import Arrays

COPY, CHECKSUM = "description", "checksum"


def sealed(description: dict[str, Any], arrays: Arrays) -> Arrays:
    with_copy = arrays | {COPY: np.frombuffer(json.dumps(description).encode(), np.uint8)}
    return with_copy | {CHECKSUM: _checksum(with_copy)}


def is_sealed(arrays: Arrays) -> bool:
    return COPY in arrays or CHECKSUM in arrays


def verified(description: dict[str, Any], arrays: Arrays) -> dict[str, Any]:
    """Return the copy, if the description says the same. A tool may have sorted its keys, or written 1.0 as 1."""
    if COPY not in arrays or not np.array_equal(arrays.get(CHECKSUM, ()), _checksum(arrays)):
        raise ValueError("its arrays have changed since they were saved")
    copy = json.loads(arrays[COPY].tobytes())
    if changed := [key for key in copy | description if copy.get(key, ...) != description.get(key, ...)]:
        raise ValueError(f"its description is not the one that was saved with its arrays, in: {listing(changed)}")
    return copy


def _checksum(arrays: Arrays) -> np.ndarray:
    digest = hashlib.sha256()
    for name in sorted(arrays.keys() - {CHECKSUM}):
        digest.update(f"{name} {arrays[name].dtype.str} {arrays[name].shape}".encode())
        digest.update(np.ascontiguousarray(arrays[name]).data)
    return np.frombuffer(digest.digest(), np.uint8)
