"""Google's estimated counts, through SerpApi."""

from typing import Any

from hdatune.errors import InputError
from hdatune.webdistance.providers.base import Query
from hdatune.webdistance.providers.web import RefusedError, WebProvider, field, whole_number

API_KEY = "SERPAPI_API_KEY"
# Google gives no N. The commonest words show about 25 billion pages, and N must exceed every count.
ASSUMED_PAGES = 50_000_000_000


class SerpApi(WebProvider):
    name = "serpapi"
    endpoint = "https://serpapi.com/search.json"
    convention = "google, quoted"
    # Each request is paid for, phrases need the fewest, and the web is large enough to have them.
    counting = "phrase"
    estimates = True
    secret_variables = (API_KEY,)
    access_remedy = f"Check {API_KEY}, and the account"

    def size(self) -> int:
        self._key()
        return ASSUMED_PAGES

    def count(self, terms: Query) -> int:
        text = " ".join(f'"{term}"' for term in terms)
        # Without no_cache, SerpApi would repeat a wrong total for an hour.
        params = {"engine": "google", "q": text, "nfpr": 1, "no_cache": "true", "api_key": self._key()}
        return self.ask(_total, "GET", self.endpoint, params=params)

    def _key(self) -> str:
        if not (key := self.secret(API_KEY)):
            raise InputError(f"--provider serpapi needs your key in the environment variable {API_KEY}.")
        return key

    def check_refusal(self, status: int, content: Any) -> None:
        # The hourly limit has the same status, and that one passes.
        if status == 429 and "run out of searches" in str(field(content, "error")):
            raise RefusedError("the account has run out of searches. Go on when its quota is renewed")


def _total(reply: Any) -> int:
    status = field(reply, "search_metadata", "status")
    state = str(field(reply, "search_information", "organic_results_state"))
    # An empty search succeeds, though it carries an error.
    if status == "Success" and state == "Fully empty":
        return 0
    if "error" in reply or status not in ("Success", None):
        raise RefusedError(str(reply.get("error") or f"the search has the status {status}"))
    if "fixed spelling" in state or field(reply, "search_information", "showing_results_for"):
        raise RefusedError("Google counted another query, with the spelling changed. Correct the label")
    if not (total := whole_number(reply, "search_information", "total_results")):
        raise RefusedError("its total is 0, though the search is not marked as empty")
    return total
