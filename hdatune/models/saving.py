"""A model on disk: `model.json` and `model.npz`. Opening one executes nothing."""

import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from casas.fileio import unpacked_size
from hdatune.errors import InputError
from hdatune.evaluation.cross_validation import Model
from hdatune.models.average import Average
from hdatune.models.heads import HEADS, Head
from hdatune.models.heads.forest import Forest
from hdatune.models.home.predictor import HomePredictor, Member
from hdatune.models.predictor import Predictor
from hdatune.models.scaling import Scaler
from hdatune.tasks import limits
from hdatune.tasks.datasets.review_schema import ReviewSchema
from hdatune.tasks.homes.minutes import FeatureSet
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.tables.schema import TableSchema
from hdatune.tasks.task import Schema
from hdatune.utils.storage import read_versioned, write_json

FORMAT_VERSION = 1
DESCRIPTION, ARRAYS = "model.json", "model.npz"
SCHEMAS: dict[str, Any] = {"table": TableSchema, "home": HomeSchema, "reviews": ReviewSchema}
HOME_HEAD, AVERAGE_HEAD = "home", "average"

Arrays = dict[str, np.ndarray]


def _kind(value: object, kinds: dict[str, Any]) -> str:
    return next(name for name, kind in kinds.items() if isinstance(value, kind))


def _arrays(prefix: str, part: Head | Scaler) -> Arrays:
    return {f"{prefix}_{name}": value for name, value in vars(part).items() if isinstance(value, np.ndarray)}


def _parts(prefix: str, arrays: Arrays) -> Arrays:
    return {name.partition("_")[2]: array for name, array in arrays.items() if name.partition("_")[0] == prefix}


def _flatten(model: Model) -> tuple[dict[str, Any], Arrays]:
    common = {"classes": model.classes.tolist(), "temperature": model.temperature}
    if isinstance(model, Average):
        described, parts = zip(*map(_flatten, model.members), strict=True)
        arrays = {f"{number}_{name}": array for number, part in enumerate(parts) for name, array in part.items()}
        return {"head": AVERAGE_HEAD, **common, "members": described}, arrays
    common["view"] = model.view and asdict(model.view)
    if isinstance(model, HomePredictor):
        particulars, arrays = _flatten_home(model)
        return particulars | common, arrays
    arrays = _arrays("head", model.head) | _arrays("scaler", model.scaler) | {"offsets": model.offsets}
    return {"head": _kind(model.head, HEADS), **common, "row_length": model.scaler.row_length}, arrays


def _flatten_home(model: HomePredictor) -> tuple[dict[str, Any], Arrays]:
    members = {f"joint{number}": member for number, member in enumerate(model.joint)}
    members |= {"own": model.own} if model.own else {}
    arrays, described = {"bias": model.bias}, {}
    for name, member in members.items():
        arrays |= _arrays(name, member.forest)
        described[name] = {"sensors": member.sensors, "columns": member.columns, "weight": member.weight}
    mixing = {"source_share": model.source_share, "smoothing": model.smoothing}
    return {"head": HOME_HEAD, "members": described, **mixing}, arrays


def _restore(description: dict[str, Any], arrays: Arrays) -> Model:
    if description["head"] != AVERAGE_HEAD:
        return _restore_one(description, arrays)
    members = [_restore_one(each, _parts(str(number), arrays)) for number, each in enumerate(description["members"])]
    return Average(members, description["temperature"])


def _restore_one(description: dict[str, Any], arrays: Arrays) -> Predictor | HomePredictor:
    view = description["view"] and FeatureSet(**description["view"])
    common = {"classes": np.array(description["classes"], dtype=object), "temperature": description["temperature"]}
    if description["head"] != HOME_HEAD:
        scaler = Scaler(row_length=description["row_length"], **_parts("scaler", arrays))
        head = HEADS[description["head"]](**_parts("head", arrays))
        return Predictor(scaler, head, arrays["offsets"], view=view, **common)
    members = {name: Member(Forest(**_parts(name, arrays)), **each) for name, each in description["members"].items()}
    own, mixing = members.pop("own", None), {name: description[name] for name in ("source_share", "smoothing")}
    return HomePredictor(view, own=own, joint=list(members.values()), bias=arrays["bias"], **mixing, **common)


def save_model(folder: Path, model: Model, schema: Schema) -> None:
    particulars, arrays = _flatten(model)
    np.savez_compressed(folder / ARRAYS, **arrays)  # type: ignore[arg-type]
    description = {
        "format_version": FORMAT_VERSION,
        "input": {"kind": _kind(schema, SCHEMAS), **asdict(schema)},  # type: ignore[call-overload]
        **particulars,
    }
    write_json(folder / DESCRIPTION, description)


def load_model(folder: Path) -> tuple[Model, Schema]:
    description = read_versioned(folder / DESCRIPTION, FORMAT_VERSION)
    try:
        limits.check_unpacked(folder / ARRAYS, unpacked_size(folder / ARRAYS), "")
        with np.load(folder / ARRAYS, allow_pickle=False) as arrays:
            model = _restore(description, dict(arrays))
        return model, SCHEMAS[description["input"].pop("kind")](**description["input"])
    except (
        OSError,
        EOFError,
        LookupError,
        AttributeError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"The model in {folder} is damaged ({error}). Restore it, or search again.") from None
