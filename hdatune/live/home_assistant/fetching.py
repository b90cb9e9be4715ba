"""Bringing an archive up to date once."""

import warnings
from collections.abc import Callable

from hdatune.live.addresses import LinkError
from hdatune.live.archive import Archive
from hdatune.live.home_assistant.client import RefusedError, Server, connect
from hdatune.live.home_assistant.entities import check_same_home, expire, record, take_inventory
from hdatune.live.home_assistant.history import missing_pieces

NO_HISTORY = (
    "Home Assistant has no history, so only what is seen live is archived. "
    "Add the line 'history:' to its configuration.yaml, and restart it."
)


def check(server: Server, archive: Archive | None = None) -> bool:
    """Tell whether Home Assistant is up. Raise LinkError if it is not, unless the archive shows that it has been."""
    try:
        with connect(server) as link:
            if archive and archive.setting("address") not in (None, str(server.address)):
                link.wait_until_running()
                check_same_home(link, take_inventory(link), archive)
    except LinkError as error:
        if error.may_pass and archive and archive.setting("address") == str(server.address):
            return False
        raise
    return True


def fetch(server: Server, archive: Archive, progress: Callable[[float], object] = lambda share: None) -> int:
    """Add what the archive lacks, and return the number of new rows. What an interrupted one fetched is kept."""
    added = 0
    with connect(server) as link:
        link.wait_until_running()
        check_same_home(link, inventory := take_inventory(link), archive)
        record(link, inventory, archive)
        expire(inventory, archive)
        try:
            for piece in missing_pieces(link, inventory, archive):
                added += len(archive.add(piece.changes, piece.fetched_until))
                progress(piece.share)
        except RefusedError as error:
            if error.code != "unknown_command":
                raise
            warnings.warn(NO_HISTORY, stacklevel=2)
    # An entity that has not changed within the recorder's days has a state all the same.
    names, known = archive.names(), {change.sensor for change in archive.states_at()}
    states = [change._replace(sensor=names[change.sensor]) for change in inventory.states]
    return added + len(archive.add(change for change in states if change.sensor not in known))
