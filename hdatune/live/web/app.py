"""The routes, and what all pages share: the password, the form, the undo, and how an error is shown."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from hdatune.days import wording
from hdatune.errors import InputError
from hdatune.live.archive import ArchiveError
from hdatune.live.export import exported
from hdatune.live.household.store import StoreError
from hdatune.live.service import Service
from hdatune.live.web import api
from hdatune.live.web.guard import Access, Guard
from hdatune.live.web.login import Login, TooManyTriesError
from hdatune.live.web.pages import PAGES
from hdatune.live.web.visit import Visit, link

HERE = Path(__file__).parent
LONGEST_BODY = 2**16
# These say which page it is, and the rest of a query what has just been done.
KEPT_QUERY = ("date", "until", "start", "end", "name", "find")
STATUS = {StoreError: 507, ArchiveError: 507, TooManyTriesError: 429}
TEMPLATES = jinja2.Environment(
    # The report's folder has the looks of the activities.
    loader=jinja2.FileSystemLoader([HERE / "templates", HERE.parents[1] / "runs" / "report"]),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals |= {"link": link, "disclaimer": wording.DISCLAIMER}
TEMPLATES.filters |= {"duration": wording.duration, "counted": wording.counted}


class Routes:
    def __init__(self, service: Service, password: str | None) -> None:
        self._service, self._login = service, Login(password, service.household.store) if password else None

    def all(self) -> list[BaseRoute]:
        def route(path: str, handler: Callable[..., Awaitable[Response]], *bound: Any, methods: str = "GET") -> Route:
            return Route(path, partial(handler, *bound), methods=methods.split(), name=path)

        looks = Response(TEMPLATES.get_template("looks.css").render(), media_type="text/css").body
        return [
            *(route("/" + name * (name != "now"), self._page, name, methods="GET POST") for name in PAGES),
            *(route(f"/api/{path}", self._call, call, ok, methods=method) for method, path, call, ok in api.CALLS),
            route("/export.zip", self._export),
            Route("/static/looks.css", lambda _: Response(looks, media_type="text/css")),
            Mount("/static", StaticFiles(directory=HERE / "static")),
        ]

    def _admits(self, request: Request) -> bool:
        return self._login is None or self._login.admits(request)

    async def _page(self, name: str, request: Request) -> Response:
        here = link(name * (name != "now"), **{k: v for k, v in request.query_params.items() if k in KEPT_QUERY})
        form = dict(await request.form(max_files=0)) if request.method == "POST" else None
        try:
            if self._login and form and ("password" in form or "log_out" in form):
                return self._log_in_or_out(self._login, request, form, here)
            if not self._admits(request):
                return _html("login", 401)
        except InputError as error:
            return _html("login", STATUS.get(type(error), 401), error=error)
        visit = Visit(self._service, {**request.query_params, **(form or {})})
        return await run_in_threadpool(self._respond, name, visit, here, form is not None)

    def _log_in_or_out(self, login: Login, request: Request, form: dict[str, Any], here: str) -> Response:
        response = RedirectResponse(here, 303)
        if "log_out" in form:
            login.let_out(response)
        elif login.is_right(form["password"]):
            login.let_in(request, response)
        else:
            raise InputError("That is not the password.")
        return response

    def _respond(self, name: str, visit: Visit, here: str, is_form: bool) -> Response:
        """A form that is refused is shown again with the reason."""
        page, refusal, status = PAGES[name], None, 200
        try:
            if is_form and "undo" in visit.fields:
                self._service.undo(visit.number("undo"))
                return RedirectResponse(f"{here}{'&' if '?' in here else '?'}done=undone", 303)
            if is_form and hasattr(page, "submit"):
                return RedirectResponse(page.submit(visit), 303)
        except InputError as error:
            refusal, status = f"{'Nothing was saved. ' * isinstance(error, StoreError)}{error}", _status(error)
        try:
            saved = visit.household.answers.get(visit.number("saved")) if "saved" in visit.fields else None
            shared = {"page": name, "visit": visit, "here": here, "saved": saved, "has_login": self._login is not None}
            waiting = len(visit.household.questions.open())
            return _html(name, status, error=refusal, waiting=waiting, **shared, **page.show(visit))
        except InputError as error:
            return _html("error", _status(error), error=error)

    async def _call(self, call: Callable[[Visit], Any], status: int, request: Request) -> Response:
        try:
            if not self._admits(request):
                challenge = {"WWW-Authenticate": 'Basic realm="hdatune"'}
                return JSONResponse({"error": "Give the page's password."}, 401, challenge)
            visit = Visit(self._service, _json_object(await request.body()) | request.path_params)
            return JSONResponse(await run_in_threadpool(call, visit), status)
        except InputError as error:
            return JSONResponse({"error": str(error)}, _status(error))

    async def _export(self, request: Request) -> Response:
        try:
            if not self._admits(request):
                return RedirectResponse(link("data"), 303)
        except InputError as error:
            return _html("login", _status(error), error=error)
        content = exported(self._service.run, self._service.household, self._service.archive)
        headers = {"Content-Disposition": 'attachment; filename="hdatune-export.zip"'}
        return StreamingResponse(content, media_type="application/zip", headers=headers)


def _status(error: InputError) -> int:
    return STATUS.get(type(error), 400)


def _html(template: str, status: int, error: object = None, **values: Any) -> Response:
    return HTMLResponse(TEMPLATES.get_template(f"{template}.html.j2").render(error=error, **values), status)


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        content = json.loads(body or "{}")
        json.dumps(content, ensure_ascii=False).encode()  # half a character could be neither stored nor quoted
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict):
        raise InputError("The body must be a JSON object.")
    return content


def make_app(service: Service, access: Access, prefix: str = "") -> Starlette:
    """Some proxies take the ``prefix`` off and others pass it on, so the page answers with it and without."""
    routes = Routes(service, access.password).all()
    if prefix:
        to_folder = Route(prefix, lambda _: RedirectResponse(f".{prefix[prefix.rindex('/') :]}/"))
        routes = [to_folder, Mount(prefix, routes=routes), *routes]
    return Starlette(routes=routes, middleware=[Middleware(Guard, access)], max_body_size=LONGEST_BODY)
