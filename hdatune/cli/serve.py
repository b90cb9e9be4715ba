"""hdatune serve"""

import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hdatune.cli.ask import Sources, Target
from hdatune.errors import InputError
from hdatune.utils.imports import quick_imports

PORT = 8321


def serve(
    run: Annotated[Path, Argument(help="A home's run. With --home-assistant it is made if it does not exist.")],
    home_assistant: Annotated[
        str | None, Option(metavar="URL", help="The Home Assistant to follow. Its token comes from HDATUNE_HA_TOKEN.")
    ] = None,
    mqtt: Annotated[
        str | None, Option(metavar="URL", help="The broker that publishes the entities, in place of the REST API.")
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where the page listens. All but loopback need HDATUNE_PASSWORD.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The page's port, or 0 for any free one.")] = PORT,
    allow_host: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="A further name under which the page is opened, such as a proxy's. May be repeated."
        ),
    ] = None,
    path_prefix: Annotated[
        str, Option(metavar="PATH", show_default=False, help="The start of the path, if a proxy passes it on.")
    ] = "",
    keep_days: Annotated[
        int | None, Option(help="Delete what is older than so many days, from now on. 0 lifts that limit.")
    ] = None,
    source: Sources = None,
    target: Target = None,
) -> None:
    """Follow a home live and publish its current activity, with a page on which to see its days and correct them.

    Example: hdatune serve my-home --home-assistant http://homeassistant.local:8123
    """
    from hdatune.live.extra import require_extra

    require_extra("serve")
    for flag, value in (("--mqtt", mqtt), ("--keep-days", keep_days)):
        if value is not None and home_assistant is None:
            raise InputError(f"{flag} goes with --home-assistant.")
    with quick_imports():
        from hdatune.live.archive import check_keep_days
        from hdatune.live.service import Service
        from hdatune.live.web.server import Site

    check_keep_days(keep_days or None)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hdatune.live").setLevel(logging.INFO)
    moved = {"source": [*map(str, source or [])], "target": target and str(target)}
    service, before = Service(run, home_assistant, mqtt, moved), os.umask(0o077)
    try:
        # Being told to stop is how a service ends well.
        with suppress(KeyboardInterrupt), Site(host, port, allow_host or [], path_prefix) as site, service:
            if keep_days is not None:
                service.keep(keep_days or None)
            site.serve(service)
    finally:
        os.umask(before)
