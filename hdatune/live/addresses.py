"""The addresses of Home Assistant and of a broker, and one clear message for each way of not reaching them."""

import socket
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote, urlsplit

from hdatune.errors import InputError

# How long a server may take to accept a connection.
CONNECT_SECONDS = 10


class LinkError(InputError):
    """A server cannot be used. The cause ``may_pass`` by itself if the server is only down or starting."""

    def __init__(self, message: str, may_pass: bool = False) -> None:
        super().__init__(message)
        self.may_pass = may_pass


@dataclass(frozen=True)
class Address:
    """As text, it is the address without the user and the password."""

    shown: str
    host: str
    port: int
    path: str
    is_secure: bool
    user: str | None = field(repr=False)
    password: str | None = field(repr=False)

    @classmethod
    def of(cls, url: str, ports: Mapping[str, int], flag: str, example: str) -> Self:
        """``ports`` has each scheme's default. A wrong address is not quoted, since it may hold a password."""
        try:
            parts = urlsplit(url.strip())
            port, host = parts.port or ports[parts.scheme], (parts.hostname or "").encode("idna").decode()
            is_plain = not (parts.query or parts.fragment or "@" in parts.path or " " in host + parts.path)
            if parts.scheme in ports and host and is_plain and parts.path.isascii():
                path = parts.path.rstrip("/")
                user, password = (text and unquote(text) for text in (parts.username, parts.password))
                shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
                return cls(shown, host, port, path, parts.scheme.endswith("s"), user, password)
        except (KeyError, ValueError):
            pass
        schemes = " or ".join(f"{scheme}://" for scheme in ports)
        raise LinkError(f"{flag} must be an address that starts with {schemes}, such as {example}.")

    def __str__(self) -> str:
        return self.shown

    def tls(self) -> ssl.SSLContext | None:
        return ssl.create_default_context() if self.is_secure else None

    def failure(self, server: str, error: OSError) -> LinkError:
        if isinstance(error, ssl.SSLCertVerificationError):
            return LinkError(
                f"The certificate of {server} at {self} is not trusted: {error.verify_message.rstrip('.')}. Use the "
                "name that it was made for. If you made it yourself, put the path of its file in SSL_CERT_FILE."
            )
        if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
            plain = self.shown.replace("s://", "://", 1)
            return LinkError(
                f"{self} does not encrypt its connections ({error.reason}). Check the port, or try {plain}."
            )
        if isinstance(error, ConnectionResetError | ssl.SSLEOFError):
            plain = self.shown.partition(":")[0].removesuffix("s")
            remedy = f"Check the port, and whether it wants {plain}:// or {plain}s://"
            return LinkError(f"Cannot reach {server} at {self}: the connection is closed at once. {remedy}.", True)
        if isinstance(error, socket.gaierror):
            reason = "no machine has that name"
        else:
            reason = "it does not answer" if isinstance(error, TimeoutError) else str(error.strerror or error).lower()
        return LinkError(f"Cannot reach {server} at {self}: {reason}. Check the address, and that it runs.", True)
