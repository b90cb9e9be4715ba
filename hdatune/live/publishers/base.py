"""What the ways of publishing share."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from hdatune.live.addresses import CONNECT_SECONDS, LinkError
from hdatune.live.messages import Deliver, Question, Troubles
from hdatune.live.publishers.entities import ENTITIES, Shown, of_now, of_question

if TYPE_CHECKING:
    from hdatune.live.now.state import Now


class Publisher(ABC):
    """Holds what the entities are to show. Any thread may change that, and none waits for the network."""

    def __init__(self, deliver: Deliver) -> None:
        self._deliver, self._troubles, self._lock = deliver, Troubles(deliver), threading.RLock()
        self._shown, self._is_available = dict.fromkeys(ENTITIES, Shown(None, {})), False
        self._has_tried, self._is_open = threading.Event(), False
        self._failure: LinkError | None = None

    def publish(self, now: Now) -> None:
        self._show(of_now(now))

    def ask(self, question: Question | None) -> None:
        self._show({"question": of_question(question)})

    def _show(self, shown: dict[str, Shown]) -> None:
        with self._lock:
            changed = [key for key in shown if shown[key] != self._shown[key]]
            self._shown |= shown
            if changed:
                self._send(changed)

    def set_available(self, is_available: bool) -> None:
        with self._lock:
            if is_available != self._is_available:
                self._is_available = is_available
                self._send_all()

    def _note(self, failure: LinkError | None) -> None:
        """Record how an attempt to reach the server ended. The lock must not be held, since this delivers."""
        self._failure = failure
        self._has_tried.set()
        if self._is_open:
            self._troubles.set("publisher", str(failure) if failure else None)

    def _open(self, patient: bool, silence: LinkError) -> None:
        """Wait for the first attempt. ``silence`` is the failure if that does not end."""
        failure = self._failure if self._has_tried.wait(CONNECT_SECONDS + 1) else silence
        if failure and not (patient and failure.may_pass):
            self.close()
            raise failure
        self._is_open = True
        self._note(self._failure if self._has_tried.is_set() else silence)

    @abstractmethod
    def _send(self, keys: list[str]) -> None: ...

    @abstractmethod
    def _send_all(self) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Leave the entities unavailable."""
