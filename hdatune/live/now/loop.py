"""The thread that takes Home Assistant's changes and the passing time to the model, and its verdict to the entities.

A new model first goes through the archive's last days. That happens in this thread too, a little at a time between the
live changes, so that the old model never waits for long and nothing needs a lock.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Protocol

import pandas as pd

from hdatune.errors import InputError, excerpt
from hdatune.live.archive import Archive
from hdatune.live.messages import (
    DAY,
    HOUR,
    SECOND,
    Backfilled,
    Change,
    Deliver,
    LinkDown,
    LinkUp,
    Message,
    SensorsChanged,
    Troubles,
)
from hdatune.live.now.engine import LATEST, Engine
from hdatune.live.now.signs import MOST_DAYS
from hdatune.live.now.state import Now, SensorChanges
from hdatune.runs.run import Run

# In seconds: between two looks at the clock, of catching up at a stretch, and before another try after a fault.
TICK, STRETCH, RETRY = 1.0, 0.003, 60.0
# A minute is finished only so long after its end, since its last change may still be on its way.
IN_TRANSIT = 2 * SECOND
# The latest changes, which the archive may not have yet, and how many rows are read from it at once.
UNSAVED, ROWS = 20_000, 1000


class Outlet(Protocol):
    def publish(self, now: Now) -> None: ...

    def set_available(self, is_available: bool) -> None: ...


class _CatchingUp(NamedTuple):
    """``steps`` yields None until it yields the engine."""

    run: Run
    steps: Iterator[Engine | None]


class _HomeClock:
    """Home Assistant's clock. The change that took the least time to arrive tells it best."""

    def __init__(self) -> None:
        self._leads = deque[int](maxlen=20)

    def hear(self, moment: int) -> None:
        self._leads.append(moment - time.monotonic_ns() // 1000)

    def forget(self) -> None:
        self._leads.clear()

    def __call__(self) -> int:
        return time.monotonic_ns() // 1000 + max(self._leads) if self._leads else time.time_ns() // 1000


class Loop:
    """Any thread may call its methods and read its attributes. ``now`` has the model's own names.

    It tells ``report`` of a `Trouble`, and of its end.
    """

    def __init__(self, archive: Archive, report: Deliver = lambda _: None) -> None:
        self.now, self.sensor_changes, self.is_linked = Now(), SensorChanges(), False
        self._archive, self._troubles, self._clock = archive, Troubles(report), _HomeClock()
        self._inbox, self._bell = deque[Callable[[], None]](), threading.Event()
        self._thread = threading.Thread(target=self._work, name="recogniser", daemon=True)
        self._unsaved, self._sensors = deque[Change](maxlen=UNSAVED), {each.name: each for each in archive.sensors()}
        self._run: Run | None = None
        self._engine: Engine | None = None
        self._next: _CatchingUp | None = None
        self._answers: pd.DataFrame | None = None
        self._waiting, self._names, self._new = list[Future[None]](), dict[str, str](), list[str]()
        self._last, self._zone, self._retry_at = (Now(), 0), archive.timezone, 0.0
        self._is_available = self._is_stopping = False

    @property
    def has_model(self) -> bool:
        return self._run is not None

    def start(self, publisher: Outlet) -> None:
        self._publisher = publisher
        self._thread.start()

    def stop(self) -> None:
        self._is_stopping = True
        self._bell.set()
        if self._thread.is_alive():
            self._thread.join()

    def deliver(self, message: Message) -> None:
        """A change of a sensor that the model ignores waits for the next tick."""
        self._inbox.append(partial(self._take, message))
        if not isinstance(message, Change) or ((engine := self._engine) and message.sensor in engine.sensors.names):
            self._bell.set()

    def use(self, run: Run | str | os.PathLike[str] | None) -> None:
        """Swap the model, and wait until that is done. If this raises, the old one stays. None forgets everything."""
        run = run if run is None or isinstance(run, Run) else Run(run)
        # This unpacks the model, and refuses a wrong one, in the caller's thread.
        engine, swapped = self._engine_of(run) if run else None, Future[None]()
        self._call(partial(self._swap, run, engine, swapped))
        self._wait(swapped)

    def rebuild(self) -> None:
        """Forget what the archive no longer has."""
        self._post(self._unsaved.clear)
        self._post(self._start_over)

    def correct(self, answers: pd.DataFrame) -> None:
        """``answers`` are all there are, under the model's names. They stand for every later model too."""
        self._post(partial(self._correct, answers))

    def rename_activities(self, names: Mapping[str, str]) -> None:
        """The entities show these names for the model's."""
        self._post(partial(setattr, self, "_names", dict(names)))

    def timeline(self) -> pd.DataFrame | None:
        """Return the finished minutes of the last two days as `predict` tells them, without the answers."""
        found = self._call(lambda: self._engine.timeline(is_plain=True) if self._engine else None)
        return None if found is None or found.empty else found

    def _post(self, task: Callable[[], None]) -> None:
        self._inbox.append(task)
        self._bell.set()

    def _call(self, task: Callable[[], Any]) -> Any:
        def answer() -> None:
            try:
                future.set_result(task())
            except Exception as error:
                future.set_exception(error)

        future = Future[Any]()
        self._post(answer)
        return self._wait(future)

    def _wait(self, future: Future[Any]) -> Any:
        """Return None if the loop is stopped meanwhile."""
        while not wait([future], TICK).done:
            if self._is_stopping:
                return None
        return future.result()

    def _work(self) -> None:
        while not self._is_stopping:
            self._bell.wait(STRETCH / 3 if self._next else TICK)
            self._bell.clear()
            try:
                for _ in range(len(self._inbox)):
                    self._inbox.popleft()()
                self._tell()
                if self._next:
                    self._catch_up(self._next)
            except Exception as error:  # were the thread to end, the entities would go on showing an old state
                self._engine = None
                self._fail(error)
                self._bell.wait(TICK)

    def _fail(self, error: Exception) -> None:
        cause = str(error) if isinstance(error, InputError) else f"{excerpt(repr(error), 200)}."
        self._troubles.set("recogniser", f"The recogniser failed, and tries again in a minute: {cause}")
        self._retry_at = time.monotonic() + RETRY

    def _take(self, message: Message) -> None:
        match message:
            case Change():
                self._unsaved.append(message)
                if self.is_linked and not message.is_restated:
                    self._clock.hear(message.time)
                if self._engine:
                    self._engine.add(*message)
            case LinkUp() | LinkDown():
                self.is_linked = isinstance(message, LinkUp)
                self._clock.forget()
            case Backfilled():
                self._start_over()
            case SensorsChanged(sensors):
                self._sensors = {each.name: each for each in sensors}
                self._find_new()
        if isinstance(message, LinkUp | SensorsChanged) and self._zone != (zone := self._archive.timezone):
            self._zone = zone
            self._start_over()

    def _correct(self, answers: pd.DataFrame) -> None:
        self._answers = answers
        if self._engine:
            self._engine.correct(answers)

    def _engine_of(self, run: Run) -> Engine:
        # Until Home Assistant has told its zone, there is no change either.
        return Engine(run, self._archive.timezone or "UTC")

    def _swap(self, run: Run | None, engine: Engine | None, swapped: Future[None]) -> None:
        self._waiting.append(swapped)
        if run and engine:
            self._next = _CatchingUp(run, self._replay(engine))
        else:
            self._unsaved.clear()
            self._answers, self._last = None, (Now(), 0)
            self._adopt(None, None)

    def _start_over(self) -> None:
        if run := self._next.run if self._next else self._run:
            self._next = _CatchingUp(run, self._replay(self._engine_of(run)))

    def _replay(self, engine: Engine) -> Iterator[Engine | None]:
        names, end = [*engine.sensors.names], self._clock()
        since, span, read = end - (MOST_DAYS + 1) * DAY, HOUR, dict[str, Change]()
        engine.expect(end)
        for change in self._archive.states_at(since, names):
            engine.add(since, change.sensor, change.state, is_restated=True)
            read[change.sensor] = change
        while since < end:
            # Home Assistant's clock may be a little ahead of what is known of it.
            end = self._clock() + LATEST // 2
            until = min(since + span, end)
            changes, since = self._archive.changes(since, until, names), until
            span = min(max(span * ROWS // max(len(changes), ROWS // 2), SECOND), DAY)
            yield None
            for change in changes:
                engine.add(*change)
                read[change.sensor] = change
                yield None
        end = self._clock() + LATEST // 2
        for change in self._unsaved:
            last = read.get(change.sensor, change._replace(time=0))
            is_unread = last.time < change.time or (last.time == change.time and last.state != change.state)
            if change.sensor in engine.sensors.names and is_unread and change.time < end:
                engine.add(*change)
                read[change.sensor] = last._replace(state=change.state)
        if self._answers is not None:
            engine.correct(self._answers)
        yield engine

    def _catch_up(self, pending: _CatchingUp) -> None:
        deadline = time.monotonic() + STRETCH
        try:
            while not (engine := next(pending.steps)):
                if time.monotonic() > deadline:
                    return
        except Exception as error:
            self._next = None
            self._fail(error)
            while self._waiting:
                self._waiting.pop().set_exception(error)
        else:
            self._adopt(pending.run, engine)

    def _adopt(self, run: Run | None, engine: Engine | None) -> None:
        self._run, self._engine, self._next, self._retry_at = run, engine, None, 0
        self._troubles.set("recogniser", None)
        self._find_new()
        try:
            self._tell()
        finally:
            while self._waiting:
                self._waiting.pop().set_result(None)

    def _find_new(self) -> None:
        engine = self._engine
        self._new = [name for name, each in self._sensors.items() if engine and each.is_present and engine.is_new(name)]

    def _tell(self) -> None:
        engine, moment, now = self._engine, self._clock() - IN_TRANSIT, Now()
        is_ahead = self.is_linked and engine and (engine.time or 0) > moment + LATEST
        if not self._next and (is_ahead or 0 < self._retry_at < time.monotonic()):
            self._retry_at = 0
            self._start_over()
        # After an outage, what the old engine would say is out of date.
        is_available = self.is_linked and (self._is_available or not self._next)
        if engine and is_available:
            now, (last, then) = engine.now(moment), self._last
            # Another model may date the same episode otherwise.
            if now.activity == last.activity and now.since and last.since and now.since.timestamp() * SECOND <= then:
                now = replace(now, since=last.since)
            self._last = now, engine.time or 0
        self.now, self.sensor_changes = now, SensorChanges(self._new, sorted(engine.sensors.dead) if engine else [])
        if is_available:
            because = tuple(self._sensors[name].entity_id if name in self._sensors else name for name in now.because)
            shown = now.activity and self._names.get(now.activity, now.activity)
            self._publisher.publish(replace(now, activity=shown, because=because))
        if is_available != self._is_available:
            self._is_available = is_available
            self._publisher.set_available(is_available)
