"""The entities that hdatune publishes, and what each shows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from hdatune.live.answers import actions_of
from hdatune.live.messages import Question

if TYPE_CHECKING:
    from hdatune.live.now.state import Now

LONGEST_STATE = 255


class Definition(NamedTuple):
    """``details`` have the same names in MQTT discovery and among a state's attributes."""

    domain: str
    name: str
    details: dict[str, str]


class Shown(NamedTuple):
    """No ``state`` means unknown."""

    state: str | None
    attributes: dict[str, Any]


ENTITIES = {
    "activity": Definition("sensor", "Activity", {"icon": "mdi:home-account"}),
    "asleep": Definition("binary_sensor", "Asleep", {"icon": "mdi:sleep"}),
    "away": Definition("binary_sensor", "Away", {"icon": "mdi:home-export-outline"}),
    "unusually_quiet": Definition("binary_sensor", "Unusually quiet", {"icon": "mdi:alert-circle-outline"}),
    "last_night_sleep": Definition(
        "sensor",
        "Last night's sleep",
        {"icon": "mdi:bed-clock", "device_class": "duration", "unit_of_measurement": "h"},
    ),
    "question": Definition("sensor", "Question", {"icon": "mdi:chat-question-outline"}),
}


def entity_id(key: str) -> str:
    return f"{ENTITIES[key].domain}.hdatune_{key}"


def of_now(now: Now) -> dict[str, Shown]:
    plain = now.to_dict()
    night = plain["last_night"] or {}
    hours = night.pop("hours", None)
    switches = {
        key: {True: "on", False: "off", None: None}[plain[key]] for key in ("asleep", "away", "unusually_quiet")
    }
    return {
        "activity": Shown(
            now.activity and now.activity[:LONGEST_STATE],
            {key: plain[key] for key in ("confidence", "since", "because")},
        ),
        **{key: Shown(state, {}) for key, state in switches.items()},
        "last_night_sleep": Shown(None if hours is None else f"{hours:.2f}", night),
    }


def of_question(question: Question | None) -> Shown:
    if question is None:
        return Shown(None, {})
    start, end = question.start, question.end
    attributes = {"start": start.isoformat(), "end": end.isoformat(), "guess": question.guess}
    return Shown(
        f"What went on from {start:%H:%M} to {end:%H:%M} on {start:%A} {start.day} {start:%B}?",
        attributes | {"choices": [*question.choices], "actions": actions_of(question)},
    )
