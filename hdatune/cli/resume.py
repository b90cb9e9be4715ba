"""hdatune resume"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hdatune.cli.outcome import AsJson, print_job, print_run
from hdatune.cli.resource_options import PANEL, Address, CandidateTimeout, CpusPerTrial, MaxConcurrent, NoWait


def resume(
    run: Annotated[Path, Argument(help="The folder of a search that was cut short, or is to be extended.")],
    candidates: Annotated[int | None, Option(help="A new, larger total, which extends the search.")] = None,
    time_limit: Annotated[float | None, Option(help="Seconds, or inf; by default the search's own limit.")] = None,
    source: Annotated[list[Path] | None, Option(help="Where the sources are now, if they have moved.")] = None,
    target: Annotated[Path | None, Option(help="Where the target is now, if it has moved.")] = None,
    address: Address = None,
    dashboard: Annotated[
        str | None, Option(help="Go on as a job on the cluster with this dashboard.", rich_help_panel=PANEL)
    ] = None,
    no_wait: NoWait = False,
    cpus_per_trial: CpusPerTrial = 1,
    max_concurrent: MaxConcurrent = None,
    candidate_timeout: CandidateTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Go on with a search, to the result that it would have had without a break, or extend it.

    Example: hdatune resume run --candidates 1000
    """
    from hdatune import api
    from hdatune.jobs.submission import resubmit
    from hdatune.options import Resources, refuse

    resources = Resources(address, cpus_per_trial, max_concurrent, candidate_timeout)
    changes: dict[str, Any] = {"candidates": candidates, "time_limit": time_limit, "source": source, "target": target}
    if dashboard is None:
        refuse("--dashboard", no_wait=no_wait or None)
        print_run(api.resume(run, **changes, **vars(resources)), as_json)
    else:
        refuse("a search on one of the cluster's nodes, not with --dashboard", address=address)
        print_job(resubmit(dashboard, run, changes, resources, wait=not no_wait), run, as_json)
