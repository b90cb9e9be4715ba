"""Simulated residents as a source: their days in the target's own sensors, and the names that their activities take."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from casas import OTHER_ACTIVITY, TimeSlices
from casas.fileio import find_names
from casas.simulation import Habits, Lives, Observed, Role, read_habits, simulate, tie
from hdatune.config import SearchOptions
from hdatune.errors import InputError, listing
from hdatune.tasks.homes.logs import Log, SourceHome
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.roles import activity_concepts
from hdatune.tasks.homes.silences import NO_EVIDENCE
from hdatune.tasks.reading import input_errors
from hdatune.tasks.task import Labels
from hdatune.utils.options import as_list

NAME = "simulated residents"
HOUSEHOLDS, DAYS = 44, 3
# An answer's own name takes an activity from a plain name only if it fits this well.
TAKES_OVER, NEARLY_FITS = 0.9, 0.7


@input_errors()
def habits_of(options: SearchOptions) -> Habits:
    return read_habits(None if options.habits is None else Path(options.habits))


@dataclass(frozen=True)
class Names:
    """The ``wanted`` names are those of --recognise. Where no names were given in any way, it ``is_plain``.

    The ``familiar`` ones are those of the model that is being refitted.
    """

    wanted: list[str]
    is_plain: bool
    concepts: dict[str, dict[str, float]]
    habits: Habits
    familiar: Collection[str] = ()

    @classmethod
    def of(cls, log: Log, sources: Sequence[SourceHome], answered: Collection[str], options: SearchOptions) -> "Names":
        wanted = [name.strip() for name in as_list(options.recognise)]
        if "" in wanted or NO_EVIDENCE in wanted:
            raise InputError(f"--recognise needs the name of an activity, which is not empty and not {NO_EVIDENCE}.")
        spelt = find_names(wanted, log.labels.classes.tolist())
        wanted = list(dict.fromkeys(known or name for name, known in zip(wanted, spelt, strict=True)))
        given = [*wanted, *log.labels.classes, *(name for source in sources for name in source.classes)]
        concepts = activity_concepts(sorted({*given, *answered} - {OTHER_ACTIVITY}), options)
        return cls([name for name in wanted if name != OTHER_ACTIVITY], not given, concepts, habits_of(options))

    def ties(self, others: Collection[str], untold: Collection[str] = ()) -> dict[str, str]:
        """Take simulated activities to the wanted names and the ``others``. One that is left out is Other_Activity.

        The plain names that are ``untold`` are not used, and their activities go to another that nearly fits.
        """
        activities = self.habits.activities
        plain = {key: each.name for key, each in activities.items() if self.is_plain and each.name not in ("", *untold)}
        nearly = tie({name: self._meaning(name) for name in plain.values()}, self.habits, NEARLY_FITS) if untold else {}
        names = [name for name in dict.fromkeys([*self.wanted, *others]) if name not in plain.values()]
        concepts = {name: self.concepts.get(name, {}) for name in names if name != OTHER_ACTIVITY}
        return nearly | plain | tie(concepts, self.habits, TAKES_OVER * self.is_plain)

    def _meaning(self, name: str) -> dict[str, float]:
        """A plain name means what its first activity is."""
        if own := next((each for each in self.habits.activities.values() if self.is_plain and each.name == name), None):
            return dict(list(own.means.items())[:1])
        return self.concepts.get(name, {})

    def describe(self, ties: dict[str, str], classes: list[str]) -> list[dict[str, Any]]:
        keys = {name: [key.replace("_", " ") for key in ties if ties[key] == name] for name in [*classes, *self.wanted]}
        return [
            {"activity": name, "simulated": own, "concepts": self._meaning(name)}
            for name, own in sorted(keys.items())
            if name != OTHER_ACTIVITY
        ]

    def renamed(self, source: SourceHome) -> SourceHome:
        """Give a real source's activities the wanted names that mean the same. The rest become Other_Activity."""
        if not self.wanted:
            return source
        ties, names = self.ties([]), []
        for name, spelt in zip(source.classes, find_names(source.classes, self.wanted), strict=True):
            own = tie({name: self.concepts.get(name, {})}, self.habits, TAKES_OVER)
            counterparts = Counter(ties.get(key, OTHER_ACTIVITY) for key in own).most_common()
            if name in source.fixed_activities or spelt or name == OTHER_ACTIVITY:
                names.append(spelt or name)
            else:
                # One that stands for several of the wanted, or for nothing known, would mislead as any of them.
                named = [each for each, _ in counterparts if each != OTHER_ACTIVITY]
                names.append(named[0] if len(named) == 1 else None if named or not own else OTHER_ACTIVITY)
        if len({*names} - {None}) < 2:
            raise InputError(
                f"No activity of the source {source.name} ({listing(source.classes)}) means one of --recognise. "
                "Match them in a file of `hdatune homes map`, or leave the source out."
            )
        fixed = frozenset(filter(None, names)) - {OTHER_ACTIVITY}
        return replace(source, labels=source.labels.renamed(names), fixed_activities=fixed)


@dataclass(frozen=True)
class Simulation:
    """The recipe, which is all that a worker is sent. The days are lived when they are first needed."""

    target: Minutes
    roles: list[Role]
    names: Names
    people: int | None
    seed: int
    households: int = field(default_factory=lambda: HOUSEHOLDS)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, each.name) for each in fields(self))

    def after(self, classes: Collection[str]) -> "Simulation":
        return replace(self, names=replace(self.names, familiar=classes))

    @cached_property
    def observed(self) -> Observed:
        return Observed(self.target.slices, self.roles)

    @cached_property
    def lives(self) -> Lives:
        return Lives(self.observed, self.names.habits, self.people, self.households, DAYS, self.seed)

    @cached_property
    def days(self) -> tuple[TimeSlices, Labels]:
        """The simulated minutes, labelled with the keys of the habits."""
        home = simulate(self.lives, self.target.sensors, self.roles, self.observed.manners, self.seed)
        slices = TimeSlices(home)
        return slices, Labels.of(np.asarray(slices.activities(home).fillna(OTHER_ACTIVITY), dtype=object))

    def notes(self) -> list[str]:
        notes, unknown = [], [role for role in self.roles if not (role.room or role.object)]
        if 2 * len(unknown) > len(self.roles):
            notes.append(
                f"Of {len(self.roles)} sensors, {len(unknown)} do not show what they watch, so simulated residents can "
                "teach little. Say what they watch in the file of `hdatune homes sensors`, and give it as --sensors."
            )
        if shift := self.observed.clock_shift:
            notes.append(
                f"The home is quietest around {(4 + shift) % 24:.0f}:00 by the log's clock, so the simulated residents "
                "sleep then. If that clock is not the local one, give --timezone."
            )
        if self.people is None and self.observed.people > 1:
            notes.append("Several people seem to live here, so couples are simulated. --people says otherwise.")
        return notes
