"""An index of Elasticsearch or OpenSearch."""

from base64 import b64encode
from typing import Any

from hdatune.webdistance.providers.base import Query
from hdatune.webdistance.providers.web import PassingError, RefusedError, WebProvider, field, whole_number

API_KEY, USER, PASSWORD = "ELASTICSEARCH_API_KEY", "ELASTICSEARCH_USER", "ELASTICSEARCH_PASSWORD"


class Elasticsearch(WebProvider):
    """The endpoint is the index's URL. A term may stand in any of the fields that the index searches by default."""

    name = "elasticsearch"
    convention = "phrases in the default fields"
    secret_variables = (API_KEY, PASSWORD)
    access_remedy = f"Set {API_KEY}, or {USER} and {PASSWORD}, for a user who may read the index"

    def __init__(self, endpoint: str | None = None, contact: str | None = None) -> None:
        super().__init__(endpoint, contact)
        self.endpoint = self.endpoint.removesuffix("/_count")

    def size(self) -> int:
        return self._count({"match_all": {}})

    def count(self, terms: Query) -> int:
        # A match takes its text as text, where query_string would parse it.
        clauses = [{"multi_match": {"query": term, "type": "phrase", "lenient": True}} for term in terms]
        return self._count({"bool": {"filter": clauses}})

    def _basic_credentials(self) -> str:
        return b64encode(f"{self.secret(USER)}:{self.secret(PASSWORD)}".encode()).decode() if self.secret(USER) else ""

    def secrets(self) -> list[str]:
        return list(filter(None, [self._basic_credentials(), *super().secrets()]))

    def _count(self, query: dict[str, Any]) -> int:
        key, basic = self.secret(API_KEY), self._basic_credentials()
        headers = {"Authorization": f"ApiKey {key}" if key else f"Basic {basic}"} if key or basic else {}
        return self.ask(_total, "POST", f"{self.endpoint}/_count", json={"query": query}, headers=headers)


def _total(reply: Any) -> int:
    if "error" in reply:
        raise RefusedError(str(field(reply, "error", "reason") or reply["error"]))
    total = whole_number(reply, "count")
    # A shard that is not assigned is neither successful nor failed.
    shards = [field(reply, "_shards", name) for name in ("total", "successful", "failed")]
    if shards[0] != shards[1] or shards[2] or reply.get("terminated_early") or reply.get("timed_out"):
        raise PassingError("the count is partial: a shard did not answer, or stopped early")
    return total
