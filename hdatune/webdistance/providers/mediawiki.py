"""Wikipedia, or any other MediaWiki."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from hdatune.errors import InputError
from hdatune.webdistance.providers.base import Query
from hdatune.webdistance.providers.web import PassingError, RefusedError, WebProvider, field, whole_number

PASSING_CODES = ("maxlag", "ratelimited", "cirrussearch-too-busy-error", "cirrussearch-backend-error")
WIKIMEDIA_HOST = re.compile(
    r"(.+\.)?(wik(ipedia|imedia|tionary|ibooks|idata|inews|iquote|isource|iversity|ivoyage)|mediawiki)\.org"
)
WIKIMEDIA_REQUESTS_PER_MINUTE = 200


class MediaWiki(WebProvider):
    name = "wikipedia"
    endpoint = "https://en.wikipedia.org/w/api.php"
    convention = "article text, stemmed"
    access_remedy = "Check that --contact is your own e-mail address or page, and that the wiki is public"

    def __init__(self, endpoint: str | None = None, contact: str | None = None) -> None:
        super().__init__(endpoint, contact)
        if WIKIMEDIA_HOST.fullmatch(urlsplit(self.endpoint).hostname or ""):
            self.pause = 60 / WIKIMEDIA_REQUESTS_PER_MINUTE

    def size(self) -> int:
        # `pages` would count every namespace, and the search covers articles alone.
        return self._query(
            lambda reply: whole_number(reply, "query", "statistics", "articles"), meta="siteinfo", siprop="statistics"
        )

    def count(self, terms: Query) -> int:
        # Quotes turn stemming off, and a tilde turns it on again. Operators are upper-case, so a bare word is none.
        text = " ".join(f'"{term}"~' if " " in term else term for term in terms)
        return self._query(
            _total, list="search", srsearch=text, srnamespace=0, srwhat="text", srinfo="totalhits", srprop="", srlimit=1
        )

    def _query(self, read: Callable[[Any], int], **params: Any) -> int:
        if not (self.contact or "").strip():
            raise InputError(
                "A wiki's operators must be able to reach you. Add --contact with your own e-mail address or page."
            )

        def read_unless_error(reply: Any) -> int:
            if "error" in reply:
                code = field(reply, "error", "code")
                raise (PassingError if code in PASSING_CODES else RefusedError)(
                    f"{code}: {field(reply, 'error', 'info')}"
                )
            return read(reply)

        common = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5}
        return self.ask(read_unless_error, "GET", self.endpoint, params=common | params)


def _total(reply: Any) -> int:
    # A time-out is told only by a warning of the search module, in the wiki's language, so any such warning counts.
    warnings = reply.get("warnings")
    if field(warnings, "search") or re.search("timed.out", str(warnings)):
        raise PassingError(
            f"the count may be partial, for it came with a warning: {field(warnings, 'search') or warnings}"
        )
    total = whole_number(reply, "query", "searchinfo", "totalhits")
    if reply["query"]["searchinfo"].get("approximate_totalhits", False) is not False:
        raise RefusedError("its total is approximate; the wiki has exact counting turned off")
    return total
