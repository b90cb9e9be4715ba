"""Labels, spans and labelled days."""

import pytest

from tests.casas_files import OTHER, activities_of, days_of, home_from, lines, spans_of


def test_marked_spans_overlap_and_the_shortest_labels_an_event():
    home = home_from(
        lines(
            '01,22:00:00,A,ON,r1.Relax="begin"',
            '01,22:10:00,A,ON,r2.Relax="begin"',
            "01,22:11:00,A,ON,r2.Relax",
            "01,22:12:00,A,OFF,Phone",
            '01,22:20:00,A,ON,r2.Relax="end"',
            "01,23:00:00,A,ON",
            '02,01:00:00,A,ON,r1.Relax="end"',
            "02,09:00:00,A,ON",
            "03,09:00:00,A,ON",
        )
    )
    one, two = "r1.Relax", "r2.Relax"
    assert activities_of(home) == [one, two, two, "Phone", two, one, one, OTHER, "?"]
    assert spans_of(home) == [
        ("01 22:00:00", "02 01:00:01", one),
        ("01 22:10:00", "01 22:20:01", two),
        ("01 22:12:00", "01 22:12:01", "Phone"),
    ]
    assert days_of(home) == [1, 2]


@pytest.mark.parametrize(
    ("last", "following", "end"),
    [
        ("OFF,X", "01 22:04:00,A,ON,Y", "01 22:04:00"),
        ("OFF,X", "01 23:00:00,A,ON,Y", "01 22:00:01"),
        ("ON,X", "02 07:00:00,A,OFF,Y", "02 07:00:00"),
        ("ON,X", "02 07:00:00,A,OFF", "02 00:00:00"),
        ("ON,X", "05 07:00:00,A,OFF,X", "01 22:00:01"),
    ],
    ids=["a pause", "silence", "still active", "an unlabelled day", "a gap of days"],
)
def test_where_a_run_of_labels_ends(last, following, end):
    home = home_from(lines("01 21:00:00,A,ON,X", f"01 22:00:00,A,{last}", following))
    assert spans_of(home)[0] == ("01 21:00:00", end, "X")
    assert not {3, 4} & set(days_of(home))


def test_which_days_markers_annotate():
    long_span = '01,23:00:00,A,ON,Sleep="begin"', '03,00:00:00,A,ON,Sleep="end"'
    home = home_from(lines(*long_span, "03,09:00:00,A,ON", f"04,09:00:00,A,ON,{OTHER}"))
    assert (activities_of(home), days_of(home)) == (["Sleep", "?", "?", OTHER], [1, 2, 4])
    assert spans_of(home) == [("01 23:00:00", "03 00:00:00", "Sleep")]
    assert home.faults[0].startswith("spans of over a day")


def test_events_at_one_time_keep_their_own_labels():
    home = home_from(lines("01 08:00:00,A,ON,Cook", "01 08:00:00,B,ON,Eat"))
    assert (activities_of(home), spans_of(home)) == (["Cook", "Eat"], [("01 08:00:00", "01 08:00:01", "Eat")])


def test_a_name_may_end_like_a_marker():
    home = home_from(lines("01 08:00:00,A,ON,Week end", "01 08:01:00,A,ON,x=1", "01 08:02:00,A,ON,Go to bed"))
    assert (activities_of(home), home.faults) == (["Week end", "x=1", "Go to bed"], [])


def test_a_list_of_activities():
    times = ("01 21:00", "01 22:00", "01 22:30", "01 22:40", "02 00:00", "03 10:00")
    home = home_from(
        lines(*(f"{time},A,ON" for time in times)),
        "2020-01-01 22:30,2020-01-01 22:40,None\n"
        "2020-01-01 22:00,2020-01-01 24:00,Sleep\n"
        f"2020-01-03 08:00,2020-01-03 09:00,{OTHER}\n",
    )
    assert activities_of(home) == [OTHER, "Sleep", "None", "Sleep", "?", OTHER]
    assert spans_of(home) == [("01 22:00:00", "02 00:00:00", "Sleep"), ("01 22:30:00", "01 22:40:00", "None")]
    assert (days_of(home), home.faults) == ([1, 3], [])


def test_faults_in_a_list_of_activities():
    rows = ("08:00,2020-01-01 09:00,Eat", "08:00,2020-01-01 09:00,Eat", "10:00,2020-01-01 09:00,Eat")
    rows += ("10:00,2020-01-01 10:00,Eat", "11:00,,Eat", "12:00,2020-01-01 13:00,", "14:00,2020-01-01 15:00,eat")
    home = home_from(lines("01 08:00,A,ON"), lines(*(f"01 {row}" for row in rows)))
    assert home.spans["activity"].tolist() == ["Eat", "eat"]
    assert home.faults == [
        "lines skipped for want of a valid start and end: 1 (diary, line 6)",
        "spans without an activity, skipped: 1 (diary, line 7)",
        "intervals that end before they start, skipped: 1 (diary, line 4)",
        "'eat' looks like 'Eat', but is kept apart: 1 (diary, line 8)",
        "spans that end as they start, skipped: 1 (diary, line 5)",
        "spans listed again, skipped: 1 (diary, line 3)",
    ]


@pytest.mark.parametrize("timezone", [None, "Asia/Tokyo"])
@pytest.mark.parametrize("activities", [None, ""])
def test_a_home_without_labels(activities, timezone):
    home = home_from(lines("01 08:00,A,ON"), activities, timezone)
    assert (activities_of(home), days_of(home), home.faults, len(home.spans)) == (["?"], [], [], 0)
    assert home.spans["end"].dtype == home.events["timestamp"].dtype
