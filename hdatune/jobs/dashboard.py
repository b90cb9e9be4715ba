"""Ray's Jobs API, over HTTP. Ray's own client has no timeouts, and needs packages that a laptop can do without."""

import hashlib
import hmac
import os
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import requests

from hdatune.errors import InputError, last_lines
from hdatune.jobs.messages import parts_of

CONNECT_SECONDS, ANSWER_SECONDS = 5, 120
ENDED = ("SUCCEEDED", "FAILED", "STOPPED")


class DashboardError(InputError):
    """The dashboard cannot or will not do what it was asked."""


class Unreachable(DashboardError):
    """The dashboard does not answer. A job on it may well be running."""


def _token() -> str | None:
    """Look where Ray does."""
    if token := os.environ.get("RAY_AUTH_TOKEN", "").strip():
        return token
    named = os.environ.get("RAY_AUTH_TOKEN_PATH")
    path = Path(named) if named else Path.home() / ".ray" / "auth_token"
    try:
        return path.read_text(encoding="utf-8-sig").strip() if named or path.exists() else None
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read the cluster's token from {path}: {error}.") from None


@dataclass
class _Seen:
    """The last log of a job of many runs, by part. ``is_final`` if the job had ended before it was read."""

    parts: dict[str, str] = field(default_factory=dict)
    has_ended: bool = False
    is_final: bool = False


@lru_cache(maxsize=1)
def _seen(url: str, job: str) -> _Seen:
    """The API gives only the whole log, which each run would otherwise fetch for itself."""
    return _Seen()


class Dashboard:
    """With a ``part``, a job's log is what it says of that run alone."""

    def __init__(self, url: str, part: str | None = None) -> None:
        self.part = part
        self.url = (url if "://" in url else f"http://{url}").partition("#")[0].rstrip("/")
        if not self.url.startswith(("http://", "https://")) or "@" in self.url.split("/")[2]:
            raise InputError(
                "--dashboard takes the address of Ray's dashboard, such as http://127.0.0.1:8265, with no user or "
                "password. The token goes in RAY_AUTH_TOKEN."
            )
        self._token = _token()
        if self._token and not (self._token.isascii() and self._token.isprintable()):
            raise InputError("The cluster's token has characters that no token has. Copy it again.")
        self._headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}

    @property
    def seal(self) -> str | None:
        """Shows that whoever wrote down this address had the token, without giving the token away."""
        return self._token and hmac.new(self._token.encode(), self.url.encode(), "sha256").hexdigest()

    @classmethod
    def stored(cls, url: str, seal: str | None, part: str | None = None) -> "Dashboard":
        """A run may be someone else's, so its address is sent the token only if it is sealed, or on this machine."""
        dashboard = cls(url, part)
        if dashboard.seal != seal and urlsplit(dashboard.url).hostname not in ("127.0.0.1", "::1", "localhost"):
            if seal is not None:
                raise DashboardError(
                    f"The job on {dashboard.url} was submitted with another token than yours. Set RAY_AUTH_TOKEN to "
                    "that one, or, if you trust the address with yours, name it with --dashboard."
                )
            dashboard._headers = {}
        return dashboard

    def _call(self, verb: str, path: str, **body: Any) -> requests.Response:
        try:
            answer = requests.request(
                verb, f"{self.url}/api/{path}", headers=self._headers, timeout=(CONNECT_SECONDS, ANSWER_SECONDS), **body
            )
        except requests.exceptions.SSLError as error:
            cause = re.search(r"\[SSL[^(]*|hostname '.*", str(error)) or [str(error)]
            raise Unreachable(
                f"TLS with the Ray dashboard at {self.url} failed ({cause[0].strip():.200}). If it has a certificate "
                "of its own, name that in REQUESTS_CA_BUNDLE. If it has none, use http://."
            ) from None
        except requests.RequestException as error:
            raise Unreachable(
                f"The Ray dashboard at {self.url} is unreachable ({type(error).__name__}). Check the address (its port "
                "is usually 8265), and the tunnel if you use one."
            ) from None
        # A wrong token gets 403. A token gets 401 from a cluster that has no authentication, and so takes none.
        if answer.status_code == 401 and self._headers:
            self._headers = {}
            return self._call(verb, path, **body)
        if answer.status_code in (401, 403):
            problem = "refuses the token" if self._token else "asks for a token"
            raise DashboardError(
                f"The Ray dashboard at {self.url} {problem}. Put the cluster's in RAY_AUTH_TOKEN, or in the file "
                "that RAY_AUTH_TOKEN_PATH names, or in ~/.ray/auth_token."
            )
        if answer.status_code == 404 and path.startswith("jobs/") and "does not exist" in answer.text:
            raise DashboardError(
                f"The cluster at {self.url} does not know this job. `hdatune resume` goes on without it."
            )
        if answer.status_code == 413:
            raise InputError(f"The upload is too large for {self.url}. Copy the data there, and use --data-on-cluster.")
        if not answer.ok:
            kind = Unreachable if answer.status_code in (502, 503, 504) else DashboardError
            last_line = answer.text.strip().rpartition("\n")[2][:200]
            raise kind(f"{self.url} answers {answer.status_code}: {last_line}. Is it a Ray dashboard?")
        return answer

    def _ask(self, verb: str, path: str, field: str, **body: Any) -> Any:
        answer = self._call(verb, path, **body)
        try:
            return answer.json()[field]
        except (ValueError, KeyError, TypeError):
            raise DashboardError(f"{self.url} does not answer as a Ray dashboard does. Check the address.") from None

    def ray_version(self) -> str:
        return self._ask("GET", "version", "ray_version")

    def upload(self, archive: bytes) -> str:
        """Return the address by which a job names the zip ``archive`` as its working folder."""
        name = f"_ray_pkg_{hashlib.sha256(archive).hexdigest()[:32]}.zip"
        self._call("PUT", f"packages/gcs/{name}", data=archive)
        return f"gcs://{name}"

    def start(self, job: str, command: str, working_folder: str) -> None:
        request = {"submission_id": job, "entrypoint": command, "runtime_env": {"working_dir": working_folder}}
        self._call("POST", "jobs/", json=request)

    def status(self, job: str) -> str:
        status = self._ask("GET", f"jobs/{quote(job, safe='')}", "status")
        _seen(self.url, job).has_ended = status in ENDED
        return status

    def explanation(self, job: str) -> str:
        """Ray's own word on the job. For a failed one it ends with the log's last lines, our messages among them."""
        message = self._ask("GET", f"jobs/{quote(job, safe='')}", "message") or ""
        return last_lines(re.sub(r"(?m)^hdatune-job-.*|\S{200,}", "", message))

    def log(self, job: str) -> str:
        if self.part is None:
            return self._whole_log(job)
        seen = _seen(self.url, job)
        if not seen.is_final and self.part not in list(seen.parts)[:-1]:  # the last may still grow
            seen.parts, seen.is_final = parts_of(self._whole_log(job)), seen.has_ended
        return seen.parts[""] + seen.parts.get(self.part, "")

    def _whole_log(self, job: str) -> str:
        return self._ask("GET", f"jobs/{quote(job, safe='')}/logs", "logs")

    def stop(self, job: str) -> None:
        self._call("POST", f"jobs/{quote(job, safe='')}/stop")
