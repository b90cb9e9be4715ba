"""Home Assistant's WebSocket API: commands, their replies, and the events of subscriptions."""

import json
import logging
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Self

from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus
from websockets.sync import client

from hdatune.errors import excerpt
from hdatune.live.addresses import CONNECT_SECONDS, Address, LinkError

TOKEN_VARIABLE = "HDATUNE_HA_TOKEN"
TOKEN_ADVICE = (
    f"Make a long-lived access token in Home Assistant, under Security in your profile, and set {TOKEN_VARIABLE}."
)
REPLY_SECONDS, STARTING_SECONDS, LONGEST_MESSAGE = 300, 600, 2**28
# The library would log every message, the token too, if a program asked for debugging.
SILENT = logging.Logger("silent", logging.CRITICAL + 1)


class TokenError(LinkError):
    """Home Assistant may ban a machine that keeps trying a wrong token."""


class RefusedError(LinkError):
    """Home Assistant has answered a command with an error, which has a ``code``."""

    def __init__(self, command: str, error: dict[str, Any]) -> None:
        super().__init__(f"Home Assistant could not do {command}: {excerpt(error.get('message'), 100)}", may_pass=True)
        self.code = error.get("code")


@dataclass(frozen=True)
class Server:
    address: Address
    token: str = field(repr=False)

    @classmethod
    def at(cls, url: str) -> Self:
        address = Address.of(url, {"http": 80, "https": 443}, "--home-assistant", "http://homeassistant.local:8123")
        if address.user or address.password:
            raise LinkError(f"Leave the user and the password out of --home-assistant. {TOKEN_ADVICE}")
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not (token and token.isascii() and token.isprintable()):
            raise LinkError(f"There is no token for Home Assistant. {TOKEN_ADVICE}")
        return cls(address, token)

    def not_found(self, what: str) -> LinkError:
        """A reverse proxy may reply in any way while Home Assistant is down."""
        return LinkError(
            f"Home Assistant does not answer at {self.address}: {what}. Give the address that opens it in a browser, "
            "with http or https and the port, but with no page after them.",
            may_pass=True,
        )


class Link:
    """One connection, for one thread. The events that come while it waits for a reply are handled meanwhile."""

    def __init__(self, server: Server, connection: client.ClientConnection) -> None:
        self.server, self._connection, self._ids = server, connection, count(1)
        self._handlers: dict[int, Callable[[Any], None]] = {}

    def close(self) -> None:
        """Another thread may call this, and the link's own then gets a LinkError."""
        self._connection.close()

    def _lost(self) -> LinkError:
        return LinkError(f"The connection to Home Assistant at {self.server.address} was lost.", may_pass=True)

    def _send(self, **message: Any) -> None:
        try:
            self._connection.send(json.dumps(message))
        except ConnectionClosed:
            raise self._lost() from None

    def receive(self, seconds: float) -> dict[str, Any]:
        """Return the next message, which is empty if none comes in time. An event goes to its handler first."""
        try:
            message = json.loads(self._connection.recv(max(seconds, 0)))
            kind = message["type"]
        except TimeoutError:
            return {}
        except ConnectionClosed:
            raise self._lost() from None
        except (ValueError, LookupError, TypeError):
            raise self.server.not_found("another program does") from None
        if kind == "event":
            self._handlers[message["id"]](message["event"])
        return message

    def call(self, command: str, on_event: Callable[[Any], None] | None = None, **fields: Any) -> Any:
        """Return a command's result. A subscription's events go to ``on_event``."""
        number, give_up = next(self._ids), time.monotonic() + REPLY_SECONDS
        if on_event:
            self._handlers[number] = on_event
        self._send(id=number, type=command, **fields)
        while (left := give_up - time.monotonic()) > 0:
            reply = self.receive(left)
            if (reply.get("type"), reply.get("id")) == ("result", number):
                if not reply["success"]:
                    raise RefusedError(command, reply["error"])
                return reply.get("result")
        raise LinkError(f"Home Assistant has not answered {command} in {REPLY_SECONDS} seconds.", may_pass=True)

    def log_in(self) -> None:
        if self.receive(CONNECT_SECONDS).get("type") != "auth_required":
            raise self.server.not_found("another program does")
        self._send(type="auth", access_token=self.server.token)
        if (reply := self.receive(REPLY_SECONDS).get("type")) == "auth_invalid":
            raise TokenError(f"Home Assistant at {self.server.address} does not accept the token. {TOKEN_ADVICE}")
        if reply != "auth_ok":
            raise self._lost()

    def wait_until_running(self) -> None:
        """While it starts, Home Assistant answers but lacks most of its entities."""
        give_up = time.monotonic() + STARTING_SECONDS
        while self.call("get_config").get("state", "RUNNING") != "RUNNING":
            if time.monotonic() > give_up:
                raise LinkError(f"Home Assistant at {self.server.address} does not finish starting.", may_pass=True)
            self.receive(0.5)


@contextmanager
def connect(server: Server) -> Iterator[Link]:
    """Given its own socket, the library uses no proxy and follows no redirect, so the token goes nowhere else."""
    address = server.address
    with ExitStack() as stack:
        try:
            plain = stack.enter_context(socket.create_connection((address.host, address.port), CONNECT_SECONDS))
            plain.settimeout(None)
            opening = client.connect(
                f"ws{address.shown.removeprefix('http')}/api/websocket",
                sock=plain,
                ssl=address.tls(),
                open_timeout=CONNECT_SECONDS,
                close_timeout=1,
                compression=None,
                max_size=LONGEST_MESSAGE,
                logger=SILENT,
            )
            link = Link(server, stack.enter_context(opening))
        except OSError as error:
            raise address.failure("Home Assistant", error) from None
        except InvalidStatus as error:
            raise server.not_found(f"the reply has the status {error.response.status_code}") from None
        except (InvalidHandshake, ConnectionClosed):
            raise server.not_found("the connection is closed without a reply") from None
        except ValueError:
            raise server.not_found("the reply leads to another address") from None
        link.log_in()
        yield link
