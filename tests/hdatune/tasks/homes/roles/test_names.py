"""The roles that names tell, and the concepts of activities' names."""

from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from casas.cleaning import Meaning
from casas.simulation import Role
from hdatune import InputError
from hdatune.config import SearchOptions
from hdatune.tasks.homes.roles import activity_concepts
from hdatune.tasks.homes.roles.guesses import Guesser
from hdatune.tasks.homes.roles.named import named_roles
from hdatune.tasks.homes.roles.survey import as_usual
from hdatune.tasks.reading import reading_files
from hdatune.webdistance.providers.base import CountProvider

HOMES = Path(__file__).with_name("entity_ids.txt").read_text().partition("\n")[2].split("\n\n")


@pytest.fixture(autouse=True)
def no_encoder(monkeypatch):
    """Whether its model is cached differs between machines."""
    monkeypatch.setattr(Guesser, "_encoder", None)


def roles(*names, room="", kind="", meaning=None, guess=False, **options):
    sensors = pd.DataFrame({"room": room, "kind": kind}, index=names)
    home = SimpleNamespace(sensors=sensors, meanings=dict.fromkeys(names, meaning))
    return named_roles(home, list(names) * guess, SearchOptions(target="home", **options))


def told(*names, **given):
    found = [as_usual(role, False) for role in roles(*names, **given).values()]
    return [" ".join(part or "-" for part in (role.room, role.object, role.way)) for role in found]


def concepts(*names, **options):
    return activity_concepts(names, SearchOptions(target="home", **options))


@pytest.mark.parametrize("home", HOMES, ids=lambda home: home.split()[0])
def test_entity_ids_in_eleven_languages_tell_their_roles(home):
    expected = dict(line.split(maxsplit=1) for line in home.splitlines())
    assert dict(zip(expected, told(*expected), strict=True)) == expected


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("hall-bathroom door", "bathroom door contact"),
        ("toilet motion", "toilet - motion"),
        ("bathroom toilet motion", "bathroom toilet motion"),
        ("toilet seat", "bathroom toilet flow"),
        ("bathroom tap", "bathroom basin flow"),
        ("office chair 2", "office desk -"),
        ("desk lamp", "office light switch"),
        ("KitchenAStoveMotion", "kitchen stove motion"),
        ("Kühlschranktür", "kitchen fridge contact"),
        ("cups cupboard", "kitchen crockery contact"),
        ("refridgerator", "kitchen fridge contact"),
        ("robot vacuum", "- - -"),
        ("water heater", "- - -"),
        *((word, "- - -") for word in ("comfortable", "embedded", "shallow", "company", "binding", "laptime")),
    ],
)
def test_words_are_read_together_and_never_inside_an_unrelated_one(name, role):
    assert told(name) == [role]


def test_the_area_the_device_class_and_the_rule_count_too():
    assert told("kitchen sensor", room="Bedroom", kind="motion") == ["bedroom - motion"]
    assert told("bathroom door", room="Hall") == ["bathroom door contact"]
    assert told("sensor.pralka", meaning=Meaning("cycle")) == ["laundry washer power"]
    assert told("sensor.shower", meaning=Meaning("total")) == ["bathroom shower flow"]
    assert told("hall motion light", meaning=Meaning("rise")) == ["hall - level"]


def test_the_language_of_the_other_names_decides_what_a_word_means():
    assert told("bad", "kuehlschrank", "wohnzimmer")[0] == "bathroom - -"
    assert told("bad", "koelkast", "woonkamer")[0] == "bathroom shower flow"
    assert concepts("frokost", "rengøring", "madlavning")["frokost"] == {"lunch": 1}
    assert concepts("frokost", "rengjøring", "matlaging")["frokost"] == {"breakfast": 1}


def test_a_users_words_add_to_the_built_in_ones_and_win():
    words = '[rooms]\noffice = ["den", "Man Cave"]\n[activities]\n"cook dinner" = ["tea time"]'
    Path("own.toml").write_text(f"\ufeffformat_version = 1\n{words}")
    with reading_files("utf-16"):  # that of the log
        assert told("den_pir", "mancave_pir", words="own.toml") == ["office - motion"] * 2
    assert concepts("Tea_Time", words="own.toml") == {"Tea_Time": {"cook": 1, "dinner": 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[rooms]", "lacks its version"),
        ("format_version = 2", "only 1 is known"),
        ("format_version = 1\n[room]", "'room', which is none of the tables"),
        ("format_version = 1\n[rooms]\nsauna = 'bastu'", "'sauna' in .rooms., whose keys are: bedroom"),
        ("format_version = 1\n[rooms]\nhall = 3", "hall must be a list"),
        ("format_version = 1\nhall: x", "not valid TOML.*line 2"),
    ],
)
def test_a_faulty_file_of_words_is_refused(text, message):
    Path("own.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        told("bed", words="own.toml")


def test_an_unknown_word_is_guessed_offline_and_only_if_it_is_clearly_near():
    class Online(CountProvider):
        name = "online"

        def size(self):
            raise AssertionError("A sensor's name must not leave the machine.")

        count = size

    found = roles("chesterfield", "boudoir motion", "walrus", guess=True, provider=Online())
    assert [(role.room, role.object) for role in found.values()] == [("", "seat"), ("bedroom", ""), ("", "")]
    assert "the web distance puts 'chesterfield' nearest to seat" in found["chesterfield"].evidence
    assert found["walrus"] == Role()


def test_activities_speak_of_their_concepts():
    expected = {
        "R1_Cook_Breakfast": "cook breakfast",
        "Frühstück": "breakfast",
        "wash the breakfast dishes": "dishes breakfast",
        "washing clothes": "laundry",
        "go to bed": "sleep",
        "going out": "leave",
        "not at home": "away",
        "out": "away",
        "take out the trash": "clean",
        "come home": "enter",
        "evening pills": "evening medicine",
        "meal preparation": "cook meal",
        "Bed_to_Toilet": "toilet night",
        "Zähne putzen": "teeth",
        "faire la vaisselle": "dishes",
        "kitchen activity": "cook",
        "Other_Activity": "",
        "xyzzy": "",
    }
    assert concepts(*expected) == {name: dict.fromkeys(each.split(), 1) for name, each in expected.items()}
    ((concept, similarity),) = concepts("crossword")["crossword"].items()
    assert concept == "rest" and 0.5 < similarity < 1


@pytest.mark.parametrize("name", ["Put away toys", "Putting away the mail", "clearing away"])
def test_to_put_something_away_is_no_absence(name):
    assert "away" not in concepts(name)[name]
