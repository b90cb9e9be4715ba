"""Following Home Assistant's changes into the archive, through restarts, lost connections and a full disk.

The history is the safety net. It is asked for what the archive lacks on connecting, again once the recorder has
written what happened meanwhile, and then every hour.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from hdatune.errors import excerpt
from hdatune.live import answers
from hdatune.live.addresses import LinkError
from hdatune.live.archive import Archive, ArchiveError
from hdatune.live.home_assistant.client import Link, RefusedError, Server, TokenError, connect
from hdatune.live.home_assistant.entities import (
    Inventory,
    check_same_home,
    expire,
    has_telling_domain,
    microseconds,
    record,
    take_inventory,
)
from hdatune.live.home_assistant.fetching import NO_HISTORY
from hdatune.live.home_assistant.history import missing_pieces
from hdatune.live.messages import Backfilled, Change, Deliver, LinkDown, LinkUp, Sensor, SensorsChanged, Troubles

# All in seconds.
FIRST_RETRY, LONGEST_RETRY, AFTER_REFUSAL, STOP_WITHIN = 0.5, 10, 600, 5
SAVE_AFTER, REVIEW_AFTER, AFTER_FAILURE, SETTLE_AFTER, REVIEW_EVERY = 1, 1, 30, (7, 90), 3600
# Some integrations touch a registry all the time, and a review makes Home Assistant list all that it has.
AFTER_REGISTRY, WRONG_CLOCK = 15, 60
# Beyond this many changes that could not be saved, the oldest are left for the history to bring.
BACKLOG, BATCH = 100_000, 1000
REVIEWED_EVENTS = ("entity_registry_updated", "device_registry_updated", "area_registry_updated", "core_config_updated")


class Follower:
    """A thread that keeps the archive, and tells ``deliver`` of each change before it is stored."""

    def __init__(self, server: Server, archive: Archive, deliver: Deliver) -> None:
        self._server, self._archive, self._deliver, self._troubles = server, archive, deliver, Troubles(deliver)
        self._thread = threading.Thread(target=self._run, name="follower", daemon=True)
        self._stopping = threading.Event()
        self._link: Link | None = None
        self._reason: str | None = None
        self._sensors: list[Sensor] = archive.sensors()
        self._unsaved: deque[Change] = deque(maxlen=BACKLOG)
        # The earliest time of the rows that the archive has gained and nobody has been told of.
        self._gained: int | None = None
        self._reset()

    def _reset(self) -> None:
        self._is_live, self._settling = False, [*SETTLE_AFTER]
        self._ids: set[str] = set()
        self._names: dict[str, str] = {}
        self._states: dict[str, str] = {}
        self._changed_at: dict[str, float] = {}
        self._of_strangers: deque[Change] = deque(maxlen=BACKLOG)
        self._due: dict[Callable[[Link], None], float] = {}

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if link := self._link:
            link.close()
        if self._thread.is_alive():
            self._thread.join(STOP_WITHIN)

    def _run(self) -> None:
        pause = FIRST_RETRY
        while not self._stopping.is_set():
            try:
                with connect(self._server) as self._link:
                    self._follow(self._link)
                failure = None
            except LinkError as error:
                failure = error
            except Exception as error:  # were the thread to end, the entities would go on showing an old state
                failure = LinkError(f"Following Home Assistant failed: {excerpt(repr(error), 200)}.", may_pass=True)
            self._store()
            if failure and not self._stopping.is_set():
                if self._reason != str(failure):
                    self._reason = str(failure)
                    self._deliver(LinkDown(self._reason))
                pause = FIRST_RETRY if self._is_live else min(2 * pause, LONGEST_RETRY)
                self._stopping.wait(AFTER_REFUSAL if isinstance(failure, TokenError) else pause)
            self._reset()

    def _follow(self, link: Link) -> None:
        if self._stopping.is_set():
            return
        link.wait_until_running()
        for event in REVIEWED_EVENTS:
            link.call("subscribe_events", lambda _: self._soon(self._review, AFTER_REGISTRY), event_type=event)
        with suppress(RefusedError):  # only an administrator may hear it
            link.call("subscribe_events", self._on_answer, event_type=answers.EVENT)
        self._review(link, with_history=True)
        link.call("subscribe_entities", self._on_entities)
        self._soon(self._catch_up, self._settling.pop(0))
        while not self._stopping.is_set():
            task = min(self._due, key=self._due.__getitem__)
            if (left := self._due[task] - time.monotonic()) > 0:
                link.receive(left)
            else:
                del self._due[task]
                task(link)

    def _soon(self, task: Callable[[Link], None], seconds: float) -> None:
        self._due[task] = min(self._due.get(task, float("inf")), time.monotonic() + seconds)

    def _on_answer(self, event: dict[str, Any]) -> None:
        answers.receive_answer(event.get("data"), self._deliver)

    def _on_entities(self, event: dict[str, Any]) -> None:
        """The first event adds every entity. A removed one may only have been renamed, which a review finds out."""
        added = sorted(Change(microseconds(s["lc"]), entity, s["s"], True) for entity, s in event.get("a", {}).items())
        self._accept(added)
        self._changed_at |= {entity: state["lc"] for entity, state in event.get("a", {}).items()}
        for entity, difference in event.get("c", {}).items():
            # A change at the very time of the one before comes without a time.
            if "lc" in (new := difference.get("+", {})):
                self._changed_at[entity] = new["lc"]
            if "s" in new:
                self._accept([Change(microseconds(self._changed_at[entity]), entity, new["s"])])
                self._check_clock(self._changed_at[entity])
        if removed := {*filter(has_telling_domain, event.get("r", ()))}:
            self._ids -= removed
            self._soon(self._review, REVIEW_AFTER)
        if not self._is_live:
            self._is_live, self._reason = True, None
            self._tell_of_gain()
            self._deliver(LinkUp())

    def _accept(self, changes: Iterable[Change]) -> None:
        """Their sensors are still entities' ids."""
        new = []
        for moment, entity, state, is_restated in changes:
            if entity not in self._ids and has_telling_domain(entity):
                self._of_strangers.append(Change(moment, entity, state, is_restated))
                self._soon(self._review, REVIEW_AFTER)
            elif (name := self._names.get(entity)) and self._states.get(name) != state:
                new.append(Change(moment, name, state, is_restated and name not in self._states))
                self._states[name] = state
        # The states that open a subscription may be older than changes that are known, so they go the history's way.
        if new and (self._is_live or not self._store(new)):
            self._unsaved += new
            self._due.setdefault(self._save, time.monotonic() + SAVE_AFTER)
            for change in new:
                self._deliver(change)

    def _check_clock(self, seconds: float) -> None:
        if (apart := abs(time.time() - seconds)) > WRONG_CLOCK:
            self._troubles.set("clock", "Home Assistant's clock and this machine's are over a minute apart. Set both.")
        elif apart < WRONG_CLOCK / 2:
            self._troubles.set("clock", None)

    def _save(self, _: Link) -> None:
        if not self._store():
            self._due[self._save] = time.monotonic() + AFTER_FAILURE

    def _store(self, older: Iterable[Change] = (), fetched_until: Mapping[str, int] | None = None) -> bool:
        """Save what has been delivered, and then some ``older`` changes, which may include the same."""
        try:
            while batch := [*islice(self._unsaved, BATCH)]:
                self._archive.add(batch)
                for _ in batch:
                    self._unsaved.popleft()
                self._troubles.set("archive", None)
            if older or fetched_until:
                times = [change.time for change in self._archive.add(older, fetched_until)]
                self._gained = min([*times, *filter(None, [self._gained])], default=None)
        except ArchiveError as error:
            self._failed(error)
            return False
        return True

    def _failed(self, error: ArchiveError) -> None:
        self._troubles.set("archive", f"{error} The predictions go on, and the archive catches up when it can.")
        self._soon(self._catch_up, AFTER_FAILURE)

    def _tell_of_gain(self) -> None:
        if self._gained is not None and self._store():
            since, self._gained = self._gained, None
            self._deliver(Backfilled(since))

    def _catch_up(self, link: Link) -> None:
        self._soon(self._catch_up, self._settling.pop(0) if self._settling else REVIEW_EVERY)
        self._review(link, with_history=True)

    def _review(self, link: Link, with_history: bool = False) -> None:
        """Note which entities there are. If that has changed, the new ones' history is wanted too."""
        n_earlier, inventory = len(self._of_strangers), take_inventory(link)
        check_same_home(link, inventory, self._archive)
        try:
            record(link, inventory, self._archive)
        except ArchiveError as error:
            self._failed(error)
        sensors, names = self._archive.sensors(), self._archive.names()
        with_history |= names != self._names
        self._ids, self._names = inventory.ids, names
        if sensors != self._sensors:
            self._sensors = sensors
            self._deliver(SensorsChanged(sensors))
        strangers = [*self._of_strangers]
        self._of_strangers.clear()
        # One that is still unknown has gone again, unless it came after the inventory was asked for.
        self._accept(each for place, each in enumerate(strangers) if each.sensor in self._ids or place >= n_earlier)
        if with_history:
            self._fill(link, inventory)
        if self._is_live:
            self._states = {name: self._states[name] for name in names.values() if name in self._states}
            self._tell_of_gain()
        else:
            self._states = {change.sensor: change.state for change in (*self._archive.states_at(), *self._unsaved)}

    def _fill(self, link: Link, inventory: Inventory) -> None:
        try:
            expire(inventory, self._archive)
            pieces = missing_pieces(link, inventory, self._archive)
            if all(self._store(piece.changes, piece.fetched_until) for piece in pieces):
                self._troubles.set("archive", None)
            self._troubles.set("history", None)
        except ArchiveError as error:
            self._failed(error)
        except RefusedError as error:
            self._troubles.set("history", NO_HISTORY if error.code == "unknown_command" else str(error))
