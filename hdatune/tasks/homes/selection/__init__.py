"""Which of a home's sensors tell of people. No label is read.

Among hundreds of sensors that say nothing, one is always the last that fired, and a forest seldom tries a good one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from casas import Home, TimeSlices
from hdatune.errors import listing
from hdatune.tasks.homes.selection.behaviour import by_chance, follows_timer

REASONS = {
    "ignored": "ignored as you asked",
    "device": "about a device, not people",
    "outside": "about the weather or prices",
    "gradual": "never changing suddenly",
    "constant": "never firing",
    "timer": "following a timer",
    "chance": "firing at any hour, whether or not anything else does",
}
# A kind is a device class, a word of the name, or the domain of an entity.
REASON_OF_KIND = {
    **dict.fromkeys(["signal", "diagnostic", "voltage", "update"], "device"),
    **dict.fromkeys(["weather", "sun", "price"], "outside"),
}
# These sense people, so nothing but people makes them keep to the clock.
SENSING_KINDS = frozenset({"motion", "area motion", "occupancy", "presence", "door", "contact", "item", "pressure"})


@dataclass(frozen=True)
class Selection:
    """``left_out`` gives each other sensor's key in `REASONS`."""

    kept: list[str]
    left_out: dict[str, str]
    notes: list[str] = field(default_factory=list)

    def by_reason(self) -> dict[str, list[str]]:
        groups = {text: [name for name, why in self.left_out.items() if why == key] for key, text in REASONS.items()}
        return {text: names for text, names in groups.items() if names}

    def summary(self) -> str:
        parts = "; ".join(f"{len(names):,} as {why} ({listing(names, 3)})" for why, names in self.by_reason().items())
        return f"{len(self.left_out):,} of {len(self.kept) + len(self.left_out):,} sensors are left out: {parts}"


def describe_left_out(left_out: dict[str, str]) -> list[dict[str, str]]:
    return [{"sensor": name, "reason": why, "message": f"left out as {REASONS[why]}"} for name, why in left_out.items()]


def reason_of_kind(kind: str) -> str | None:
    return "device" if "battery" in kind.lower() else REASON_OF_KIND.get(kind.lower())


def select_sensors(
    home: Home, ignore: Sequence[str] = (), keep: Sequence[str] = (), use: Mapping[str, bool] | None = None
) -> Selection:
    """``ignore`` and ``keep`` are patterns, of which the longest that matches decides. They overrule ``use``."""
    names, kinds = home.sensors.index.tolist(), home.sensors["kind"].to_dict()
    wishes, notes = _wishes(names, ignore, keep)
    wishes = {**(use or {}), **wishes}
    left_out = {name: "ignored" for name, is_wanted in wishes.items() if not is_wanted}
    if home.meanings is None:  # the first reading, under which only batteries are left out
        left_out = {name: "device" for name in names if "battery" in kinds[name].lower()} | left_out
    else:
        left_out = _untelling(home, [name for name in names if name not in left_out]) | left_out
    kept = [name for name in names if wishes.get(name, name not in left_out)]
    if not kept and (kept := [name for name in names if left_out[name] == "gradual"]):
        notes.append("no sensor ever changes suddenly, so those that drift are used")
    chosen = set(kept)
    return Selection(kept, {name: left_out[name] for name in names if name not in chosen}, notes)


def _untelling(home: Home, names: list[str]) -> dict[str, str]:
    kinds, meanings = home.sensors["kind"].to_dict(), home.meanings or {}
    left_out = {name: "gradual" for name in names if meanings[name].rule == "range"}
    left_out |= {name: why for name in names if (why := reason_of_kind(kinds[name]))}
    slices = TimeSlices(home, sensors=[name for name in names if name not in left_out])
    firings = dict(zip(slices.sensors, slices.firings(), strict=True))
    left_out |= {name: "constant" for name, own in firings.items() if not len(own)}
    firings = {name: own for name, own in firings.items() if len(own)}
    sensing = {name for name in firings if kinds[name].lower() in SENSING_KINDS}
    may_keep_hours = {name for name in firings if name not in sensing and not home.sensors["numeric"][name]}
    timers = [name for name, own in firings.items() if follows_timer(own, name in may_keep_hours)]
    chance = by_chance({name: own for name, own in firings.items() if name not in timers}, slices, sensing)
    # With no sign of people to judge by, as in a log of an hour, regular or random firings may be theirs.
    return left_out if chance is None else left_out | dict.fromkeys(timers, "timer") | dict.fromkeys(chance, "chance")


def _wishes(names: list[str], ignore: Sequence[str], keep: Sequence[str]) -> tuple[dict[str, bool], list[str]]:
    wishes, notes = dict[str, bool](), []
    patterns = [*((pattern, True) for pattern in keep), *((pattern, False) for pattern in ignore)]
    for pattern, is_wanted in sorted(patterns, key=lambda each: len(each[0].replace("*", ""))):
        folded = pattern.casefold()
        matches = [name for name in names if name.casefold() == folded or fnmatchcase(name.casefold(), folded)]
        wishes |= dict.fromkeys(matches, is_wanted)
        if not matches:
            flag = "--keep" if is_wanted else "--ignore"
            notes.append(f"{flag} {pattern!r} matches no sensor. A pattern covers the whole name, as in '*garden*'")
    return wishes, notes
