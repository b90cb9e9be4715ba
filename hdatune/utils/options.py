"""What follows from the declaration of an option in `hdatune.config`: its check, flag, parameter and stored form."""

import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Any, ClassVar, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator
from pydantic.fields import FieldInfo

from hdatune.errors import InputError

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Option:
    """A ``field`` of the class ``group``, which declares it."""

    name: str
    field: FieldInfo
    group: type["Options"]

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def help(self) -> str:
        return " ".join((self.field.description or "").split())

    @property
    def types(self) -> tuple[Any, ...]:
        annotation = self.field.annotation
        return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)

    @property
    def choices(self) -> list[str]:
        return [value for each in self.types if get_origin(each) is Literal for value in get_args(each)]

    @property
    def is_repeatable(self) -> bool:
        return any(get_origin(each) is Sequence for each in self.types)

    @property
    def is_stored(self) -> bool:
        return self.group.is_stored and not self.field.exclude

    @property
    def expected(self) -> str:
        """The values that it takes, in words."""
        if str not in self.types and (int in self.types or float in self.types):
            words = {"ge": "from", "gt": "above", "le": "to", "lt": "and below"}
            limits = [f"{words[k]} {getattr(m, k):,}" for m in self.field.metadata for k in words if hasattr(m, k)]
            return " ".join(["a whole number" if int in self.types else "a number", *limits])
        other = next((words for kind, words in _WORDS.items() if kind in self.types), None)
        *first, last = [*self.choices, *filter(None, [other])]
        return f"{', '.join(first)} or " * bool(first) + last + ", or a list of them" * self.is_repeatable

    def parameter(self) -> inspect.Parameter:
        kind = (
            inspect.Parameter.POSITIONAL_OR_KEYWORD if self.field.kw_only is False else inspect.Parameter.KEYWORD_ONLY
        )
        default = inspect.Parameter.empty if self.field.is_required() else self.field.default
        return inspect.Parameter(self.name, kind, default=default, annotation=self.field.annotation)

    def is_file(self, value: Any) -> bool:
        return Path in self.types and isinstance(value, str | Path) and value not in self.choices

    def stored(self, value: Any) -> Any:
        """Return a value as JSON. Paths become absolute, so that a run can be resumed from any folder."""

        def one(each: Any) -> Any:
            if self.is_file(each):
                return str(Path(each).absolute())
            return each if isinstance(each, str | int | float | None) else f"<{type(each).__name__}>"

        return [*map(one, as_list(value))] if self.is_repeatable else one(value)


_WORDS = {bool: "true or false", Path: "a path", str: "a name", Callable: "a function"}


class Options(BaseModel):
    """A group of options. ``title`` heads it in --help, and settings.json has it if it ``is_stored``."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", defer_build=True, use_attribute_docstrings=True)
    title: ClassVar[str]
    is_stored: ClassVar[bool] = True

    if not TYPE_CHECKING:  # editors go on showing the fields as the parameters

        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            signature = inspect.Signature([option.parameter() for option in self.declared().values()])
            values = signature.bind(*arguments, **keywords).arguments
            try:
                super().__init__(**values)
            except ValidationError as error:
                option = self.declared()[error.errors()[0]["loc"][0]]
                raise InputError(f"{option.flag} must be {option.expected}, not {values[option.name]!r:.40}.") from None
            self.check()

    @field_validator("*", mode="before")
    @classmethod
    def _plain(cls, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [cls._plain(each) for each in value]
        is_numpy_scalar = getattr(value, "shape", None) == ()
        return Path(value) if isinstance(value, os.PathLike) else value.item() if is_numpy_scalar else value

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """Return every option, a positional one first, and then group by group in the order of the base classes."""
        found: dict[str, Option] = {}
        for group in (each for each in cls.__mro__ if issubclass(each, Options)):
            for name in (name for name in inspect.get_annotations(group) if name in cls.model_fields):
                found.setdefault(name, Option(name, cls.model_fields[name], group))
        return dict(sorted(found.items(), key=lambda item: item[1].field.kw_only is not False))

    def check(self) -> None:
        """Refuse options that contradict one another."""

    def refuse(self, *names: str, goes_with: str) -> None:
        for name in names:
            if getattr(self, name) is not False and as_list(getattr(self, name)):
                raise InputError(f"{self.declared()[name].flag} goes with {goes_with}. Leave it out.")

    def files(self) -> list[tuple[Option, Path]]:
        """Return each path that the options name."""
        values = ((option, each) for name, option in self.declared().items() for each in as_list(getattr(self, name)))
        return [(option, Path(value)) for option, value in values if option.is_file(value)]

    def stored(self) -> dict[str, Any]:
        return {name: each.stored(getattr(self, name)) for name, each in self.declared().items() if each.is_stored}


def takes(group: Callable[P, Options]) -> Callable[[Callable[..., R]], Callable[P, R]]:
    """Show a ``group``'s fields as the parameters of a function that passes its arguments on to that class.

    Editors and type checkers learn them from the annotations above, and `inspect.signature` and `help` from below.
    """
    options: list[Option] = list(group.declared().values())  # type: ignore[attr-defined]
    entries = "".join(f"{each.name} : {each.expected}\n    {each.help}\n" for each in options)

    def decorate(function: Any) -> Any:
        text = inspect.getdoc(function) or ""
        function.__doc__ = text.replace("Returns\n", f"Parameters\n----------\n{entries}\nReturns\n")
        function.__signature__ = inspect.signature(function).replace(parameters=[each.parameter() for each in options])
        return function

    return decorate


def as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
