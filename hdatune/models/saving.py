"""A model on disk: `model.json` and `model.npz`. Opening one executes nothing unless it is trusted."""

import json
import warnings
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from hdatune.errors import InputError, SearchError, listing
from hdatune.methods.overlap.blend import Blend
from hdatune.models.archive import Arrays, compacted, expanded, read_arrays
from hdatune.models.average import Average
from hdatune.models.heads import HEADS, Head
from hdatune.models.heads.blend import blend_arrays, blend_of
from hdatune.models.heads.delegate import Delegate
from hdatune.models.heads.forest import Forest
from hdatune.models.home.predictor import HomePredictor, Member
from hdatune.models.home.role_features import RoleFeatures
from hdatune.models.predictor import Model, Predictor
from hdatune.models.scaling import Scaler
from hdatune.models.seal import is_sealed, sealed, verified
from hdatune.models.unsealed import check_unsealed
from hdatune.tasks import limits
from hdatune.tasks.datasets.review_schema import ReviewSchema
from hdatune.tasks.homes.minutes import FeatureSet
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.tables.schema import TableSchema
from hdatune.tasks.task import Schema, Task, spread_sample
from hdatune.utils.storage import LaterFormatError, parse_versioned, write_json

FORMAT_VERSION = 2
LAST_UNSEALED_VERSION = 1
DESCRIPTION, ARRAYS = "model.json", "model.npz"
SCHEMAS: dict[str, Any] = {"table": TableSchema, "home": HomeSchema, "reviews": ReviewSchema}
HOME_HEAD, AVERAGE_HEAD, OWN_HEAD, BLEND_HEAD = "home", "average", "own", "blend"
OWN_FIELDS = ("method", "takes_sparse", "only_ranks")
MIXING = ("source_share", "smoothing", "switch_cost")
REMEDY = "`hdatune resume` refits it from the run's recorded candidates."


class CodeError(InputError):
    """The model is whole, but the code of a user's own method may not be run, or cannot be."""


def _kind(value: object, kinds: dict[str, Any]) -> str:
    return next(name for name, kind in kinds.items() if isinstance(value, kind))


def _arrays(prefix: str, part: Head | Scaler) -> Arrays:
    return {f"{prefix}_{name}": value for name, value in vars(part).items() if isinstance(value, np.ndarray)}


def _parts(prefix: str, arrays: Arrays) -> Arrays:
    return {name.partition("_")[2]: array for name, array in arrays.items() if name.partition("_")[0] == prefix}


def _flatten(model: Any) -> tuple[dict[str, Any], Arrays]:
    common = {"classes": model.classes.tolist(), "temperature": model.temperature}
    if isinstance(model, Average):
        described, parts = zip(*map(_flatten, model.members), strict=True)
        arrays = {f"{number}_{name}": array for number, part in enumerate(parts) for name, array in part.items()}
        return {"head": AVERAGE_HEAD, **common, "members": described}, arrays
    common["view"] = model.feature_set and asdict(model.feature_set)
    if isinstance(model, HomePredictor):
        particulars, arrays = _flatten_home(model)
        return particulars | common, arrays
    arrays = _arrays("scaler", model.scaler) | {"offsets": model.offsets}
    common["row_length"] = model.scaler.row_length
    if isinstance(head := model.head, Blend):
        own = {f"head_{name}": array for name, array in blend_arrays(head).items()}
        return {"head": BLEND_HEAD, **common}, own | arrays
    if not isinstance(head, Delegate):
        return {"head": _kind(head, HEADS), **common}, _arrays("head", head) | arrays
    from hdatune.models.own.parcel import Parcel  # late, as few models need it

    arrays["code"] = np.frombuffer(Parcel.of((head.unfitted, head.estimator)).to_bytes(), np.uint8)
    return {"head": OWN_HEAD, **common, **{name: getattr(head, name) for name in OWN_FIELDS}}, arrays


def _flatten_home(model: HomePredictor) -> tuple[dict[str, Any], Arrays]:
    members = {f"joint{number}": member for number, member in enumerate(model.joint)}
    members |= {"own": model.own} if model.own else {}
    arrays, described = {"bias": model.bias}, {}
    for name, member in members.items():
        arrays |= _arrays(name, member.forest)
        described[name] = {"sensors": member.sensors, "columns": member.columns, "weight": member.weight}
        described[name] |= {"by_role": True} if member.by_role else {}
    mixing = {name: getattr(model, name) for name in MIXING}
    roles = model.role_features and asdict(model.role_features)
    return {"head": HOME_HEAD, "members": described, **mixing, "role_features": roles}, arrays


def _restore(description: dict[str, Any], arrays: Arrays) -> Model:
    if description["head"] != AVERAGE_HEAD:
        return _restore_one(description, arrays)
    members = [_restore_one(each, _parts(str(number), arrays)) for number, each in enumerate(description["members"])]
    return Average(members, description["temperature"])


