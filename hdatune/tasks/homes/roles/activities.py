"""What the names of activities speak of."""

from collections.abc import Iterable
from typing import Any

from casas.simulation import ACTIVITY_TABLES, SENSOR_TABLES, concepts_of_words
from hdatune.tasks.homes.roles.guesses import Guesser
from hdatune.tasks.homes.roles.words import is_guessable, terms_of, vocabulary_of
from hdatune.webdistance.words import RESIDENT_PREFIX

TERMS = terms_of(
    sleep="sleep",
    nap="nap",
    away="absent trip",
    leave="depart",
    enter="arrive",
    toilet="toilet urinate",
    wash="wash hygiene",
    teeth="teeth",
    shower="shower bathe",
    dress="dress clothing",
    cook="cook",
    eat="eat",
    meal="meal",
    drink="drink",
    snack="snack",
    dishes="dishware",
    laundry="laundry",
    clean="clean housework",
    medicine="medicine",
    work="work study",
    tv="television",
    rest="relax pastime",
    read="read",
    phone="telephone",
    music="music",
    guests="guest",
    exercise="exercise sport",
)


def activity_concepts(names: Iterable[str], options: Any) -> dict[str, dict[str, float]]:
    """Give each name the concepts that it speaks of: with 1 if a listed word says so, and with less for a guess."""
    texts = {name: RESIDENT_PREFIX.sub("", str(name).strip()) for name in names}
    doings, places = (vocabulary_of(texts.values(), tables, options) for tables in (ACTIVITY_TABLES, SENSOR_TABLES))
    words = {name: doings.read(text) for name, text in texts.items()}
    found = {name: dict.fromkeys(concepts_of_words(words[name], places.read(texts[name])), 1.0) for name in texts}
    unknown = {
        name: [word.text for word in words[name] if is_guessable(word)]
        for name in texts
        if set(found[name]) <= {"morning", "evening", "night"}
    }
    guesses = Guesser(options).nearest(sorted({word for each in unknown.values() for word in each}), TERMS)
    for name, own in unknown.items():
        if best := max(filter(None, map(guesses.get, own)), key=lambda guess: guess.similarity, default=None):
            found[name][best.key] = best.similarity
    return found
