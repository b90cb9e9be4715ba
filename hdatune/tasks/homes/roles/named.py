"""The roles that sensors' names, areas and kinds tell."""

from dataclasses import replace
from typing import Any

from casas import Home
from casas.fileio import fold_name
from casas.simulation import OBJECTS, SENSOR_TABLES, Role, Word, role_of_words, split_entity
from hdatune.tasks.homes.roles.guesses import Guesser
from hdatune.tasks.homes.roles.words import is_guessable, terms_of, vocabulary_of

# The last key draws off the words for things that tell nothing, which would otherwise be nearest to something.
TERMS = terms_of(
    bedroom="bedroom",
    bathroom="bathroom",
    kitchen="kitchen",
    living="parlor",
    hall="hallway",
    outside="garden",
    bed="bed",
    wardrobe="wardrobe",
    toilet="toilet",
    basin="washbasin",
    shower="bathtub",
    grooming="toiletry",
    medicine="medicine",
    fridge="refrigerator",
    stove="stove oven",
    kettle="kettle coffee",
    food="foodstuff",
    crockery="tableware",
    pans="cookware",
    table="table",
    seat="sofa chair",
    tv="television",
    audio="loudspeaker",
    desk="desk",
    computer="computer",
    door="door",
    window="window",
    blind="curtain",
    light="lamp",
    cupboard="cupboard",
    phone="telephone",
    nothing="device vehicle animal plant weather network",
)


def named_roles(home: Home, guessed: list[str], options: Any) -> dict[str, Role]:
    """Read every sensor's name. The unknown words of those among ``guessed`` are also guessed at."""
    described, sensors, meanings = home.sensors, home.sensors.index, home.meanings or {}
    titles = described.get("title", {})
    entities = {name: _domain_and_text(name, titles.get(name, "")) for name in sensors}
    texts = [*(text for _, text in entities.values()), *described["room"]]
    vocabulary = vocabulary_of(texts, SENSOR_TABLES, options)
    words = {
        name: [vocabulary.read(text) for text in (entities[name][1], room, kind * (kind != _spaced(entities[name][0])))]
        for name, room, kind in described[["room", "kind"]].itertuples()
    }

    def role_of(name: str) -> Role:
        own, area, kind = words[name]
        return role_of_words(own, area, kind, entities[name][0], meanings.get(name))

    roles = {name: role_of(name) for name in sensors}
    unknown = {
        name: [word.text for word in (*words[name][0], *words[name][1]) if is_guessable(word)]
        for name in guessed
        if not roles[name].object and not (roles[name].room and roles[name].way in ("motion", "presence", "level"))
    }
    guesses = Guesser(options, is_private=True).nearest(
        sorted({word for each in unknown.values() for word in each}), TERMS
    )
    for name, own in unknown.items():
        near = [word for word in own if word in guesses and guesses[word].key != "nothing"]
        if word := max(near, key=lambda word: guesses[word].similarity, default=None):
            guess, before = guesses[word], roles[name]
            words[name][0].append(Word("", (("objects" if guess.key in OBJECTS else "rooms", guess.key),)))
            if (role := replace(role_of(name), evidence=before.evidence)) != before:
                remark = f"{guess.means} puts '{word}' nearest to {guess.key}"
                roles[name] = replace(role, evidence="; ".join(filter(None, [before.evidence, remark])))
    return roles


def _domain_and_text(name: str, title: str) -> tuple[str, str]:
    """A friendly name comes first, since it is kept up to date when a device is moved, and an id seldom is."""
    domain, text = split_entity(name)
    return domain, text if fold_name(title) in ("", fold_name(text)) else f"{title}, {text}"


def _spaced(domain: str) -> str:
    return domain.replace("_", " ")
