"""Asking for the history that an archive lacks, in pieces, since Home Assistant neither pages nor caps a reply."""

import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from hdatune.live.archive import Archive, as_datetime
from hdatune.live.home_assistant.client import Link
from hdatune.live.home_assistant.entities import Inventory, microseconds
from hdatune.live.messages import DAY, HOUR, MINUTE, SECOND, UNAVAILABLE, Change

# A piece is halved if it had more rows than this, and doubled if it had under half as many.
ENTITIES, ROWS, SHORTEST, LONGEST = 25, 10_000, MINUTE, 12 * HOUR
# The recorder writes a change some time after it happened, so this much is asked for again.
OVERLAP = 10 * MINUTE


class Piece(NamedTuple):
    """With these ``changes``, each sensor is ``fetched_until`` a time, and a ``share`` of the work is done."""

    changes: list[Change]
    fetched_until: dict[str, int]
    share: float


def missing_pieces(link: Link, inventory: Inventory, archive: Archive) -> Iterator[Piece]:
    now, floor, cursors = microseconds(time.time()), archive.setting("forgotten_before") or 0, archive.fetched_until()
    last = {change.sensor: change for change in archive.states_at()}
    groups, gone = defaultdict[int, list[tuple[str, str]]](list), []
    for sensor in archive.sensors():
        has_left = not sensor.is_present and sensor.name in last and last[sensor.name].state != UNAVAILABLE
        gone += [sensor.name] * has_left
        # What a removed entity did before it went is still in the history.
        if sensor.is_present or (has_left and sensor.entity_id not in inventory.ids):
            groups[min(cursors[sensor.name] or 0, inventory.latest)].append((sensor.entity_id, sensor.name))
    batches = [
        (cursor, dict(own[first : first + ENTITIES]))
        for cursor, own in groups.items()
        for first in range(0, len(own), ENTITIES)
    ]
    for number, (cursor, names) in enumerate(batches):
        start = max(cursor - OVERLAP, floor)
        if now - start > DAY:
            start = _beginning(link, names, start, now)
        for changes, until in _walk(link, names, start, now, with_states=cursor <= floor):
            done = dict.fromkeys(names.values(), min(until, inventory.latest))
            yield Piece(changes, done, (number + (until - start) / max(now - start, 1)) / len(batches))
    ends = [
        Change(max(change.time, inventory.latest) + 1, change.sensor, UNAVAILABLE, is_restated=True)
        for change in archive.states_at(sensors=gone)
    ]
    yield Piece(ends, {}, 1)


def _beginning(link: Link, names: Mapping[str, str], since: int, now: int) -> int:
    """Find the hour in which the recorder's rows begin. Only after it do the entities have a state to open with."""
    hours = range(since, now, HOUR)
    first = bisect_left(hours, True, key=lambda hour: bool(_ask(link, names, hour, hour + 1, with_states=True)))
    return hours[max(first - 1, 0)] - SECOND


def _walk(
    link: Link, names: Mapping[str, str], start: int, now: int, with_states: bool
) -> Iterator[tuple[list[Change], int]]:
    """The last piece has no end, in case Home Assistant's clock is ahead of this machine's."""
    length = HOUR
    while (end := start + length) < now:
        yield (changes := _ask(link, names, start, end, with_states)), end
        if not ROWS / 2 <= len(changes) <= ROWS:
            length = max(length // 2, SHORTEST) if len(changes) > ROWS else min(2 * length, LONGEST)
        # A change that lies exactly on either end of a piece is not in it.
        start, with_states = end - SECOND, False
    yield _ask(link, names, start, None, with_states), now


def _ask(link: Link, names: Mapping[str, str], start: int, end: int | None, with_states: bool) -> list[Change]:
    """``names`` takes each entity's id to its sensor. A removed entity's last row has no state."""
    times = {"start_time": start, "end_time": end}
    period: dict[str, Any] = {key: as_datetime(at).isoformat() for key, at in times.items() if at is not None}
    reply = link.call(
        "history/history_during_period",
        entity_ids=[*names],
        include_start_time_state=with_states,
        minimal_response=True,
        no_attributes=True,
        **period,
    )
    return [
        Change(
            moment, names[entity], UNAVAILABLE if row["s"] is None else row["s"], row["s"] is None or moment <= start
        )
        for entity, rows in reply.items()
        for row in rows
        for moment in [microseconds(row["lu"])]
    ]
