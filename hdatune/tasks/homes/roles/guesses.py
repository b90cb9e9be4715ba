"""Guessing what a word that no vocabulary has is nearest to, by the web distance and the encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from itertools import product
from typing import Any

import numpy as np

from hdatune.webdistance.counting import Counter
from hdatune.webdistance.distance import similarity
from hdatune.webdistance.encoder import HUB_NAME, HUB_REPOSITORY, HUB_REVISION, NETWORKS, TOKENIZER, Encoder
from hdatune.webdistance.labels import measure
from hdatune.webdistance.providers import make_provider

# The least similarity of a guess, and its least lead over the next meaning.
BY_COUNTS, BY_ENCODER = (0.65, 0.1), (0.5, 0.12)
# A guess is never as sure as a listed word.
SUREST = 0.95


@dataclass(frozen=True)
class Guess:
    key: str
    similarity: float
    means: str


class Guesser:
    """``options`` name the encoder, and the provider of counts. If ``is_private``, WordNet counts in its place."""

    def __init__(self, options: Any, is_private: bool = False) -> None:
        self._options, self._is_private = options, is_private

    @cached_property
    def _counter(self) -> Counter:
        if self._is_private:
            return Counter(make_provider(None, None, None))
        options = self._options
        provider = make_provider(options.provider, options.endpoint, options.contact)
        return Counter(provider, options.cache, options.offline, options.progress)

    @cached_property
    def _encoder(self) -> Encoder | None:
        if self._options.encoder is not None:
            return Encoder(self._options.encoder, self._options.offline)
        if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
            return None
        from huggingface_hub import try_to_load_from_cache

        files = [
            try_to_load_from_cache(HUB_REPOSITORY, each, revision=HUB_REVISION) for each in (TOKENIZER, NETWORKS[0])
        ]
        return Encoder(HUB_NAME, offline=True) if all(isinstance(file, str) for file in files) else None

    def nearest(self, words: Sequence[str], terms: Mapping[str, str]) -> dict[str, Guess]:
        """Return a guess for each word that is clearly nearest to the terms of one key. ``terms`` gives each's key."""
        if not words:
            return {}
        distances = measure([*product(words, terms)], self._counter).distances
        table = np.array([[similarity(distances[word, term].value) for term in terms] for word in words])
        found = _clearly_nearest(words, [*terms.values()], table, *BY_COUNTS, "the web distance")
        if (left := [word for word in words if word not in found]) and self._encoder:
            table = self._encoder.similarity(left, [*terms])
            found |= _clearly_nearest(left, [*terms.values()], table, *BY_ENCODER, "the encoder")
        return found


def _clearly_nearest(
    words: Sequence[str], keys: list[str], table: np.ndarray, least: float, lead: float, means: str
) -> dict[str, Guess]:
    found = {}
    for word, row in zip(words, table, strict=True):
        key = keys[row.argmax()]
        if row.max() >= max(least, row[np.array(keys) != key].max(initial=0) + lead):
            found[word] = Guess(key, round(min(float(row.max()), SUREST), 3), means)
    return found