def _restore_one(description: dict[str, Any], arrays: Arrays) -> Model:
    feature_set = description["view"] and FeatureSet(**description["view"])
    common = {"classes": np.array(description["classes"], dtype=object), "temperature": description["temperature"]}
    if description["head"] != HOME_HEAD:
        scaler = Scaler(row_length=description["row_length"], **_parts("scaler", arrays))
        return Predictor(
            scaler, _restore_head(description, arrays), arrays["offsets"], feature_set=feature_set, **common
        )
    members = {name: Member(Forest(**_parts(name, arrays)), **each) for name, each in description["members"].items()}
    own, mixing = members.pop("own", None), {name: description[name] for name in MIXING if name in description}
    if roles := description.get("role_features"):
        mixing["role_features"] = RoleFeatures(**roles)
    return HomePredictor(feature_set, own=own, joint=list(members.values()), bias=arrays["bias"], **mixing, **common)


def _restore_head(description: dict[str, Any], arrays: Arrays) -> Head:
    if description["head"] == BLEND_HEAD:
        return blend_of(**_parts("head", arrays))
    if description["head"] != OWN_HEAD:
        return HEADS[description["head"]](**_parts("head", arrays))
    from hdatune.models.own.parcel import Parcel

    try:
        unfitted, fitted = Parcel.from_bytes(arrays["code"].tobytes()).open()
    except Exception as error:
        raise CodeError(
            f"The code of {description['method']} cannot be loaded here. {type(error).__name__}: {error}. "
            "It needs the libraries that it was searched with, in those versions, and any files that it reads."
        ) from error
    fields = {name: description[name] for name in OWN_FIELDS if name in description}
    return Delegate(unfitted=unfitted, estimator=fitted, n_classes=len(description["classes"]), **fields)


def _own_methods(description: dict[str, Any]) -> list[str]:
    if description["head"] == AVERAGE_HEAD:
        return [name for member in description["members"] for name in _own_methods(member)]
    return [description["method"]] if description["head"] == OWN_HEAD else []


def save_model(folder: Path, model: Model, task: Task, profile: dict[str, Any] | None = None) -> None:
    """Write the model and its rows' ``profile``, read it back, and check that it still gives the same scores."""
    particulars, arrays = _flatten(model)
    schema = {"kind": _kind(task.schema, SCHEMAS), **asdict(task.schema)}  # type: ignore[call-overload]
    description = {"format_version": FORMAT_VERSION, "input": schema, **particulars, "profile": profile}
    write_json(folder / DESCRIPTION, description)
    np.savez_compressed(folder / ARRAYS, **sealed(description, compacted(arrays)))  # type: ignore[arg-type]
    sample, saved = spread_sample(len(task.rows)), SavedModel(folder).load(trust=True)[0]
    if not np.allclose(saved.scores(task.rows, sample), model.scores(task.rows, sample), equal_nan=True):
        if own := _own_methods(description):
            warnings.warn(f"{own[0]} scores the same rows otherwise each time, or once it is saved.", stacklevel=2)
            return
        raise SearchError("The model gives other scores once it is saved, so it is not kept. This is a bug of hdatune.")


class SavedModel:
    """The two files as they are now, whatever becomes of the folder. They are unpacked only when needed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        files = [folder / name for name in (DESCRIPTION, ARRAYS) if (folder / name).is_file()]
        limits.check_unpacked(f"The model in {folder}", sum(file.stat().st_size for file in files), REMEDY)
        self._content = {file.name: file.read_bytes() for file in files}

    def is_whole(self) -> bool:
        """Raise an error if it is not. No code is run to find out."""
        with suppress(CodeError):
            self.load()
        return True

    def load(self, trust: bool = False) -> tuple[Model, Schema]:
        """With ``trust``, a model of a user's own method runs the code that it holds."""
        try:
            return self._unpack(trust)
        except (LaterFormatError, CodeError):
            raise
        except Exception as error:  # A damaged archive raises errors of a dozen types.
            cause = " ".join((str(error) if isinstance(error, ValueError) else repr(error)).split())
            raise InputError(f"The model in {self._folder} is damaged ({cause:.200}). {REMEDY}") from None

    def profile(self) -> dict[str, Any] | None:
        """Return the statistics of the rows that a table's model has seen. `load` must have vouched for the file."""
        return json.loads(self._file(DESCRIPTION)).get("profile")

    def _unpack(self, trust: bool) -> tuple[Model, Schema]:
        try:
            description = parse_versioned(self._file(DESCRIPTION), self._folder / DESCRIPTION, FORMAT_VERSION)
        except LaterFormatError:
            raise
        except InputError:
            raise ValueError(f"{DESCRIPTION} is not JSON with a format_version") from None
        arrays = read_arrays(self._file(ARRAYS))
        if is_sealed(arrays) or description["format_version"] != LAST_UNSEALED_VERSION:
            description = verified(description, arrays)
        else:
            check_unsealed(description, arrays)
        if (own := _own_methods(description)) and not trust:
            raise CodeError(
                f"The model in {self._folder} holds the code of {listing(dict.fromkeys(own))}, which is not hdatune's, "
                "and loading it would run that. If you trust its author, add --trust, or in Python trust=True."
            )
        return _restore(description, expanded(arrays)), SCHEMAS[description["input"].pop("kind")](
            **description["input"]
        )

    def _file(self, name: str) -> bytes:
        if name not in self._content:
            raise ValueError(f"it lacks {name}")
        return self._content[name]
