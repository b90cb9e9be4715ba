"""How a question's answers are offered to a phone's notification, and how one comes back from an automation."""

import json
from datetime import UTC, datetime

from hdatune.errors import excerpt
from hdatune.live.messages import Answer, Deliver, Question, Trouble

EVENT, TOPIC, PREFIX = "hdatune_answer", "hdatune/answer", "HDATUNE|"
DONT_KNOW = "I don't know"
# Android shows three buttons.
CHOICES_OFFERED = 2


def actions_of(question: Question) -> list[dict[str, str]]:
    """Each action names its span, so that a notification which is tapped hours later still labels the right one."""
    span = f"{PREFIX}{question.start.timestamp():.0f}|{question.end.timestamp():.0f}|"
    choices = [*dict.fromkeys([question.guess, *question.choices])][:CHOICES_OFFERED]
    buttons = [{"action": span + name, "title": name.replace("_", " ")} for name in choices]
    return [*buttons, {"action": span, "title": DONT_KNOW}]


def read_answer(data: object) -> Answer:
    """Take an action, or a start, an end and an activity. Raise ValueError with the reason for anything else."""
    match data:
        case {"action": str(action)} if action.startswith(PREFIX) and action.count("|") >= 3:
            _, *seconds, activity = action.split("|", 3)
            start, end = (datetime.fromtimestamp(int(each), UTC) for each in seconds)
        case {"start": str(first), "end": str(last), "activity": str(activity)}:
            start, end = datetime.fromisoformat(first), datetime.fromisoformat(last)
        case _:
            raise ValueError("it needs one of the question's actions, or the texts start, end and activity")
    if start.tzinfo is None or end.tzinfo is None:
        raise ValueError("its times need an offset, as in 2026-03-02T07:30+01:00")
    if end <= start:
        raise ValueError("it must end after it starts")
    return Answer(start, end, activity.strip() or None)


def receive_answer(data: object, deliver: Deliver) -> None:
    """``data`` is an event's, or the bytes of its JSON."""
    try:
        answer = read_answer(json.loads(data) if isinstance(data, bytes) else data)
    except (ValueError, OverflowError, OSError, RecursionError) as error:
        deliver(Trouble("answer", f"An automation's answer was not understood: {excerpt(error, 100)}."))
    else:
        deliver(answer)
