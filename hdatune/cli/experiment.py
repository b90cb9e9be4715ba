"""hdatune experiment, and what `resume`, `submit` and `job` do with an experiment's folder."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from hdatune.cli.terminal import print_paragraph
from hdatune.utils.imports import quick_imports
from hdatune.utils.printable import printable

if TYPE_CHECKING:
    from hdatune.comparisons.comparison import Comparison
    from hdatune.config import ResumeOptions


def experiment(
    context: Context,
    as_json: Annotated[bool, Option("--json", help="Print the table as JSON.", rich_help_panel="Output")] = False,
) -> None:
    """Search several tasks with several seeds, each method with the same budget, and compare the methods in a table.

    Example: hdatune experiment --task zer-fac --task fac-zer --method scp-ecoc --method tb --seeds 5 --out study
    """
    from hdatune.config import ExperimentOptions
    from hdatune.executors import warm_up

    options = ExperimentOptions(**context.obj)
    with warm_up(options):
        with quick_imports():
            from hdatune.experiments import design, running

        comparison = running.experiment(**context.obj)
    print_experiment(comparison, design.folder_of(options), as_json)


def resume_experiment(options: "ResumeOptions", dashboard: str | None, wait: bool, as_json: bool) -> None:
    from hdatune.experiments import running, submitting

    comparison = running.resume(options) if dashboard is None else submitting.resubmit(dashboard, options, wait)
    print_experiment(comparison, Path(options.run), as_json)


def print_experiment(comparison: "Comparison | None", folder: Path, as_json: bool) -> None:
    """Print the table, or if the experiment's job goes on, how to fetch it."""
    from hdatune.experiments.submitting import job_id

    if comparison is None and as_json:
        print(json.dumps({"id": job_id(folder), "status": "running"}, indent=2))
    elif comparison is None:
        print_paragraph(f"The job {job_id(folder)} is running. Fetch it with `hdatune job collect {folder}`.")
    else:
        print(comparison.summary.to_json(orient="records", indent=2) if as_json else comparison.to_text().rstrip())
        print(printable(f"The runs, and the table as Markdown, CSV and LaTeX, are in {folder}."), file=sys.stderr)
