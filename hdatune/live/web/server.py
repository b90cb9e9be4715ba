"""The socket on which the page listens."""

import ipaddress
import logging
import os
import re
import socket
from collections.abc import Sequence
from typing import Self

import uvicorn

from hdatune.errors import InputError, excerpt
from hdatune.live.service import Service
from hdatune.live.web.app import make_app
from hdatune.live.web.guard import Access, host_name

PASSWORD_VARIABLE, SHORTEST_PASSWORD = "HDATUNE_PASSWORD", 8
log = logging.getLogger(__name__)


class Site:
    """It takes its port at once, so that a mistake in the address is found before any work is done."""

    def __init__(self, host: str, port: int, names: Sequence[str], prefix: str) -> None:
        password, self._prefix = os.environ.get(PASSWORD_VARIABLE) or None, f"/{prefix.strip('/')}".rstrip("/")
        if password and len(password) < SHORTEST_PASSWORD:
            raise InputError(
                f"{PASSWORD_VARIABLE} is too easy to guess. Give it {SHORTEST_PASSWORD} characters or more."
            )
        if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", self._prefix, re.ASCII):
            raise InputError(f"--path-prefix must be a plain path, such as /hdatune, not '{excerpt(prefix)}'.")
        if bad := [name for name in names if not host_name(name)]:
            raise InputError(f"--allow-host takes a name such as home.example:8443, not '{excerpt(bad[0])}'.")
        try:
            family, *_, address = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)[0]
            if not password and not ipaddress.ip_address(address[0]).is_loopback:
                raise InputError(
                    f"Others can reach --host {host}, so the page needs a password. Set {PASSWORD_VARIABLE}."
                )
            self._socket = socket.create_server(address, family=family)
        except (OSError, UnicodeError) as error:
            reason = str(getattr(error, "strerror", error)).partition(" (")[0]
            raise InputError(
                f"Cannot listen on '{excerpt(host)}', port {port}: {reason}. Check --host and --port."
            ) from None
        if names and not password:
            log.warning("Warning: Without %s, the proxy alone decides who sees the page.", PASSWORD_VARIABLE)
        machine = socket.gethostname()
        self._access = Access(password, names, [host, *([machine, f"{machine}.local"] if password else [])])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def serve(self, service: Service) -> None:
        """Return by the handler of the signal that stops it."""
        address, port = self._socket.getsockname()[:2]
        host = socket.gethostname() if ipaddress.ip_address(address).is_unspecified else address
        config = uvicorn.Config(
            make_app(service, self._access, self._prefix),
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        print(f"The page is at http://{f'[{host}]' if ':' in host else host}:{port}{self._prefix}/", flush=True)
        uvicorn.Server(config).run([self._socket])
