"""How alike two homes' sensors are by what they are called: their names, rooms and kinds."""

from typing import Any

import numpy as np

from hdatune.webdistance.encoder import Encoder
from hdatune.webdistance.words import label_words

EMPTY_WORDS = frozenset({"sensor", "binary"})


def _words(sensor: dict[str, Any]) -> list[str]:
    """An id, such as M014, describes nothing: the same one in another home is another sensor."""
    words = [word for part in ("name", "room", "kind") for word in label_words(sensor[part])]
    return [word for word in dict.fromkeys(words) if word not in EMPTY_WORDS and not any(map(str.isdigit, word))]


def sensor_similarity(
    source: list[dict[str, Any]], target: list[dict[str, Any]], encoder: Encoder | None
) -> np.ndarray:
    """Return the cosine between sets of words, or between their encodings; 0 for a sensor without words."""
    ours, theirs = ([_words(sensor) for sensor in home] for home in (source, target))
    sizes = np.outer([len(words) for words in ours], [len(words) for words in theirs])
    if encoder is not None:
        return encoder.similarity([" ".join(words) for words in ours], [" ".join(words) for words in theirs]) * (
            sizes > 0
        )
    return np.array([[len({*a} & {*b}) for b in theirs] for a in ours]) / np.sqrt(sizes.clip(1))
