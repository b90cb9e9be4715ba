"""Keeping other sites out. Host stops a name that was pointed at this machine, and Origin a page elsewhere."""

import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = re.compile(r"([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?", re.ASCII)
POLICY = (
    "default-src 'none'; style-src 'self'; style-src-attr 'unsafe-inline'; script-src 'self'; connect-src 'self'; "
    "img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
OPENED_BY_LINK = ("navigate", "document")


def host_name(host: str) -> str | None:
    found = HOST.fullmatch(host.lower())
    return found and found[1].strip("[]")


@dataclass(frozen=True)
class Access:
    """Browsers open the page under the ``proxies``' names, which may have ports, or the machine's ``own``."""

    password: str | None = None
    proxies: Sequence[str] = ()
    own: Sequence[str] = ()

    def knows(self, host: str) -> bool:
        """No other site can have an address as its name and be sent here."""
        name = host_name(host)
        try:
            if ipaddress.ip_address(name or "").is_loopback or self.password:
                return True
        except ValueError:
            pass
        return name is not None and name in ("localhost", *map(host_name, (*self.proxies, *self.own)))

    def refusal(self, method: str, headers: Headers) -> tuple[str, int] | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self.knows(host):
            return "This page is not served under that name. If it is yours, add it with --allow-host.", 403
        # A proxy may have put its own Host in the place of the browser's.
        ours = {f"{scheme}://{each.lower()}" for scheme in ("http", "https") for each in (host, *self.proxies)}
        is_link = method == "GET" and (headers.get("sec-fetch-mode"), headers.get("sec-fetch-dest")) == OPENED_BY_LINK
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_link
        if is_foreign or (origin is not None and origin.lower() not in ours):
            return "Another site may not use this page. If this is your own proxy, name it with --allow-host.", 403
        return None


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._access.refusal(scope["method"], Headers(scope=scope))
        await (PlainTextResponse(*refusal) if refusal else self._app)(scope, receive, send_with_headers)
