import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hdatune.errors import InputError
from hdatune.live.household import Household
from hdatune.live.household.clock import DAY, HOUR, MINUTE, Clock
from hdatune.live.household.days import Span, overlaid
from hdatune.live.household.store import StoreError
from tests.conftest import ROOT

BERLIN = Clock("Europe/Berlin")
T = BERLIN.read("2026-03-02T00:00")


@pytest.fixture
def household():
    household = Household(Path())
    household.set_timezone(BERLIN.timezone)
    household.store.set(classes=["Cooking", "Sleeping"], simulated=["Dishes"], topics={"Sleeping": "sleep"})
    household.days.replace([Span(T, T + 8 * HOUR, "Sleeping", 0.9), Span(T + 8 * HOUR, T + DAY, "Cooking", 0.6)])
    return household


def told(household):
    return [((each.start - T) / HOUR, each.activity) for each in household.days.between(T, T + 2 * DAY)]


def test_a_later_answer_covers_an_earlier_one_until_it_is_undone(household):
    household.answer(T + HOUR, T + 4 * HOUR, "Cooking")
    later = household.answer(T + 2 * HOUR, T + 3 * HOUR, "Reading", may_add=True)
    household.answer(T, T + DAY, "")
    assert told(household)[:5] == [(0, "Sleeping"), (1, "Cooking"), (2, "Reading"), (3, "Cooking"), (4, "Sleeping")]
    household.answers.undo(later.id)
    assert told(household) == [(0, "Sleeping"), (1, "Cooking"), (4, "Sleeping"), (8, "Cooking")]
    with pytest.raises(InputError, match="undone already"):
        household.answers.undo(later.id)


def test_a_double_tap_is_one_answer(household):
    assert household.answer(T, T + HOUR, "Cooking") == household.answer(T, T + HOUR, "cooking ")
    assert len(household.answers.all()) == 1


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 8))))
def test_each_minute_has_the_last_span_that_covers_it(periods):
    spans = [Span(start, start + length, str(number), 1) for number, (start, length) in enumerate(periods)]
    expected = {minute: each.activity for each in spans for minute in range(each.start, each.end)}
    found = [(minute, each.activity) for each in overlaid([], spans) for minute in range(each.start, each.end)]
    assert found == sorted(expected.items())


@pytest.mark.parametrize(
    ("start", "end", "name", "message"),
    [
        (HOUR, HOUR + 30, "Cooking", "at least a minute"),
        (2 * HOUR, HOUR, "Cooking", "at least a minute"),
        (-40 * DAY, HOUR, "Cooking", "31 days"),
        (DAY, DAY + HOUR, "Cooking", "outside the record, which runs from 2026-03-02 00:00 to 2026-03-03 00:00"),
        (0, HOUR, "Cookign", "Did you mean 'Cooking'"),
    ],
)
def test_a_wrong_answer_is_refused(household, start, end, name, message):
    with pytest.raises(InputError, match=message):
        household.answer(T + start, T + end, name)
    assert (household.answers.all(), household.has_news) == ([], False)


def test_an_answer_says_nothing_of_the_future(household):
    assert household.answer(T + DAY, T + 2 * DAY, "Cooking", now=T + DAY + 90).end == T + DAY + 2 * MINUTE


def test_an_answer_survives_a_kill_right_after_it(household):
    code = f"Household(Path()).answer({T}, {T + HOUR}, 'Cooking'); os.kill(os.getpid(), 9)"
    imports = "import os; from pathlib import Path; from hdatune.live.household import Household"
    assert subprocess.run([sys.executable, "-c", f"{imports}; {code}"]).returncode == -9
    assert [each[1:] for each in household.answers.all()] == [(T, T + HOUR, "Cooking")]


def test_a_full_disk_refuses_an_answer_whole_and_can_be_read(household):
    household.store.run(f"PRAGMA max_page_count = {household.store.run('PRAGMA page_count')[0][0]}")
    stored = []
    with pytest.raises(StoreError, match="disk is full"):
        for start in range(T, T + DAY, MINUTE):
            stored.append(household.answers.add(start, start + MINUTE, "Sleeping" * 50))
    assert household.answers.all() == stored
    assert household.store.get("changes") == len(stored) > 0


def test_only_the_runs_own_answers_are_taken_in(household):
    undone, kept = (household.answer(T + hour * HOUR, T + (hour + 1) * HOUR, "Cooking") for hour in (0, 1))
    household.answers.note_handed([undone[1:], kept[1:]])
    household.answers.undo(undone.id)
    for _ in range(2):
        household.answers.take_in([undone[1:], kept[1:], (T, T + MINUTE, "Zzz")], {"Sleeping": "Zzz"})
    assert [each[1:] for each in household.answers.all()] == [kept[1:], (T, T + MINUTE, "Sleeping")]


def test_a_renamed_activity_keeps_its_answers_and_its_meaning(household):
    def day():
        (told,) = household.summary(date(2026, 3, 2))["days"]
        return told["sleep_hours"], [each["activity"] for each in told["activities"]]

    assert day() == (8, ["Cooking", "Sleeping"])
    household.activities.rename("Sleeping", "Zzz")
    assert day() == (8, ["Cooking", "Zzz"])
    assert household.answer(T + 8 * HOUR, T + 9 * HOUR, "zzz").activity == "Sleeping"
    assert day() == (9, ["Cooking", "Zzz"])
    for taken in ("ZZZ", "sleeping"):
        with pytest.raises(InputError, match="Another activity"):
            household.activities.rename("Cooking", taken)
    household.activities.rename("Sleeping", "Sleeping")
    assert household.activities.renamed() == {}


