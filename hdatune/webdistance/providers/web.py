"""What the online providers share: patient requests whose errors and logs hold no secret."""

import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote_plus, urlsplit

from hdatune import __version__
from hdatune.errors import InputError
from hdatune.webdistance.providers.base import CountProvider

if TYPE_CHECKING:
    import requests

TIMEOUT_SECONDS = (10, 30)  # to connect, and between bytes
BACKOFF_SECONDS = (0.5, 1, 2, 4)
ANNOUNCED_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 5, 120
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
URL_LOGGERS = ("urllib3.connectionpool", "urllib3.connection")


class RefusedError(Exception):
    """A reply without a usable count, which asking again would not mend."""


class PassingError(Exception):
    """A reply without a usable count, which may be better next time."""


def field(content: Any, *path: str) -> Any:
    """Follow keys into a reply of any shape, to a value or None."""
    for key in path:
        content = content.get(key) if isinstance(content, dict) else None
    return content


def whole_number(content: Any, *path: str) -> int:
    number = field(content, *path)
    if type(number) is not int or number < 0:
        raise RefusedError(f"its reply has no number at {'.'.join(path)}, and a missing total is not zero")
    return number


class WebProvider(CountProvider):
    secret_variables: tuple[str, ...] = ()
    # What to do about a 401 or a 403.
    access_remedy: str

    def __init__(self, endpoint: str | None = None, contact: str | None = None) -> None:
        super().__init__(endpoint, contact)
        try:
            parts = urlsplit(self.endpoint)
            is_url = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            is_url = False
        # The endpoint is not repeated in these messages, in case it holds a password.
        if not is_url:
            raise InputError(f"--provider {self.name} needs an --endpoint that starts with http:// or https://.")
        if "@" in parts.netloc or parts.query or parts.fragment:
            variables = f" Keys go in {' or '.join(self.secret_variables)}." if self.secret_variables else ""
            raise InputError(
                f"--endpoint is stored with the counts, so it may hold no user, password or query.{variables}"
            )
        self.endpoint = self.endpoint.rstrip("/")
        self._last_request = -float("inf")

    @cached_property
    def _session(self) -> "requests.Session":
        import requests  # not before it is needed: a cached look-up should be instant

        session = requests.Session()
        # A header takes one line of ASCII.
        contact = " ".join((self.contact or "").split()).encode("ascii", "backslashreplace").decode()
        about = f" ({contact})" if contact else ""
        session.headers["User-Agent"] = f"hdatune/{__version__}{about} python-requests/{requests.__version__}"
        return session

    def secret(self, variable: str) -> str:
        value = os.environ.get(variable, "").strip()
        if not (value.isascii() and value.isprintable()):
            raise InputError(f"{variable} holds a line break or a character outside ASCII. Set it again.")
        return value

    def check_refusal(self, status: int, content: Any) -> None:
        """Raise for an error status that this provider understands better than its number does."""

    def ask(self, read: Callable[[Any], int], method: str, url: str, **request: Any) -> int:
        """Send a request until ``read`` finds a number in the reply, or there is no point in going on."""
        for backoff in (*BACKOFF_SECONDS, None):
            response = None
            try:
                response = self._send(method, url, request)
                return read(self._content(response))
            except RefusedError as error:
                raise self._failure(str(error)) from None
            except PassingError as error:
                cause = str(error)
            wait = max(backoff or 0, _retry_after(response))
            if backoff is None or wait > LONGEST_WAIT_SECONDS:
                break
            if wait >= ANNOUNCED_WAIT_SECONDS:
                logging.getLogger("hdatune").warning("%s asks for a wait of %.0f s.", self.name, wait)
            time.sleep(wait)
        advice = f"It asks for a wait of {wait:,.0f} s" if wait > LONGEST_WAIT_SECONDS else "Try again later"
        raise self._failure(f"{cause}. {advice}")

    def _send(self, method: str, url: str, request: dict[str, Any]) -> "requests.Response":
        import requests

        time.sleep(max(0, self._last_request + self.pause - time.monotonic()))
        self._last_request = time.monotonic()
        try:
            with self._secrets_kept_from_logs():
                # A redirect would take the request, and its key, to a host that the user has not named.
                return self._session.request(method, url, timeout=TIMEOUT_SECONDS, allow_redirects=False, **request)
        except requests.exceptions.SSLError:
            raise RefusedError(
                "TLS failed. Check that it speaks https; REQUESTS_CA_BUNDLE names your own authority"
            ) from None
        except requests.Timeout:
            raise PassingError("it did not answer in time") from None
        except requests.RequestException as error:
            # The exception's own text has the URL, with any key in it.
            raise PassingError(f"the connection failed or was cut ({type(error).__name__})") from None

    def _content(self, response: "requests.Response") -> Any:
        try:
            content = response.json()
        except ValueError:
            content = None
        status = response.status_code
        if status == 200:
            if not isinstance(content, dict):
                raise PassingError("its reply is not JSON; is --endpoint the address of the API?")
            return content
        if response.is_redirect:
            raise RefusedError(
                f"it redirects to {response.headers['Location'].partition('?')[0]}. Name that as --endpoint"
            )
        self.check_refusal(status, content)
        said = field(content, "error", "reason") or field(content, "error") or response.text
        # Hidden before it is cut short, or half a key could remain.
        cause = (
            f"HTTP {status}: {' '.join(self._hide(re.sub('<[^>]*>', ' ', str(said)[:10_000])).split())[:200]}".rstrip(
                " .:"
            )
        )
        if status in PASSING_STATUSES:
            raise PassingError(cause)
        raise RefusedError(f"{cause}. {self.access_remedy}" if status in (401, 403) else cause)

    def _failure(self, cause: str) -> InputError:
        message = f"No count from {self.name} at {self.endpoint}: {cause.rstrip('.')}. Counts fetched so far are kept."
        return InputError(self._hide(message))

    def secrets(self) -> list[str]:
        return [secret for variable in self.secret_variables if (secret := self.secret(variable))]

    def _hide(self, text: str) -> str:
        for secret in self.secrets():
            text = text.replace(secret, "***").replace(quote_plus(secret), "***")
        return text

    @contextmanager
    def _secrets_kept_from_logs(self) -> Iterator[None]:
        def hide(record: logging.LogRecord) -> bool:
            record.msg, record.args = self._hide(record.getMessage()), ()
            return True

        for name in URL_LOGGERS:
            logging.getLogger(name).addFilter(hide)
        try:
            yield
        finally:
            for name in URL_LOGGERS:
                logging.getLogger(name).removeFilter(hide)


def _retry_after(response: "requests.Response | None") -> float:
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    try:
        return 0 if response is None else Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
