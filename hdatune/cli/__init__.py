"""The `hdatune` command. Each command imports what it needs when it runs, so that --help is instant."""

import sys
import warnings
from typing import Annotated, Any

import typer

from hdatune import __version__
from hdatune.cli import counts, data, homes_inspect, homes_map, methods, ngd, predict, search
from hdatune.cli.terminal import printable
from hdatune.errors import InputError, SearchError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(search.search)
app.command()(predict.predict)
app.command()(methods.methods)
app.command()(ngd.ngd)
app.add_typer(counts.app, name="counts")
app.add_typer(data.app, name="data")
homes = typer.Typer(no_args_is_help=True, help="Look into a smart home, and match two homes.")
homes.command()(homes_inspect.inspect)
homes.command("map")(homes_map.map_)
app.add_typer(homes, name="homes")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"hdatune {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find the best model for a place with few labels, and learn whether a place with many helped.

    Example: hdatune search --task zer-fac
    """


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"Warning: {printable(str(message))}", file=sys.stderr)


def main() -> None:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app(prog_name="hdatune")
    except (InputError, SearchError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
