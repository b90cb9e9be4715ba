"""The files of words: one for each language in words/, and any that a user adds."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from casas.cleaning.words import plain_words
from casas.errors import LogError
from casas.simulation.roles import ACTIVITY_CONCEPTS, OBJECTS, ROOMS, WAYS
from casas.simulation.toml_files import read_toml

FORMAT_VERSION = 1
KEYS = {
    "grammar": ("endings", "links", "making", "automatic", "plain"),
    "rooms": ROOMS,
    "objects": tuple(OBJECTS),
    "ways": WAYS,
    "activities": ACTIVITY_CONCEPTS,
    "hints": ACTIVITY_CONCEPTS,
}
# An id drops a letter's accent, or spells it out.
SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
# Between a capital and a capitalised word, as in TVRoom but not in TVs, and around a number.
WORD_EDGE = re.compile(r"(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=\D)|(?<=\D)(?=\d)")

Sense = tuple[str, str]  # a table and one of its keys, such as ("rooms", "kitchen")


def split_name(name: str) -> list[str]:
    """Return its words and numbers in lower case, without accents."""
    return [word for word in plain_words(WORD_EDGE.sub(" ", name)).split("_") if word]


@dataclass(frozen=True, eq=False)
class Language:
    """``senses`` is keyed by the letters of a word or phrase, so it does not matter where a name has spaces.

    Each of ``endings`` is an inflection, with the letters that stand in its place in the listed form. ``links`` are
    small words that a phrase may have or lack.
    """

    name: str
    senses: dict[str, list[Sense]]
    endings: tuple[tuple[str, str], ...]
    links: frozenset[str]

    @cached_property
    def by_ends(self) -> dict[str, list[str]]:
        """The words by their first two letters and their last."""
        found = defaultdict(list)
        for letters in self.senses:
            found[letters[:2] + letters[-1]].append(letters)
        return dict(found)


@cache
def built_in_languages() -> tuple[Language, ...]:
    return tuple(map(read_language, sorted(Path(__file__).with_name("words").glob("*.toml"))))


def read_language(path: Path) -> Language:
    tables = _read_tables(path)
    grammar = tables.get("grammar", {})
    endings = tuple(each.partition(":")[::2] for each in grammar.pop("endings", ()))
    links = frozenset(map(plain_words, grammar.pop("links", ())))
    senses: dict[str, list[Sense]] = defaultdict(list)
    for table, entries in tables.items():
        for keys, phrases in entries.items():
            for letters in {letters for phrase in phrases for letters in _spellings(phrase, links)}:
                senses[letters] += [(table, key) for key in keys.split()]
    return Language(path.stem, dict(senses), endings, links)


def _spellings(phrase: str, links: frozenset[str]) -> set[str]:
    if phrase.isascii() and phrase.isalpha():
        return {phrase.lower()}
    found = set()
    for words in map(split_name, {phrase, phrase.lower().translate(SPELT_OUT)}):
        unlinked = [word for place, word in enumerate(words) if word not in links or place in (0, len(words) - 1)]
        found |= {"".join(words), "".join(unlinked)}
    return found - {""}


def _read_tables(path: Path) -> dict[str, dict[str, list[str]]]:
    tables = read_toml(path, "words", FORMAT_VERSION)
    for table, entries in tables.items():
        if table not in KEYS or not isinstance(entries, dict):
            raise LogError(f"{path} has '{table}', which is none of the tables: {', '.join(KEYS)}.")
        for keys, phrases in entries.items():
            named = keys.split() if KEYS[table] is ACTIVITY_CONCEPTS else [keys]
            if not named or not set(named) <= set(KEYS[table]):
                raise LogError(f"{path} has '{keys}' in [{table}], whose keys are: {', '.join(KEYS[table])}.")
            if isinstance(phrases, str):
                entries[keys] = phrases.split(",") if "," in phrases else phrases.split()
            elif not isinstance(phrases, list) or not all(isinstance(phrase, str) for phrase in phrases):
                raise LogError(f'In {path}, {keys} must be a list of words in quotes, such as ["snug", "tv room"].')
    return tables
