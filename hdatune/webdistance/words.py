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


def label_words(label: str) -> tuple[str, ...]:
    """Split at punctuation, digits and changes of case, and drop function words unless there is nothing else.

    A word has only letters and their marks, or only digits, so no label can alter the syntax of a query.
    """
    text = APOSTROPHE_S.sub("", RESIDENT_PREFIX.sub("", unicodedata.normalize("NFKC", label).strip()))
    runs = ["".join(run) for kind, run in groupby(text, _kind) if kind]
    words = [word.lower() for run in runs for word in _split_camel_case(run)]
    return tuple([word for word in words if word not in FUNCTION_WORDS] or words)


def is_identifier(word: str) -> bool:
    """A number or a lone Latin letter names a class without describing it, so it is near nothing but itself."""
    return word.isnumeric() or (len(word) == 1 and word.isascii())


def _kind(character: str) -> str:
    return {"L": "letter", "M": "letter", "N": "digit"}.get(unicodedata.category(character)[0], "")


def _split_camel_case(run: str) -> list[str]:
    """mowLawn is mow and Lawn, and TVRoom is TV and Room, but DVDs is one word."""
    starts = [
        index
        for index in range(1, len(run))
        if run[index].isupper()
        and (run[index - 1].islower() or (run[index + 1 : index + 2].islower() and run[index + 1 :] != "s"))
    ]
    return [run[start:end] for start, end in zip([0, *starts], [*starts, len(run)], strict=True)]
