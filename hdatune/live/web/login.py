"""The password. A browser gives it once and gets a cookie, and a script sends it in each Authorization header."""

import base64
import hashlib
import hmac
import secrets
import time
from collections import deque
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response

from hdatune.errors import InputError
from hdatune.live.household.clock import DAY, MINUTE
from hdatune.live.household.store import Store

SESSION = 90 * DAY
# After so many wrong passwords within a minute, none is checked. Whoever has a cookie is not held up by that.
MOST_FAILURES = 10


class TooManyTriesError(InputError):
    pass


class Login:
    def __init__(self, password: str, store: Store) -> None:
        if (secret := store.get("secret")) is None:
            store.set(secret=(secret := secrets.token_hex(32)))
        self._password, self._failures = _encoded(password), deque([-float("inf")], MOST_FAILURES)
        # So a new password ends every session.
        self._key = hmac.digest(secret.encode(), self._password, "sha256")
        # Pages on other ports of the same machine share its cookies.
        self._cookie = f"hdatune-{hashlib.sha256(secret.encode()).hexdigest()[:8]}"

    def is_right(self, password: str) -> bool:
        if len(self._failures) == MOST_FAILURES and time.monotonic() - self._failures[0] < MINUTE:
            raise TooManyTriesError("There were too many wrong passwords. Wait a minute.")
        if not (is_right := hmac.compare_digest(_encoded(password), self._password)):
            self._failures.append(time.monotonic())
        return is_right

    def admits(self, request: Request) -> bool:
        ticket = request.cookies.get(self._cookie, "")
        end = ticket.partition(".")[0]
        if hmac.compare_digest(_encoded(ticket), _encoded(self._ticket(end))) and int(end) > time.time():
            return True
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic":
            with suppress(ValueError):
                given = base64.b64decode(given).decode().partition(":")[2]
        return bool(given) and self.is_right(given)

    def _ticket(self, end: str) -> str:
        return f"{end}.{hmac.new(self._key, _encoded(end), 'sha256').hexdigest()}"

    def let_in(self, request: Request, response: Response) -> None:
        """Without a path, the cookie belongs to the folder that the browser sees, whatever a proxy has made of it."""
        is_secure = request.headers.get("origin", "").startswith("https:")
        ticket = self._ticket(str(int(time.time()) + SESSION))
        response.set_cookie(self._cookie, ticket, SESSION, path=None, secure=is_secure, httponly=True)

    def let_out(self, response: Response) -> None:
        response.set_cookie(self._cookie, "", 0, path=None, httponly=True)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
