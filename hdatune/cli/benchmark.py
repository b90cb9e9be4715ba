"""hdatune benchmark"""

import json
import sys
from itertools import permutations
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option, Typer

from hdatune.cli.options import with_options
from hdatune.cli.terminal import print_table
from hdatune.errors import InputError
from hdatune.utils.printable import printable

app = Typer(
    no_args_is_help=True,
    help="Repeat the papers' experiments, or time hdatune here.\n\nExample: hdatune benchmark digits --quick",
)

FLAGS = ("task", "method", "runs", "candidates", "quick", "out", "executor", "address", "max_concurrent")


@app.command(cls=with_options("BenchmarkOptions", *FLAGS))
def digits(context: Context) -> None:
    """Measure the SCP paper's table 2, and draw its two figures for the digits.

    Example: hdatune benchmark digits --quick
    """
    _repeat("digits", context.obj)


@app.command(cls=with_options("BenchmarkOptions", *FLAGS, "data_dir"))
def reviews(context: Context) -> None:
    """Measure the SCP paper's table 1, of twelve tasks on reviews, and draw its two figures for en-fr.

    Example: hdatune benchmark reviews --task en-fr --runs 3
    """
    _repeat("reviews", context.obj)


@app.command(cls=with_options("BenchmarkOptions", *FLAGS, "data_dir", "labelled_days"))
def casas(
    context: Context,
    homes: Annotated[
        list[str] | None, Argument(help="Names of homes, published or in --data-dir. Each pair makes two tasks.")
    ] = None,
) -> None:
    """Measure the LSDHTL-WIA paper's table, for hh102, hh113 and hh118 or for the homes that you name.

    Example: hdatune benchmark casas flat cottage --data-dir homes
    """
    if homes and len(set(homes)) < 2:
        raise InputError("Name at least two homes, or none for those of the paper.")
    tasks = [*context.obj.get("task", []), *map("-".join, permutations(dict.fromkeys(homes or []), 2))]
    _repeat("casas", {"labelled_days": 1} | context.obj | {"task": tasks})


def _repeat(name: str, given: dict[str, Any]) -> None:
    from hdatune.benchmarks.experiment import Experiment
    from hdatune.benchmarks.papers import PAPERS
    from hdatune.config import BenchmarkOptions

    experiment = Experiment(PAPERS[name], BenchmarkOptions(**given))
    table, folder = experiment.run(), experiment.folder
    print(printable(table.markdown()), end="")
    where = f"The runs, and the table as Markdown, CSV and LaTeX, are in {folder}."
    print(printable(f"{where} `hdatune compare {folder}` gives ranks and paired tests."), file=sys.stderr)


@app.command()
def speed(
    release: Annotated[
        str | None,
        Option(metavar="FOLDER|REVISION", help="Time this other version too: its source, or a git revision."),
    ] = None,
    part: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Measure only this: default, grid, rivals, flow, cluster or growth. Repeatable."),
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Time small samples: rougher, and much shorter.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print a list of objects.")] = False,
) -> None:
    """Time searches on the digits beside their baselines, for half an hour. The status is 1 if a target is missed.

    Example: hdatune benchmark speed --quick
    """
    from hdatune.benchmarks.speed import FULL, QUICK, measure

    figures = []
    for figure in measure(QUICK if quick else FULL, part or (), release):
        print(f"{figure.name}: {figure.value:.2f}", file=sys.stderr)
        figures.append(figure)
    if as_json:
        print(json.dumps([{**each._asdict(), "met": bool(each.is_met)} for each in figures], indent=2))
    else:
        rows = []
        for each in figures:
            target = f"≥ {each.least:g}" if each.least else f"≤ {each.most:g}" if each.most else ""
            rows.append([each.name, f"{each.value:.2f}", target + " missed" * (not each.is_met), each.basis])
        print_table(["Figure", "Measured", "Target", "From"], rows)
    raise Exit(int(not all(each.is_met for each in figures)))
