"""The words of several languages by which states and sensors' names are understood, from words.toml."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path

# Unicode does not take these apart into a letter and an accent.
PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "æ": "ae", "œ": "oe", "ı": "i"})


def plain_words(text: str) -> str:
    """Return it in lower case, without accents, and with its words joined by underscores."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold().translate(PLAIN_LETTERS)
    letters = "".join(letter for letter in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(letter))
    return "_".join(re.findall(r"[^\W_]+", letters))


@cache
def word_table(name: str) -> dict[str, str]:
    """Take each word of a table in the file to the key under which it stands."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {word: key for key, words in tables[name].items() for word in words.split()}
