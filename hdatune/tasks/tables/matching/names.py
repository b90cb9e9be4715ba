"""Names as people write them, and how alike two are."""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, lru_cache
from importlib.resources import files

from casas.fileio import loose_name
from hdatune.tasks.tables.matching.units import Unit, find_unit
from hdatune.webdistance.words import tokens

Words = tuple[str, ...]

# A hyphen is a sign only before a number or at the end, as in -1 and A-.
NUMBER_OR_SIGN = re.compile(r"(\d+(?:\.\d+)?|[<>]=?|\+|(?<!\w)-(?=\d)|(?:(?<=\w)|(?<=\w ))-$)")
BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
# What brackets hold may be a unit that we do not know, or a legend such as 1=yes.
NO_DESCRIPTION = re.compile(r".*[/=°$€£¥^].*|\W*")
ACCENTS = re.compile("[\u0300-\u036f]")
WRITTEN_OUT = str.maketrans({"≤": "<=", "≥": ">=", "−": "-", "#": " number ", "%": " percent ", "ø": "o", "ł": "l"})
# An umlaut may be written with an e.
UMLAUT = re.compile(r"(?<=[aou])e(?=\w)")
LONGEST_PHRASE, MOST_WORDS = 3, 8


class Likeness(IntEnum):
    NONE = 0
    PARTLY = 1  # pressure, resting pressure
    ABBREVIATED = 2  # chol, cholesterol
    WELL_ABBREVIATED = 3  # max HR, max heart rate
    SAME_MEANING = 4  # rate of pulse (bpm), heart rate
    SAME = 5  # maxHeartRate, max_heart_rate


def words_of(text: str) -> Words:
    """Split a text into words, numbers and signs, without case or accents."""
    plain = ACCENTS.sub("", unicodedata.normalize("NFKD", text.strip())).translate(WRITTEN_OUT)
    words = []
    for place, piece in enumerate(NUMBER_OR_SIGN.split(plain)):
        if place % 2:
            words.append(re.sub(r"^0+(?=\d)|\.0+$", "", piece))
        else:
            words += [word.casefold() for word in tokens(piece)]
    return tuple(words)


def _stems(words: Words) -> Words:
    return tuple(UMLAUT.sub("", re.sub(r"(?<=...)ie$", "y", re.sub(r"(?<=..[^su])s$", "", word))) for word in words)


@cache
def _lists() -> dict:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))


@cache
def listed(name: str) -> frozenset[str]:
    """Return one of the lists of words.toml."""
    return frozenset(word for entry in _lists()[name].split(",") for word in _stems(words_of(entry)))


@cache
def _synonyms(kind: str) -> dict[Words, Words]:
    lines = [[_stems(words_of(entry)) for entry in line.split(",")] for line in _lists()["synonyms"][kind]]
    return {entry: line[0] for line in lines for entry in line}


def _meaning(words: Words, kind: str) -> Words:
    """Put the usual word for each word or phrase that has one."""
    for length in range(min(LONGEST_PHRASE, len(words)), 0, -1):
        if usual := _synonyms(kind).get(words[:length]):
            return usual + _meaning(words[length:], kind)
    return words[:1] + _meaning(words[1:], kind) if words else ()


@dataclass(frozen=True)
class Name:
    """``key`` is the whole name run together. ``words`` lack its unit and fillers, and ``meaning`` its synonyms too."""

    key: str
    words: Words
    meaning: Words
    unit: Unit | None = None

    @classmethod
    def of_column(cls, text: str) -> "Name":
        unit, rest = None, text
        for brackets in BRACKETS.finditer(unicodedata.normalize("NFKC", text)):
            found = find_unit("".join(words_of(brackets[1])))
            if found or NO_DESCRIPTION.fullmatch(brackets[1]):
                unit, rest = unit or found, unicodedata.normalize("NFKC", rest).replace(brackets[0], " ")
        words = words_of(rest)
        for start in range(max(len(words) - LONGEST_PHRASE, 1), len(words)):
            if not unit and words[start - 1] != "per" and (unit := find_unit("".join(words[start:]), words[:start])):
                words = words[:start]
                break
        return cls._of(text, words, "columns", unit)

    @classmethod
    def of_value(cls, text: str) -> "Name":
        """Read a category or a label."""
        return cls._of(text, words_of(text), "values")

    @classmethod
    def _of(cls, text: str, words: Words, kind: str, unit: Unit | None = None) -> "Name":
        key = "".join(word + "," * word[0].isdigit() for word in words_of(text)) or loose_name(text)
        stems = _stems(words)
        stems = tuple(word for word in stems if word not in listed("fillers")) or stems
        return cls(key, stems, _meaning(stems, kind) if len(stems) <= MOST_WORDS else stems, unit)

    def without(self, unwanted: Collection[str]) -> "Name":
        words, meaning = (tuple(word for word in own if word not in unwanted) for own in (self.words, self.meaning))
        return replace(self, words=words, meaning=meaning) if words and meaning else self

    @property
    def numbers(self) -> Words:
        """With the signs."""
        return tuple(word for word in self.meaning if not word[0].isalpha())

    @property
    def stem(self) -> Words:
        return tuple(word for word in self.meaning if word[0].isalpha())

    @property
    def gist(self) -> tuple[Words, Words]:
        """What names of the same meaning have in common."""
        if not self.meaning:
            return (self.key,), ()
        return self.stem if listed("directed").intersection(self.stem) else tuple(sorted(self.stem)), self.numbers

    @property
    def is_generic(self) -> bool:
        """Whether it says nothing of what the column holds, as x3, B and feature_12 do."""
        written = [word for word in self.words if word[0].isalpha()]
        return all(word in listed("generic") or (len(word) == 1 and word.isascii()) for word in written)

    @property
    def is_descriptive(self) -> bool:
        """Whether it is neither generic nor one of a numbered series."""
        return not (self.is_generic or self.numbers)

    @property
    def is_learnt(self) -> bool:
        return bool(self.numbers) and not listed("learnt").isdisjoint(self.stem)


