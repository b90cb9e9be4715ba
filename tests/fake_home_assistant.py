"""A stand-in for Home Assistant on loopback, with the traits of its APIs that matter to a client.

The test against the real Core shows that these are its traits.
"""

import asyncio
import socket
import threading
import time as clock
from bisect import bisect_left, bisect_right
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from operator import itemgetter
from pathlib import Path

import pandas as pd
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocketDisconnect

from hdatune.live.archive import Archive, Entity
from hdatune.live.messages import Change

TOKEN = "fake.s3cret.token"


def write_archive(folder, log, timezone="Europe/Berlin"):
    """Make an archive of a history.csv, or of a frame with its columns."""
    rows = log if isinstance(log, pd.DataFrame) else pd.read_csv(log, dtype=str, keep_default_na=False)
    times = pd.to_datetime(rows["last_changed"], utc=True, format="ISO8601").dt.as_unit("us").astype("int64")
    with Archive(Path(folder), create=True) as archive:
        archive.describe([Entity(name) for name in rows["entity_id"].unique()], timezone)
        archive.add(sorted(map(Change, times, rows["entity_id"], rows["state"])))


class FakeHomeAssistant:
    """``asked`` has each request for history with its number of rows, and ``posted`` the states set through REST.

    The history lacks the last ``lag`` seconds, and all of the entities in ``unrecorded``.
    """

    def __init__(self, timezone="Europe/Berlin", **tls):
        self.token, self.timezone, self._tls, self.port = TOKEN, timezone, tls, 0
        self.is_admin = self.has_history = self.is_running = True
        self.states, self.registry, self.devices, self.history = {}, {}, [], defaultdict(list)
        self.attributes, self.posted, self.asked, self.lag, self.unrecorded = defaultdict(dict), {}, [], 0, set()
        self._areas, self._subscriptions, self._lock, self._ids = set(), [], threading.RLock(), count()

    @property
    def url(self):
        return f"http{'s' * bool(self._tls)}://127.0.0.1:{self.port}"

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        routes = [
            WebSocketRoute("/api/websocket", self._converse),
            Route("/api/states/{entity}", self._rest, methods=["GET", "POST", "DELETE"]),
        ]
        config = uvicorn.Config(Starlette(routes=routes), log_config=None, lifespan="off", **self._tls)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        return self

    def stop(self):
        """As in a restart, the states that were posted are lost."""
        while self._thread.is_alive() and not self._server.started:
            clock.sleep(0.01)
        self._server.should_exit = True
        self._thread.join()
        self.posted.clear()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def add(self, entity_id, name=None, area=None, device_class=None, category=None, **entry):
        """Register an entity. It has no state until one is set."""
        with self._lock:
            self.attributes[entity_id] = {"friendly_name": name, "device_class": device_class}
            self._areas |= {area} - {None}
            own = {"entity_id": entity_id, "id": f"r{next(self._ids)}", "area_id": area, "entity_category": category}
            self.registry[entity_id] = own | entry
            self.fire("entity_registry_updated", {"action": "create", "entity_id": entity_id})

    def set(self, entity_id, state, time=None):
        """Change a state, now or at an earlier Unix ``time``. An entity's changes must be set in order."""
        with self._lock:
            time, before = time or clock.time(), self.states.get(entity_id)
            if before and before[0] == state:
                return self._tell("entities", {"c": {entity_id: {"+": {"lu": time}}}})
            self.states[entity_id] = state, time
            self.history[entity_id].append((state, time))
            new = {"s": state, "lc": time}
            return self._tell("entities", {"c": {entity_id: {"+": new}}} if before else {"a": {entity_id: new}})

    def remove(self, entity_id):
        with self._lock:
            del self.states[entity_id]
            self.registry.pop(entity_id, None)
            self.history[entity_id].append((None, clock.time()))
            self._tell("entities", {"r": [entity_id]})

    def rename(self, old, new):
        """The history moves too, unless the new id has one already."""
        with self._lock:
            entry, (state, _) = self.registry[old], self.states[old]
            if not self.history[new]:
                self.history[new] = self.history.pop(old)
            self.remove(old)
            self.registry[new], self.attributes[new] = entry | {"entity_id": new}, self.attributes.pop(old)
            self.fire("entity_registry_updated", {"action": "update", "entity_id": new, "old_entity_id": old})
            self.set(new, state)

    def fire(self, event_type, data):
        self._tell(event_type, {"event_type": event_type, "data": data})

    def _tell(self, topic, event):
        with self._lock:
            for own, number, send in self._subscriptions:
                if own == topic:
                    send({"id": number, "type": "event", "event": event})

    async def _rest(self, request):
        entity, token = request.path_params["entity"], request.headers.get("Authorization")
        if token != f"Bearer {self.token}" or not (self.is_admin or request.method == "GET"):
            return JSONResponse({}, 401)
        if request.method == "POST":
            self.posted[entity] = await request.json()
        found = self.posted.pop(entity, None) if request.method == "DELETE" else self.posted.get(entity)
        return JSONResponse(found or {}, 200 if found else 404)

    async def _converse(self, connection):
        outbox, loop = asyncio.Queue(), asyncio.get_running_loop()

        def send(message):
            loop.call_soon_threadsafe(outbox.put_nowait, message)

        async def write():
            with suppress(WebSocketDisconnect, RuntimeError):
                while True:
                    await connection.send_json(await outbox.get())

        await connection.accept()
        await connection.send_json({"type": "auth_required"})
        writer = asyncio.create_task(write())
        with suppress(WebSocketDisconnect):
            is_known = (await connection.receive_json())["access_token"] == self.token
            await connection.send_json({"type": "auth_ok" if is_known else "auth_invalid"})
            while is_known:
                command = await connection.receive_json()
                with self._lock:
                    self._obey(command, send)
        writer.cancel()
        with self._lock:
            self._subscriptions = [each for each in self._subscriptions if each[2] is not send]

    def _obey(self, command, send):
        number, kind = command["id"], command["type"]
        reply = {"id": number, "type": "result"}
        if kind.startswith("history") and not self.has_history:
            return send(reply | {"success": False, "error": {"code": "unknown_command", "message": "Unknown command."}})
        if command.get("event_type", "_updated")[-8:] != "_updated" and not self.is_admin:
            return send(reply | {"success": False, "error": {"code": "unauthorized", "message": "Unauthorized"}})
        results = {
            "get_config": lambda: {"time_zone": self.timezone, "state": "RUNNING" if self.is_running else "STARTING"},
            "get_states": lambda: [*map(self._whole_state, self.states)],
            "config/entity_registry/list": lambda: [*self.registry.values()],
            "config/device_registry/list": lambda: self.devices,
            "config/area_registry/list": lambda: [{"area_id": area, "name": area} for area in self._areas],
            "history/history_during_period": lambda: self._period(command),
            "subscribe_events": lambda: self._subscriptions.append((command["event_type"], number, send)),
            "subscribe_entities": lambda: self._subscriptions.append(("entities", number, send)),
        }
        send(reply | {"success": True, "result": results[kind]()})
        if kind == "subscribe_entities":
            added = {entity: {"s": state, "lc": time} for entity, (state, time) in self.states.items()}
            send({"id": number, "type": "event", "event": {"a": added}})
        return None

    def _whole_state(self, entity):
        state, time = self.states[entity]
        times = dict.fromkeys(["last_changed", "last_updated"], datetime.fromtimestamp(time, UTC).isoformat())
        return {"entity_id": entity, "state": state, "attributes": self.attributes[entity], **times}

    def _period(self, command):
        """Both ends are exclusive, and the state before the start is stamped with the start."""
        start = datetime.fromisoformat(command["start_time"]).timestamp()
        end = datetime.fromisoformat(command.get("end_time", "9999-01-01T00:00Z")).timestamp()
        end, found = min(end, clock.time() - self.lag) if self.lag else end, {}
        for entity in set(command["entity_ids"]) - self.unrecorded:
            rows = self.history[entity]
            first = bisect_left(rows, start, key=itemgetter(1))
            opening = [(rows[first - 1][0], start)] * command["include_start_time_state"] if first else []
            within = rows[bisect_right(rows, start, key=itemgetter(1)) : bisect_left(rows, end, key=itemgetter(1))]
            if opening or within:
                found[entity] = [{"s": state, "lu": time} for state, time in opening + within]
        self.asked.append((command, sum(map(len, found.values()))))
        return found
