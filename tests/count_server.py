"""A loopback server that counts in a few sentences, and answers as MediaWiki, Elasticsearch and SerpApi do."""

import http.server
import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

DOCUMENTS = [
    *["cook dinner and meal preparation"] * 6,
    *["sleep or nap in bed"] * 5,
    *["run or jog outside"] * 4,
    "dinner then sleep",
    "cook a snack",
    *["nothing of interest"] * 83,
]
CUT, HANG = "cut", "hang"


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


class CountServer(http.server.ThreadingHTTPServer):
    """``script`` holds replies to give before the true ones, where None stands for a true one.

    ``totals`` lists, for some queries, the totals to give in turn. The last of them repeats.
    """

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.documents, self.requests, self.script = list(DOCUMENTS), [], deque()
        self.totals, self.released = {}, threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def endpoint(self, provider):
        return self.url + {"wikipedia": "/w/api.php", "elasticsearch": "/notes", "serpapi": "/search.json"}[provider]

    def options(self, provider):
        return ["--provider", provider, "--endpoint", self.endpoint(provider), "--contact", "me@example.org"]

    @property
    def counted(self):
        return [request.terms for request in self.requests if request.terms]

    def true_reply(self, request):
        total = sum(all(f" {term} " in f" {text} " for term in request.terms) for text in self.documents)
        if given := self.totals.get(tuple(request.terms)):
            total = given.pop(0) if len(given) > 1 else given[0]
        if request.path == "/notes/_count":
            return Reply({"count": total, "_shards": {"total": 1, "successful": 1, "skipped": 0, "failed": 0}})
        if request.path == "/w/api.php":
            found = {"searchinfo": {"totalhits": total}, "search": []}
            return Reply({"query": found if request.terms else {"statistics": {"articles": total, "pages": 9 * total}}})
        if request.path != "/search.json":
            return Reply("<h1>Not Found</h1>", 404)
        state = "Results for exact spelling" if total else "Fully empty"
        body = {
            "search_metadata": {"status": "Success"},
            "search_information": {"total_results": total, "organic_results_state": state},
        }
        return Reply(body if total else {**body, "error": "Google hasn't returned any results for this query."})


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        params = dict(parse_qsl(url.query, keep_blank_values=True))
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        text = params.get("srsearch") or params.get("q", "")
        terms = [phrase or word for phrase, word in re.findall(r'"([^"]*)"~?|(\S+)', text)]
        terms += [clause["multi_match"]["query"] for clause in body.get("query", {}).get("bool", {}).get("filter", [])]
        request = SimpleNamespace(path=url.path, params=params, text=text, terms=terms, headers=self.headers)
        self.server.requests.append(request)
        reply = (self.server.script.popleft() if self.server.script else None) or self.server.true_reply(request)
        if reply == HANG:
            self.server.released.wait(60)
            return
        cut = reply == CUT
        reply = self.server.true_reply(request) if cut else reply
        content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(content), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content[:10] if cut else content)

    do_POST = do_GET

    def log_message(self, *_):
        pass
