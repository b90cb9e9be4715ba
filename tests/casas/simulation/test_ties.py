"""Which simulated activities a name stands for."""

import pytest

from casas.simulation import read_habits, tie

COOKING = {"making_breakfast", "making_lunch", "making_dinner"}


def tied(**names):
    ties = tie({name: dict.fromkeys(concepts.split(), 1.0) for name, concepts in names.items()}, read_habits())
    return {name: {key for key in ties if ties[key] == name} for name in names}


def test_a_precise_name_takes_its_part_from_a_wide_one():
    assert tied(cook="cook")["cook"] == COOKING
    both = tied(cook="cook", breakfast="cook breakfast")
    assert both == {"cook": COOKING - {"making_breakfast"}, "breakfast": {"making_breakfast"}}


def test_a_meals_name_takes_that_meal_from_cooking_and_eating():
    assert tied(cook="cook", eat="eat", breakfast="breakfast")["breakfast"] == {"making_breakfast", "eating_breakfast"}


@pytest.mark.parametrize(("others", "has_absence"), [({}, True), ({"back": "enter"}, False)])
def test_leaving_is_the_whole_absence_unless_coming_home_has_a_name(others, has_absence):
    assert ("away" in tied(leave="leave", **others)["leave"]) == has_absence


def test_a_name_that_means_nothing_known_takes_nothing():
    assert tied(knitting="", sleep="sleep") == {"knitting": set(), "sleep": {"sleep", "nap"}}
