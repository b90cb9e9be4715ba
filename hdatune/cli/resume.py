"""hdatune resume"""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from hdatune.cli.experiment import resume_experiment
from hdatune.cli.options import AsJson, NoWait
from hdatune.cli.outcome import print_job, print_run
from hdatune.errors import InputError


def resume(
    context: Context,
    dashboard: Annotated[str | None, Option(help="Go on as a job on the cluster with this dashboard.")] = None,
    no_wait: NoWait = False,
    as_json: AsJson = False,
) -> None:
    """Go on with a search or an experiment, to the result that it would have had without a break, or extend a search.

    Example: hdatune resume run --candidates 1000
    """
    from hdatune import api
    from hdatune.config import ResumeOptions
    from hdatune.jobs.submission import resubmit
    from hdatune.runs.layout import is_experiment

    if no_wait and dashboard is None:
        raise InputError("--no-wait goes with --dashboard. Leave it out.")
    if is_experiment(Path(context.obj["run"])):
        resume_experiment(ResumeOptions(**context.obj), dashboard, not no_wait, as_json)
    elif dashboard is not None:
        options = ResumeOptions(**context.obj)
        print_job(resubmit(dashboard, options, wait=not no_wait), Path(options.run), as_json)
    else:
        print_run(api.resume(**context.obj), as_json)
