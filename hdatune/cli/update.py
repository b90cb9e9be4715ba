"""hdatune update"""

import json
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from hdatune.cli.ask import RunPath, Sources, Target
from hdatune.cli.options import Trust
from hdatune.cli.terminal import print_paragraph
from hdatune.errors import listing
from hdatune.utils.imports import quick_imports

OPTIONS = ("answers", "sensors", "recognise", "dates", "decimal", "encoding")


def update(
    context: Context,
    run: RunPath,
    events: Annotated[Path | None, Option(help="A later log of the home, which may overlap the earlier ones.")] = None,
    source: Sources = None,
    target: Target = None,
    as_json: Annotated[bool, Option("--json", help="Print result.json.")] = False,
    trust: Trust = False,
) -> None:
    """Add answers, later events or corrected sensors to a run, and fit its model again.

    Example: hdatune update run --answers answers.csv
    """
    with quick_imports():
        from hdatune import api
        from hdatune.runs.layout import REPORT

    before = api.load_run(run).result
    result = api.update(run, events=events, source=source, target=target, trust=trust, **context.obj).result
    if as_json:
        print(json.dumps(result, indent=2))
    elif result == before:
        print_paragraph(f"The run in {run} is unchanged.")
    else:
        for note in (note for note in result["notes"][:-1] if note not in before["notes"] + result["warnings"]):
            print_paragraph(f"Note: {note}")
        names = listing(result["update"]["classes"], 100)
        print_paragraph(f"The model in {run} is fitted again. Its labels are: {names}.")
        print_paragraph(f"{result['notes'][-1]} Open {run / REPORT} for its report.")
        for warning in result["warnings"]:
            print_paragraph(f"\nWarning: {warning}", "bold")
