"""A column of the source beside one of the target."""

from dataclasses import dataclass
from functools import cached_property

from hdatune.tasks.tables.matching.categories import are_coded, compare_categories
from hdatune.tasks.tables.matching.columns import Column
from hdatune.tasks.tables.matching.names import Likeness
from hdatune.tasks.tables.matching.numbers import FEWEST_DISTINCT, FEWEST_VALUES, Comparison, Samples, compare_numbers
from hdatune.tasks.tables.matching.relations import Relations

# Among more pairs than these, names and values resemble one another by chance.
MOST_NAME_PAIRS, MOST_VALUE_PAIRS = 10_000, 2500


@dataclass(frozen=True, eq=False)
class Pair:
    source: Column
    target: Column
    likeness: Likeness
    is_calm: bool = False

    @cached_property
    def numbers(self) -> Comparison | None:
        """It is None for categories and codes."""
        is_numeric = self.source.categories is None and self.target.categories is None
        return compare_numbers(*self.columns, self.is_calm) if is_numeric and not are_coded(*self.columns) else None

    @property
    def columns(self) -> tuple[Column, Column]:
        return self.source, self.target

    def compare(self, relations: Relations) -> Comparison:
        return self.numbers or compare_categories(self.source, self.target, relations)

    @property
    def is_distinctive(self) -> bool:
        """Whether values that agree say something. Those of any two columns of yes and no may."""
        least = 3 if self.source.categories and self.target.categories else FEWEST_DISTINCT
        return all(each.n_distinct >= least and len(each.sample) >= FEWEST_VALUES for each in self.columns)

    @property
    def is_contrast(self) -> bool:
        """A word in common shows that the other words are meant to differ, as in "left eye" and "right eye"."""
        return not set(self.source.name.meaning).isdisjoint(self.target.name.meaning)

    @cached_property
    def plain_gap(self) -> float:
        """How far apart the values lie as they are written. It is 1 if they could say nothing."""
        if (self.source.categories is None) != (self.target.categories is None) or not self.is_distinctive:
            return 1.0
        if self.source.categories is None:
            return Samples.of(*self.columns).gap()
        match, gap, _ = self.compare(Relations())
        return gap if match.target else 1.0
