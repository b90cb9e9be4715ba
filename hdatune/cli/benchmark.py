"""hdatune benchmark"""

import json
import sys
from typing import Annotated

from typer import Exit, Option, Typer

from hdatune.cli.terminal import print_table

app = Typer(no_args_is_help=True, help="Measure hdatune on this machine.")


@app.command()
def speed(
    quick: Annotated[bool, Option("--quick", help="Time small samples: rougher, and much shorter.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print a list of objects.")] = False,
) -> None:
    """Time searches on the digits beside their baselines, for some ten minutes. The status is 1 if a target is missed.

    Example: hdatune benchmark speed --quick
    """
    from hdatune.benchmarks.speed import FULL, QUICK, measure

    figures = []
    for figure in measure(QUICK if quick else FULL):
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
