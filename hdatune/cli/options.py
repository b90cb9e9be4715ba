"""Flags from the options of `hdatune.config`."""

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand
from typer.main import get_command

from hdatune.cli.output import on_disk

if TYPE_CHECKING:
    from hdatune.utils.options import Option

AsJson = Annotated[bool, typer.Option("--json", help="Print result.json, not the table.", rich_help_panel="Output")]
Trust = Annotated[
    bool,
    typer.Option("--trust", help="Run the code that a model of a user's own method holds, if you trust its author."),
]
NoWait = Annotated[bool, typer.Option("--no-wait", help="Return once the job runs. `job collect` fetches it.")]


def with_options(group: str, *names: str) -> type[TyperCommand]:
    """Return a class of command that has the named options of a ``group`` of `hdatune.config`, or all of them.

    Its function finds those that were given in ``context.obj``, as keyword arguments for that group.
    """

    class Command(TyperCommand):
        configured: list[Any] | None = None

        @property
        def params(self) -> list[Any]:
            """They are made when they are first needed, as pydantic would double the time of `hdatune --help`."""
            if self.configured is None:
                self.configured = _parameters(group, names)
                self._params[:0] = self.configured
            return self._params

        @params.setter
        def params(self, own: list[Any]) -> None:
            self._params = own

        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            rest = super().parse_args(ctx, args)
            values = {each.name: ctx.params.pop(each.name, None) for each in self.configured or []}
            ctx.obj = {name: value for name, value in values.items() if value not in (None, (), [])}
            return rest

    return Command


def _parameters(group: str, names: tuple[str, ...]) -> list[Any]:
    from hdatune import config

    def command() -> None: ...

    declared = getattr(config, group).declared()
    # A command always shows its progress, and cannot be given a function.
    options = [declared[name] for name in names or declared if name not in ("progress", "callbacks")]
    command.__signature__ = inspect.Signature([_parameter(option) for option in options])  # type: ignore[attr-defined]
    app = typer.Typer(add_completion=False)
    app.command()(command)
    return get_command(app).params


def _parameter(option: "Option") -> inspect.Parameter:
    is_path = Path in option.types and not option.choices
    kind: Any = Path if is_path else next((each for each in (str, bool, int, float) if each in option.types), str)
    offered = method_names if option.name == "method" else lambda: option.choices
    remarks = f" Give {option.expected}." * bool(option.choices) + " May be repeated." * option.is_repeatable
    shown: dict[str, Any] = {"help": f"{option.help}{remarks}"}
    if option.name == "out":
        shown["callback"] = on_disk
    if option.field.is_required():
        return option.parameter().replace(annotation=Annotated[kind, typer.Argument(**shown)])
    info = typer.Option(option.flag, rich_help_panel=option.group.title, autocompletion=offered, **shown)
    annotation, default = (list[kind], None) if option.is_repeatable else (kind, option.field.default)
    return option.parameter().replace(annotation=Annotated[annotation | None, info], default=default)


def method_names() -> list[str]:
    """Each method has a default space of its name. The registry would take seconds to import."""
    return sorted(file.stem for file in (Path(__file__).parents[2] / "searchspaces" / "default").glob("*.yaml"))
