"""The next question, which one tap answers."""

from typing import Any

from hdatune.live.household.clock import HOUR
from hdatune.live.web.pages.correct import chosen
from hdatune.live.web.strips import strip_of
from hdatune.live.web.visit import Visit, link


def show(visit: Visit) -> dict[str, Any]:
    if not (waiting := visit.household.questions.open()):
        return {"question": None}
    question, days = waiting[0], visit.household.days

    def neighbours(start: int, end: int) -> list[str]:
        names = [span.activity for span in days.between(start, end)]
        return [name for name in names if name != question.guess and visit.look(name) not in ("other", "silent")]

    return {
        "question": question,
        "strip": strip_of(visit, visit.day_of(question.start)),
        "before": neighbours(question.start - HOUR, question.start)[-1:],
        "after": neighbours(question.end, question.end + HOUR)[:1],
    }


def submit(visit: Visit) -> str:
    question = visit.household.questions.get(visit.number("question"))
    return link("questions", saved=visit.service.answer(question.start, question.end, *chosen(visit)).id)