def affixes(names: Sequence[Name]) -> set[str]:
    """Return the words that nearly all of a table's columns have, as in patient_age and patient_sex."""
    counts = Counter(word for name in names for word in {*name.words, *name.meaning} if word.isalpha())
    return {word for word, count in counts.items() if count >= max(4, 0.8 * len(names))} - listed("qualifiers")


def likeness(a: Name, b: Name) -> Likeness:
    """Names are never alike if their numbers differ, or if each has a word that the other lacks."""
    if a.key == b.key:
        return Likeness.SAME
    if a.gist == b.gist or (a.words and a.numbers == b.numbers and "".join(a.words) == "".join(b.words)):
        return Likeness.SAME_MEANING
    is_reversed = sorted(a.meaning) == sorted(b.meaning)
    if a.numbers != b.numbers or is_reversed or max(len(a.words), len(b.words)) > MOST_WORDS:
        return Likeness.NONE
    return max(_aligned(ours, theirs) for ours in {a.words, a.meaning} for theirs in {b.words, b.meaning})


def ends_with_start(short: Name, full: Name) -> bool:
    """Whether one word ends with the start of another name, as restecg does with ecg, and fbs with blood sugar."""
    if len(short.words) != 1 or len(full.words) > MOST_WORDS:
        return False
    (word,), fewest_letters = short.words, 3 if len(full.words) == 1 else 2
    return any(_joins_starts(word[start:], full.words) for start in range(1, len(word) - fewest_letters + 1))


def _aligned(a: Words, b: Words) -> Likeness:
    common = {word for word in a if word in b}
    ours, theirs = (tuple(word for word in words if word not in common) for words in (a, b))
    # A whole word in common, or several words shortened to many letters, is hardly chance.
    is_long = max(len(a), len(b)) > 1 and min(len("".join(each)) for each in (a, b)) > 4
    is_telling = is_long or any(word[0].isalpha() for word in common)
    if (left := _unexplained(ours, theirs)) is None:
        return Likeness.NONE
    if not left:
        return Likeness.WELL_ABBREVIATED if is_telling else Likeness.ABBREVIATED
    is_most = 2 * len(left) <= max(len(a), len(b)) and all(any(word[0].isalpha() for word in each) for each in (a, b))
    return Likeness.PARTLY if is_most and listed("qualifiers").isdisjoint(_meaning(left, "columns")) else Likeness.NONE


@lru_cache(4096)
def _unexplained(a: Words, b: Words) -> Words | None:
    """Cancel abbreviations against what they stand for. Return the fewest words then left, on one side alone."""
    if not a or not b:
        return a or b
    outcomes = [
        _unexplained(short[:place] + short[place + 1 :], full[:start] + full[end:])
        for short, full in ((a, b), (b, a))
        for place, word in enumerate(short)
        for start in range(len(full))
        if full[start][0] == word[0]
        for end in range(start + 1, len(full) + 1)
        if _stands_for(word, full[start:end])
    ]
    return min((each for each in outcomes if each is not None), key=len, default=None)


def _stands_for(word: str, phrase: Words) -> bool:
    """A word may be the start of another, its consonants or a slip of it, or the starts of several run together."""
    if len(phrase) > 1:
        return _joins_starts(word, phrase)
    (full,) = phrase
    if len(word) > 2 and full.startswith(word):
        return True
    letters = iter(full)
    is_skeleton = len(word) > 1 and not re.search("[aeiou]", word[1:]) and all(each in letters for each in word)
    return (is_skeleton and word.isascii()) or _is_slip(word, full)


def _joins_starts(word: str, phrase: Words) -> bool:
    if not phrase or not word:
        return not phrase and not word
    shared = _common_start(word, phrase[0])
    return any(_joins_starts(word[cut:], phrase[1:]) for cut in range(1, shared + 1))


def _is_slip(a: str, b: str) -> bool:
    """Whether two long words differ by one letter, or by two that are swapped, or as ph and f do."""
    start = _common_start(a, b)
    ours, theirs = a[start:], b[start:]
    end = _common_start(ours[::-1], theirs[::-1])
    ours, theirs = ours[: len(ours) - end], theirs[: len(theirs) - end]
    is_small = max(len(ours), len(theirs)) == 1 or (len(ours) == 2 and ours == theirs[::-1])
    return min(len(a), len(b)) > 5 and (is_small or {ours, theirs} == {"ph", "f"})


def _common_start(a: str, b: str) -> int:
    return next((place for place, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
