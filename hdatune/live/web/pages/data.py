"""What is stored, and how to export it, limit it or delete it."""

from typing import Any

from hdatune.errors import InputError
from hdatune.live.web.visit import Visit, link

CONFIRMATION = "delete"


def show(visit: Visit) -> dict[str, Any]:
    archive = visit.service.archive
    return {
        "keep_days": archive and archive.keep_days,
        "megabytes": archive and archive.size() / 1e6,
        "n_answers": len(visit.household.answers.all()),
        "labelled_days": visit.household.store.get("labelled_days", 0),
        "confirmation": CONFIRMATION,
    }


def submit(visit: Visit) -> str:
    if "refit" in visit.fields:
        visit.service.learner.nudge(fit=True, pause=0)
        return link("data", done="refit")
    if "days" in visit.fields:
        visit.service.keep(visit.number("days") if visit.text("days") else None)
        return link("data", done="kept")
    if visit.text("confirmation").strip().casefold() != CONFIRMATION:
        raise InputError(f"Nothing was deleted. To delete everything, type the word {CONFIRMATION}.")
    visit.service.delete_everything()
    return link("data", done="deleted")
