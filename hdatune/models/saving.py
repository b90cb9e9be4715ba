"""A model on disk: `model.json` and `model.npz`. Opening one executes nothing."""

import zipfile
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from hdatune.errors import InputError
from hdatune.models.heads import Forest, Linear
from hdatune.models.predictor import Predictor
from hdatune.models.scaling import Scaler
from hdatune.stored import read_versioned, write_json
from hdatune.tasks.event_rows import HomeSchema
from hdatune.tasks.table_rows import TableSchema
from hdatune.tasks.task import Schema

FORMAT_VERSION = 1
DESCRIPTION, ARRAYS = "model.json", "model.npz"
HEADS: dict[str, Any] = {"linear": Linear, "forest": Forest}
SCHEMAS: dict[str, Any] = {"table": TableSchema, "home": HomeSchema}


def _kind(value: object, kinds: dict[str, Any]) -> str:
    return next(name for name, kind in kinds.items() if isinstance(value, kind))


def save_model(folder: Path, predictor: Predictor, schema: Schema) -> None:
    head, scaler = predictor.head, predictor.scaler
    arrays = {f"head_{field.name}": getattr(head, field.name) for field in fields(head)}
    arrays |= {"scaler_offset": scaler.offset, "scaler_divisor": scaler.divisor}
    np.savez_compressed(folder / ARRAYS, **{name: array for name, array in arrays.items() if array is not None})
    description = {
        "format_version": FORMAT_VERSION,
        "input": {"kind": _kind(schema, SCHEMAS), **asdict(schema)},  # type: ignore[call-overload]
        "row_length": scaler.row_length,
        "head": _kind(head, HEADS),
        "classes": predictor.classes.tolist(),
        "temperature": predictor.temperature,
    }
    write_json(folder / DESCRIPTION, description)


def load_model(folder: Path) -> tuple[Predictor, Schema]:
    description = read_versioned(folder / DESCRIPTION, FORMAT_VERSION)
    try:
        with np.load(folder / ARRAYS, allow_pickle=False) as arrays:
            scaler = Scaler(arrays["scaler_offset"], arrays["scaler_divisor"], description["row_length"])
            parts = {name.removeprefix("head_"): arrays[name] for name in arrays if name.startswith("head_")}
        head = HEADS[description["head"]](**parts)
        schema = SCHEMAS[description["input"].pop("kind")](**description["input"])
        classes = np.array(description["classes"], dtype=object)
        return Predictor(scaler, head, classes, description["temperature"]), schema
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"The model in {folder} is damaged ({error}). Restore it, or search again.") from None
