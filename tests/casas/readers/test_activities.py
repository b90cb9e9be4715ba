"""Lists of activities as people type them."""

from datetime import date, time

import pytest

from casas import LogError, read_home
from tests.casas_files import lines, spans_of, workbook, write

EVENTS = lines("02 06:00,A,ON", "03 09:00,A,OFF")
DIARY = [("02 07:00:00", "02 07:30:00", "Breakfast"), ("02 23:00:00", "03 06:00:00", "Sleep, deep")]
CUT = [DIARY[0], ("02 23:00:00", "03 00:00:00", "Sleep, deep")]


@pytest.mark.parametrize(
    "text",
    [
        'date,start,end,activity\n2020-01-02,7:00,7:30,Breakfast\n,23:00,6:00,"Sleep, deep"\n',
        "Day;From;To;What\n02.01.2020;7.00;7.30;Breakfast\n02.01.2020;23h;6h;Sleep, deep\n",
        'start,end,activity\n1/2/2020 7:00,7:30 am,Breakfast\n11 p.m.,1/3/2020 6:00,"Sleep, deep"\n',
        '2020-01-02 07:00,2020-01-02 07:30,Breakfast\n2020-01-02 23:00,2020-01-03 06:00,"Sleep, deep"\n',
        "My diary for Thursday 2nd January 2020\n\n- 7:00 – 7:30 Breakfast\n- 11pm to 6am: Sleep, deep\n",
        'date,start,end,activity\n43832,7:00,7:30,Breakfast\n43832,23:00,6:00,"Sleep, deep"\n',
        "2/1/20\n07:00-07:30\tBreakfast\n23:00-06:00\tSleep, deep",
    ],
)
def test_a_typed_list_of_activities(text):
    home = read_home(write("log", EVENTS), write("diary", text))
    is_dated = "2020-01-03" in text or "1/3/2020" in text
    assert (spans_of(home), len(home.faults)) == ((DIARY, 0) if is_dated else (CUT, 1))


@pytest.mark.parametrize(
    ("entries", "spans"),
    [
        ("23:00-7:00 A/7:10-8:00 B", ["02 00:00-02 07:00", "02 07:10-02 08:00"]),
        ("7:00pm-7:30 A/20:00-midnight B", ["02 19:00-02 19:30", "02 20:00-03 00:00"]),
        (
            "1-2pm A/Tea: 16-16:30/Friday 3 January/11-1pm B",
            ["02 13:00-02 14:00", "02 16:00-02 16:30", "03 11:00-03 13:00"],
        ),
        ("7:00-midnight A/12:30-1:15 B", ["02 07:00-03 00:00"]),
        (
            "9:00-9:30 A/22:00-0:30 B/0:30-7:00 C/## Friday, 3 January 2020/8:00-9:00 D",
            ["02 09:00-02 09:30", "02 22:00-03 00:30", "03 00:30-03 07:00", "03 08:00-03 09:00"],
        ),
    ],
)
def test_times_of_day_fall_on_the_day_that_is_meant(entries, spans):
    home = read_home(write("log", EVENTS), write("diary", f"2 January 2020/{entries}".replace("/", "\n")))
    assert [f"{start[:8]}-{end[:8]}" for start, end, _ in spans_of(home)] == spans


@pytest.mark.parametrize("heading", ["## Day 2", "Friday", "3/1", "# copied from that of 4 March 2020"])
def test_an_unclear_heading_is_refused(heading):
    with pytest.raises(LogError, match="Line 3 of diary may begin a new day"):
        read_home(write("log", EVENTS), write("diary", f"2020-01-02\n7:00-8:00 A\n{heading}\n7:00-8:00 B\n"))


def test_slips_in_a_typed_list_are_told():
    home = read_home(write("log", EVENTS), write("diary", "2020-01-02\n8:00-7:30 Eat\n9:00 Walk\n22:00-24:00 Nap\n"))
    assert spans_of(home) == [("02 22:00:00", "03 00:00:00", "Nap")]
    assert [fault.partition(": 1 ")[2] for fault in home.faults] == ["(diary, line 3)", "(diary, line 2)"]
    home = read_home("log", write("diary", "2020-01-02\n11:00-12:30 pm A\n1:00-2:00 B\n7:00-7:30 pm C\n8:00-9:00 pm\n"))
    assert [start for start, _, _ in spans_of(home)] == ["02 01:00:00", "02 11:00:00", "02 19:00:00"]
    assert [fault.partition(": 1 ")[2] for fault in home.faults] == ["(diary, line 5)", "(diary, line 3)"]
    with pytest.raises(LogError, match="Line 2 of diary has a time of day, but no date"):
        read_home("log", write("diary", "start,end,activity\n7:00,7:30,Eat\n"))


@pytest.mark.slow
def test_a_search_tells_of_a_night_that_makes_two_days_labelled(cli, quick_controls):
    write("log", EVENTS)
    write("diary", "2020-01-02 23:00, 2020-01-03 6:00, Sleep\n")
    done = cli("search", "--target", "log", "--activities", "diary", "--method", "home-alone", "--candidates", 1)
    assert "crosses midnight touches 2020-01-02, 2020-01-03" in done.out


def test_one_workbook_may_hold_a_log_and_its_activities():
    events = [["Date", "Time", "Sensor", "Value"], [date(2020, 1, 2), time(6), "A", True]]
    diary = [["Date", "Start", "End", "Activity"], [date(2020, 1, 2), time(7), time(7, 30), "Breakfast"]]
    book = workbook("home.xlsx", Diary=[*diary, [None, time(23), time(6), "Sleep, deep"]], Log=events)
    home = read_home(book, book)
    assert (spans_of(home), home.events["level"].tolist()) == (CUT, [1])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("8:00-9:00, 10:00-11:00 Work", ["08:00 09:00 Work", "10:00 11:00 Work"]),
        ("Work: 8:00-9:00 and 10:00-11:00", ["08:00 09:00 Work", "10:00 11:00 Work"]),
        ("8:00-9:00 Work; 10:00-11:00 Gym", ["08:00 09:00 Work", "10:00 11:00 Gym"]),
        ("Work 8am-9am, Gym 10am-11am", ["08:00 09:00 Work", "10:00 11:00 Gym"]),
        ("0:00-7:00 Uhr Schlafen", ["00:00 07:00 Schlafen"]),
        ("von 7.30 Uhr bis 8 Uhr Frühstück", ["07:30 08:00 Frühstück"]),
        ("8-9 Uhr und 10-11 Uhr Uhrmacher", ["08:00 09:00 Uhrmacher", "10:00 11:00 Uhrmacher"]),
        ("Slapen van 0:00 tot 7:00 uur", ["00:00 07:00 Slapen"]),
        ("de 7h à 7h30 Petit déjeuner", ["07:00 07:30 Petit déjeuner"]),
        ("kl. 7.00-7.30 Frukost", ["07:00 07:30 Frukost"]),
        ("7:00-7:30 h Desayuno", ["07:00 07:30 Desayuno"]),
        ("20:00-20:15 The 20:00 news", ["20:00 20:15 The 20:00 news"]),
    ],
)
def test_several_spans_on_a_line_and_words_for_the_clock(line, expected):
    home = read_home(write("log", "2020-01-01 08:00:00,M1,ON\n"), write("diary", f"2020-01-01\n{line}\n"))
    assert ([f"{start:%R} {end:%R} {name}" for start, end, name in home.spans.to_numpy()], home.faults) == (
        expected,
        [],
    )
