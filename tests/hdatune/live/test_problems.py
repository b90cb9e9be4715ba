import time

from hdatune.live.problems import Problems


def test_a_problem_is_logged_once_and_a_refused_answer_is_shown_for_a_while(caplog, monkeypatch):
    problems = Problems()
    for topic, text in [
        ("link", "Down."),
        ("link", "Down."),
        ("answer", "Refused."),
        ("model", "No."),
        ("model", None),
    ]:
        problems.set(topic, text)
    assert caplog.messages == ["Warning: Down.", "Warning: Refused.", "Warning: No."]
    assert problems.all() == ["Down.", "Refused."]
    later = time.monotonic() + 601
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert problems.all() == ["Down."]
