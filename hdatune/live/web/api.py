"""The same in JSON, for scripts. Activities have the household's names, and times are in ISO 8601."""

from collections.abc import Callable
from typing import Any

from hdatune.errors import InputError
from hdatune.live.web.visit import Visit


def now(visit: Visit) -> dict[str, Any]:
    connection = visit.service.connection
    state = {"live": visit.is_live, "available": connection is None or connection.loop.is_linked}
    told = visit.service.now()
    since = told.since and visit.clock.iso(told.since.timestamp())
    name = told.activity and visit.household.activities.renamed().get(told.activity, told.activity)
    return (
        told.to_dict()
        | state
        | {"activity": name, "since": since, "time": visit.clock.iso(int(visit.service.moment()))}
    )


def status(visit: Visit) -> dict[str, Any]:
    service = visit.service
    return {
        "model": service.has_model,
        "revision": visit.household.store.get("revision", 0),
        "working": service.learner.is_working,
        "pending": service.learner.is_behind,
        "problems": service.problems.all(),
    }


def _told(visit: Visit, rows: list[Any], field: str) -> list[dict[str, Any]]:
    renamed, iso = visit.household.activities.renamed(), visit.clock.iso
    return [
        {"id": row[0], "start": iso(row[1]), "end": iso(row[2]), field: renamed.get(row[3], row[3])} for row in rows
    ]


def questions(visit: Visit) -> list[dict[str, Any]]:
    return _told(visit, visit.household.questions.open(), "guess")


def answers(visit: Visit) -> list[dict[str, Any]]:
    return _told(visit, visit.household.answers.all(), "activity")


def answer(visit: Visit) -> dict[str, Any]:
    if "activity" not in visit.fields:
        raise InputError('Give the activity, which is "" for "I don\'t know".')
    if "question" in visit.fields:
        _, start, end, *_ = visit.household.questions.get(visit.number("question"))
    else:
        start, end = (visit.clock.read(visit.text(side)) for side in ("start", "end"))
    return _told(visit, [visit.service.answer(start, end, visit.text("activity"), may_add=True)], "activity")[0]


def undo(visit: Visit) -> dict[str, Any]:
    return _told(visit, [visit.service.undo(visit.number("id"))], "activity")[0]


def refit(visit: Visit) -> dict[str, Any]:
    visit.service.learner.nudge(fit=True, pause=0)
    return status(visit)


# The method, the path below api/, the function, and the status of success.
CALLS: list[tuple[str, str, Callable[[Visit], Any], int]] = [
    *(("GET", call.__name__, call, 200) for call in (now, status, questions, answers)),
    ("POST", "answers", answer, 201),
    ("DELETE", "answers/{id}", undo, 200),
    ("POST", "refit", refit, 202),
]
