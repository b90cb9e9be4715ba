"""hdatune homes fetch"""

import sys
import warnings
from pathlib import Path
from typing import Annotated

from typer import Option

from hdatune.cli.output import on_disk
from hdatune.cli.terminal import print_paragraph
from hdatune.errors import InputError
from hdatune.live.extra import require_extra


def fetch(
    home_assistant: Annotated[
        str, Option(metavar="URL", help="The address of Home Assistant. Its token is read from HDATUNE_HA_TOKEN.")
    ],
    out: Annotated[Path, Option(callback=on_disk, help="The home's folder: a new one, or one fetched before.")],
    keep_days: Annotated[
        int | None,
        Option(min=0, max=36_500, help="Delete what is older, now and at each later fetch. 0, as at first, keeps all."),
    ] = None,
) -> None:
    """Bring Home Assistant's history into a home that every other command reads. Run again, it adds what is new.

    Example: hdatune homes fetch --home-assistant http://homeassistant.local:8123 --out my-home
    """
    require_extra("homes fetch")
    from zoneinfo import ZoneInfo

    from rich.progress import TaskProgressColumn

    from casas import is_log
    from casas.readers import ARCHIVE_NAME
    from hdatune.live import home_assistant as link
    from hdatune.live.archive import Archive, as_datetime, check_keep_days
    from hdatune.live.messages import DAY
    from hdatune.runs.layout import is_run
    from hdatune.utils.progress import progress_bar

    check_keep_days(keep_days or None)
    server = link.Server.at(home_assistant)
    if not (out / ARCHIVE_NAME).is_file():
        if out.is_file() or is_run(out) or (out.is_dir() and is_log(out)):
            raise InputError(f"{out} holds something else already. Name a new folder with --out.")
        link.check(server)
    with Archive(out, create=True) as archive:
        if keep_days is not None:
            archive.keep_days = keep_days or None
        before = archive.span()
        with progress_bar(TaskProgressColumn(), sys.stderr.isatty()) as bar:
            task = bar.add_task("Fetching", total=1, remark="")
            added = link.fetch(server, archive, lambda share: bar.update(task, completed=share))
        span, zone, n_sensors = archive.span(), ZoneInfo(archive.timezone or "UTC"), len(archive.names())
        later = before and archive.span(since=before[1] + 1)

    def clock(time: int) -> str:
        return f"{as_datetime(time).astimezone(zone):%Y-%m-%d %H:%M}"

    if before and later and later[0] - before[1] > DAY:
        warnings.warn(
            f"Home Assistant has no change between {clock(before[1])} and {clock(later[0])}. It forgets after ten "
            "days by default, so fetch more often than that.",
            stacklevel=1,
        )
    period = f"changes from {clock(span[0])} to {clock(span[1])} ({zone})" if span else "no changes yet"
    print_paragraph(f"Added {added:,} states. {out} has {n_sensors:,} sensors, and {period}.")
    if span and not before:
        print_paragraph(f"`hdatune homes inspect {out}` checks it, and `hdatune search --target {out}` makes a model.")
