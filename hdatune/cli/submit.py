"""hdatune submit"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from hdatune.cli.options import AsJson, NoWait
from hdatune.cli.outcome import print_job
from hdatune.cli.output import on_disk
from hdatune.errors import InputError


def submit(
    context: Context,
    command: Annotated[list[str], Argument(metavar="-- search ...", help="The search, as you would run it here.")],
    dashboard: Annotated[str, Option(help="The cluster's dashboard, such as http://127.0.0.1:8265.")],
    out: Annotated[Path, Option(help="The run folder, on this machine.", callback=on_disk)],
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
    search = root.command.get_command(root, "search").make_context("search", command[1:], parent=root)

    from hdatune.config import SearchOptions
    from hdatune.jobs import submission

    options = SearchOptions(**search.obj | {"overwrite": overwrite or search.obj["overwrite"]})
    if options.out is not None and Path(options.out) != out:
        raise InputError(f"Two folders are named, {out} and {options.out}. Give --out once, before the --.")
    run = submission.submit(dashboard, out, options, data_on_cluster, wait=not no_wait)
    print_job(run, out, as_json or search.params["as_json"])
