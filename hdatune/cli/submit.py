"""hdatune submit"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from hdatune.cli.experiment import print_experiment
from hdatune.cli.options import AsJson, NoWait
from hdatune.cli.outcome import print_job
from hdatune.cli.output import on_disk
from hdatune.errors import InputError


def submit(
    context: Context,
    command: Annotated[
        list[str], Argument(metavar="-- search ...", help="The search or experiment, as you would run it here.")
    ],
    dashboard: Annotated[str, Option(help="The cluster's dashboard, such as http://127.0.0.1:8265.")],
    out: Annotated[Path, Option(help="The folder of the run or experiment, on this machine.", callback=on_disk)],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run in --out.")] = False,
    data_on_cluster: Annotated[
        bool, Option("--data-on-cluster", help="All paths of the search but --space are on the cluster's head node.")
    ] = False,
    no_wait: NoWait = False,
    as_json: AsJson = False,
) -> None:
    """Run a search or an experiment as a job on a Ray cluster, with the token from RAY_AUTH_TOKEN, and bring it back.

    Example: hdatune submit --dashboard http://127.0.0.1:8265 --out run -- search --task zer-fac
    """
    name, *arguments = command
    if name not in ("search", "experiment"):
        raise InputError(
            f"After --, give `search` or `experiment` and its options, not '{name}'. "
            "To go on with a run on a cluster, use `hdatune resume RUN --dashboard URL`."
        )
    root: Any = context.find_root()
    inner = root.command.get_command(root, name).make_context(name, arguments, parent=root)
    if Path(inner.obj.get("out", out)) != out:
        raise InputError(f"Two folders are named, {out} and {inner.obj['out']}. Give --out once, before the --.")
    given = inner.obj | {"out": out, "overwrite": overwrite or inner.obj["overwrite"]}
    as_json = as_json or inner.params["as_json"]

    from hdatune.config import ExperimentOptions, SearchOptions
    from hdatune.experiments import submitting
    from hdatune.jobs import submission

    if name == "search":
        print_job(submission.submit(dashboard, out, SearchOptions(**given), data_on_cluster, not no_wait), out, as_json)
    else:
        comparison = submitting.submit(dashboard, ExperimentOptions(**given), data_on_cluster, not no_wait)
        print_experiment(comparison, out, as_json)
