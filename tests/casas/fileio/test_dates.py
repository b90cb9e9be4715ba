"""Dates and times that can be read in several ways."""

import pandas as pd
import pytest

from casas import LogError, read_home
from tests import simulated
from tests.casas_files import write
from tests.conftest import assert_one_message


@pytest.mark.parametrize("written", ["1600000000", "1600000000000", "1600000000.000"])
def test_unix_time(written):
    home = read_home(write("log", f"time,sensor,value\n{written},A,ON\n"), timezone="Europe/Berlin")
    assert str(home.events["timestamp"][0]) == "2020-09-13 14:26:40+02:00"


@pytest.mark.parametrize(
    ("written", "order", "day"),
    [
        ("03/04/2021", "day-first", "2021-04-03"),
        ("3/4/21", "month-first", "2021-03-04"),
        ("21/03/04", "year-first", "2021-03-04"),
    ],
)
def test_ambiguous_dates_take_an_option(written, order, day, cli):
    write("log.csv", f"timestamp,sensor,value\n{written} 08:00,A,ON\n")
    done = cli("homes", "inspect", "log.csv")
    assert_one_message(done, f"'{written}' on line 2")
    assert f"--dates {order}" in done.err
    assert f"Period: {day} 08:00" in cli("homes", "inspect", "log.csv", "--dates", order).out
    assert_one_message(
        cli("homes", "inspect", "log.csv", "--dates", "dmy"), "--dates must be day-first, month-first or"
    )


def test_an_option_does_not_overrule_what_a_file_shows():
    log = write("log", "time;sensor;value\n03/04/2021 08:00;T;1.234\n13/04/2021 08:00;T;2.5\n")
    events = read_home(log, dates="month-first", decimal="comma").events
    assert (events["timestamp"].dt.month.tolist(), events["level"].tolist()) == ([4, 4], [1.234, 2.5])


@pytest.mark.slow
def test_a_model_remembers_the_order_of_dates(cli, quick_controls):
    simulated.home("home", 0, days=2, labelled=[0])
    events = pd.read_csv("home/events.csv", parse_dates=["timestamp"])
    events.to_csv("home/events.csv", index=False, date_format="%m/%d/%Y %X")
    options = ["--target", "home", "--method", "home-alone", "--candidates", 1, "--out", "run"]
    assert_one_message(cli("search", *options), "--dates month-first")
    assert cli("search", *options, "--dates", "month-first").status == 0
    assert_one_message(cli("predict", "run", "home", "--out", "home/activities.csv"), "a file of the home")
    cli("predict", "run", "home", "--out", "out.csv")
    assert pd.read_csv("out.csv")["end"].iloc[-1].startswith("2020-03-03")


def test_one_slip_does_not_turn_all_dates_round():
    days = [f"0{day}/03/2020" for day in range(1, 6) for _ in range(9)]
    log = write("log", "".join(f"{day} 08:00,A,ON\n" for day in [*days, "05/30/2020"]))
    with pytest.raises(LogError, match="--dates"):
        read_home(log)
    home = read_home(log, dates="day-first")
    assert (set(home.events["timestamp"].dt.month), len(home.faults)) == ({3}, 1)
