"""What the readers of sensors' and activities' names share."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from casas.simulation import Vocabulary, Word
from hdatune.tasks.reading import input_errors
from hdatune.utils.options import as_list

SHORTEST_GUESS = 4


@input_errors()
def vocabulary_of(names: Iterable[str], tables: Collection[str], options: Any) -> Vocabulary:
    return Vocabulary(names, tables, [Path(file) for file in as_list(options.words)])


def is_guessable(word: Word) -> bool:
    return not word.senses and word.text.isalpha() and len(word.text) >= SHORTEST_GUESS


def terms_of(**terms: str) -> dict[str, str]:
    """Take each English term that unknown words are compared with to its key."""
    return {term.replace("_", " "): key for key, own in terms.items() for term in own.split()}
