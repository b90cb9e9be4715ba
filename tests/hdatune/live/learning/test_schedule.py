import pytest

from hdatune.live.household.clock import Clock
from hdatune.live.learning.schedule import next_refit

CLOCK = Clock("Europe/Berlin")


@pytest.mark.parametrize(
    ("fitted", "history", "expected"),
    [
        ("03-10T15:00", "01-01T00:00", "03-11T03:30"),
        ("03-10T01:00", None, "03-10T03:30"),
        ("03-28T03:30", None, "03-29T03:30"),
        ("03-10T15:00", "03-10T13:00", "03-10T17:00"),
        ("03-10T15:00", "03-10T14:59", "03-10T15:10"),
    ],
)
def test_a_refit_is_at_night_or_when_the_history_has_doubled(fitted, history, expected):
    fitted, history, expected = (each and CLOCK.read(f"2026-{each}") for each in (fitted, history, expected))
    assert next_refit(fitted, history, CLOCK) == expected
