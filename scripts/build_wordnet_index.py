"""Rebuild the index that the default provider counts in.

    python scripts/build_wordnet_index.py [FOLDER]

FOLDER holds WordNet 3.0's data.noun, data.verb, data.adj and data.adv. Debian's wordnet-base has them in
/usr/share/wordnet, the default.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hdatune.webdistance.index import build_index
from hdatune.webdistance.providers.local import WORDNET_INDEX

FILES = {"n": "data.noun", "v": "data.verb", "a": "data.adj", "r": "data.adv"}


class Synset(NamedTuple):
    words: list[str]
    gloss: str
    links: list[tuple[str, str]]


def read_synset(line: str) -> Synset:
    """Fields: offset, file, kind, word count, (word, id)..., link count, (symbol, offset, kind, ends)..., | gloss."""
    head, _, gloss = line.partition("|")
    fields = head.split()
    after_words = 4 + 2 * int(fields[3], 16)
    words = [re.sub(r"\(\w+\)$", "", word) for word in fields[4:after_words:2]]  # an adjective may be marked (p)
    links = fields[after_words + 1 :][: 4 * int(fields[after_words])]
    kinds = [kind.replace("s", "a") for kind in links[2::4]]  # satellites are in the adjectives' file
    return Synset(words, gloss, list(dict.fromkeys(zip(kinds, links[1::4], strict=True))))


def documents(folder: Path) -> Iterator[str]:
    """A gloss alone is so short that related words seldom meet in one, so add the words of the linked synsets."""
    synsets = {
        (kind, line[:8]): read_synset(line)
        for kind, name in FILES.items()
        for line in (folder / name).read_text(encoding="utf-8").splitlines()
        if not line.startswith(" ")  # the licence
    }
    for synset in synsets.values():
        yield " ".join([*synset.words, synset.gloss, *(word for link in synset.links for word in synsets[link].words)])


if __name__ == "__main__":
    size = build_index(documents(Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/wordnet")), WORDNET_INDEX)
    print(f"{WORDNET_INDEX}: {size:,} documents, {WORDNET_INDEX.stat().st_size:,} bytes")
