"""The words of a label, as people write labels."""

import re
import unicodedata
from itertools import groupby

FUNCTION_WORDS = frozenset(
    "an and are as at be by for from in into is it of on onto or out that the to up was with".split()  # noqa: SIM905
)
# CASAS marks who did something by a prefix: R1_Sleep, r2.Cook, g1.Housekeeping.
RESIDENT_PREFIX = re.compile(r"^[RrGg]\d[\W_]+(?=\w)")
APOSTROPHE_S = re.compile(r"(?<=\w)['’]s(?![^\W_])")
# A number beside a word, as in class2, but not within a name such as mp3 or h2o.
NUMBER_EDGE = re.compile(r"(?<=\D{3})(?=\d)|(?<=\d)(?=\D{3})")
SEPARATOR = re.compile(r"[\s_./]|(?<=\S)-(?=\S)")


def tokens(text: str) -> list[str]:
    """Split at punctuation, numbers and changes of case, in any script.

    A token has only letters, their marks and digits, so no label can alter the syntax of a query.
    """
    runs = ["".join(run) for in_word, run in groupby(text, _is_in_word) if in_word]
    return [word.lower() for run in runs for piece in NUMBER_EDGE.split(run) for word in _split_camel_case(piece)]


def label_words(label: str) -> tuple[str, ...]:
    """Return the words to count. A number or a lone Latin letter names a class without describing it."""
    words = [word for word in tokens(APOSTROPHE_S.sub("", _plain(label))) if _describes(word)]
    return tuple([word for word in words if word not in FUNCTION_WORDS] or words)


def spelling(label: str) -> tuple[str, ...]:
    """Return all that tells a label from another, which is everything but case, separators and a resident's prefix."""
    text = _plain(label)
    signs = [character for character in SEPARATOR.sub("", text) if not _is_in_word(character)]
    return (*tokens(text), *signs)


def _plain(label: str) -> str:
    return RESIDENT_PREFIX.sub("", unicodedata.normalize("NFKC", label).strip())


def _describes(word: str) -> bool:
    letters = [character for character in word if not character.isdigit()]
    return len(letters) > 1 or not "".join(letters).isascii()


def _is_in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def _split_camel_case(run: str) -> list[str]:
    """mowLawn is mow and Lawn, and TVRoom is TV and Room, but DVDs is one word."""
    starts = [
        index
        for index in range(1, len(run))
        if run[index].isupper()
        and (run[index - 1].islower() or (run[index + 1 : index + 2].islower() and run[index + 1 :] != "s"))
    ]
    return [run[start:end] for start, end in zip([0, *starts], [*starts, len(run)], strict=True)]
