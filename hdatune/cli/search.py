"""hdatune search"""

from typer import Context

from hdatune.cli.options import AsJson
from hdatune.cli.outcome import print_run
from hdatune.utils.imports import quick_imports


def search(context: Context, as_json: AsJson = False) -> None:
    """Search for the best model of the target, and say whether the source helped.

    Example: hdatune search --source old.csv --target new.csv --out run
    """
    from hdatune.config import SearchOptions
    from hdatune.executors import warm_up

    with warm_up(SearchOptions(**context.obj)):
        with quick_imports():
            from hdatune import api

        run = api.search(**context.obj)
    print_run(run, as_json)
