"""hdatune submit"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from hdatune.cli.outcome import AsJson, print_job
from hdatune.cli.resource_options import NoWait
from hdatune.errors import InputError


def submit(
    context: Context,
    command: Annotated[list[str], Argument(metavar="-- search ...", help="The search, as you would run it here.")],
    dashboard: Annotated[str, Option(help="The cluster's dashboard, such as http://127.0.0.1:8265.")],
    out: Annotated[Path, Option(help="The run folder, on this machine.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run in --out.")] = False,
    data_on_cluster: Annotated[
        bool, Option("--data-on-cluster", help="All paths of the search but --space are on the cluster's head node.")
    ] = False,
    no_wait: NoWait = False,
    as_json: AsJson = False,
) -> None:
    """Run a search as a job on a Ray cluster, with the token from RAY_AUTH_TOKEN, and bring its run folder back.

    Example: hdatune submit --dashboard http://127.0.0.1:8265 --out run -- search --task zer-fac
    """
    if command[0] != "search":
        raise InputError(
            f"After --, give `search` and its options, not '{command[0]}'. "
            "To go on with a run on a cluster, use `hdatune resume RUN --dashboard URL`."
        )
    root: Any = context.find_root()
    given = root.command.get_command(root, "search").make_context("search", command[1:], parent=root).params

    from hdatune.jobs import submission
    from hdatune.options import Options, Resources, pick, refuse

    refuse("a search on one of the cluster's nodes, not with submit", address=given["address"])
    if given["out"] is not None and Path(given["out"]) != out:
        raise InputError(f"Two folders are named, {out} and {given['out']}. Give --out once, before the --.")
    options, resources = pick(Options, given), pick(Resources, given)
    replaces = overwrite or given["overwrite"]
    run = submission.submit(dashboard, out, replaces, options, resources, data_on_cluster, wait=not no_wait)
    print_job(run, out, as_json or given["as_json"])
