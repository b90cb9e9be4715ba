"""A home that has been read and cleaned, on disk: Parquet for its rows, and JSON for the rest. Nothing is pickled."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from casas.cleaning.meanings import Meaning
from casas.cleaning.spans import activity_names
from casas.cleaning.timezones import find_zone, from_instants, instants
from casas.errors import LogError

FORMAT_VERSION = 1
DESCRIPTION, MARK = "home.json", "events.parquet"
TABLES, TIMES = ("events", "states", "spans"), ("timestamp", "start", "end")
FILES = (DESCRIPTION, *(f"{name}.parquet" for name in TABLES))


def is_stored_home(folder: object) -> bool:
    return isinstance(folder, Path) and (folder / DESCRIPTION).is_file() and (folder / MARK).is_file()


def write_stored(folder: Path, fields: dict[str, Any]) -> None:
    """Write the ``fields`` of a Home. Times are in UTC if it has a zone, and otherwise as on its clock."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in TABLES:
        if (rows := fields[name]) is not None:
            times = {column: instants(rows[column]) for column in TIMES if column in rows}
            rows.assign(**times).to_parquet(folder / f"{name}.parquet", index=False)
    meanings = fields["meanings"]
    description = {
        "format_version": FORMAT_VERSION,
        "timezone": fields["timezone"],
        "sensors": fields["sensors"].reset_index().to_dict("list"),
        "labelled_days": fields["labelled_days"].astype(str).tolist(),
        "faults": fields["faults"],
        "has_states": fields["states"] is not None,
        "meanings": meanings and {name: asdict(meaning) for name, meaning in meanings.items()},
    }
    (folder / DESCRIPTION).write_text(json.dumps(description))


def read_stored(folder: Path) -> dict[str, Any]:
    """Return the fields of a Home."""
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        if (version := description["format_version"]) <= FORMAT_VERSION:
            return _fields(folder, description)
    except (OSError, LookupError, TypeError, ValueError, pa.ArrowException) as error:
        raise LogError(f"The stored home {folder} is damaged ({error!r:.100}). Restore it, or name its log.") from None
    raise LogError(f"{folder} has format {version}, and this hdatune reads up to {FORMAT_VERSION}. Upgrade hdatune.")


def _fields(folder: Path, description: dict[str, Any]) -> dict[str, Any]:
    timezone, meanings = description["timezone"], description["meanings"]
    zone = None if timezone is None else find_zone(timezone)

    def read(name: str) -> pd.DataFrame:
        rows = pd.read_parquet(folder / f"{name}.parquet")
        return rows.assign(**{time: from_instants(rows[time].to_numpy(), zone) for time in TIMES if time in rows})

    sensors = pd.DataFrame(description["sensors"]).set_index("sensor")
    reports = [read("events"), *([read("states")] if description["has_states"] else [])]
    events, *states = with_common_categories(reports, sensors.index)
    return {
        "events": events,
        "states": next(iter(states), None),
        "spans": read("spans"),
        "sensors": sensors,
        "labelled_days": np.array(description["labelled_days"], dtype="datetime64[D]"),
        "faults": description["faults"],
        "timezone": timezone,
        "meanings": meanings and {name: Meaning(**m | {"rest": tuple(m["rest"])}) for name, m in meanings.items()},
    }


def with_common_categories(tables: list[pd.DataFrame], sensors: pd.Index) -> list[pd.DataFrame]:
    """Give tables of events the same categories, in the order that a Home has them, so that they can be joined."""
    tables = [rows.astype(dict.fromkeys(["sensor", "value", "activity"], "category")) for rows in tables]
    values, names = (
        {text for rows in tables for text in rows[c].cat.categories.tolist()} for c in ("value", "activity")
    )
    known = {
        "sensor": sensors.tolist(),
        "value": sorted(values),
        "activity": [name for name in activity_names(list(names)) if name in names],
    }
    return [
        rows.assign(**{name: rows[name].cat.set_categories(pd.Index(own, dtype="str")) for name, own in known.items()})
        for rows in tables
    ]
