"""The YAML form of a space."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, ValidationError

from searchspaces.space import Choice, Dimension, MethodSpace, Range, Space

FORMAT_VERSION = 1
FOLDER = Path(__file__).parent
BUILT_IN = ("default", "self-trained", "plain", "paper")
KINDS = ("grid", "choice", "uniform", "loguniform", "integer")

Value = bool | int | FiniteFloat | str | None
Values = Annotated[list[Value], Field(min_length=1)]
Bounds = tuple[FiniteFloat, FiniteFloat]


class SpaceError(ValueError):
    """A space that is not valid. The message gives the cause and the remedy."""


def _expand(written: Any) -> Any:
    """A bare value is fixed, and a bare list is a grid."""
    if isinstance(written, dict):
        return written
    return {"grid": written if isinstance(written, list) else [written]}


class _Parameter(BaseModel):
    model_config = ConfigDict(extra="forbid")
    grid: Values | None = None
    choice: Values | None = None
    uniform: Bounds | None = None
    loguniform: Bounds | None = None
    integer: tuple[int, int] | None = None
    log: bool = False
    default: Value = None
    when: dict[str, Values | Value] = {}


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")
    format_version: int = FORMAT_VERSION
    sampler: Literal["tpe", "random"] = "tpe"
    methods: dict[str, dict[str, Annotated[_Parameter, BeforeValidator(_expand)]] | None] = Field(min_length=1)


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Refuse a repeated key, of which PyYAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# YAML 1.1 reads 1e-3 as text.
_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), None)


def load_space(name: str | os.PathLike[str]) -> Space:
    """Read a built-in space by its name, or a file. Those but `paper` differ only in how a search amends them."""
    if name in BUILT_IN and name != "paper":
        files = sorted((FOLDER / "default").glob("*.yaml"))
        return Space({method: space for file in files for method, space in _read(file).methods.items()}, "tpe")
    return _read(FOLDER / "paper.yaml" if name == "paper" else Path(name))


def home_features(transfers: bool) -> MethodSpace:
    """Return the parameters that a method's default space gains on homes."""
    return _read(FOLDER / "home-features.yaml").methods["transfer" if transfers else "target-only"]


def amendments(kind: Literal["unlabelled", "text"]) -> Mapping[str, MethodSpace]:
    """Return what changes in the default spaces on a table with unlabelled rows, or on a wide sparse one."""
    return _read(FOLDER / f"{kind}.yaml").methods


def fixed_space_text(method: str, params: Mapping[str, Any]) -> str:
    """Write the space that holds one candidate."""
    return yaml.safe_dump({"format_version": FORMAT_VERSION, "methods": {method: dict(params)}}, sort_keys=False)


def _read(path: Path) -> Space:
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise SpaceError(
            f"Cannot read the space '{path}': {error.strerror}.{_nearest(str(path), BUILT_IN)} "
            f"Give a YAML file or one of: {', '.join(BUILT_IN)}."
        ) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SpaceError(f"{path}, line {line}, is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise SpaceError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if not isinstance(content, dict) or "methods" not in content:
        raise SpaceError(
            f"{path} has no 'methods:' section. A space looks like: methods: {{scp-ecoc: {{eta: [0.1, 1]}}}}"
        )
    if isinstance(version := content.get("format_version"), int) and version > FORMAT_VERSION:
        raise SpaceError(
            f"{path} has format {version}, and this hdatune reads up to {FORMAT_VERSION}. Upgrade hdatune."
        )
    try:
        file = _File.model_validate(content)
        methods = {method: _method_space(method, written or {}) for method, written in file.methods.items()}
    except ValidationError as error:
        raise SpaceError(f"{path} is not a valid space: {_explain(error)}") from None
    except SpaceError as error:
        raise SpaceError(f"{path} is not a valid space: {error}") from None
    return Space(methods, file.sampler)


def _nearest(name: str, known: Any) -> str:
    return "".join(f" Did you mean '{match}'?" for match in get_close_matches(name, known, n=1))


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    *parents, last = map(str, first["loc"])
    if first["type"] == "extra_forbidden":
        known = list((_Parameter if parents else _File).model_fields)
        place = f" in {'.'.join(parents[1:])}" if parents else ""
        return f"unknown key '{last}'{place}.{_nearest(last, known)} The keys are: {', '.join(known)}."
    place = ".".join([*parents, last][1:4] or [last])
    advice = "give two numbers, [low, high]" if place.endswith(KINDS[2:]) else first["msg"].lower()
    return f"{place} is {first['input']!r}; {advice}."


def _method_space(method: str, written: dict[str, _Parameter]) -> MethodSpace:
    dimensions = {}
    for name, parameter in written.items():
        when = {parent: tuple(v) if isinstance(v, list) else (v,) for parent, v in parameter.when.items()}
        dimensions[name] = Dimension(_values(f"{method}.{name}", parameter), when)
    for name, dimension in dimensions.items():
        for parent, allowed in dimension.when.items():
            values = dimensions[parent].values if parent in dimensions else None
            if not isinstance(values, Choice):
                raise SpaceError(
                    f"{method}.{name} depends on '{parent}', which must be a grid or a choice of {method}."
                )
            if not set(allowed) & set(values.values):
                raise SpaceError(f"{method}.{name} never applies: '{parent}' takes only {list(values.values)}.")
    try:
        order = list(TopologicalSorter({name: each.when for name, each in dimensions.items()}).static_order())
    except CycleError as error:
        raise SpaceError(f"parameters of {method} depend on one another: {' -> '.join(error.args[1])}.") from None
    independent = {name: each for name, each in dimensions.items() if not each.when}
    return MethodSpace(independent | {name: dimensions[name] for name in order})


def _values(place: str, parameter: _Parameter) -> Choice | Range:
    kinds = [kind for kind in KINDS if getattr(parameter, kind) is not None]
    if len(kinds) != 1:
        raise SpaceError(f"{place} needs exactly one of: {', '.join(KINDS)}.")
    kind, default, has_default = kinds[0], parameter.default, "default" in parameter.model_fields_set
    if kind in ("grid", "choice"):
        values = tuple(dict.fromkeys(getattr(parameter, kind)))
        if has_default and default not in values:
            raise SpaceError(f"the default of {place} is not among its values.")
        return Choice(values, default if has_default else values[0], kind == "grid" or len(values) == 1)

    low, high = getattr(parameter, kind)
    span = Range(low, high, low, log=parameter.log or kind == "loguniform", integer=kind == "integer")
    if low >= high:
        raise SpaceError(f"{place} runs from {low} to {high}; give [low, high] with low below high.")
    if span.log and low <= 0:
        raise SpaceError(f"{place} is on a log scale, so it must start above 0.")
    if not has_default:
        return replace(span, default=span.at(0.5))
    if not isinstance(default, int | float) or not low <= default <= high:
        raise SpaceError(f"the default of {place} is not between {low} and {high}.")
    return replace(span, default=default)
