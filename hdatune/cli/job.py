"""hdatune job"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from hdatune.cli.experiment import print_experiment
from hdatune.cli.options import AsJson, with_options
from hdatune.cli.outcome import print_job
from hdatune.cli.terminal import print_paragraph

app = Typer(
    no_args_is_help=True, help="Look after a submitted search or experiment.\n\nExample: hdatune job status run"
)

Folder = Annotated[Path, Argument(metavar="RUN", help="The folder that `submit` wrote.")]
MovedDashboard = Annotated[str | None, Option(help="The dashboard's address, if it has changed.")]


@app.command()
def status(
    run: Folder,
    dashboard: MovedDashboard = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Say how far the job is.

    Example: hdatune job status run
    """
    from hdatune.experiments import submitting
    from hdatune.jobs import client
    from hdatune.runs.layout import is_experiment

    job = (submitting if is_experiment(run) else client).describe(run, dashboard)
    if as_json:
        print(json.dumps(job, indent=2))
        return
    state = job["status"] + " and collected" * (job["collected"] and job["status"] != "lost")
    counted = f", {job['tried']:,} of {job['planned']:,} candidates" if job["planned"] else ""
    best = f", best validation {job['best']['validation']:.1%} ({job['best']['method']})" if job["best"] else ""
    print_paragraph(f"Job {job['id']}: {state}{counted}{best}. {job['message'] or ''}".strip())


@app.command()
def stop(run: Folder, dashboard: MovedDashboard = None) -> None:
    """Stop the job. What it has done is kept.

    Example: hdatune job stop run
    """
    from hdatune.experiments import submitting
    from hdatune.jobs import client
    from hdatune.runs.layout import is_experiment

    ended = (submitting if is_experiment(run) else client).stop(run, dashboard)
    print_paragraph(f"The job has {ended.lower()}. `hdatune job collect {run}` fetches its work.")


@app.command(cls=with_options("TrackingOptions"))
def collect(
    context: Context,
    run: Folder,
    dashboard: MovedDashboard = None,
    no_wait: Annotated[bool, Option("--no-wait", help="Fetch the candidates so far, and return.")] = False,
    as_json: AsJson = False,
) -> None:
    """Wait for the job, and complete its folder. A stopped job gives its best model or its table so far.

    Example: hdatune job collect run
    """
    from hdatune.config import TrackingOptions
    from hdatune.experiments import submitting
    from hdatune.jobs import client
    from hdatune.runs.layout import is_experiment

    tracking = TrackingOptions(**context.obj)
    if is_experiment(run):
        print_experiment(submitting.collect(run, dashboard, not no_wait, tracking), run, as_json)
    else:
        print_job(client.collect(run, dashboard, not no_wait, tracking), run, as_json)
