"""A finished candidate, as trackers and callbacks are given it."""

import hashlib
import json
import re
from typing import Any, TypeAlias

from hdatune.models.candidate import SHUFFLED_SOURCE

# The fields of candidates.jsonl, and ``fold``: the number of its outer fold, or None in the search for the saved model.
Record: TypeAlias = dict[str, Any]


def name_of(record: Record) -> str:
    """Name a candidate within its search, in a way that can also be a relative path."""
    name = f"{path_safe(record['method'])}-{record['id']}"
    if record["role"] == SHUFFLED_SOURCE:
        # It copies the best transfer candidate, so a search that goes on may make another under the same id.
        digest = hashlib.sha256(json.dumps(record["params"], sort_keys=True).encode()).hexdigest()
        name = f"shuffled-{name}-{digest[:6]}"
    return name if record["fold"] is None else f"fold-{record['fold']}/{name}"


def path_safe(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)[:48]


def labels_of(record: Record) -> dict[str, str]:
    """Return what one filters candidates by."""
    return {key: record[key] for key in ("method", "role", "status")} | {"fold": str(record["fold"] or "final")}


def measures_of(record: Record) -> dict[str, float]:
    """Return the single numbers that it has. One that was pruned or failed has no score."""
    return {key: value for key, value in record.items() if key not in ("id", "fold") and type(value) in (int, float)}


def as_text(value: Any) -> str:
    """Write a parameter's value as a space's file would."""
    return value if isinstance(value, str) else json.dumps(value)
