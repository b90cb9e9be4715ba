"""The YAML form of a space."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, ValidationError

from searchspaces.python_values import as_written
from searchspaces.space import MOST_POINTS, Choice, Dimension, MethodSpace, Range, Space
from searchspaces.yaml_file import YamlError, compose, explained

FORMAT_VERSION = 1
FOLDER = Path(__file__).parent
BUILT_IN = ("default", "self-trained", "plain", "paper")
KINDS = ("grid", "choice", "uniform", "loguniform", "integer")
MOST_PARAMETERS = 100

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


def _fold(key: str) -> str:
    return re.sub(r"[-_ ]", "", key).casefold()


def _entries(node: yaml.Node) -> list[tuple[str, yaml.Node]]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return [(key.value, value) for key, value in pairs if isinstance(key, yaml.ScalarNode)]


class _Loader(yaml.SafeLoader):
    def __init__(self, text: str = "", names: Iterable[str] = ()) -> None:
        super().__init__(text)
        self._spellings = {_fold(name): name for name in (*names, *_File.model_fields, *_Parameter.model_fields)}
        self._verbatim: list[yaml.Node] = []

    def construct_document(self, node: yaml.Node) -> Any:
        """The parameters of a method that is not known stay as they are written: its c need not be a C."""
        methods = (each for key, section in _entries(node) if _fold(key) == "methods" for each in _entries(section))
        for parameters in (written for method, written in methods if _fold(method) not in self._spellings):
            keys = (each for _, parameter in _entries(parameters) for each in _entries(parameter))
            self._verbatim += [parameters, *(value for key, value in keys if _fold(key) == "when")]
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Spell each key as it is known, and refuse a repeated one, of which PyYAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if node not in self._verbatim:
                    key.value = self._spellings.get(_fold(key.value), key.value)
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


# YAML 1.1 reads 1e-3 as text, and 010 as 8.
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))
_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), None)


def load_space(name: str | os.PathLike[str] | Mapping[str, Any], known_names: Iterable[str] = ()) -> Space:
    """Read a built-in space, a YAML file or a dict. The built-in ones but `paper` differ in how a search amends them.

    Parameters
    ----------
    name : str, path or dict
        One of `BUILT_IN`, or the file, or what such a file would hold. In a dict, a parameter may also be one of Ray
        Tune's domains.
    known_names : iterable of str
        Names of methods and parameters, which the file may then spell in any case.
    """
    if isinstance(name, Mapping):
        return _validated(_from_python(name), "The space")
    if name not in BUILT_IN:
        return _read(Path(name), known_names)
    files = [FOLDER / "paper.yaml"] if name == "paper" else sorted((FOLDER / "default").glob("*.yaml"))
    return Space({method: space for file in files for method, space in _built_in(file).items()}, "tpe")


@cache
def _built_in(path: Path) -> Mapping[str, MethodSpace]:
    return _read(path).methods


def home_features(transfers: bool) -> MethodSpace:
    """Return the parameters that a method's default space gains on homes.

    Parameters
    ----------
    transfers : bool
        Whether the method uses a source.
    """
    return _built_in(FOLDER / "home-features.yaml")["transfer" if transfers else "target-only"]


def amendments(kind: Literal["unlabelled", "text"]) -> Mapping[str, MethodSpace]:
    """Return what changes in each method's default space on some tables.

    Parameters
    ----------
    kind : {"unlabelled", "text"}
        For a table with unlabelled rows, or for a wide sparse one.
    """
    return _built_in(FOLDER / f"{kind}.yaml")


def fixed_space_text(method: str, params: Mapping[str, Any]) -> str:
    """Return the YAML of a space that holds one candidate.

    Parameters
    ----------
    method : str
        The method's name.
    params : mapping
        The value of each parameter.
    """
    return yaml.safe_dump({"format_version": FORMAT_VERSION, "methods": {method: dict(params)}}, sort_keys=False)


def _read(path: Path, known_names: Iterable[str] = ()) -> Space:
    try:
        root = compose(path, _Loader)
        content = root and _Loader(names=known_names).construct_document(root)
    except OSError as error:
        raise SpaceError(
            f"Cannot read the space '{path}': {error.strerror}.{_nearest(str(path), BUILT_IN)} "
            f"Give a YAML file or one of: {', '.join(BUILT_IN)}."
        ) from None
    except yaml.MarkedYAMLError as error:
        raise SpaceError(str(explained(error, path))) from None
    except YamlError as error:
        raise SpaceError(str(error)) from None
    except (ValueError, LookupError, AttributeError) as error:  # PyYAML's own, for such values as 2020-13-45
        raise SpaceError(f"{path} has a value that YAML cannot read ({error!s:.80}). Put it in quotes.") from None
    return _validated(content, str(path))


def _from_python(content: Mapping[str, Any]) -> dict[str, Any]:
    def written(method: str, parameters: Any) -> Any:
        if not isinstance(parameters, Mapping):
            return parameters
        converted = {}
        for name, value in parameters.items():
            try:
                converted[name] = as_written(value)
            except ValueError as error:
                raise SpaceError(f"The space is not valid: {method}.{name} {error}.") from None
        return converted

    if not isinstance(methods := content.get("methods"), Mapping):
        return dict(content)
    return {**content, "methods": {method: written(method, each) for method, each in methods.items()}}


def _validated(content: Any, path: str) -> Space:
    version = str(content.get("format_version")) if isinstance(content, dict) else ""
    if version.isdecimal() and float(version) > FORMAT_VERSION:
        raise SpaceError(
            f"{path} has format {version}, and this hdatune reads up to {FORMAT_VERSION}. Upgrade hdatune."
        )
    if not isinstance(content, dict) or "methods" not in content:
        raise SpaceError(
            f"{path} has no 'methods:' section. A space looks like: methods: {{scp-ecoc: {{eta: [0.1, 1]}}}}"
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
    if first["type"] == "bool_type" and place.endswith(KINDS[:2]):
        advice = "a value must be a finite number, a text, true, false or null"
    return f"{place} is {first['input']!r:.80}; {advice}."


def _method_space(method: str, written: dict[str, _Parameter]) -> MethodSpace:
    if len(written) > MOST_PARAMETERS:
        raise SpaceError(f"{method} has {len(written)} parameters, and no method has so many.")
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
    space = MethodSpace(independent | {name: dimensions[name] for name in order})
    if space.is_too_large:
        raise SpaceError(f"the grid of {method} is past the limit of {MOST_POINTS:,} points. Use fewer, or ranges.")
    return space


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
    if not math.isfinite(high / low if span.log else high - low):
        raise SpaceError(f"{place} runs from {low} to {high}, which is too far to draw from.")
    if not has_default:
        return replace(span, default=span.at(0.5))
    if not isinstance(default, int | float) or not low <= default <= high:
        raise SpaceError(f"the default of {place} is not between {low} and {high}.")
    return replace(span, default=default)
