"""The `hdatune` command. Each command imports what it needs when it runs, so that --help is instant."""

import io
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from hdatune import __version__
from hdatune.cli import (
    ask,
    benchmark,
    compare,
    counts,
    data,
    experiment,
    homes_demo,
    homes_fetch,
    homes_inspect,
    homes_map,
    homes_sensors,
    job,
    methods,
    ngd,
    predict,
    report,
    resume,
    score,
    search,
    serve,
    submit,
    summary,
    tables_map,
    update,
)
from hdatune.cli.options import with_options
from hdatune.errors import InputError, SearchError
from hdatune.utils.printable import printable

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command(cls=with_options("SearchOptions"))(search.search)
app.command(cls=with_options("ResumeOptions"))(resume.resume)
app.command(cls=with_options("FileOptions", "id_column", "dates", "decimal", "encoding"))(predict.predict)
app.command()(ask.ask)
app.command(cls=with_options("SearchOptions", *update.OPTIONS))(update.update)
app.command(cls=with_options("SearchOptions", *score.OPTIONS))(score.score)
app.command(cls=with_options("SearchOptions", *summary.OPTIONS))(summary.summary)
app.command()(serve.serve)
app.command()(report.report)
app.command(cls=with_options("ExperimentOptions"))(experiment.experiment)
app.command()(compare.compare)
app.command()(submit.submit)
app.add_typer(job.app, name="job")
app.command()(methods.methods)
app.command(cls=with_options("CountOptions"))(ngd.ngd)
app.add_typer(benchmark.app, name="benchmark")
app.add_typer(counts.app, name="counts")
app.add_typer(data.app, name="data")
homes = typer.Typer(
    no_args_is_help=True,
    help="Look into a smart home and its sensors, and match two homes.\n\nExample: hdatune homes inspect history.csv",
)
homes.command(cls=with_options("SearchOptions", *homes_inspect.OPTIONS))(homes_inspect.inspect)
homes.command("map", cls=with_options("SearchOptions", *homes_map.OPTIONS))(homes_map.map_)
homes.command(cls=with_options("SearchOptions", *homes_sensors.OPTIONS))(homes_sensors.sensors)
homes.command()(homes_fetch.fetch)
homes.command()(homes_demo.demo)
app.add_typer(homes, name="homes")
tables = typer.Typer(
    no_args_is_help=True, help="Match the columns of two tables.\n\nExample: hdatune tables map source.csv target.csv"
)
tables.command("map", cls=with_options("SearchOptions", *tables_map.OPTIONS))(tables_map.map_)
app.add_typer(tables, name="tables")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"hdatune {__version__}")
        raise typer.Exit


@contextmanager
def _interruptions() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, and print what an interrupted command has noted, which Typer would swallow."""

    def terminate(*_: Any) -> None:
        raise KeyboardInterrupt(signal.SIGTERM)

    before = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    except KeyboardInterrupt as interruption:
        print(printable(" ".join(["Interrupted.", *getattr(interruption, "__notes__", [])])), file=sys.stderr)
        sys.exit(128 + next(iter(interruption.args), signal.SIGINT))
    finally:
        signal.signal(signal.SIGTERM, before)


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find the best model for a place with few labels, and learn whether a place with many helped.

    Example: hdatune search --task zer-fac
    """
    context.with_resource(_interruptions())


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"Warning: {printable(str(message))}", file=sys.stderr)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a label's script
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app(prog_name="hdatune")
    except (InputError, SearchError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        if error.filename is None:
            raise
        print(printable(f"Error: {error.filename}: {error.strerror}. Check that path."), file=sys.stderr)
        sys.exit(2)
