import json
from datetime import datetime

import pytest

from hdatune.live.answers import actions_of, receive_answer
from hdatune.live.messages import Answer, Question

START, END = "2026-10-25T02:30+02:00", "2026-10-25T02:10+01:00"
SPAN = [*map(datetime.fromisoformat, (START, END))]


def received(data):
    heard = []
    receive_answer(data, heard.append)
    (message,) = heard
    return message


def test_each_button_of_a_notification_comes_back_as_its_answer():
    actions = actions_of(Question(*SPAN, "Tea | 茶", ("Tea | 茶", "Take_shower", "Sleep")))
    assert [action["title"] for action in actions] == ["Tea | 茶", "Take shower", "I don't know"]
    answers = [received(json.dumps(action).encode()) for action in actions]
    assert answers == [Answer(*SPAN, name) for name in ("Tea | 茶", "Take_shower", None)]


@pytest.mark.parametrize(
    "data",
    [
        None,
        b"\xff",
        b"[" * 100_000,
        {"action": "OPEN_GARAGE"},
        {"action": "HDATUNE|soon|later|Cook"},
        {"action": f"HDATUNE|1|{10**30}|Cook"},
        {"start": END, "end": START, "activity": "Cook"},
        {"start": START[:16], "end": END, "activity": "Cook"},
        {"start": START, "end": END, "activity": ["Cook"]},
    ],
    ids=lambda data: str(data)[:30],
)
def test_anything_else_is_a_trouble_and_no_answer(data):
    assert received(data).text.startswith("An automation's answer was not understood: ")
