"""hdatune resume"""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from hdatune.cli.options import AsJson, NoWait
from hdatune.cli.outcome import print_job, print_run
from hdatune.errors import InputError


def resume(
    context: Context,
    dashboard: Annotated[str | None, Option(help="Go on as a job on the cluster with this dashboard.")] = None,
    no_wait: NoWait = False,
    as_json: AsJson = False,
) -> None:
    """Go on with a search, to the result that it would have had without a break, or extend it.

    Example: hdatune resume run --candidates 1000
    """
    from hdatune import api
    from hdatune.config import ResumeOptions
    from hdatune.jobs.submission import resubmit

    if dashboard is not None:
        options = ResumeOptions(**context.obj)
        print_job(resubmit(dashboard, options, wait=not no_wait), Path(options.run), as_json)
    elif no_wait:
        raise InputError("--no-wait goes with --dashboard. Leave it out.")
    else:
        print_run(api.resume(**context.obj), as_json)
