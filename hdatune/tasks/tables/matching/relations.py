"""How a column goes with the others of its table, which no change of unit alters.

If two columns are the same, each should correlate with its table's other shared columns as the other does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hdatune.tasks.tables.matching.columns import Column
from hdatune.tasks.tables.matching.matches import Match

MOST_ANCHORS = 30
# The least sum of squared correlations that says something, however many rows there are.
LEAST_ENERGY = 0.08
# The agreement of two columns' correlations that speaks for a match, that leaves it open, and that speaks against it.
AGREES, MAY_AGREE, DISAGREES = 0.7, 0.4, 0.25


class Link(NamedTuple):
    """A match, with its columns."""

    source: Column
    target: Column
    match: Match

    def signals(self) -> tuple[np.ndarray, np.ndarray]:
        """Return a standardised number for each row of each table: its rank, or whether it has one common category."""
        source, target, categories = self.source, self.target, self.match.categories
        if categories is None:
            return ranks(source), ranks(target)
        matched = [name for name in categories.values() if name is not None]
        chosen = min(matched, key=lambda name: abs(target.shares.get(name, 0) - 0.5))
        ours = [source.value_of(old) for old, new in categories.items() if new == chosen]
        return _indicator(source, ours), _indicator(target, [target.value_of(chosen)])


def ranks(column: Column) -> np.ndarray:
    middle = column.sample.searchsorted(column.cells) + column.sample.searchsorted(column.cells, "right")
    return _standardised(middle, column)


def _indicator(column: Column, values: list[float]) -> np.ndarray:
    return _standardised(np.isin(column.cells, values), column)


def _standardised(values: np.ndarray, column: Column) -> np.ndarray:
    """A gap becomes 0, and the length 1, so that the product of two is their correlation."""
    is_known = ~np.isnan(column.cells)
    centred = np.where(is_known, values - values[is_known].sum() / max(is_known.sum(), 1), 0.0)
    return centred / (np.linalg.norm(centred) or 1)


def agreement(ours: np.ndarray, theirs: np.ndarray, noise: float) -> float | None:
    """Compare two lists of correlations r and s, in whose differences chance has the variance ``noise``.

    The result is 2 r·s / (|r|² + |s|² − k · noise) for k correlations. It is 1 if they are the same, 0 if they are
    unrelated or one is all zero, and −1 if they are opposite. It is None if they are too weak to tell, or if it is
    low although chance could explain the difference.
    """
    energy = ours @ ours + theirs @ theirs - len(ours) * noise
    if energy < max(LEAST_ENERGY, noise * (8 + 3 * np.sqrt(2 * len(ours)))):
        return None
    value = float(np.clip(2 * ours @ theirs / energy, -1, 1))
    # The bound is wide, since the anchors correlate with each other, and so do the errors.
    is_chance = ((ours - theirs) ** 2).sum() < noise * (len(ours) + 12 + 4 * np.sqrt(2 * len(ours)))
    return None if value < 0.5 and is_chance else value


@dataclass(frozen=True)
class Relations:
    """The ``anchors`` are the matches against which others are judged."""

    anchors: Sequence[Link] = ()

    @classmethod
    def among(cls, links: Sequence[Link]) -> "Relations":
        return cls(links[:: 1 + (len(links) - 1) // MOST_ANCHORS] if links else ())

    @cached_property
    def _signals(self) -> tuple[np.ndarray, np.ndarray]:
        ours, theirs = zip(*(link.signals() for link in self.anchors), strict=True)
        return np.array(ours), np.array(theirs)

    def _are_others(self, source: Column, target: Column) -> list[bool]:
        return [link.source is not source and link.target is not target for link in self.anchors]

    def others(self, source: Column, target: Column) -> tuple[np.ndarray, np.ndarray]:
        """Return the signals of the anchors but these two columns, in the source and in the target, one in a row."""
        kept = self._are_others(source, target)
        if not any(kept):
            return np.empty((0, len(source.rows))), np.empty((0, len(target.rows)))
        return self._signals[0][kept], self._signals[1][kept]

    def _correlations(self, link: Link) -> list[np.ndarray]:
        others = self.others(link.source, link.target)
        return [anchors @ own for anchors, own in zip(others, link.signals(), strict=True)]

    def agreement(self, link: Link) -> float | None:
        if not self.anchors:
            return None
        ours, theirs = self._correlations(link)
        return agreement(ours, theirs, _noise(link))

    def strongest(self, link: Link) -> float:
        """Return the largest correlation that either column has with an anchor."""
        return float(np.abs(self._correlations(link)).max(initial=0))

    @cached_property
    def _among_anchors(self) -> list[np.ndarray]:
        return [signals @ signals.T for signals in self._signals]

    def usual(self, without: Link) -> float:
        """Return the other anchors' median agreement. If populations differ throughout, one column says little."""
        kept, noise = np.flatnonzero(self._are_others(without.source, without.target)), _noise(without)
        ours, theirs = self._among_anchors
        values = [agreement(ours[row, kept[kept != row]], theirs[row, kept[kept != row]], noise) for row in kept]
        known = [value for value in values if value is not None]
        return float(np.median(known)) if len(known) > 2 else 0.0


def _noise(link: Link) -> float:
    return 1 / len(link.source.rows) + 1 / len(link.target.rows)
