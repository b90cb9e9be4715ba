"""A file of another kind is refused, though its lines start with a time."""

import pytest

from casas import LogError
from tests.casas_files import home_from


def log(line):
    return "".join(f"2024-01-01 10:{n:02}:00{line.format(n=n, state=('ON', 'OFF')[n % 2])}\n" for n in range(30))


@pytest.mark.parametrize(
    "line",
    [
        ".120 WARNING (MainThread) [homeassistant.helpers] Updating sensor took {n} s",
        " [error] 12#0: *{n} open() failed",
        " host sshd[1{n}]: Accepted key for root",
        "  Status: Kitchen lamp was switched {state}",
        " Kitchen lamp changed to {state}",
        " device=lamp state={state}",
        ",21.{n},40,1",
        ",1,0,0,1",
        ",{state},OFF,ON",
        ",lounge,21.{n},°C",
        ",lounge,21.{n},4{n}.5",
        ",order{n},{n}",
        ",GET,/index.html,200",
    ],
)
def test_a_foreign_layout_is_refused_with_its_first_line_and_the_known_forms(line):
    with pytest.raises(LogError, match=r"Its first line is '2024-01-01 10:00:00.*openHAB") as refusal:
        home_from(log(line))
    assert len(str(refusal.value)) < 500


def test_columns_under_the_wrong_headings_are_refused():
    with pytest.raises(LogError, match="its sensors would be states"):
        home_from("timestamp,sensor,value\n" + log(",{state},door"))


@pytest.mark.parametrize(
    "line", [",7,{state}", ",ajto,nyitva", " M01 {state} 3", ",Tür,offen,Kochen", ",T01,21.{n},Cook"]
)
def test_a_plain_log_is_not(line):
    assert len(home_from(log(line)).events) == 30
