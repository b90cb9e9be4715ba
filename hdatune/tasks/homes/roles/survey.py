"""Which of a home's sensors count and what each watches: by the user's word, else by names, else by behaviour."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from casas import Home, TimeSlices
from casas.fileio import FIRST_READING, File, find_names
from casas.simulation import OBJECTS, USUAL_WAYS, Role
from hdatune.errors import InputError, listing
from hdatune.tasks.homes.roles.behaviour import Behaviour
from hdatune.tasks.homes.roles.corrections import COLUMNS, PARTS, Corrections, read_corrections, sensor_list_of
from hdatune.tasks.homes.roles.named import named_roles
from hdatune.tasks.homes.selection import REASONS, Selection, select_sensors
from hdatune.tasks.homes.successors import lineages, with_successors
from hdatune.utils.options import as_list

CORRECTED = "your file"


@dataclass(frozen=True)
class Survey:
    """In ``home``, each succeeded sensor is joined to its successor. ``logged`` is the home as it was read."""

    logged: Home
    home: Home
    selection: Selection
    corrections: Corrections

    @classmethod
    def of(cls, home: Home, file: File, options: Any, is_target: bool = True, mapped: Iterable[str] = ()) -> "Survey":
        """The sensors that a mapping file names are ``mapped``, and are kept whatever they seem to tell."""
        given = Path(options.sensors) if is_target and options.sensors else None
        said = read_corrections(home.sensors.index.tolist(), sensor_list_of(file), given, options)
        latest = said.latest()
        joined = with_successors(home, latest)
        said.notes += _check_lineages(home, joined, latest)
        use: dict[str, bool] = {}
        for name, is_wanted in said.use.items():
            if (name := latest.get(name, name)) in joined.sensors.index:
                use[name] = use.get(name, False) or is_wanted
        use |= dict.fromkeys(filter(None, find_names(mapped, joined.sensors.index)), True)
        ignore, keep = [as_list(each) * is_target for each in (options.ignore, options.keep)]
        selection = select_sensors(joined, ignore, keep, use)
        return cls(home, joined, replace(selection, notes=said.notes + selection.notes), said)

    def roles(self, slices: TimeSlices, options: Any) -> dict[str, Role]:
        """Give every sensor its role. ``slices`` has those that count, and only theirs are guessed at."""
        said, latest = self.corrections, self.corrections.latest()
        if options.reading == FIRST_READING and options.no_simulation and not options.sensors:
            return dict.fromkeys(self.home.sensors.index, Role())  # a run of the first release knows none
        unsaid = [name for name in self.logged.sensors.index if len(said.parts.get(name, ())) < len(PARTS)]
        counted = set(slices.sensors)
        found = named_roles(self.logged, [name for name in unsaid if latest.get(name, name) in counted], options)
        found |= {name: _corrected(found.get(name, Role()), parts) for name, parts in said.parts.items()}
        roles = {name: found.get(name, Role()) for name in self.home.sensors.index}
        for old in sorted(latest, key=lambda old: len(said.chain(old))):
            if old in found and latest[old] in roles:
                roles[latest[old]] = _inherited(roles[latest[old]], found[old], old)
        for name, role in zip(slices.sensors, Behaviour(slices, roles).roles(), strict=True):
            # A guess that the user has denied in one part is not believed in the others.
            if all(getattr(role, part) == getattr(roles[name], part) for part in said.parts.get(name, ())):
                roles[name] = role
        has_own_room = any(role.room == "toilet" for role in roles.values())
        return {name: as_usual(role, has_own_room) for name, role in roles.items()}

    def table(self, roles: dict[str, Role]) -> pd.DataFrame:
        """Return what `hdatune homes sensors` writes. Read back, it gives the same sensors and roles."""
        rows, links = [], self.corrections.successors
        for name in dict.fromkeys([*self.home.sensors.index, *links.values()]):
            row = {"sensor": name}
            if name in roles:
                why = self.selection.left_out.get(name)
                evidence = "; ".join(filter(None, [why and f"left out as {REASONS[why]}", roles[name].evidence]))
                row |= asdict(roles[name]) | {"use": "no" if why else "yes", "evidence": evidence or "nothing tells"}
            rows += [row | {"successor_of": old} for old, new in links.items() if new == name] or [row]
        return pd.DataFrame(rows, columns=COLUMNS, dtype="str").fillna("")


def _check_lineages(home: Home, joined: Home, latest: dict[str, str]) -> list[str]:
    notes = []
    for new, own in lineages(home.sensors.index, latest).items():
        events = home.of_sensors(own).events.dropna(subset="level")
        if home.sensors["numeric"][events["sensor"].unique().tolist()].nunique() > 1:
            raise InputError(f"Of {listing(own)}, one measures and another switches, so they cannot be one sensor.")
        if lost := len(events) - joined.of_sensors([new]).events["level"].count():
            notes.append(f"{listing(own)} worked at the same time, so {lost:,} events of the earlier are left out")
    return notes


def _corrected(role: Role, parts: dict[str, str]) -> Role:
    corrected = replace(role, **parts)
    if len(parts) == len(PARTS):
        return replace(corrected, evidence=CORRECTED)
    return replace(corrected, evidence="; ".join(filter(None, [f"{CORRECTED}: {', '.join(parts)}", role.evidence])))


def _inherited(role: Role, earlier: Role, name: str) -> Role:
    parts = {part: value for part in PARTS if not getattr(role, part) and (value := getattr(earlier, part))}
    return replace(role, **parts, evidence="; ".join(filter(None, [role.evidence, f"as {name}"]))) if parts else role


def as_usual(role: Role, has_toilet_room: bool) -> Role:
    room = "toilet" if role.object == "toilet" and has_toilet_room else OBJECTS.get(role.object, "")
    return replace(role, room=role.room or room, way=role.way or USUAL_WAYS.get(role.object, ""))
