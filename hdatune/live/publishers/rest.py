"""Publishing through the REST API, where there is no broker. Home Assistant forgets such entities when it restarts."""

import json
import threading
import time
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any

from hdatune.live.addresses import CONNECT_SECONDS, LinkError
from hdatune.live.home_assistant import Server
from hdatune.live.messages import UNAVAILABLE, Deliver
from hdatune.live.publishers.base import Publisher
from hdatune.live.publishers.entities import ENTITIES, entity_id

# All is posted again this often, in seconds, so that an automation can tell by last_reported that hdatune runs.
HEARTBEAT, AFTER_FAILURE, AFTER_REFUSAL = 60, 5, 600
MARK = {"attribution": "hdatune, without a broker"}


class States:
    """The standard library's client uses no proxy or .netrc, and follows no redirect with the token."""

    def __init__(self, server: Server) -> None:
        self._server, self._context = server, server.address.tls()

    def request(self, method: str, key: str, body: object = None) -> Any:
        """Return the entity's state, or None if Home Assistant has none."""
        server, address = self._server, self._server.address
        connection = (
            HTTPSConnection(address.host, address.port, timeout=CONNECT_SECONDS, context=self._context)
            if self._context
            else HTTPConnection(address.host, address.port, timeout=CONNECT_SECONDS)
        )
        headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}
        try:
            with closing(connection):
                content = None if body is None else json.dumps(body).encode()
                connection.request(method, f"{address.path}/api/states/{entity_id(key)}", content, headers)
                status, reply = (response := connection.getresponse()).status, response.read()
            if status < HTTPStatus.MULTIPLE_CHOICES:
                return json.loads(reply)
        except OSError as error:
            raise address.failure("Home Assistant", error) from None
        except (HTTPException, ValueError):
            raise server.not_found("another program does") from None
        if status == HTTPStatus.UNAUTHORIZED:
            raise LinkError(
                f"Home Assistant at {address} does not let this token set states. Use an administrator's token, "
                "or name a broker with --mqtt."
            )
        if (method, status) != ("GET", HTTPStatus.NOT_FOUND):
            raise server.not_found(f"the reply has the status {status}")
        return None


def remove_posted(server: Server) -> None:
    """Were those of an earlier time without a broker left, MQTT's entities would get ids that end in _2."""
    states = States(server)
    with suppress(LinkError):
        for key in ENTITIES:
            if (state := states.request("GET", key)) and MARK.items() <= state["attributes"].items():
                states.request("DELETE", key)


class RestPublisher(Publisher):
    def __init__(self, server: Server, deliver: Deliver, patient: bool = False) -> None:
        super().__init__(deliver)
        self._states, self._waiting, self._is_closing = States(server), {*ENTITIES}, False
        self._news = threading.Condition(self._lock)
        self._thread = threading.Thread(target=self._run, name="publisher", daemon=True)
        self._thread.start()
        self._open(patient, server.address.failure("Home Assistant", TimeoutError()))

    def _send(self, keys: list[str]) -> None:
        self._waiting.update(keys)
        self._news.notify()

    def _send_all(self) -> None:
        self._send([*ENTITIES])

    def _body(self, key: str) -> dict[str, Any]:
        definition, (state, attributes) = ENTITIES[key], self._shown[key]
        fixed = {"friendly_name": f"hdatune {definition.name}", **definition.details, **MARK}
        if not self._is_available:
            return {"state": UNAVAILABLE, "attributes": fixed}
        return {"state": state or "unknown", "attributes": attributes | fixed}

    def _has_news(self) -> bool:
        """Home Assistant may ban a machine that keeps trying a token that it refuses."""
        return self._is_closing or (bool(self._waiting) and (self._failure is None or self._failure.may_pass))

    def _run(self) -> None:
        next_round, is_last = 0.0, False
        while not is_last:
            with self._news:
                self._news.wait_for(self._has_news, next_round - time.monotonic())
                if self._failure or time.monotonic() >= next_round:
                    self._waiting, next_round = {*ENTITIES}, time.monotonic() + HEARTBEAT
                bodies = {key: self._body(key) for key in ENTITIES if key in self._waiting}
                self._waiting, is_last = set(), self._is_closing
            try:
                for key, body in bodies.items():
                    self._states.request("POST", key, body)
                self._note(None)
            except LinkError as error:
                next_round = time.monotonic() + (AFTER_FAILURE if error.may_pass else AFTER_REFUSAL)
                # While the link is down, the follower has already said so.
                if self._is_available or not (self._is_open and error.may_pass):
                    self._note(error)

    def close(self) -> None:
        with self._lock:
            self._is_open, self._is_available, self._is_closing = False, False, True
            self._send_all()
        self._thread.join(CONNECT_SECONDS)