@pytest.mark.parametrize("name", [" ", "x" * 61, "a\0b", "unknown", "Unavailable", "none", "no evidence"])
def test_a_name_that_cannot_be_published_is_refused(household, name):
    with pytest.raises(InputError, match="name"):
        household.activities.add(name)


def test_an_added_activity_is_spelt_as_a_refit_would_and_stays_while_it_is_in_use(household):
    assert household.activities.add("dishes") == "Dishes"
    answer = household.answer(T, T + HOUR, "Dishes")
    with pytest.raises(InputError, match="in use"):
        household.activities.remove("Dishes")
    household.answers.undo(answer.id)
    assert "Dishes" in household.activities.all()
    household.activities.remove("Dishes")
    assert household.activities.all() == ["Cooking", "Sleeping", "Other_Activity"]


def test_minutes_join_their_span_and_a_gap_is_noted(household):
    household.days.record([Span(T + DAY, T + DAY + 16 * HOUR, "Cooking", 1.0)])
    assert household.days.told(T + DAY, T + DAY + 1) == [Span(T + 8 * HOUR, T + DAY + 16 * HOUR, "Cooking", 0.8)]
    assert household.days.untold_since is None
    household.days.record([Span(T + DAY + 20 * HOUR, T + 2 * DAY, "Cooking", 1.0)])
    assert household.days.untold_since == T + DAY + 16 * HOUR


def test_telling_a_time_again_leaves_its_labels(household):
    household.days.replace([Span(T + HOUR, T + 2 * HOUR, "Label", 1.0, True)])
    household.days.record([Span(T, T + 3 * HOUR, "Cooking", 1.0)])
    assert told(household) == [(0, "Cooking"), (1, "Label"), (2, "Cooking"), (3, "Sleeping"), (8, "Cooking")]


def test_a_day_takes_the_same_steps_to_read_after_a_year(household):
    def steps():
        counted = []
        household.store._database.set_progress_handler(lambda: counted.append(1), 1)
        household.days.between(T, T + DAY), household.days.period()
        return len(counted)

    def add_days(days):
        starts = range(T - days * DAY, T, HOUR)
        household.days.replace([Span(start, start + HOUR, "Cooking", 1) for start in starts])
        household.store.run_each("INSERT INTO answers VALUES (NULL, ?, ?, 'x')", [(s, s + 60) for s in starts[::24]])

    add_days(7)
    after_a_week = steps()
    add_days(365)
    assert steps() == after_a_week


def test_a_question_closes_with_any_answer_and_opens_with_its_undoing(household):
    household.questions.replace([(T, T + HOUR, "Sleeping", []), (T + 9 * HOUR, T + 10 * HOUR, "Cooking", ["stove"])])
    later, earlier = household.questions.open()
    assert later.seen == ["stove"]
    answer = household.answer(later.start, later.end, "")
    assert (household.questions.open(), household.questions.are_wanted) == ([earlier], False)
    household.answers.undo(answer.id)
    assert household.questions.open() == [later, earlier]
    household.questions.replace([])
    assert (household.questions.open(), household.questions.get(later.id)) == ([], later)


def test_a_doubtful_episode_is_asked_about_but_not_too_often(household):
    for hour, minutes, confidence in [(0, 30, 0.9), (1, 3, 0.3), (2, 30, 0.5), (3, 30, 0.5), (6, 30, 0.5)]:
        household.questions.consider(Span(T + hour * HOUR, T + hour * HOUR + minutes * MINUTE, "Cooking", confidence))
    assert [each.start for each in household.questions.open()] == [T + 6 * HOUR, T + 2 * HOUR]


def test_what_is_forgotten_is_not_in_the_file(household):
    household.answers.add(T, T + HOUR, "A private matter")
    household.answer(T + 9 * HOUR, T + 10 * HOUR, "Sleeping")
    assert b"private matter" in household.store.path.read_bytes()
    household.forget(T + 2 * HOUR)
    assert b"private matter" not in household.store.path.read_bytes()
    assert (household.days.period(), len(household.answers.all())) == ((T + 2 * HOUR, T + DAY), 1)


def test_answers_stay_on_the_clock_when_a_home_gets_a_zone():
    household = Household(Path())
    household.answers.take_in([(*map(Clock(None).read, ("2026-03-02T07:00", "2026-03-02T08:00")), "Cooking")], {})
    household.set_timezone(BERLIN.timezone)
    household.answers.take_in(moved := [(T + 7 * HOUR, T + 8 * HOUR, "Cooking")], {})
    assert [each[1:] for each in household.answers.all()] == moved


def test_the_hours_that_the_clock_repeats_and_skips():
    first, second = BERLIN.read("2026-10-25T02:30+02:00"), BERLIN.read("2026-10-25T02:30+01:00")
    assert [BERLIN.read("2026-10-25T02:30", near) for near in (None, first, second)] == [first, first, second]
    with pytest.raises(InputError, match="went forward"):
        BERLIN.read("2026-03-29T02:30")


def test_the_first_format_opens():
    shutil.copy(ROOT / "tests" / "stored" / "household-v1" / "household.sqlite", ".")
    household = Household(Path())
    assert told(household) == [(0, "Sleeping"), (1, "Reading"), (2, "Sleeping"), (8, "Cooking")]
    assert household.activities.renamed() == {"Sleeping": "Zzz"}
    assert [each.guess for each in household.questions.open()] == ["Cooking"]
    assert (household.sensors.waiting(), household.has_news) == ({"bed": {"room": "bedroom"}}, True)


def test_a_later_format_and_a_damaged_file_are_refused():
    with closing(sqlite3.connect("household.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="Upgrade hdatune"):
        Household(Path())
    Path("household.sqlite").write_text("no database" * 20)
    with pytest.raises(InputError, match="Restore it"):
        Household(Path())
