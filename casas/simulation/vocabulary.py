"""Finding known words in names, which may be inflected, run together, and in any of several languages."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import product
from pathlib import Path

from casas.simulation.word_files import Language, Sense, built_in_languages, read_language, split_name

SENSOR_TABLES, ACTIVITY_TABLES = ("rooms", "objects", "ways"), ("activities", "hints")
COMMON_LANGUAGE = "english"  # devices bring its words into every home
SHORTEST_STEM, LONGEST_PHRASE, LONGEST_WORD = 3, 5, 60
# Only a word this long is believed beside unknown letters, or in a language that the other names are not in.
SURE_LENGTH = 6
PLAIN = ("grammar", "plain")

Cut = tuple[tuple[int, int], tuple[str, ...]]


@dataclass(frozen=True)
class Word:
    """A word or phrase of a name. It has no ``senses`` if it is unknown."""

    text: str
    senses: tuple[Sense, ...] = ()

    def keys(self, table: str) -> list[str]:
        return [key for own, key in self.senses if own == table]


class Vocabulary:
    """Reads the ``names`` of one home's sensors, or of its activities, by the words of some ``tables``.

    Where languages disagree, the user's ``files`` win, and then the language that most of the names are in.
    """

    def __init__(self, names: Iterable[str], tables: Collection[str], files: Sequence[Path] = ()) -> None:
        self._tables = {*tables, "grammar"}
        self._senses, self._cut = cache(self._look_up), cache(self._cut_in)
        self._parts, self._best_senses = cache(self._parts_of), cache(self._choose_senses)
        own, built_in = [read_language(file) for file in reversed(files)], built_in_languages()
        self._common = next(language for language in built_in if language.name == COMMON_LANGUAGE)
        self._links = frozenset().union(*(language.links for language in (*own, *built_in)))
        votes = self._votes({word for name in names for word in split_name(name)}, built_in)
        ranked = sorted(built_in, key=lambda language: (-votes[language], language is not self._common))
        most = max(votes[language] for language in built_in if language is not self._common)
        self._own, self._languages = own, [*own, *ranked]
        self._spoken = {*own, self._common, *(language for language in built_in if votes[language] >= most / 2)}

    def read(self, name: str) -> list[Word]:
        """Return the words of a name in their order. The longest phrase wins over the words in it."""
        parts = [part for word in split_name(name) for part in self._parts(word)]
        found: dict[int, Word] = {}
        free = [True] * len(parts)
        for size in range(min(LONGEST_PHRASE, len(parts)), 0, -1):
            for start in range(len(parts) - size + 1):
                phrase = tuple(parts[start : start + size])
                if all(free[start : start + size]) and ((senses := self._best_senses(phrase)) or size == 1):
                    found[start], free[start : start + size] = Word(" ".join(phrase), senses), [False] * size
        return [word for _, word in sorted(found.items()) if word.senses or word.text not in self._links]

    def _votes(self, words: Collection[str], languages: Sequence[Language]) -> Counter[Language]:
        """Each word shares its letters among the languages that know it."""
        votes = Counter[Language]()
        for word in words:
            knowing = [each for each in languages if self._senses((word,), each)] or [
                each for each in languages if any(self._senses((part,), each) for part in self._cut(word, (each,))[1])
            ]
            knowing = [self._common] if self._common in knowing else knowing
            votes.update(dict.fromkeys(knowing, 60 * len(word) // max(len(knowing), 1)))
        return votes

    def _choose_senses(self, phrase: tuple[str, ...]) -> tuple[Sense, ...]:
        """A word as it is listed wins over an inflection of another."""
        letters = "".join(phrase)
        heard = [each for each in self._languages if each in self._spoken or len(letters) >= SURE_LENGTH]
        heard.sort(key=lambda each: (each not in self._own, each not in self._spoken, letters not in each.senses))
        return next(filter(None, (self._senses(phrase, language) for language in heard)), ())

    def _look_up(self, phrase: tuple[str, ...], language: Language) -> tuple[Sense, ...]:
        inner = [word for word in phrase[1:-1] if word not in language.links]
        is_listed = False
        for words in (phrase, (phrase[0], *inner, phrase[-1]))[: 1 + (len(inner) < len(phrase) - 2)]:
            for forms in product(*(_forms(word, language, len(words) > 1) for word in words)):
                senses = language.senses.get("".join(forms), ())
                if own := tuple(sense for sense in senses if sense[0] in self._tables):
                    return own
                is_listed |= bool(senses)
        # A word of another table still keeps the name from being cut or guessed at.
        return (PLAIN,) if is_listed and len(phrase) == 1 and language is self._common else ()

    def _parts_of(self, word: str) -> tuple[str, ...]:
        if self._best_senses((word,)):
            return (word,)
        mixes = [(*self._own, language, self._common) for language in self._languages if language in self._spoken]
        parts = min((self._cut(word, mix) for mix in mixes), key=lambda cut: cut[0])[1]
        if len(parts) > 1 or len(word) <= SURE_LENGTH:
            return parts
        # A long word may be misspelt, though seldom in its first or last letter.
        listed = [each for mix in mixes for language in mix for each in language.by_ends.get(word[:2] + word[-1], ())]
        return (
            tuple(get_close_matches(word, [each for each in listed if abs(len(each) - len(word)) < 2], 1, 0.85))
            or parts
        )

    def _cut_in(self, word: str, languages: tuple[Language, ...]) -> Cut:
        """Cut a compound so that the fewest letters stay unknown, into the fewest parts. Return that cost and them.

        Unknown letters may stand only at one end, beside a long word. So "portable" has no table in it.
        """
        size = len(word)
        if size > LONGEST_WORD or not word.isalpha():
            return (size, 1), (word,)

        def covers(start: int) -> dict[int, tuple[str, ...]]:
            found: dict[int, tuple[str, ...]] = {start: ()}
            for stop in range(start + 2, size + 1):
                ways = [(*found[cut], word[cut:stop]) for cut in found if self._is_part(word[cut:stop], languages)]
                if ways:
                    found[stop] = min(ways, key=len)
            return found

        cuts: list[Cut] = [((size, 1), (word,))]
        for stop, parts in covers(0).items():
            if stop == size or (parts and len(parts[-1]) >= SURE_LENGTH and size - stop >= SHORTEST_STEM):
                cuts.append(((size - stop, len(parts)), (*parts, word[stop:]) if stop < size else parts))
        for start in range(SHORTEST_STEM, size - SURE_LENGTH + 1):
            heads = (word[start:stop] for stop in range(start + SURE_LENGTH, size + 1))
            parts = covers(start).get(size, ()) if any(self._is_part(head, languages) for head in heads) else ()
            if parts and len(parts[0]) >= SURE_LENGTH:
                cuts.append(((start, len(parts)), (word[:start], *parts)))
        return min(cuts)

    def _is_part(self, letters: str, languages: Sequence[Language]) -> bool:
        """Of two letters, only an abbreviation such as tv is believed."""
        is_long = len(letters) >= SHORTEST_STEM or (len(letters) == 2 and not set(letters) & set("aeiouy"))
        return is_long and any(form in each.senses for each in languages for form in _forms(letters, each))


def _forms(word: str, language: Language, is_in_phrase: bool = False) -> Iterator[str]:
    yield word
    for ending, listed in language.endings:
        if word.endswith(ending) and len(word) - len(ending) >= SHORTEST_STEM - is_in_phrase:
            yield word[: -len(ending)] + listed
