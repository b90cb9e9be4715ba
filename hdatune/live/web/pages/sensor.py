"""Correcting what one sensor watches, or ignoring it."""

from typing import Any

from hdatune.errors import InputError, excerpt
from hdatune.live.household.sensors import CHOICES, NOTHING
from hdatune.live.web.pages.sensors import rows_of, words_for
from hdatune.live.web.visit import Visit, link

ROLE = {"room": "Room", "object": "What it watches", "way": "How it senses"}
BLANKS = {"room": "Not known", "object": "The whole room, or not known", "way": "Not known"}


def _row(visit: Visit, rows: dict[str, dict[str, Any]]) -> dict[str, Any]:
    if visit.text("name") not in rows:
        raise InputError(f"There is no sensor '{excerpt(visit.text('name'))}'.")
    return rows[visit.text("name")]


def show(visit: Visit) -> dict[str, Any]:
    row = _row(visit, rows := rows_of(visit))
    options = {
        part: {NOTHING: BLANKS[part]} | {key: words_for(key) for key in sorted(CHOICES[part][1:], key=str.casefold)}
        for part in ROLE
    }
    earlier = [each for each in rows.values() if each["use"] == "yes" and each["numeric"] == row.get("numeric")]
    return {"row": row, "parts": ROLE, "options": options, "earlier": [each for each in earlier if each is not row]}


def submit(visit: Visit) -> str:
    """Only what was changed is a correction, so that the rest is still found anew with each refit."""
    row = _row(visit, rows_of(visit))
    given = {column: visit.text(column) for column in (*CHOICES, "successor_of") if visit.text(column)}
    cells = {column: value for column, value in given.items() if value != (row.get(column) or NOTHING)}
    if "reset" in visit.fields or cells:
        visit.service.correct_sensor(row["sensor"], {} if "reset" in visit.fields else cells)
        return link("sensors", done="sensor")
    return link("sensors")
