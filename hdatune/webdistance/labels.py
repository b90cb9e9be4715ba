"""From the distances of terms to those of labels."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import TYPE_CHECKING, Any, TypeAlias

from hdatune.errors import InputError, unknown
from hdatune.webdistance.counting import Counter
from hdatune.webdistance.distance import Distance, ngd, similarity
from hdatune.webdistance.providers.base import Query
from hdatune.webdistance.words import label_words, spelling

if TYPE_CHECKING:
    import pandas as pd

Pair: TypeAlias = tuple[str, str]

# Each way of counting cuts a label's words into parts, and each part is a query.
COUNTINGS: dict[str, Callable[[Sequence[str]], list[Query]]] = {
    "words": lambda words: [(word,) for word in dict.fromkeys(words)],
    "all-words": lambda words: [tuple(sorted(set(words)))],
    "phrase": lambda words: [(" ".join(words),)],
}
UNKNOWN, SAME = Distance(math.nan), Distance(0.0)


@dataclass(frozen=True)
class Measurement:
    """``unseen`` lists the terms that no document holds, and ``origin`` says where the counts came from."""

    distances: dict[Pair, Distance]
    unseen: list[str]
    origin: dict[str, Any]

    def frame(self, rows: Sequence[Any], columns: Sequence[Any]) -> "pd.DataFrame":
        import pandas as pd

        values = [[0.0 if a == b else self.distances[str(a), str(b)].value for b in columns] for a in rows]
        return pd.DataFrame(values, index=rows, columns=columns, dtype=float)

    def described(self, conversion: str = "linear", sharpness: float = 1.0) -> list[dict[str, Any]]:
        """Return the pairs for JSON, which has neither infinity nor NaN."""
        return [
            {
                "a": a,
                "b": b,
                "ngd": distance.value if distance.status == "finite" else None,
                "similarity": similarity(distance.value, conversion, sharpness),
                "status": distance.status,
                "clamped": distance.clamped,
            }
            for (a, b), distance in self.distances.items()
        ]


def measure(pairs: Sequence[Pair], counter: Counter, counting: str | None = None) -> Measurement:
    """Count what the pairs need, all at once, and return their distances. Equal labels need nothing."""
    counting = counting or counter.provider.counting
    if counting not in COUNTINGS:
        raise unknown("way of counting", counting, COUNTINGS)
    labels = dict.fromkeys(label for pair in pairs for label in pair)
    words, spellings = ({label: read(label) for label in labels} for read in (label_words, spelling))
    parts = {label: COUNTINGS[counting](each) if each else [] for label, each in words.items()}
    distances, different = {}, []
    for a, b in pairs:
        if spellings[a] == spellings[b]:
            distances[a, b] = SAME
        elif words[a] and set(words[a]) == set(words[b]):
            # Log_In and Log_Out, or class_1 and class_2: what is not counted tells them apart, as one unrelated word.
            distances[a, b] = Distance(1 / (len(set(words[a])) + 1))
        else:
            distances[a, b] = UNKNOWN
            different.append((a, b))
    part_pairs = dict.fromkeys(pair for a, b in different for pair in product(parts[a], parts[b]))
    counted = [(x, y) for x, y in part_pairs if x != y]

    # Single terms go first, since a term that no document holds needs no joint count.
    singles = dict.fromkeys(part for pair in counted for part in pair)
    needs: dict[Query, list[Query]] = {single: [] for single in singles}
    needs |= {_both(x, y): [x, y] for x, y in counted if _both(x, y) not in singles}
    counts = counter.count(needs)

    def between(x: Query, y: Query) -> Distance:
        if x == y:
            return SAME
        try:
            return ngd(counts.values[x], counts.values[y], counts.values[_both(x, y)], counts.size)
        except InputError as error:
            raise InputError(f"For '{' '.join(x)}' and '{' '.join(y)}': {error}") from None

    part_distances = {pair: between(*pair) for pair in part_pairs}
    for a, b in different:
        distances[a, b] = _combine([[part_distances[x, y] for y in parts[b]] for x in parts[a]])
    unseen = [" ".join(single) for single in singles if not counts.values[single]]
    return Measurement(distances, unseen, {**counts.origin, "counting": counting})


def _both(x: Query, y: Query) -> Query:
    return tuple(sorted({*x, *y}))


def _combine(table: list[list[Distance]]) -> Distance:
    """Give each part its nearest in the other label, and average the means of the two directions.

    A part is at most 1 from the other label, the distance of independent terms, so that one odd word does not undo
    the others. If no two parts have a finite distance, neither have the labels.
    """
    cells = [cell for row in table for cell in row]
    if len(cells) == 1:
        return cells[0]
    if not any(cell.status == "finite" for cell in cells):
        return cells[0] if cells and all(cell.status == "infinite" for cell in cells) else UNKNOWN
    capped = [[min(cell.value, 1.0) if cell.status == "finite" else 1.0 for cell in row] for row in table]
    mean = (fmean(map(min, capped)) + fmean(map(min, zip(*capped, strict=True)))) / 2
    return Distance(mean, clamped=any(cell.clamped for cell in cells))
